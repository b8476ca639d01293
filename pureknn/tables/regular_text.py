"""A fast path that splits a regular file with `str.split`. Its cells equal those of `csv.reader`.

A file is regular if it has no quotes, padding, comments, blank lines or incomplete rows.
"""

import re
from collections.abc import Iterator
from itertools import repeat

from .source import iterate_chunks


def is_regular(text: str, delimiter: str, width: int, first_name: str | None) -> bool:
    """Return True if every line is a row of `width` cells. `first_name` starts the header."""
    irregular_parts = ['"', delimiter + " ", delimiter + "\n", delimiter + "\r"]
    if first_name:
        irregular_parts.append("\n" + first_name)  # a repeated header
    if delimiter == " " or width == 1 or not text.endswith("\n"):
        return False
    if any(part in text for part in irregular_parts):
        return False
    if "\r" in text and text.count("\r") != text.count("\r\n"):
        return False
    irregular_start = rf"[\s#{re.escape(delimiter)}]"
    if re.match(irregular_start, text) or re.search(r"\n" + irregular_start, text):
        return False
    for chunk in iterate_chunks(text):
        lines = chunk.split("\n")[:-1]
        if set(map(str.count, lines, repeat(delimiter))) != {width - 1}:
            return False
    return True


def iterate_regular_batches(text: str, delimiter: str, skip_count: int) -> Iterator[list[str]]:
    """Yield the cells of many rows at a time, without the first `skip_count` cells."""
    for chunk in iterate_chunks(text):
        cells = chunk.replace("\r", "").replace("\n", delimiter).split(delimiter)
        yield cells[skip_count:-1]
        skip_count = max(0, skip_count - (len(cells) - 1))
