"""The constants of an exported model, each with the comment that describes it in the file."""

import struct
import zlib
from collections.abc import Iterable, Sequence
from itertools import accumulate, groupby
from math import ceil, hypot, sqrt
from typing import Any, NamedTuple

from ..ldknn import MAX_SCORE
from ..local_linear import LocalLinear
from ..metrics import MIN_COSINE_DISTANCE, compute_axis_factor
from ..one_hot import MAX_CATEGORIES
from ..search.heap import MIN_DISTANCE, TOLERANCE
from ..storage import to_serializable
from .encoding import Encoding
from .options import Form, round_to_single
from .quantization import MAX_BYTE
from .query_mapping import InputMapping, merge_whitening
from .source_format import SourceCode, format_literal

SINGLE_TOLERANCE = 1e-5  # the relative difference at which 32-bit distances and scores tie
RADIUS_MARGIN = 1.0001
UNLIMITED_K = 10**9
MAX_COMPACT_VALUE = 10**9
MAX_SMALL_INTEGER = 2**30 - 1
MAX_LIST_LENGTH = 12  # a model with a rows file packs longer lists
MIN_FORMAT_RUN = 8  # of equal type codes, from which a `struct` format uses a repeat count
BUFFER_BYTES, VIPER_BUFFER_BYTES = 128, 2048


class Constant(NamedTuple):
    value: Any
    description: str


type Constants = dict[str, Constant]


def build_precision_constants(form: Form) -> Constants:
    """Return the tolerances and limits that depend on the precision of the form's floats."""

    def select(single: float, double: float) -> float:
        return double if form is Form.DOUBLE else single

    tolerance = select(SINGLE_TOLERANCE, TOLERANCE)
    max_value = MAX_COMPACT_VALUE if form is Form.COMPACT else select(1e16, 1e101)
    return {
        "1 - TOLERANCE": Constant(1 - tolerance, "Scores in this ratio are tied."),
        "TOLERANCE": Constant(tolerance, "A smaller relative difference is rounding error."),
        "TIE_FACTOR": Constant(1 + tolerance, "Distances within this factor are tied."),
        "ROUNDING": Constant(select(1.5e-6, 0), "The relative rounding error of a count."),
        "MIN_DISTANCE": Constant(select(1e-18, MIN_DISTANCE), "A smaller distance counts as 0."),
        "MIN_COSINE_DISTANCE": Constant(
            select(1e-13, MIN_COSINE_DISTANCE), "A smaller cosine distance is rounding error."
        ),
        "MAX_SCORE": Constant(select(1e36, MAX_SCORE), "Keeps the scores finite."),
        "MAX_VALUE": Constant(max_value, "A larger value is invalid."),
        "MAX_FLOAT": Constant(select(1e38, 1e308), "Larger than any distance."),
    }


def build_list(encoding: Encoding, values: Iterable[Any], can_grow: bool = False) -> Any:
    """Return a list, or the source code of an equal array if that saves heap.

    A board needs 40 bytes to parse a float. `can_grow` says that `add` may store larger values.
    """
    form = encoding.form
    items = [form.round_float(value) if type(value) is float else value for value in values]
    if not encoding.options.rows_file or len(items) <= MAX_LIST_LENGTH or str in map(type, items):
        return items
    type_code = form.float_type_code
    if all(type(item) is int and abs(item) <= MAX_SMALL_INTEGER for item in items):
        fits_byte = min(items) >= 0 and max(items) <= MAX_BYTE and not can_grow
        type_code = "B" if fits_byte else "i"
    data = struct.pack(f"<{len(items)}{type_code}", *items)
    return SourceCode(f"array('{type_code}', {format_literal(data)})")


def find_constant_features(encoding: Encoding) -> dict[int, float]:
    """Return the scaled difference that one new value would make in each constant feature."""
    fitted = encoding.fitted
    row_count = len(fitted.unreduced_dataset)
    difference = (row_count + 1) / sqrt(row_count) if fitted.plan.normalize == "zscore" else 1.0
    if encoding.metric and encoding.form is Form.STREAMED:
        difference *= encoding.metric.scale * 2**encoding.metric.shift
    return {
        index: round_to_single(difference * compute_axis_factor(feature.weight, encoding.power))
        for index, feature in enumerate(encoding.input_features)
        if feature.is_constant and feature.weight
    }


def list_feature_names(encoding: Encoding) -> tuple[Any, ...]:
    """Return the features' names, or () if they have only indices."""
    names = [to_serializable(name, "column name") for name in encoding.fitted.dataset.schema.names]
    return () if names == list(range(len(names))) else tuple(names)


def build_rule_constants(encoding: Encoding) -> Constants:
    fitted, plan, round_float = encoding.fitted, encoding.fitted.plan, encoding.form.round_float
    labels = {label: to_serializable(label, "label") for label in fitted.classes}
    weights = {labels[label]: round_float(w) for label, w in fitted.class_weights.items()}
    constants = {
        "K": Constant(plan.k or UNLIMITED_K, "The number of neighbors, not counting ties."),
        "P": Constant(plan.metric.power, "The order of the Minkowski metric."),
        "RADIUS": Constant(round_float(fitted.radius), "No neighbor is farther."),
        "RADIUS_LIMIT": Constant(
            round_float(fitted.radius * RADIUS_MARGIN), "The radius, allowing for rounding error."
        ),
        "MIN_SHARE": Constant(plan.min_share, "Abstain below this fraction of the total score."),
        "CLASSES": Constant(list(labels.values()), "The labels. In an exact tie the first wins."),
        "CLASS_WEIGHTS": Constant(weights, "Each multiplies its class's score."),
    }
    if isinstance(plan.rule, LocalLinear):
        scales = [
            axis.step / feature.scale.divisor
            for axis, feature in zip(encoding.axes, encoding.features, strict=True)
        ]
        constants |= {
            "RIDGE": Constant(plan.rule.ridge, "Shrinks the plane's slopes toward 0."),
            "SCALES": Constant(build_list(encoding, scales), "The scaled value of one count."),
            "MAX_CATEGORIES": Constant(MAX_CATEGORIES, "The most one-hot axes for a feature."),
        }
    return constants


def build_compact_table(encoding: Encoding) -> Constant:
    """Return the one constant that describes all the features in the compact form."""
    assert encoding.metric
    axes = encoding.axes
    fields: dict[str, Sequence[Any]] = {"index": range(len(axes))}
    if names := list_feature_names(encoding):
        fields["name"] = names
    scales = [round_to_single(1 / axis.step) for axis in axes]
    fields["scale"] = [round(scale) if scale.is_integer() else scale for scale in scales]
    fields["offset"] = [axis.offset for axis in axes]
    fields["factor"] = encoding.metric.factors
    if encoding.fitted.dataset.schema.fills_missing:
        fields["fill value"] = [
            round_to_single((fill + axis.offset) * axis.step)
            for fill, axis in zip(encoding.fills, axes, strict=True)
        ]
    description = (
        f"Each feature's {', '.join(fields)}. A stored row holds a value as a count,"
        " value * scale - offset. The factor converts a count to search units."
    )
    return Constant(tuple(zip(*fields.values(), strict=True)), description)


def build_feature_constants(encoding: Encoding, mappings: Sequence[InputMapping]) -> Constants:
    schema = encoding.fitted.dataset.schema
    inputs = mappings or encoding.axes
    steps = [1 if each.step == 1 else each.step for each in inputs]  # an int takes no heap
    offsets = [each.offset for each in inputs]
    fills = [mapping.fill for mapping in mappings] or encoding.fills
    lengths = [axis.length for axis in encoding.axes]
    names: Any = list_feature_names(encoding)
    has_long_lists = encoding.options.rows_file and len(names) > MAX_LIST_LENGTH
    if has_long_lists and all(type(name) is str and "|" not in name for name in names):
        names = "|".join(names)  # one string takes less heap than many
    return {
        "FEATURE_COUNT": Constant(len(inputs), "The number of features."),
        "NAMES": Constant(names, "The features' names."),
        "ORIGINS": Constant(dict(encoding.origins), "Subtracted from large integer features."),
        "STEPS": Constant(build_list(encoding, steps), "Each feature's step, and its offset:"),
        "OFFSETS": Constant(build_list(encoding, offsets), "count = value / step - offset."),
        "FILLS": Constant(build_list(encoding, fills), "The counts that replace missing values."),
        "CODES": Constant(
            tuple(sorted({*schema.code_indices, *schema.ranks})),
            "Features whose numbers are categories.",
        ),
        "RANKS": Constant(schema.ranks, "The rank of each ordinal category."),
        "CATEGORICAL": Constant(
            tuple(sorted(schema.categorical_indices)), "The categorical features."
        ),
        "CATEGORIES": Constant(encoding.categories, "A stored row holds a category's index."),
        "AXIS_COUNT": Constant(len(encoding.axes), "The number of values in a stored row."),
        "LENGTHS": Constant(build_list(encoding, lengths), "The distance that one count makes."),
        "CONSTANT_FEATURES": Constant(
            find_constant_features(encoding), "The difference that a new value will make in each."
        ),
    }


def build_mapping_constants(encoding: Encoding, mappings: Sequence[InputMapping]) -> Constants:
    gains = build_list(encoding, [mapping.gain for mapping in mappings])
    biases = build_list(encoding, [mapping.bias for mapping in mappings])
    constants = {
        "GAINS": Constant(gains, "Each feature's gain, and its bias:"),
        "BIASES": Constant(biases, "scaled value = count * gain + bias."),
    }
    whitening = encoding.fitted.whitening
    if not whitening:
        return constants
    center, factor = merge_whitening(whitening, mappings, encoding.axes)
    categories, _, _ = whitening
    # A row is stored up to half a step from its point on each quantized axis.
    error = 1e-11 if encoding.form is Form.DOUBLE else SINGLE_TOLERANCE
    if encoding.form.is_integer:
        error += 0.51 * hypot(*[axis.length for axis in encoding.axes if not axis.is_exact])
    return constants | {
        "DUPLICATE_DISTANCE": Constant(
            round_to_single(error), "Rounding can put a row's duplicate this far from it."
        ),
        "ONE_HOT": Constant(categories, "The categories that have an axis each."),
        "CENTER": Constant(build_list(encoding, center), "Whitening subtracts this point,"),
        "CHOLESKY": Constant(
            [build_list(encoding, row) for row in factor], "and solves this triangular system."
        ),
    }


def build_search_constants(encoding: Encoding) -> Constants:
    """Return the constants of the integer search."""
    metric = encoding.metric
    assert metric
    sizes = [struct.calcsize(axis.type_code) for axis in encoding.axes]
    positions = SourceCode(f"range(0, {sum(sizes)}, {sizes[0]})")
    if len(set(sizes)) > 1:
        positions = build_list(encoding, accumulate(sizes[:-1], initial=0))
    radius = min(encoding.fitted.radius * RADIUS_MARGIN * metric.scale, 1e18)
    radius_limit = ceil(radius) + metric.max_error
    if encoding.power == 2:
        radius_limit *= radius_limit
    flags = build_list(encoding, metric.flags)
    return {
        "RADIUS_LIMIT": Constant(radius_limit, "The largest total that is within the radius."),
        "FACTORS": Constant(
            build_list(encoding, metric.factors, can_grow=True), "The search units in one count."
        ),
        "DIVISOR": Constant(1 << metric.shift, "The denominator of the factors."),
        "SHIFT": Constant(metric.shift, "The number of fractional bits in a factor."),
        "AXIS_BYTES": Constant(sum(sizes), "The size of a stored row's values."),
        "POSITIONS": Constant(positions, "Where each value starts in a stored row."),
        "FLAGS": Constant(
            flags, "Odd for a two-byte value. Above 1, the difference between two categories."
        ),
        "MAX_ERROR": Constant(metric.max_error, "Rounding moves two distances at most this far."),
        # (d + e)^2 <= d^2 + d^2 / 32 + 33 e^2, which needs no square root.
        "VIPER_MARGIN": Constant(
            34 * metric.max_error**2, "This plus total / 32 covers the rounding error."
        ),
        "VIPER_ARGS": Constant([], "The chunk, the query and the smallest totals."),
        "VIPER_TABLE": Constant(
            SourceCode(f"array('i', list(FACTORS) + list({format_literal(flags)}))"),
            "The factors, and then the flags.",
        ),
    }


def compress_format(row_format: str) -> str:
    """Use repeat counts for the long runs in a `struct` format.

    >>> compress_format(">HHHHHHHHHHfB")
    '>10HfB'
    """
    runs = ["".join(run) for _, run in groupby(row_format)]
    return "".join(run if len(run) < MIN_FORMAT_RUN else f"{len(run)}{run[0]}" for run in runs)


def compute_checksum(data: bytes) -> bytes:
    """Return the header of a rows file that holds `data`."""
    return b"%08x" % zlib.crc32(data)


def join_groups(groups: list[list[bytes]]) -> bytes:
    return b"".join(row for group in groups for row in group)


def build_row_constants(encoding: Encoding, file_name: str) -> Constants:
    """Return the constants that hold the rows, or that locate them in the rows file."""
    groups, row_size = encoding.shuffle_groups(), encoding.row_size
    constants = {
        "ROW_COUNT": Constant(len(encoding.fitted.points), "The number of training rows."),
        "ADDED_ROWS": Constant([], "The rows from `add`."),
        "ROW_FORMAT": Constant(
            compress_format(encoding.row_format), "A stored row. Its label is last."
        ),
        "ROW_SIZE": Constant(row_size, "The size of a stored row, in bytes."),
    }
    rows: list[Any]
    if encoding.options.rows_file:
        sizes = [len(group) * row_size for group in groups]
        rows = list(zip(accumulate(sizes, initial=0), sizes))
        description = "The position and size of each class's rows in the file."
        buffer_bytes = VIPER_BUFFER_BYTES if encoding.options.viper else BUFFER_BYTES
        chunk_length = max(buffer_bytes // row_size, 1)
        module_path = f"globals().get('__file__', {format_literal(file_name)})"
        constants |= {
            "ROWS_FILE": Constant(
                SourceCode(f"{module_path}.rsplit('.', 1)[0] + '.rows'"),
                "The rows file is beside this one, with the same stem.",
            ),
            "CHECKSUM": Constant(compute_checksum(join_groups(groups)), "It starts with this."),
            "BUFFER": Constant(
                SourceCode(f"bytearray({row_size * chunk_length})"), "Holds one chunk of rows."
            ),
        }
    else:
        rows = [encoding.split_into_chunks(group) for group in groups]
        description = "The training rows, in chunks."
        chunk_length = max(len(chunks[0]) for chunks in rows) // row_size
    totals = SourceCode(f"array('i', bytes({struct.calcsize('<i') * chunk_length}))")
    return constants | {
        "VIPER_TOTALS": Constant(totals, "The total of each row in a chunk."),
        "ROWS": Constant(rows if encoding.fitted.plan.rule.per_class else rows[0], description),
    }


def build_constants(
    encoding: Encoding, mappings: Sequence[InputMapping], file_name: str
) -> Constants:
    """Return every constant that the code may need, in the order of the file."""
    constants = build_rule_constants(encoding)
    if encoding.form is Form.COMPACT:
        constants["FEATURES"] = build_compact_table(encoding)
    constants |= build_feature_constants(encoding, mappings)
    constants |= build_mapping_constants(encoding, mappings)
    if encoding.form.is_integer:
        constants |= build_search_constants(encoding)
    constants |= build_precision_constants(encoding.form)
    return constants | build_row_constants(encoding, file_name)
