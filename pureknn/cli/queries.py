"""The queries of `predict` and `similar`: rows typed with --query, or a file given by --input."""

import os
from argparse import SUPPRESS, ArgumentParser, Namespace
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from math import inf
from typing import Any

from ..errors import KNNError, Option
from ..formatting import format_count
from ..model.base import Estimator
from ..records import Rows
from ..tables import Dialect, RawTable, normalize_name, read_queries, read_query
from ..tables.unusual import compare_with_training_set
from .arguments import format_flag, format_part
from .data import FILE_OPTIONS, RowNames, get_file_options, resolve_source
from .output import print_to_stderr
from .progress import show_elapsed_time
from .summary import describe_imputation, print_summary
from .workers import add_jobs_option, map_in_parallel

TYPED_QUERY_OPTIONS = ("decimal", "dates", "case", "missing_values")
TYPICAL_ROW_SIZE = 20  # bytes


def add_query_options(parser: ArgumentParser, required: bool) -> None:
    add = parser.add_mutually_exclusive_group(required=required).add_argument
    add("-q", "--query", action="append", metavar="ROW", help="such as 5.3,1.6 or 5,3;1,6")
    add(
        "-i",
        "--input",
        metavar="FILE",
        help="a CSV file of queries, or - for standard input. --input-delimiter, --input-encoding"
        " and so on apply only to this file",
    )
    parser.add_argument(
        "--allow-unusual",
        action="store_true",
        help="continue even if most of a feature's values are unlike the training set's",
    )
    add_jobs_option(parser)
    for name, definition in FILE_OPTIONS.items():
        parser.add_argument(format_flag(f"input_{name}"), **definition).help = SUPPRESS


def estimate_query_count(args: Namespace) -> float:
    """Estimate the number of queries, which determines whether an index is worth building."""
    if args.data == args.input == "-":
        raise KNNError("standard input can be DATA or --input, but not both. Name a file")
    if args.query:
        return len(args.query)
    if args.input and os.path.isfile(args.input):
        return os.path.getsize(args.input) / TYPICAL_ROW_SIZE
    return inf


@dataclass(kw_only=True)
class QueryBatch:
    """Queries in a model's feature order, with one entry for each input row."""

    source_name: str
    rows: Rows
    labels: list[Any] | None = None  # the true labels, if the file has them
    raw_table: RawTable | None = None  # the file as typed; None for --query
    dialect: Dialect = Dialect()
    errors: dict[int, KNNError] = field(default_factory=dict)  # rows without a result, by index
    warnings: dict[int, list[str]] = field(default_factory=dict)  # unusual values, by row index

    @property
    def has_warnings(self) -> bool:
        return bool(self.errors or self.warnings)

    def list_valid_rows(self) -> list[Sequence[Any]]:
        return [row for index, row in enumerate(self.rows) if index not in self.errors]

    def format_warning(self, index: int) -> str | None:
        """Return why a row has no result, or else which of its values are unusual."""
        if index in self.errors:
            return self.errors[index].format_message(format_part)
        return "; ".join(self.warnings.get(index, ())) or None

    def format_location(self, index: int) -> str:
        return f"line {self.raw_table.lines[index]}" if self.raw_table else f"query {index + 1}"

    def list_identifiers(self, id_column: str | None) -> list[dict[str, Any]]:
        """Return the output fields that identify each query: its number, or its line and id."""
        indices = range(len(self.rows))
        if self.raw_table is None:
            return [{"number": index + 1} for index in indices]
        names = list(map(normalize_name, self.raw_table.names))
        ids = None
        if id_column and normalize_name(id_column) in names:
            ids = self.raw_table.columns[names.index(normalize_name(id_column))]
        return list(map(RowNames(self.raw_table.lines, ids).get_fields, indices))

    def map_rows[T](self, function: Callable[[Any], T], jobs: int | None) -> Iterator[T | None]:
        """Yield `function(row)` for each row. A row that fails yields None, and enters `errors`.

        Duplicate rows are computed once. If every typed query fails, raise the first one's error.
        """
        distinct_rows = list(dict.fromkeys(map(tuple, self.list_valid_rows())))
        pending = map_in_parallel(partial(call_or_return_error, function), distinct_rows, jobs)
        results: dict[Any, T | KNNError] = {}
        for index, row in enumerate(map(tuple, self.rows)):
            if index in self.errors:
                yield None
                continue
            if row not in results:
                results[row] = next(pending)
            result = results[row]
            if isinstance(result, KNNError):
                self.errors[index] = result
                yield None
            else:
                yield result
        next(pending, None)  # finishing the iterator stops the workers
        self.report_errors()

    def report_errors(self) -> None:
        """Print a summary of the invalid rows, or raise if every typed query is invalid."""
        if not self.errors:
            return
        first_index = min(self.errors)
        if self.raw_table is None and len(self.errors) == len(self.rows):
            raise self.errors[first_index]
        print_to_stderr(
            f"{self.source_name}: no result for {format_count(len(self.errors), 'invalid row')},"
            f" such as {self.format_location(first_index)}: {self.format_warning(first_index)}"
        )


def call_or_return_error[T](function: Callable[[Any], T], row: Sequence[Any]) -> T | KNNError:
    try:
        return function(row)
    except KNNError as error:
        return error


def read_query_batch(args: Namespace, model: Estimator, expects_outliers: bool) -> QueryBatch:
    """Read --query or --input, compare it with the training set, and print a summary."""
    options = get_file_options(args) | get_file_options(args, "input_")
    if args.query:
        batch = parse_typed_queries(args.query, model, options)
        changes, details = [], []
    else:
        with show_elapsed_time("reading", args.input):
            queries = read_queries(resolve_source(args.input), model, **options)
        batch = QueryBatch(
            source_name=args.input,
            rows=queries.rows,
            labels=queries.labels,
            raw_table=queries.raw_table,
            dialect=queries.dialect,
            errors=dict(queries.errors),
        )
        changes = list(queries.changes)
        details = [format_count(len(batch.rows), "row"), *queries.notes[len(changes) :]]
    if model.fitted.dataset.schema.fills_missing:
        changes += describe_imputation(batch.list_valid_rows(), batch.rows.columns)
    changes += check_unusual_values(batch, model, expects_outliers, args.allow_unusual)
    print_summary(batch.source_name, changes, details)
    return batch


def parse_typed_queries(
    texts: Sequence[str], model: Estimator, file_options: dict[str, Any]
) -> QueryBatch:
    options = {name: file_options[name] for name in TYPED_QUERY_OPTIONS if name in file_options}
    rows = [read_query(text, model, **options) for text in texts]
    return QueryBatch(source_name="--query", rows=Rows(rows, model.fitted.dataset.schema.names))


def check_unusual_values(
    batch: QueryBatch, model: Estimator, expects_outliers: bool, allow_unusual: bool
) -> list[str]:
    """Add the rows' warnings, and return a note for each feature that has unusual values.

    Raise KNNError if most of a feature's values are unusual, unless `allow_unusual` is true.
    """
    features = compare_with_training_set(batch.rows, model.fitted, expects_outliers)
    for feature in features:
        if feature.remedy and not allow_unusual:
            raise KNNError(
                f"{batch.source_name}: {feature.description}. {feature.remedy}, or continue with ",
                Option("allow_unusual"),
            )
        for index in feature.row_indices:
            batch.warnings.setdefault(index, []).append(feature.warning)
    return [feature.description for feature in features]
