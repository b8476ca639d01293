"""Optimizations of evaluation. Each is tested equal to a separate fit with `search="heap"`.

Each states what it supports, and leaves the rest to the reference implementation.

grid.py              a test row's predictions under every plan and k, from one search
fold.py              the model of one fold, whose row weights are computed on demand
leave_one_out.py     leave-one-out without a refit for each row
permutation.py       a row with one feature changed, for permutation importance
ties.py              the votes of thousands of tied rows, counted by class
running_sums.py      the predictions at every k, from cumulative sums
  ranking.py           sorted candidates, and the test for a clear winner
  votes.py             the votes
  centroids.py         a class's centroid distance and variance at every k
  local_centroids.py   `local_center` and `ldknn`
  per_class.py         `cap` and `lpc`
  planes.py            `local_linear`
lazy_list.py         a list whose entries are computed when they are first read
"""
