"""A substitute for a list of which only a few entries will be read."""

from collections.abc import Callable


class LazyList[T](dict[int, T]):
    """Computes each entry when it is first read. It supports indexing, but not iteration.

    >>> LazyList(lambda index: index * index)[1000]
    1000000
    """

    def __init__(self, compute_entry: Callable[[int], T]) -> None:
        self.compute_entry = compute_entry

    def __missing__(self, index: int) -> T:
        entry = self[index] = self.compute_entry(index)
        return entry
