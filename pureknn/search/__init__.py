"""Step 3: find the nearest points. heap.py is the reference, and the rest optimizes it.

    heap.py             brute-force search, and the handling of ties
    kernels.py          optimized equivalents of the Minkowski metrics
    index.py            the base class of the indexes
    kdtree.py           a k-d tree, for few features
    packed_euclidean/   a scan in packed integers, for Euclidean distance on small or wide tables
    bit_sliced/         a scan in bit planes, for many rows and any Minkowski metric
    wrappers.py         reductions for cosine distance, duplicates, rare categories and clusters
    selection.py        the cost model that selects an index
    backends.py         maps the `search` parameter to a search
    appendable.py       an index that accepts more rows

Every search returns the same neighbors.

Any number of threads may query one search at once. A query changes nothing but caches, and a
cache entry is complete before it is published, so a race can only compute an entry twice.
There are no locks, which keeps the searches picklable.
"""
