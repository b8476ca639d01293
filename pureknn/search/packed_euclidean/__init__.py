"""A scan in packed integers, for Euclidean distance on small or wide tables.

Calling `math.dist` on a point costs far more than its arithmetic. So this scan first *estimates*
every distance at once, with one big-integer multiplication and addition for each feature. The
technique is known as SIMD within a register (SWAR). It then measures only the few points that
the estimates cannot exclude. They are more precise than those of bit_sliced/, and slower.

    grid.py   quantizes and packs the points, and estimates their squared distances
    scan.py   selects the points to measure
"""
