"""Describes on standard error what was read: first each change to the data, then the table."""

from argparse import Namespace
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import accumulate
from typing import Any

from ..errors import quote
from ..formatting import format_count
from ..records.formats import CATEGORICAL_TYPES, DATE_TYPES
from ..tables import Table
from .output import print_to_stderr

MAX_LIST_LENGTH = 1500  # characters, which is about one screen


def print_table_summary(args: Namespace, table: Table) -> None:
    changes = list(table.changes)
    if args.missing != "error":
        changes += describe_imputation(table.rows, table.columns)
    other_notes = table.notes[len(table.changes) :]
    print_summary(args.data, changes, describe_table(table) + other_notes)


def print_summary(source_name: str, changes: Sequence[str], details: Sequence[str]) -> None:
    """Print a line for each change to the data, and then one line with all the details."""
    for change in changes:
        print_to_stderr(f"{source_name}: {change}")
    if details:
        print_to_stderr(f"{source_name}: {'; '.join(details)}")


def describe_table(table: Table) -> list[str]:
    """Describe the rows, label and features. The reader's notes name the columns it excluded."""
    assert table.rows.origin is not None
    details = [format_count(len(table.rows), "row")]
    if table.label:
        details.append(f"label {quote(table.label)}")
    reported = {table.label, *table.columns, *table.left_out}
    names_by_title = {
        format_count(len(table.columns), "feature"): table.columns,
        "categorical": list_categorical_features(table),
        "dates": [name for name in table.columns if table.kinds[name] in DATE_TYPES],
        "not used": [name for name in table.rows.origin.layout if name not in reported],
    }
    for title, names in names_by_title.items():
        if names:
            details.append(f"{title}: {format_names(names)}")
    return details


def describe_imputation(rows: Iterable[Sequence[Any]], names: Sequence[Any]) -> list[str]:
    """Return a note that counts the missing values of each feature, or no note if there are none.

    >>> describe_imputation([(None, 1, None), (2, 3, None)], ["a", "b", "c"])
    ["imputed 3 missing values: 1 in 'a', 2 in 'c'"]
    """
    counts: Counter[Any] = Counter()
    for row in rows:
        if None in row:
            counts.update(name for name, value in zip(names, row) if value is None)
    if not counts:
        return []
    total = format_count(counts.total(), "missing value")
    items = [f"{counts[name]} in {quote(name)}" for name in names if name in counts]
    return [f"imputed {total}: {join_items(items)}"]


def format_names(names: Sequence[Any]) -> str:
    return join_items(list(map(quote, names)))


def join_items(items: Sequence[str]) -> str:
    """Join as many items as fit in MAX_LIST_LENGTH, and count the rest."""
    lengths = accumulate(len(item) + len(", ") for item in items)
    shown_count = sum(length <= MAX_LIST_LENGTH for length in lengths)
    text = ", ".join(items[:shown_count])
    if shown_count < len(items):
        text += f" and {len(items) - shown_count} more"
    return text


def list_categorical_features(table: Table) -> list[str]:
    return [name for name in table.columns if table.kinds[name] in CATEGORICAL_TYPES]
