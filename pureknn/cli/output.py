"""Writes results to standard output or a file, and diagnostics to standard error."""

import csv
import os
import re
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable, Sequence
from io import StringIO
from typing import Any

from ..errors import KNNError, Option
from ..formatting import Report, escape_unprintable
from ..records.files import find_descriptor, write_atomically
from ..tables import Dialect, is_number

STDIN_DESCRIPTOR = 0
STDOUT_DESCRIPTOR = 1
BYTE_ORDER_MARK = "\ufeff"
FORMULA_PREFIXES = ("=", "+", "-", "@")
MAX_TEXT_COLUMN_WIDTH = 1000


def add_output_options(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("output").add_argument
    add("-o", "--output", metavar="FILE", help="the output file (default: standard output)")
    add("--format", choices=["text", "csv", "json"], help="(default: from the file's extension)")
    for name in ("json", "csv"):
        add(f"--{name}", dest="format", action="store_const", const=name, help=f"--format {name}")


def get_output_format(args: Namespace, default: str) -> str:
    """Return --format, or else the format that the extension of --output implies."""
    extension = os.path.splitext(args.output or "")[1].lower()
    return str(args.format or {".csv": "csv", ".json": "json"}.get(extension, default))


def validate_output_path(output_path: str | None, *input_paths: str | None) -> None:
    """Fail before any work if the output cannot be written, or would overwrite an input."""
    if not output_path:
        return
    option = Option("output", output_path)
    if output_path.lower().endswith((".xlsx", ".xls", ".ods")):
        raise KNNError(option, " is a workbook, which is not supported. Use the extension .csv")
    if not os.path.isdir(os.path.dirname(output_path) or "."):
        raise KNNError("cannot write ", option, ": its directory does not exist")
    if not os.path.isfile(output_path):
        return
    for path in filter(None, input_paths):
        try:
            input_status = os.stat(STDIN_DESCRIPTOR if path == "-" else path)
        except OSError:  # a bundled dataset, or a missing file that the reader will report
            continue
        if os.path.samestat(input_status, os.stat(output_path)):
            raise KNNError(option, " is an input of this command. Use another path")


def print_to_stderr(message: object) -> None:
    print(escape_unprintable(message), file=sys.stderr)


def write_output(path: str | None, text: str) -> None:
    """Write `text` to a file atomically, or to standard output if `path` is None or "-"."""
    if path is not None and path != "-" and find_descriptor(path) != STDOUT_DESCRIPTOR:
        write_atomically(path, text)
        print_to_stderr(f"wrote {path}")
    elif sys.stdout is None:
        raise KNNError("standard output is closed. Name a file with ", Option("output"))
    elif sys.stdout.isatty():  # control characters in the data must not reach a terminal
        text = text.removeprefix(BYTE_ORDER_MARK)
        sys.stdout.write(re.sub(r"[^\n\t]+", lambda match: escape_unprintable(match[0]), text))
    else:
        sys.stdout.write(text)


def format_table(rows: Sequence[Sequence[str]], output_format: str, dialect: Dialect) -> str:
    """Format a header and its rows as aligned text, or as CSV in the given dialect."""
    if output_format == "csv":
        prefix = BYTE_ORDER_MARK if dialect.byte_order_mark else ""
        return prefix + format_csv(rows, dialect.delimiter)
    report = Report()
    report.add_table(rows[0], rows[1:], max_width=MAX_TEXT_COLUMN_WIDTH)
    return f"{report}\n"


def format_number(value: float | None, digit_count: int, dialect: Dialect) -> str:
    """Format a number with this many significant digits, and None as an empty field."""
    if value is None:
        return ""
    return f"{value:.{digit_count}g}".replace(".", dialect.decimal)


def escape_csv_formula(value: Any) -> Any:
    """Prefix an apostrophe to text that a spreadsheet would evaluate as a formula.

    >>> [escape_csv_formula(value) for value in ("=1+1", "@x", "-2.5", "+", "a")]
    ["'=1+1", "'@x", '-2.5', '+', 'a']
    """
    if isinstance(value, str):
        text = value.strip()
        is_amount = is_number(text) and not text[1:2].isalpha()  # -A$5 is a cell reference
        if text.startswith(FORMULA_PREFIXES) and text not in ("+", "-") and not is_amount:
            return "'" + value
    return value


def format_csv(rows: Iterable[Sequence[Any]], delimiter: str = ",") -> str:
    """Format rows as CSV, with LF line endings and with formulas escaped."""
    buffer = StringIO()
    # With CRLF as its terminator, the writer also quotes a lone CR, which would split a row.
    writer = csv.writer(buffer, delimiter=delimiter, lineterminator="\r\n")
    for row in rows:
        writer.writerow(map(escape_csv_formula, row))
        buffer.seek(buffer.tell() - len("\r\n"))
        buffer.write("\n")
    return buffer.getvalue()[: buffer.tell()]


def format_json(value: Any) -> str:
    import json

    return json.dumps(value, indent=2) + "\n"
