"""`Dataset`: validated rows and labels."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any

from ..verdict import sort_labels
from .rows import Origin
from .schema import Schema


class Dataset:
    """Validated rows and labels. Stored by column, where an array of floats needs 8 bytes each.

    `groups` has one value for each row, if the rows came from a table that has groups.
    """

    def __init__(
        self,
        schema: Schema,
        columns: list[Sequence[Any]],
        labels: list[Any],
        origin: Origin | None = None,
        groups: list[Any] | None = None,
    ) -> None:
        self.schema = schema
        self.columns = columns
        self.labels = labels
        self.origin = origin
        self.groups = groups

    def __len__(self) -> int:
        return len(self.labels)

    def __iter__(self) -> Iterator[Sequence[Any]]:
        return zip(*self.columns)

    def __getitem__(self, index: int) -> Sequence[Any]:
        return [column[index] for column in self.columns]

    def take(self, indices: Sequence[int]) -> Dataset:
        """Return a new dataset of the rows at `indices`."""
        columns: list[Sequence[Any]] = [[column[i] for i in indices] for column in self.columns]
        labels = [self.labels[i] for i in indices]
        return Dataset(self.schema, columns, labels, self.origin, self._take_groups(indices))

    def _take_groups(self, indices: Sequence[int]) -> list[Any] | None:
        return None if self.groups is None else [self.groups[i] for i in indices]

    def extend(self, rows: Sequence[Sequence[Any]], labels: Sequence[Any]) -> None:
        """Append validated rows, in place. Each is a group of its own."""
        for index, values in enumerate(zip(*rows)):
            column: Any = self.columns[index]
            if None in values and not isinstance(column, list):
                column = self.columns[index] = list(column)  # an array cannot hold None
            column.extend(values)
        if self.groups is not None:
            self.groups += [object() for _ in labels]
        self.labels += labels
        if "classes" in vars(self) and not set(labels) <= set(self.classes):
            self.classes = sort_labels([*self.classes, *labels])

    @cached_property
    def classes(self) -> list[Any]:
        return sort_labels(self.labels)


class OpaqueDataset(Dataset):
    """Rows for a custom metric, which may be any objects. They have no columns."""

    def __init__(
        self,
        rows: list[Any],
        labels: list[Any],
        names: Sequence[Any] = (),
        groups: list[Any] | None = None,
    ) -> None:
        schema = Schema(list(names), [], {}, fills_missing=False)
        super().__init__(schema, [], labels, groups=groups)
        self.rows = rows

    def __iter__(self) -> Iterator[Any]:
        return iter(self.rows)

    def __getitem__(self, index: int) -> Any:
        return self.rows[index]

    def take(self, indices: Sequence[int]) -> Dataset:
        rows = [self.rows[i] for i in indices]
        labels = [self.labels[i] for i in indices]
        return OpaqueDataset(rows, labels, self.schema.input_names, self._take_groups(indices))

    def extend(self, rows: Sequence[Sequence[Any]], labels: Sequence[Any]) -> None:
        self.rows += copy_opaque_rows(rows)
        super().extend([], labels)


def copy_opaque_rows(rows: Iterable[Any]) -> list[Any]:
    """Deep-copy mutable rows. A hashable object may be compared by identity, so it is kept."""
    from copy import deepcopy

    return [
        row if isinstance(row, Hashable) and not isinstance(row, tuple) else deepcopy(row)
        for row in rows
    ]
