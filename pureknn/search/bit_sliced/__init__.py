"""A bit-sliced scan, for large tables and any Minkowski metric.

A distance is a sum of one *term* for each feature, difference^p. A row's term depends only on its
own value and the query's. If both are quantized, the terms can be looked up in precomputed tables.

1. At fit, quantize each value to one of 256 *codes*. A category's code is its frequency rank.
2. Quantize the query more coarsely, to about 30 codes for each feature. Each of those has a
   *table* of every row's term, in six bits, rounded down and clipped. It is built on first use.
3. Add the query's tables. That gives each row an *estimate*, which is a lower bound on its
   distance from the quantized query.
4. Measure the rows with the smallest estimates. That gives a k-th distance.
5. By the triangle inequality, a neighbor is no farther from the quantized query than that
   distance plus the quantization error. Measure the other rows whose estimates allow that.

Estimates only exclude rows, so a poor estimate costs time, but never a neighbor.

    arithmetic.py   arithmetic on one number for each row, with bitwise operations
    tables.py       steps 1 to 3
    scan.py         steps 4 and 5
    batch.py        partitions a large batch of queries, so that each scans fewer rows
    reverse.py      finds the rows that have a query within their own radius
"""
