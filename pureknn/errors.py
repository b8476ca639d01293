"""The library's one exception, and the formatting of users' values in its messages."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

MAX_QUOTE_LENGTH = 60


class Option(NamedTuple):
    """A parameter that a message names, with or without a value.

    Python shows it as `k=3`, and the command line as `-k 3`.
    """

    name: str
    value: object = ...

    def __str__(self) -> str:
        if self.value is ...:
            return f"{self.name}="
        if isinstance(self.value, str):
            return f'{self.name}="{self.value}"'
        return f"{self.name}={self.value}"


class RowNumber(NamedTuple):
    """A row that a message names. The command line shows its line number in the file."""

    row_index: int

    def __str__(self) -> str:
        return f"row {self.row_index}"


class KNNError(ValueError):
    """Invalid input. The message says what is wrong, where, and what to do.

    The arguments are the message's parts: text, `Option`, `RowNumber` or a nested error.
    Each interface can therefore format a parameter in its own syntax.

    >>> error = KNNError("pets.csv: ", KNNError("no header. Use ", Option("header", False)))
    >>> print(error)
    pets.csv: no header. Use header=False
    """

    def iterate_parts(self) -> Iterator[object]:
        """Yield the message's parts, with nested errors flattened."""
        for part in self.args:
            if isinstance(part, KNNError):
                yield from part.iterate_parts()
            else:
                yield part

    def format_message(self, format_part: Callable[[object], str]) -> str:
        return "".join(map(format_part, self.iterate_parts()))

    def __str__(self) -> str:
        return self.format_message(str)


def quote(value: object) -> str:
    """Return `repr(value)`, truncated to fit in a message."""
    if isinstance(value, int) and value.bit_length() > 200:  # repr() rejects huge integers
        return "a huge integer"
    text = repr(value)
    if len(text) <= MAX_QUOTE_LENGTH:
        return text
    return text[: MAX_QUOTE_LENGTH - 3] + "..."


def quote_list(values: Iterable[object], max_count: int = 12) -> str:
    """Quote the first `max_count` values, and count the rest.

    >>> quote_list("abcd", max_count=2)
    "'a', 'b' and 2 more"
    """
    items = list(values)
    text = ", ".join(map(quote, items[:max_count]))
    if len(items) <= max_count:
        return text
    return f"{text} and {len(items) - max_count} more"
