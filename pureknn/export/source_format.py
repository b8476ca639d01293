"""Formats values as source code, and wraps long lines.

A user's text reaches an exported file's code only through `format_literal`.
"""

import re
import textwrap
from math import inf
from typing import Any, NamedTuple

LINE_LENGTH = 79
MAX_STRING_LENGTH = LINE_LENGTH - 10  # of one quoted piece, leaving room for indentation
MAX_ESCAPE_LENGTH = len(r"\U0001f600")
MIN_LINE_LENGTH = 30  # a line is broken before this column only as a last resort
TOKEN = re.compile(r"""b?'(?:\\.|[^\\'])*'|b?"(?:\\.|[^\\"])*"|\w+|.""")
CLAUSE = re.compile("(for|if|else|and|or) ")

# A line is broken where the bracket depth, plus one of these, is lowest.
BEFORE_CLAUSE_COST = -1
AT_OPERATOR_COST = 10
AFTER_BRACKET_COST = 20
BACKSLASH_COST = 100


class SourceCode(str):
    """Text that `format_literal` leaves as it is."""


class LineBreak(NamedTuple):
    cost: int
    end: int  # the index at which the line before it ends
    start: int  # the index at which the line after it starts
    needs_backslash: bool = False


def format_literal(value: Any) -> str:
    """Return ASCII source code that can only evaluate to `value`.

    >>> print(format_literal({"é": (1.5,), 2: [b"it's", None]}))
    {'\\xe9': (1.5,), 2: [b"it's", None]}
    """
    match value:
        case SourceCode():
            return value
        case dict():
            pairs = [f"{format_literal(key)}: {format_literal(value[key])}" for key in value]
            return "{" + ", ".join(pairs) + "}"
        case list():
            return f"[{', '.join(map(format_literal, value))}]"
        case tuple():
            return f"({', '.join(map(format_literal, value))}{',' if len(value) == 1 else ''})"
        case str() | bytes() if value:
            return format_string(value)
    return "float('inf')" if value == inf else ascii(value)


def format_string(value: str | bytes) -> str:
    """Return adjacent string literals, each short enough for one line."""
    pieces, start = [], 0
    while start < len(value):
        length = MAX_STRING_LENGTH
        while (excess := len(ascii(value[start : start + length])) - MAX_STRING_LENGTH) > 0:
            length -= excess // MAX_ESCAPE_LENGTH + 1
        pieces.append(ascii(value[start : start + length]))
        start += length
    return " ".join(pieces)


def build_space_break(line: str, index: int, depth: int) -> LineBreak:
    """Return the line break at the space at `index`, which is inside `depth` brackets."""
    cost = depth or BACKSLASH_COST
    if CLAUSE.match(line, index + 1):
        cost += BEFORE_CLAUSE_COST
    elif line[index - 1] not in ",'\"":
        cost += AT_OPERATOR_COST
    return LineBreak(cost, index, index + 1, needs_backslash=depth == 0)


def select_break(breaks: list[LineBreak], line_start: int) -> LineBreak:
    """Return the last of the cheapest breaks, avoiding those that leave a very short line."""
    late_breaks = [each for each in breaks if each.end - line_start >= MIN_LINE_LENGTH]
    return min(reversed(late_breaks or breaks), key=lambda each: each.cost)


def wrap_line(line: str) -> list[str]:
    """Break a line of code, or a comment, into lines of at most LINE_LENGTH.

    >>> wrap_line("x = [" + "1234567, " * 9 + "0]")[1:]
    ['    1234567, 0]']
    """
    if len(line) <= LINE_LENGTH:
        return [line]
    if comment_prefix := re.match(" *# +", line):
        return textwrap.wrap(line, LINE_LENGTH, subsequent_indent=comment_prefix[0])
    first_column = len(line) - len(line.lstrip())
    continuation_indent = " " * (first_column + (8 if line.endswith(":") else 4))
    breaks: list[LineBreak] = []
    lines, start, depth, indent = [], 0, 0, ""
    for token in TOKEN.finditer(line, first_column):
        text = token[0]
        can_start_line = text not in " ,:)]}"
        while can_start_line and breaks and len(indent) + token.end() - start > LINE_LENGTH - 2:
            chosen = select_break(breaks, start)
            ending = " \\" if chosen.needs_backslash else ""
            lines.append(indent + line[start : chosen.end] + ending)
            start, indent = chosen.start, continuation_indent
            breaks = [each for each in breaks if each.end > start]
        if text == " ":
            breaks.append(build_space_break(line, token.start(), depth))
        elif text in "([{":
            depth += 1
            breaks.append(LineBreak(depth + AFTER_BRACKET_COST, token.end(), token.end()))
        elif text in ")]}":
            depth -= 1
    return [*lines, indent + line[start:]]


def format_source(code: str) -> str:
    """Wrap the long lines, and remove any blank line that opens a block or follows a comment."""
    lines = [""]
    for line in code.split("\n"):
        previous = lines[-1]
        if line.isspace() and (previous.endswith(":") or previous.lstrip().startswith("#")):
            continue
        lines += wrap_line(line.rstrip())
    return "\n".join(lines[1:])
