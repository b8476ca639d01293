"""The DATA argument: its options, and the table that it names."""

import os
import sys
from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from collections.abc import Sequence
from typing import Any, NamedTuple

from ..datasets import NAMES, open_bundled
from ..errors import KNNError, quote_list
from ..formatting import format_value
from ..model.base import Estimator, Model
from ..tables import DATE_ORDERS, Table, read_csv
from .arguments import format_flag, split_list
from .hyperparameters import add_hyperparameter_options, parse_category_orders
from .progress import show_elapsed_time

COLUMN_OPTIONS = ("label", "regress", "use", "drop", "keep")
FILE_OPTIONS: dict[str, dict[str, Any]] = {
    "delimiter": {"metavar": "C", "help": "the field delimiter: , ; | tab or space"},
    "decimal": {"metavar": "C", "help": "the decimal mark: . or ,"},
    "dates": {"choices": DATE_ORDERS, "help": "the order of day, month and year"},
    "header": {"action": BooleanOptionalAction, "help": "whether the first row is a header"},
    "skip": {"type": int, "metavar": "N", "help": "the number of lines above the table"},
    "encoding": {"metavar": "NAME", "help": "such as cp1252 or utf-16 (default: UTF-8)"},
    "case": {"choices": ["keep", "fold"], "help": "whether 'a' and 'A' are distinct, or merged"},
    "missing_values": {
        "action": "append",
        "metavar": "A,COLUMN=B",
        "help": "additional missing-value markers, for all columns or for one",
    },
}
DELIMITER_NAMES = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}
JSON_PREFIX_SIZE = 64  # bytes that are read to recognize a saved model
MAX_ID_LENGTH = 18


def add_data_options(
    parser: ArgumentParser,
    accepts_model: bool = False,
    optional: bool = False,
    estimator_class: type[Estimator] = Model,
) -> None:
    """Add DATA, and the options for its columns, the hyperparameters and the file format."""
    file_types = "a CSV file, a saved model" if accepts_model else "a CSV file"
    parser.add_argument(
        "data",
        metavar="DATA",
        nargs="?" if optional else None,
        help=f"{file_types}, - for standard input, or a bundled dataset: {', '.join(NAMES)}",
    )
    add = parser.add_argument_group("columns, by name or by number from 1").add_argument
    if issubclass(estimator_class, Model):
        add("--label", metavar="COLUMN", help="the target to predict (default: the last column)")
        add("--regress", action=BooleanOptionalAction, help="regression, or classification")
    else:
        add("--label", metavar="COLUMN", help="a column to display, which is not a feature")
        parser.set_defaults(regress=False)
    add("--use", action="append", metavar="A,B", help="use only these as features")
    add("--drop", action="append", metavar="A,B", help="exclude these")
    add("--keep", action="append", metavar="A,B", help="use these despite signs of data leakage")
    add("--categorical", action="append", metavar="A,B", help="numeric columns that are categories")
    add("--ordered", action="append", metavar="A=low,mid,high", help="an ordinal feature's order")
    add(
        "--feature-weights",
        metavar="A=2,B=3",
        help="weights by name, a weight for each feature, or learn (metric learning)",
    )
    add_hyperparameter_options(parser, estimator_class)
    group = parser.add_argument_group("file format, detected by default")
    for name, definition in FILE_OPTIONS.items():
        group.add_argument(format_flag(name), **definition)


def get_file_options(args: Namespace, prefix: str = "") -> dict[str, Any]:
    """Return the FILE_OPTIONS that were given, as keyword arguments of the reader."""
    options = {name: getattr(args, prefix + name) for name in FILE_OPTIONS}
    options["delimiter"] = DELIMITER_NAMES.get(options["delimiter"], options["delimiter"])
    options["missing_values"] = split_list(options["missing_values"]) or None
    return {name: value for name, value in options.items() if value is not None}


def find_bundled_dataset(path: str) -> str | None:
    """Return the name of the bundled dataset that `path` means. A file takes precedence."""
    name = path.lower().replace("-", "_")
    return name if name in NAMES and not os.path.isfile(path) else None


def resolve_source(path: str) -> Any:
    """Return a path or binary stream for a file, a bundled dataset, or "-"."""
    if path == "-":
        if sys.stdin is None:
            raise KNNError("standard input is closed. Name a file")
        return sys.stdin.buffer
    if dataset_name := find_bundled_dataset(path):
        return open_bundled(dataset_name)
    if not os.path.exists(path):
        raise KNNError(f"{path}: no such file. Check the path, or use one of {quote_list(NAMES)}")
    return path


def is_saved_model(path: str) -> bool:
    """Return True if the extension or the first bytes indicate JSON. No input is consumed."""
    source = resolve_source(path)
    prefix = b""
    if os.path.isfile(path):
        with open(path, "rb") as file:
            prefix = file.read(JSON_PREFIX_SIZE)
    elif hasattr(source, "peek"):
        prefix = source.peek(JSON_PREFIX_SIZE)[:JSON_PREFIX_SIZE]
    return path.lower().endswith(".json") or b"".join(prefix.split()).startswith(b'{"')


class RowNames(NamedTuple):
    """Identifies the rows of a file, by line number and by any id column."""

    line_numbers: Sequence[int]
    ids: Sequence[str] | None

    def get_fields(self, index: int) -> dict[str, Any]:
        """Return a row's "line" and any "id", for CSV or JSON output."""
        fields: dict[str, Any] = {"line": self.line_numbers[index]}
        if self.ids:
            fields["id"] = self.ids[index]
        return fields

    def format_row(self, index: int) -> str:
        text = f"line {self.line_numbers[index]}"
        if self.ids and self.ids[index]:
            text += f" ({format_value(self.ids[index], MAX_ID_LENGTH)})"
        return text


def read_table(args: Namespace, labeled: bool = True) -> Table:
    """Read DATA, and set `args.row_names`, with which later messages give a row's line number."""
    if is_saved_model(args.data):
        raise KNNError(f"{args.data} is JSON, but `{args.command}` needs rows. Use the CSV file")
    is_bundled = find_bundled_dataset(args.data) is not None
    file_options = {} if is_bundled else get_file_options(args)
    with show_elapsed_time("reading", args.data):
        table = read_csv(
            resolve_source(args.data),
            args.label,
            use=split_list(args.use),
            drop=split_list(args.drop),
            keep=split_list(args.keep),
            categorical=split_list(args.categorical),
            ordered=parse_category_orders(args),
            group=getattr(args, "group", None),
            regress=args.regress,
            labeled=labeled or is_bundled,
            skip_unlabeled=labeled,
            **file_options,
        )
    args.row_names = RowNames(table.lines, table.ids)
    return table
