"""`read_csv`: reads a training file as rows and labels."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import compress
from typing import Any

from ..errors import KNNError, Option, quote, quote_list
from ..formatting import format_count
from ..records import ColumnFormat, ColumnType, Origin, Rows
from ..records.columns import find_column, find_columns
from ..records.spelling import normalize_whitespace
from .column_roles import (
    ColumnRole,
    Exclusion,
    find_id_column,
    infer_role_from_name,
    infer_roles_from_values,
    reject_predictive_id,
    select_group_column,
)
from .numbers import reject_sentinel
from .options import Dialect, ReadOptions, to_list
from .parsing import infer_file_column_type, parse_training_column
from .raw_table import RawTable
from .source import enter_source
from .target import guess_label_column, parse_labels, reject_marker_class, validate_label_presence


@dataclass(eq=False, repr=False)
class Table:
    """The `rows` and `labels` of a file. A missing value is None.

    `rows` carries the columns' names and formats, so a model that is fitted on it has them too.
    """

    rows: Rows
    labels: list[Any]
    label: str  # the label column's name, or ""
    notes: list[str]  # the `changes`, and then anything else that was skipped or assumed
    changes: list[str] = field(default_factory=list)  # what was done to the data
    kinds: dict[str, ColumnRole] = field(default_factory=dict)  # a type, or why it was excluded
    lines: Sequence[int] = ()  # each row's line number
    id_column: str | None = None  # an unused column of ids or names
    ids: list[str] | None = None
    group_column: str | None = None  # the column named by `group`, or one of repeated ids
    dialect: Dialect = Dialect()

    @property
    def columns(self) -> list[Any]:
        """The names of the features."""
        return self.rows.columns

    @property
    def groups(self) -> list[Any] | None:
        """Each row's value in `group_column`."""
        return self.rows.groups

    @groups.setter
    def groups(self, groups: list[Any] | None) -> None:
        self.rows.groups = groups

    @property
    def left_out(self) -> dict[str, str]:
        """The columns that the reader excluded, with the reasons."""
        return {name: str(role) for name, role in self.kinds.items() if isinstance(role, Exclusion)}

    def select(self, *columns: str | int) -> Table:
        """Return a table with only these columns."""
        indices = [find_column(self.columns, column, "select") for column in columns]
        rows = Rows(
            (tuple(row[index] for index in indices) for row in self.rows),
            [self.columns[index] for index in indices],
            self.rows.origin,
            [self.rows.formats[index] for index in indices if self.rows.formats],
            self.groups,
        )
        return replace(self, rows=rows)

    def __repr__(self) -> str:
        return f"<Table of {len(self.rows)} rows: {quote_list(self.columns)} -> {self.label!r}>"


def read_csv(
    path: Any,
    label: str | int | None = None,
    *,
    use: Sequence[str | int] | None = None,
    drop: Sequence[str | int] | None = None,
    keep: Sequence[str | int] | None = None,
    categorical: Sequence[str | int] | None = None,
    ordered: Mapping[Any, Sequence[str]] | None = None,
    group: str | int | None = None,
    regress: bool | None = None,
    labeled: bool = True,
    skip_unlabeled: bool = False,
    **options: Any,
) -> Table:
    """Read a path or an open file. Columns are given by name or by index.

    label            the label column; by default the last
    use, drop        the only columns to use; columns to exclude
    keep             columns to use as they are, though they look like ids or the label, or
                     seem to mark missing values with a number
    categorical      columns to read as categories, whatever they look like
    ordered          the same, with each column's values in order: {"size": ["low", "high"]}
    group            a column to return as `groups`, and not to use as a feature
    regress          True if the label is a quantity, or False if it is classes
    labeled          if False, there is no label unless one is named
    skip_unlabeled   drop the rows that have no label; by default their label is None
    options          delimiter, decimal, dates, header, skip, encoding, case, missing_values
    """
    with enter_source(path):
        raw_table = RawTable(path, ReadOptions(**options))
        reader = TrainingReader(raw_table, categorical, ordered or {}, keep)
        used_indices = reader.find("use", use)
        group_indices = reader.find("group", group)
        dropped_indices = {*reader.find("drop", drop), *group_indices}
        if label is not None or labeled:
            reader.read_labels(label, regress, dropped_indices, used_indices)
            validate_label_presence(reader.origin.label, reader.labels, skip_unlabeled)
        table = reader.read_features(used_indices, dropped_indices)
        reader.add_ids_and_groups(table, group_indices, dropped_indices)
    if skip_unlabeled and None in table.labels:
        row_count = format_count(table.labels.count(None), "row")
        raw_table.changes.append(f"skipped {row_count} with no label")
        drop_unlabeled_rows(table)
    table.changes = list(dict.fromkeys(raw_table.changes))
    table.notes = list(dict.fromkeys(raw_table.changes + raw_table.notes))
    return table


class TrainingReader:
    """The steps of `read_csv`, and what they share: each column's type, role and markers."""

    def __init__(
        self, raw_table: RawTable, categorical: Any, ordered: Mapping[Any, Any], keep: Any
    ) -> None:
        self.raw_table = raw_table
        self.names = raw_table.names
        self.markers = raw_table.options.resolve_markers(self.names)
        for all_markers, markers in zip(raw_table.missing_markers, self.markers, strict=True):
            all_markers.update(markers)
        self.kept_indices = self.find("keep", keep)
        self.orders = {
            find_column(self.names, key, "ordered"): list(map(str, order))
            for key, order in ordered.items()
        }
        categorical_indices = self.find("categorical", categorical)
        self.types = [self._infer_type(i, i in categorical_indices) for i in range(len(self.names))]
        self.roles = {
            index: infer_role_from_name(raw_table, index, column_type)
            for index, column_type in enumerate(self.types)
        }
        self.label_index: int | None = None
        self.labels: list[Any] = []
        self.origin = Origin("", self.names)

    def find(self, option: str, keys: Any) -> list[int]:
        """Return the indices of the columns that a parameter names."""
        return find_columns(self.names, to_list(keys), option)

    def _infer_type(self, index: int, is_categorical: bool) -> ColumnType | None:
        if index in self.orders:
            return ColumnType.TEXT  # `fit` applies the order
        column_type = infer_file_column_type(self.raw_table, index)
        if is_categorical and column_type not in (ColumnType.TEXT, ColumnType.INDICATOR):
            return ColumnType.CODE
        return column_type

    def read_labels(
        self,
        label: str | int | None,
        regress: bool | None,
        dropped_indices: Collection[int],
        used_indices: Sequence[int],
    ) -> None:
        """Select and parse the label column, and set `label_index`, `labels` and `origin`."""
        if label is None:
            roles = {i: role for i, role in self.roles.items() if i not in dropped_indices}
            index = guess_label_column(self.raw_table, roles, self.types, regress)
        else:
            index = find_column(self.names, label, "label")
        if index in dropped_indices or (label is None and used_indices == [index]):
            raise KNNError(
                f"{quote(self.names[index])} is the label. Name another with ", Option("label")
            )
        order = self.orders.get(index, ())
        labels, label_format = parse_labels(
            self.raw_table, index, self.types[index], regress, order
        )
        reject_marker_class(self.raw_table, index, labels)
        if regress:
            self._reject_sentinel(index, ColumnType.NUMBER, labels)
        label_format = label_format._replace(missing_values=self.markers[index])
        self.label_index, self.labels = index, labels
        self.origin = Origin(self.names[index], self.names, label_format)

    def _reject_sentinel(self, index: int, column_type: ColumnType, values: Sequence[Any]) -> None:
        if index in self.kept_indices or "" in self.markers[index]:
            return
        if column_type is ColumnType.NUMBER:
            reject_sentinel(self.names[index], values)
        elif column_type is ColumnType.DATE:
            from .dates import reject_date_sentinel  # most files have no dates

            reject_date_sentinel(self.raw_table, index, values)

    def read_features(self, used_indices: Sequence[int], dropped_indices: Collection[int]) -> Table:
        """Select and parse the features."""
        raw_table = self.raw_table
        candidates = {
            index: self.roles[index]
            for index in used_indices or self.roles
            if index != self.label_index and index not in dropped_indices
        }
        roles = infer_roles_from_values(raw_table, candidates, self.labels)
        for index in {*used_indices, *self.kept_indices, *self.orders} & roles.keys():
            roles[index] = self.types[index] or (ColumnType.TEXT if used_indices else roles[index])
        self.roles |= roles

        exclusions = []
        columns, formats, names = [], [], []
        for index, role in roles.items():
            if isinstance(role, Exclusion):
                reject_predictive_id(raw_table, index, role, self.labels)
                exclusions.append(f"{quote(self.names[index])} ({role})")
        raw_table.changes += [f"left out {exclusion}" for exclusion in exclusions]
        for index, role in roles.items():
            if isinstance(role, ColumnType):
                values, column_format = self._parse_feature(index, role)
                columns.append(values)
                formats.append(column_format)
                names.append(self.names[index])
        if not columns:
            raise build_no_feature_error(exclusions)
        return Table(
            Rows(zip(*columns), names, self.origin, formats),
            self.labels,
            self.origin.label,
            notes=[],
            kinds={self.names[index]: role for index, role in roles.items()},
            lines=raw_table.lines,
            dialect=raw_table.dialect,
        )

    def _parse_feature(self, index: int, column_type: ColumnType) -> tuple[list[Any], ColumnFormat]:
        values, column_format = parse_training_column(
            self.raw_table,
            index,
            ColumnFormat(column_type, missing_values=self.markers[index]),
            self.orders.get(index, ()),
        )
        self._reject_sentinel(index, column_type, values)
        return values, column_format

    def add_ids_and_groups(
        self, table: Table, group_indices: Sequence[int], dropped_indices: Collection[int]
    ) -> None:
        """Set the table's `ids` and `groups` from the columns that are not features."""
        raw_table = self.raw_table
        used_names = {*table.columns, table.label}
        unused_roles = {
            i: role for i, role in self.roles.items() if self.names[i] not in used_names
        }
        id_index = find_id_column(raw_table, unused_roles)
        if id_index is not None:
            table.id_column = self.names[id_index]
            table.ids = list(map(str.strip, raw_table.columns[id_index]))
        repeated_id_indices = [
            index
            for index, role in unused_roles.items()
            if role is Exclusion.GROUP_ID and index not in dropped_indices
        ]
        group_index = select_group_column(raw_table, group_indices or repeated_id_indices)
        if group_index is not None:
            table.group_column = self.names[group_index]
            table.groups = read_groups(raw_table, group_index)


def build_no_feature_error(exclusions: Sequence[str]) -> KNNError:
    if exclusions:
        return KNNError(
            f"the file has no feature, only {', '.join(exclusions)}. To use one, name it in ",
            Option("keep"),
        )
    return KNNError(
        "the file has no column but the label. If its rows were not split, give the ",
        Option("delimiter"),
    )


def read_groups(raw_table: RawTable, index: int) -> list[Any]:
    """Return each row's group. A row with none is a group of its own, named by its line number."""
    groups = raw_table.convert(index, normalize_whitespace)
    markers = raw_table.missing_markers[index]
    return [line if group in markers else group for group, line in zip(groups, raw_table.lines)]


def drop_unlabeled_rows(table: Table) -> None:
    is_labeled = [label is not None for label in table.labels]
    table.rows[:] = compress(table.rows, is_labeled)
    table.labels = list(compress(table.labels, is_labeled))
    table.lines = list(compress(table.lines, is_labeled))
    if table.ids:
        table.ids = list(compress(table.ids, is_labeled))
    if table.groups:
        table.groups = list(compress(table.groups, is_labeled))
