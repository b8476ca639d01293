"""List the nearest rows to a query, or to each row.

It needs no label. With neither --query nor --input, each row of DATA is a query in turn.
"""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any

from ...errors import KNNError, Option
from ...model.estimators import Match, Neighbors, list_matches
from ...model.validation import validate_integer, validate_non_negative
from ...tables import Dialect, Table
from ..data import RowNames, add_data_options, read_table
from ..hyperparameters import get_column_hyperparameters, get_hyperparameters
from ..output import (
    add_output_options,
    format_json,
    format_number,
    format_table,
    get_output_format,
    validate_output_path,
    write_output,
)
from ..progress import show_elapsed_time
from ..queries import add_query_options, estimate_query_count, read_query_batch
from ..summary import print_table_summary
from ..workers import map_in_parallel

EXAMPLES = [
    "similar iris --query 6.1,2.9,4.7,1.4 -k 3",
    "similar films.csv --input seen.csv --label genre --output similar.csv",
    "similar customers.csv --radius 0.1 --json",
]
DEFAULT_K = 5
MAX_EXTRA_MATCHES = 1_000_000  # in all, beyond k for each query
DISTANCE_DIGITS = 6

type Fields = dict[str, Any]  # by column name or JSON key


def add_options(parser: ArgumentParser) -> None:
    add_query_options(parser, required=False)
    add = parser.add_mutually_exclusive_group().add_argument
    add("-k", "--k", type=int, help=f"the number of rows for each query (default: {DEFAULT_K})")
    add("--radius", type=float, metavar="R", help="list all rows within this scaled distance")
    add_output_options(parser)
    add_data_options(parser, estimator_class=Neighbors)


def run(args: Namespace) -> None:
    validate_output_path(args.output, args.data, args.input)
    k = DEFAULT_K if args.k is None else validate_integer(args.k, Option("k"))
    radius = None if args.radius is None else validate_non_negative(args.radius, Option("radius"))
    query_count = estimate_query_count(args)
    table = read_table(args, labeled=False)
    print_table_summary(args, table)
    k = min(k, len(table.rows))
    search = Neighbors(
        **get_hyperparameters(args, Neighbors), **get_column_hyperparameters(args, table)
    )
    with show_elapsed_time("fitting"):
        search.fit(table.rows, queries=query_count)

    if args.query or args.input:
        batch = read_query_batch(args, search, expects_outliers=radius is not None)
        finder = MatchFinder(search, k, radius, len(batch.rows))
        match_lists = finder.collect(batch.map_rows(finder.find_query_matches, args.jobs))
        queries, dialect = batch.list_identifiers(table.id_column), batch.dialect
        if batch.has_warnings:
            for index, query in enumerate(queries):
                query["warning"] = batch.format_warning(index)
    else:
        indices = range(len(table.rows))
        finder = MatchFinder(search, k, radius, len(indices))
        match_lists = finder.collect(map_in_parallel(finder.find_row_matches, indices, args.jobs))
        queries, dialect = [get_row_fields(table, index) for index in indices], table.dialect

    entries = [
        {"query": query, "matches": [get_match_fields(table, match) for match in matches]}
        for query, matches in zip(queries, match_lists, strict=True)
    ]
    output_format = get_output_format(args, "text")
    if output_format == "json":
        text = format_json(entries)
    else:
        match_names = [*get_row_fields(table, 0), "distance"]
        text = format_table(build_table(entries, match_names, dialect), output_format, dialect)
    write_output(args.output, text)


class TooManyMatchesError(Exception):
    """It is not a KNNError, because that would invalidate only one query."""


class MatchFinder:
    """Finds each query's matches, and stops as soon as ties or the radius make them too many."""

    def __init__(self, search: Neighbors, k: int, radius: float | None, query_count: int) -> None:
        self.search = search
        self.k = k
        self.radius = radius
        self.max_match_count = k * query_count + MAX_EXTRA_MATCHES
        self.match_count = 0  # in this process, which bounds its memory

    def find_query_matches(self, row: Any) -> list[Match]:
        if self.radius is None:
            return self.count_matches(self.search.nearest(row, self.k))
        return self.count_matches(self.search.within(row, self.radius))

    def find_row_matches(self, index: int) -> list[Match]:
        """Return the matches of a training row, which exclude the row itself."""
        fitted = self.search.fitted
        if self.radius is None:
            return self.count_matches(list_matches(fitted.find_row_neighbors(index, self.k)))
        row = fitted.dataset.schema.decode_row(fitted.dataset[index])
        matches = self.search.within(row, self.radius)
        return self.count_matches([match for match in matches if match.index != index])

    def count_matches(self, matches: list[Match]) -> list[Match]:
        """Add `matches` to this process's count, and return them."""
        self.match_count += len(matches)
        if self.match_count > self.max_match_count:
            raise TooManyMatchesError
        return matches

    def collect(self, results: Iterable[list[Match] | None]) -> list[list[Match]]:
        """List the results of all processes. An invalid query, which gave None, has no matches."""
        with suppress(TooManyMatchesError):
            match_lists = [matches or [] for matches in results]
            if sum(map(len, match_lists)) <= self.max_match_count:
                return match_lists
        remedy = "Use --ties first" if self.radius is None else "Use a smaller --radius"
        raise KNNError(f"there are over {MAX_EXTRA_MATCHES:,} matches. {remedy}")


def get_row_fields(table: Table, index: int) -> Fields:
    """Return a row's line number, and any id and label."""
    fields = RowNames(table.lines, table.ids).get_fields(index)
    if table.label:
        fields["label"] = table.labels[index]
    return fields


def get_match_fields(table: Table, match: Match) -> Fields:
    return get_row_fields(table, match.index) | {"distance": match.distance}


def build_table(
    entries: Sequence[Fields], match_names: Sequence[str], dialect: Dialect
) -> list[list[str]]:
    """Return a header and a row for each match. A query with no match gets one row too."""

    def format_field(name: str, value: Any) -> str:
        if name == "distance":
            return format_number(value, DISTANCE_DIGITS, dialect)
        return "" if value is None else str(value)

    rows = [[*(f"query_{name}" for name in entries[0]["query"]), *match_names]]
    for entry in entries:
        query_fields = [format_field(name, value) for name, value in entry["query"].items()]
        for match in entry["matches"] or [{}]:
            rows.append(
                query_fields + [format_field(name, match.get(name)) for name in match_names]
            )
    return rows
