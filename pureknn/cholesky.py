"""The Cholesky decomposition, which solves linear equations in a covariance matrix.

A symmetric or triangular matrix is stored as its lower triangle: row i has i + 1 entries.
"""

from collections.abc import Sequence
from math import sqrt
from operator import mul


def solve_triangular(factor: Sequence[Sequence[float]], target: Sequence[float]) -> list[float]:
    """Return the x with L x = target, by forward substitution: each row of L gives one more x.

    >>> solve_triangular([[2.0], [1.0, 4.0]], [6.0, 11.0])
    [3.0, 2.0]
    """
    solution: list[float] = []
    for row, value in zip(factor, target):
        solution.append((value - sum(map(mul, row, solution))) / row[-1])
    return solution


def cholesky(matrix: Sequence[Sequence[float]]) -> list[list[float]]:
    """Return the lower triangular L with L L' = S, for a positive definite matrix S.

    >>> cholesky([[4.0], [2.0, 17.0]])
    [[2.0], [1.0, 4.0]]
    """
    factor: list[list[float]] = []
    for row in matrix:
        entries = solve_triangular(factor, row)
        entries.append(sqrt(row[-1] - sum(map(mul, entries, entries))))
        factor.append(entries)
    return factor
