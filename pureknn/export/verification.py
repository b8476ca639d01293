"""Measures how often an exported model agrees with the original, on synthetic queries."""

from collections.abc import Iterator, Sequence
from itertools import islice
from math import inf
from random import Random
from typing import Any, NamedTuple

from ..errors import KNNError
from ..model.base import Model
from ..model.fitting import FittedModel
from ..search.heap import select_neighbors
from .encoding import Encoding
from .features import find_integer_origins, list_features
from .float_emulation import EmulatedModule, compile_for_emulation
from .options import Form
from .quantization import find_grid_step

MIN_PROBES, MAX_PROBES = 400, 1000
MAX_NEIGHBOR_VALUES = 40_000  # once the probes' neighbors hold this many, MIN_PROBES are enough
RUNNER_UP_COUNT = 12  # the rows beyond its neighbors that a probe is compared with
MAX_UNRESOLVED_FRACTION = 0.04
TARGET_TOLERANCE = 1e-4  # of the targets' range
CONSTANT_TARGET_TOLERANCE = 1e-6  # relative, if that range is 0
MIN_AGREEMENT = 0.995
UNSEEN_CATEGORY = "\0unseen"


class Probe(NamedTuple):
    """A test query."""

    row: list[Any]
    expected: Any  # the original model's prediction
    nearby_indices: list[int]  # its neighbors, and the runners-up
    margin: float  # from the last neighbor's distance to the last runner-up's


class QueryGenerator:
    """Makes queries from random pairs of training rows, taken from before any reduction."""

    def __init__(self, fitted: FittedModel) -> None:
        self.dataset, self.schema = fitted.unreduced_dataset, fitted.dataset.schema
        self.scales = fitted.scales
        self.random = Random(0)
        self.steps: dict[int, float | None] = {}  # of each numeric feature's grid, by index
        self.collapsed_indices = set()
        origins = find_integer_origins(fitted)
        for index, feature in enumerate(list_features(fitted)):
            if feature.is_categorical:
                continue
            integer_step = 1.0 if index in origins else None
            self.steps[index] = find_grid_step(feature.distinct_values) or integer_step
            # A reduced model that was saved may have one value left of a feature that varied.
            varied = fitted.plan.normalize and not feature.is_constant
            if varied and not feature.value_range and index not in self.schema.ranks:
                self.collapsed_indices.add(index)

    def mix_rows(self, a: Sequence[Any], b: Sequence[Any]) -> list[Any]:
        """Take each value from one row or the other."""
        return [self.random.choice(pair) for pair in zip(a, b, strict=True)]

    def interpolate_rows(self, a: Sequence[Any], b: Sequence[Any], max_ratio: float) -> list[Any]:
        """Move the numbers of `a` up to `max_ratio` of the way to `b`, staying on their grids."""
        row = self.mix_rows(a, b)
        ratio = self.random.random() * max_ratio
        for index, step in self.steps.items():
            if a[index] is None or b[index] is None:
                continue
            value = a[index] + (b[index] - a[index]) * ratio
            if index in self.collapsed_indices:
                value = self.random.gauss(self.scales[index].offset, self.scales[index].divisor)
            if step:
                value = float(f"{round(value / step) * step:.15g}")
            row[index] = round(value) if index in self.schema.ranks else value
        return row

    def insert_unseen_category(self, row: list[Any]) -> list[Any]:
        if self.schema.categorical_indices:
            row[self.random.choice(sorted(self.schema.categorical_indices))] = UNSEEN_CATEGORY
        return row

    def insert_missing_value(self, row: list[Any]) -> list[Any]:
        if self.schema.fills_missing and self.random.random() < 0.5:
            row[self.random.randrange(len(row))] = None
        return row

    def draw_row(self) -> Sequence[Any]:
        return self.dataset[self.random.randrange(len(self.dataset))]

    def __iter__(self) -> Iterator[list[Any]]:
        draw = self.draw_row
        while True:
            yield list(draw())
            yield self.interpolate_rows(draw(), draw(), 0.25)
            yield self.insert_missing_value(self.mix_rows(draw(), draw()))
            yield self.interpolate_rows(draw(), draw(), 1.0)
            yield self.mix_rows(draw(), draw())
            yield self.insert_unseen_category(self.interpolate_rows(draw(), draw(), 0.25))
            yield self.insert_unseen_category(list(draw()))
            yield self.interpolate_rows(draw(), draw(), 0.25)


def build_probe(model: Model, values: list[Any]) -> Probe:
    """Predict a row from `QueryGenerator`. Raise KNNError if the model rejects it."""
    fitted = model.fitted
    plan, schema = fitted.plan, fitted.dataset.schema
    row = schema.decode_row(values)
    prediction = model.predict_row(fitted, schema.validate_row(row))
    for index in schema.date_indices:  # an exported model takes them as days
        row[index] = values[index]

    neighborhood = prediction.neighborhood
    count = (plan.k or len(neighborhood.indices)) + RUNNER_UP_COUNT
    per_class = plan.rule.per_class and plan.k is not None
    candidate_lists = fitted.find_candidate_lists(neighborhood.query, count, per_class)
    nearby = select_neighbors(candidate_lists, count, "keep")
    margin = inf
    if neighborhood.indices and len(nearby) < len(fitted.points):
        last_distance, _ = nearby[-1]
        margin = last_distance - neighborhood.distances[-1] or inf
    return Probe(row, prediction.label, [index for _, index in nearby], margin)


def build_probes(model: Model) -> list[Probe]:
    """Return up to MAX_PROBES seeded test queries, or fewer if their neighborhoods are large."""
    probes: list[Probe] = []
    neighbor_value_count = 0
    for values in islice(QueryGenerator(model.fitted), MAX_PROBES):
        if neighbor_value_count > MAX_NEIGHBOR_VALUES and len(probes) >= MIN_PROBES:
            break
        try:
            probe = build_probe(model, values)
        except KNNError:  # its values are all missing, or all zeros under cosine
            continue
        probes.append(probe)
        neighbor_count = max(len(probe.nearby_indices) - RUNNER_UP_COUNT, 1)
        neighbor_value_count += neighbor_count * len(values)
    return probes


def is_too_coarse(encoding: Encoding, probes: Sequence[Probe]) -> bool:
    """Return True if the integers often cannot separate the neighbors from the runners-up.

    So many rows would then be candidates that they would fill a board's heap. The streamed
    form keeps no candidates, and has no cheap alternative, so only its agreement counts.
    """
    if encoding.metric is None or encoding.form is Form.STREAMED:
        return False
    unresolved_count = sum(probe.margin < encoding.metric.resolution for probe in probes)
    return unresolved_count > len(probes) * MAX_UNRESOLVED_FRACTION


def is_same_prediction(actual: Any, expected: Any, target_range: float | None) -> bool:
    """Compare two predictions. `target_range` is None under classification."""
    if target_range is None or actual is None or expected is None:
        return bool(actual == expected)
    tolerance = TARGET_TOLERANCE * target_range or CONSTANT_TARGET_TOLERANCE * abs(expected)
    return bool(abs(float(actual) - expected) <= tolerance)


def count_agreements(module: EmulatedModule, encoding: Encoding, probes: Sequence[Probe]) -> int:
    """Count the probes for which the module gives the expected prediction.

    Distant rows cannot change a prediction, so each probe sees only its nearby rows. That keeps
    verification fast on a large table.
    """
    fitted, namespace = encoding.fitted, module.namespace
    target_range = max(fitted.labels) - min(fitted.labels) if fitted.plan.regress else None
    namespace["read_file"] = lambda chunks=None: namespace["ROWS"] if chunks is None else chunks
    count = 0
    for probe in probes:
        groups = [[b"".join(rows)] for rows in encoding.group_rows(probe.nearby_indices)]
        namespace["ROWS"] = groups if fitted.plan.rule.per_class else groups[0]
        row = module.convert_floats(probe.row)
        for index in encoding.origins:
            if row[index] is not None:
                row[index] = int(probe.row[index])
        try:
            prediction = namespace["predict"](row)
        except ArithmeticError, ValueError, LookupError:  # as after an overflow
            continue
        if is_same_prediction(prediction, probe.expected, target_range):
            count += 1
    return count


def measure_agreement(source: str, encoding: Encoding, probes: Sequence[Probe]) -> float:
    """Return the lowest fraction of agreeing probes over the float sizes that the form supports.

    It stops at the first size that falls below MIN_AGREEMENT.
    """
    code = compile_for_emulation(source)
    agreement = 1.0
    for bits in [64] if encoding.form is Form.DOUBLE else [30, 32, 64]:
        count = count_agreements(EmulatedModule(code, bits), encoding, probes)
        agreement = min(agreement, count / len(probes))
        if agreement < MIN_AGREEMENT:
            break
    return agreement
