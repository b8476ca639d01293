"""Formats values, and reports that display as text in a terminal and as HTML in a notebook."""

from collections.abc import Iterable, Sequence
from typing import Any
from unicodedata import combining, east_asian_width

SIGNIFICANT_DIGITS = 4
MAX_EXACT_DIGITS = 15  # of a float
MAX_VALUE_WIDTH = 32


def escape_unprintable(value: object) -> str:
    """Return `str(value)` with control characters escaped, so that they cannot reach a terminal."""
    text = str(value)
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


def format_value(value: Any, max_width: int = MAX_VALUE_WIDTH) -> str:
    """Format a feature value or a label. A float keeps four digits, or its whole integer part.

    >>> format_value(0.14142135), format_value(1700000009.0), format_value(None)
    ('0.1414', '1700000009', '?')
    >>> format_value("abcdefgh", max_width=6)
    'abc...'
    """
    if isinstance(value, float):
        digit_count = len(f"{abs(value):.0f}")
        if not SIGNIFICANT_DIGITS < digit_count <= MAX_EXACT_DIGITS:
            digit_count = SIGNIFICANT_DIGITS
        return f"{value:z.{digit_count}g}"
    text = "?" if value is None else escape_unprintable(value)
    return text if len(text) <= max_width else text[: max_width - len("...")] + "..."


def format_count(count: int, noun: str) -> str:
    """Return a count and its noun, which must have a regular plural."""
    return f"{count} {noun}" if count == 1 else f"{count} {noun}s"


def describe_k(k: int | None, per_class: bool) -> str:
    """Return a report's phrase for `k`, such as "k = 3 per class"."""
    if k is None:
        return "all within the radius"
    return f"k = {k} per class" if per_class else f"k = {k}"


def measure_text_width(text: str) -> int:
    """Return the number of terminal columns that `text` occupies."""
    if text.isascii():
        return len(text)
    return sum(2 if east_asian_width(char) in "WF" else 1 for char in text if not combining(char))


def align_columns(rows: Sequence[Sequence[str]]) -> list[str]:
    """Return the lines of a table, header first. Only numeric columns are right-aligned."""
    columns = []
    for texts in zip(*rows):
        width = max(map(measure_text_width, texts))
        is_numeric = all(text[:1] in "0123456789-?." for text in texts[1:])
        column = []
        for text in texts:
            padding = " " * (width - measure_text_width(text))
            column.append(padding + text if is_numeric else text + padding)
        columns.append(column)
    return ["  ".join(texts).rstrip() for texts in zip(*columns)]


class Report:
    """A sequence of headings, lines and tables. Users' text is escaped in both output formats."""

    def __init__(self) -> None:
        self.text_lines: list[str] = []
        self.html_templates: list[tuple[str, Sequence[str]]] = []  # markup, and a text for each {}

    def add_heading(self, title: str) -> None:
        """Append a heading."""
        if self.text_lines:
            self.text_lines.append("")
        self.text_lines.append(escape_unprintable(title))
        self.html_templates.append(("<p><b>{}</b></p>", [title]))

    def add_lines(self, lines: Iterable[str]) -> None:
        """Append preformatted lines."""
        escaped = [escape_unprintable(line) for line in lines]
        self.text_lines += ["  " + line for line in escaped]
        self.html_templates.append(("<pre>{}</pre>", ["\n".join(escaped)]))

    def add_table(
        self, header: Sequence[Any], rows: Iterable[Sequence[Any]], max_width: int = MAX_VALUE_WIDTH
    ) -> None:
        """Append a table, with each value truncated to `max_width` characters."""
        texts = [[format_value(value, max_width) for value in row] for row in (header, *rows)]
        self.text_lines += ["  " + line for line in align_columns(texts)]
        self.html_templates.append(("<table>", []))
        for index, row in enumerate(texts):
            element = "<th>{}</th>" if index == 0 else "<td>{}</td>"
            self.html_templates.append((f"<tr>{element * len(row)}</tr>", row))
        self.html_templates.append(("</table>", []))

    def __str__(self) -> str:
        return "\n".join(self.text_lines)

    def _repr_html_(self) -> str:
        from html import escape  # imported late, for a faster start

        return "\n".join(
            template.format(*map(escape, texts)) for template, texts in self.html_templates
        )


class Reportable:
    """The base class of a result that displays as its `report`."""

    def report(self) -> Report:
        raise NotImplementedError

    def __repr__(self) -> str:
        return str(self.report())

    def _repr_html_(self) -> str:
        return self.report()._repr_html_()
