"""Packs a model's training rows as bytes, in one of the forms."""

import struct
from collections import Counter
from collections.abc import Iterable, Mapping
from math import inf, sqrt
from random import Random
from typing import Any

from ..local_linear import LocalLinear
from ..model.fitting import FittedModel
from ..vote import VOTES
from .features import list_features, list_point_features
from .integer_metric import (
    IntegerMetric,
    build_candidate_metric,
    build_compact_metric,
    build_streamed_metric,
)
from .options import ExportOptions, Form
from .quantization import (
    Axis,
    build_axes,
    build_index_map,
    quantize_fill,
    quantize_values,
    select_type_code,
)

MAX_STORED_DUPLICATES = 4  # if a row has more, each distinct row is stored once, with a count

# Limits of the integer-only forms.
MAX_INTEGER_ONLY_K = 15
MAX_COMPACT_BYTES = 2048
MAX_COMPACT_DISTORTION = 5e-4
MAX_COMPACT_OFFSET = 3e5  # in search units; beyond it, a query's float error rounds wrongly

# The bytes from "#" to "z" take one character in a bytes literal, and most others take four.
MIN_PRINTABLE, MAX_PRINTABLE = ord("#"), ord("z")
SHIFT, PRINTABLE_SHIFT = 14, 9  # the offset counts are larger, so their factors get fewer bits

CHUNK_OVERHEAD_BYTES = 120
MIN_VIPER_CHUNK_BYTES = 4096


class Encoding:
    """A model's stored rows, and all that a file needs to search them.

    `origins` holds the integer to subtract from a feature, by index: see features.py.
    The constructor raises OverflowError if a value is beyond the range of the form's floats.
    """

    def __init__(
        self, fitted: FittedModel, form: Form, options: ExportOptions, origins: Mapping[int, int]
    ) -> None:
        self.fitted, self.form, self.options, self.origins = fitted, form, options, origins
        plan = fitted.plan
        self.power = plan.metric.power or 2
        self.uses_first_ties = plan.ties == "first" and plan.k is not None
        self.has_index = "neighbors" in options.extras or self.uses_first_ties
        self.stores_points = bool(fitted.whitening) or plan.metric.is_angular  # query_mapping.py
        self.input_features = list_features(fitted, origins)
        self.features = list_point_features(fitted) if self.stores_points else self.input_features

        self.axes = build_axes(self.features, form, self.power)
        if plan.metric.is_angular:  # dividing each axis by its own step would change the angles
            self.axes = [axis._replace(step=1.0, is_exact=False) for axis in self.axes]
        self.is_printable = self.can_use_printable_bytes()
        if self.is_printable:
            self.axes = [axis._replace(offset=axis.offset - MIN_PRINTABLE) for axis in self.axes]
        self.fills = [quantize_fill(*pair, form) for pair in zip(self.features, self.axes)]
        self.metric = self.build_integer_metric()

        records = list(zip(self.quantize_rows(), fitted.labels, strict=True))
        duplicate_counts = Counter(records)
        max_duplicates = max(duplicate_counts.values())
        self.has_duplicates = not self.has_index and max_duplicates > MAX_STORED_DUPLICATES
        self.row_format = self.build_row_format(max_duplicates)
        self.row_size = struct.calcsize(self.row_format)
        self.rows = self.pack_rows(records, duplicate_counts)

    @property
    def categories(self) -> dict[int, list[str]]:
        """The categories of each categorical axis, by index."""
        return {i: list(axis.categories) for i, axis in enumerate(self.axes) if axis.categories}

    def can_use_printable_bytes(self) -> bool:
        """Return True if the rows are in the source file, and all their counts can be printable."""
        if self.form is not Form.INTEGER or self.options.viper or self.options.rows_file:
            return False
        if any(feature.is_constant for feature in self.features):  # `add` needs its count to be 0
            return False
        max_count = MAX_PRINTABLE - MIN_PRINTABLE
        return all(axis.max_count <= max_count and not axis.categories for axis in self.axes)

    def build_integer_metric(self) -> IntegerMetric | None:
        """Return the metric of the integer search, or None if the form searches in floats."""
        match self.form:
            case Form.COMPACT:
                return build_compact_metric(self.axes)
            case Form.STREAMED:
                return build_streamed_metric(self.axes, self.fitted)
            case Form.INTEGER:
                shift = PRINTABLE_SHIFT if self.is_printable else SHIFT
                return build_candidate_metric(self.axes, self.power, shift)
        return None

    def is_ignored(self, axis: Axis) -> bool:
        """Return True if no prediction depends on an axis. A plane uses even those of weight 0."""
        return not axis.length and not isinstance(self.fitted.plan.rule, LocalLinear)

    def quantize_rows(self) -> list[tuple[float, ...]]:
        columns = []
        for feature, axis in zip(self.features, self.axes, strict=True):
            counts = quantize_values(feature, axis, self.form)
            if self.is_ignored(axis):  # so that rows that differ only here are duplicates
                counts = [counts[0]] * len(counts)
            columns.append(counts)
        return list(zip(*columns))

    def build_row_format(self, max_duplicates: int) -> str:
        """Return the `struct` format of a stored row, whose fields `pack_rows` lists."""
        fitted = self.fitted
        type_codes = [axis.type_code for axis in self.axes]
        if fitted.row_weights:
            type_codes.append(self.form.float_type_code)
        if self.has_index:
            type_codes.append(select_type_code(len(fitted.points)))
        if self.has_duplicates:
            type_codes.append(select_type_code(max_duplicates))
        if fitted.plan.regress:
            type_codes.append(self.form.float_type_code)
        else:
            type_codes.append(select_type_code(len(fitted.classes) - 1))
        return ">" + "".join(type_codes)

    def pack_rows(
        self, records: list[tuple[tuple[float, ...], Any]], duplicate_counts: Counter[Any]
    ) -> dict[int, bytes]:
        """Return the stored rows by training row index. A record is (counts, label)."""
        fitted = self.fitted
        class_indices = build_index_map(fitted.classes)
        max_stored = inf  # of identical records
        if self.has_duplicates:
            max_stored = 1
        elif self.uses_first_ties:
            max_stored = fitted.plan.k or inf
        rows = {}
        stored_counts = Counter[Any]()
        for index, record in enumerate(records):
            stored_counts[record] += 1
            if stored_counts[record] > max_stored:
                continue
            counts, label = record
            fields = list(counts)
            if fitted.row_weights:
                fields.append(fitted.row_weights[index])
            if self.has_index:
                fields.append(index)
            if self.has_duplicates:
                fields.append(duplicate_counts[record])
            fields.append(label if fitted.plan.regress else class_indices[label])
            rows[index] = struct.pack(self.row_format, *fields)
        return rows

    def is_supported(self) -> bool:
        """Return False if the form is integer-only, and its search cannot handle these rows."""
        if not self.form.is_integer_only:
            return True
        plan = self.fitted.plan
        if (plan.k or inf) > MAX_INTEGER_ONLY_K or self.has_duplicates or self.has_index:
            return False
        if not self.row_format.endswith("B"):  # the search reads the class as one byte
            return False
        if self.form is Form.STREAMED:
            return plan.rule.name in VOTES
        assert self.metric
        is_byte_grid = all(axis.is_exact and axis.type_code == "B" for axis in self.axes)
        is_uniform = all(not axis.is_exact and axis.max_count for axis in self.axes)
        pairs = zip(self.axes, self.metric.factors, strict=True)
        return (
            (is_byte_grid or is_uniform)
            and all(axis.length for axis in self.axes)
            and len(self.rows) * self.row_size <= MAX_COMPACT_BYTES
            and self.metric.distortion < MAX_COMPACT_DISTORTION
            and max(abs(axis.offset) * factor for axis, factor in pairs) < MAX_COMPACT_OFFSET
        )

    def group_rows(self, indices: Iterable[int]) -> list[list[bytes]]:
        """Return the stored rows among `indices`, grouped by class under a per-class rule."""
        fitted = self.fitted
        stored_indices = [index for index in indices if index in self.rows]
        if not fitted.plan.rule.per_class:
            return [[self.rows[index] for index in stored_indices]]
        groups: dict[Any, list[bytes]] = {label: [] for label in fitted.classes}
        for index in stored_indices:
            groups[fitted.labels[index]].append(self.rows[index])
        return list(groups.values())

    def shuffle_groups(self) -> list[list[bytes]]:
        """Group all the rows in a seeded random order, in which a search finds near ones early."""
        return self.group_rows(Random(0).sample(list(self.rows), len(self.rows)))

    def split_into_chunks(self, rows: list[bytes]) -> list[bytes]:
        """Join the rows into chunks of the size that needs the least heap.

        Each chunk has an overhead, and the one that is being parsed is held twice.
        """
        row_count = max(round(sqrt(CHUNK_OVERHEAD_BYTES * len(self.rows) / self.row_size)), 1)
        if self.options.viper:
            row_count = max(row_count, MIN_VIPER_CHUNK_BYTES // self.row_size)
        return [b"".join(rows[i : i + row_count]) for i in range(0, len(rows), row_count)]
