"""Steps 1 to 3 of the bit-sliced scan: quantize the points, and estimate their distances.

Lengths are in *steps*, the distance between adjacent codes, unless they are named distances.
The tuning constants affect only the speed.
"""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from copy import copy
from functools import cached_property, lru_cache, partial
from heapq import nsmallest
from itertools import batched, repeat
from math import floor, log2
from operator import itemgetter
from typing import Any, NamedTuple, Self

from ...metrics import Point
from ..index import sample_points
from ..kernels import MinkowskiKernel, minkowski_norm
from .arithmetic import Planes, add_numbers, compute_maximum, to_planes

CODE_COUNT = 256
MAX_CODE = CODE_COUNT - 1
CENTER_CODE = CODE_COUNT // 2
TERM_BITS = 6
MAX_TERM = 2**TERM_BITS - 1
MAX_SUMMED_POWER = 5  # six bits cannot resolve a higher power, so the largest term bounds it
TABLES_PER_FEATURE = 36  # the cache's capacity, which is 29 bytes for each value
ROUNDING_STEPS = 1e-6  # covers the rounding error of a length in steps
MAX_CLIP_RATIO = 1e6  # of a length to the clipping length, so that its power cannot overflow
MAX_QUERY_OVERSHOOT = 32  # in steps beyond the codes

RANGE_SAMPLE_SIZE = 400
RANGE_STEPS = 170  # for the widest feature, from its 1st to its 99th percentile
RANGE_MARGIN = 1.45  # how much wider than that range the queries are expected to spread
MAX_NEIGHBOR_STEPS = 200  # for a typical neighbor's largest difference
MIN_STEP = 1e-90
NEIGHBOR_SAMPLE_STRIDE = 8
NEIGHBOR_SAMPLE_BASE = 30
NEIGHBOR_PROBE_COUNT = 9
DISTINCT_CODE_SAMPLE_SIZE = 4096
BLOCK_ROWS = 1024  # a block of this many points stays in the CPU cache

# Terms are clipped at a multiple of a typical neighbor's largest difference. The multiple is
# HEADROOM_SCALE / sqrt(feature count), within bounds. If it is low, few rows are excluded, and
# if it is high, the terms are coarse.
HEADROOM_SCALE = 9
MIN_HEADROOM = 1.4
MAX_HEADROOM = 2.2
MIN_CLIP_STRIDES = 1.5
MAX_ALIGNED_MISMATCH = 0.7  # as a fraction of the largest term


class NumericQuantizer(NamedTuple):
    axis: int
    center: float  # the value of CENTER_CODE
    scale: float  # steps for each unit of the feature
    query_codes: bytearray  # for each code, the nearby one whose table a query uses


class Estimates(NamedTuple):
    sums: Planes  # each row's combined terms
    query_error: float  # how far quantization moved the query
    shared_steps: float  # the norm of the differences that all rows share, which `sums` omits


def estimate_neighbor_scale(
    points: Sequence[Point], kernel: MinkowskiKernel, k: int
) -> tuple[float, float]:
    """Estimate a typical k-th neighbor's distance, and its largest difference in one feature."""
    sample = sample_points(points, len(points) // NEIGHBOR_SAMPLE_STRIDE + NEIGHBOR_SAMPLE_BASE)
    sample_k = k // NEIGHBOR_SAMPLE_STRIDE + 1
    kth_distances, max_differences = [], []
    for probe in sample[:NEIGHBOR_PROBE_COUNT]:
        distances = list(map(kernel.distance, repeat(probe), sample))
        kth_distance = max(nsmallest(sample_k, filter(None, distances)), default=0.0)
        neighbor = sample[distances.index(kth_distance)]
        differences = []
        for x, y, factor, is_categorical in zip(
            probe, neighbor, kernel.factors, kernel.is_categorical
        ):
            if x != y:
                differences.append(factor if is_categorical else factor * abs(x - y))
        kth_distances.append(kth_distance)
        max_differences.append(max(differences, default=0.0))
    median_index = len(kth_distances) // 2
    return sorted(kth_distances)[median_index], sorted(max_differences)[median_index]


def estimate_ranges(
    points: Sequence[Point], kernel: MinkowskiKernel
) -> dict[int, tuple[float, float]]:
    """Estimate each numeric feature's 1st and 99th percentiles, by axis."""
    sample = sample_points(points, RANGE_SAMPLE_SIZE)
    tail_count = len(sample) // 100
    ranges = {}
    for axis in kernel.numeric_indices:
        values = sorted(map(itemgetter(axis), sample))
        ranges[axis] = values[tail_count], values[-1 - tail_count]
    return ranges


def build_table(
    codes: Mapping[int, bytearray], terms: Mapping[int, bytes], axis: int, query_code: int
) -> Planes:
    """Return every row's term for one feature. The arguments are attributes of `TermTables`."""
    start = MAX_CODE - query_code
    terms_by_code = terms[axis][start : start + CODE_COUNT]
    return to_planes(codes[axis].translate(terms_by_code), TERM_BITS)


class TermTables:
    """The quantized points, and a cache of their tables.

    `k` is the number of neighbors to expect. `coarseness` multiplies the step, for queries that
    are farther from their neighbors than is typical.

    Attributes:
        step: The distance between adjacent codes.
        typical_distance: The k-th distance that the tables are scaled for.
        max_query_error: The farthest that quantization can move a query.
        clip_steps: The difference at which a term reaches MAX_TERM.
        codes: For each axis, the code of every row.
        terms: For each axis, the term of every code difference from -MAX_CODE to MAX_CODE.
        category_codes: For each categorical axis, the code of every category.
    """

    def __init__(
        self, points: Sequence[Point], kernel: MinkowskiKernel, k: int, coarseness: int
    ) -> None:
        self.kernel = kernel
        self.power = kernel.p if kernel.p <= MAX_SUMMED_POWER else 1.0
        self.combine_terms = add_numbers if kernel.p <= MAX_SUMMED_POWER else compute_maximum

        ranges = estimate_ranges(points, kernel)
        widths = []
        for axis, (low, high) in ranges.items():
            widths.append(coarseness * (high - low) * kernel.factors[axis])
        kth_distance, max_difference = estimate_neighbor_scale(points, kernel, k)
        max_difference *= coarseness
        self.typical_distance = coarseness * kth_distance
        self.step = max(
            max(widths, default=0) / RANGE_STEPS, max_difference / MAX_NEIGHBOR_STEPS, MIN_STEP
        )
        # Queries use every stride-th code, so that their tables fit in the cache.
        self.cache_size = TABLES_PER_FEATURE * len(kernel.factors)
        stride = 1 + int(RANGE_MARGIN * sum(widths) / self.step / self.cache_size)
        self.max_query_error = minkowski_norm(kernel.p, [0.0] + [stride // 2 + 0.5] * len(ranges))
        self.clip_steps = self._select_clip_steps(max_difference / self.step, stride)

        self.codes: dict[int, bytearray] = {}
        self.terms: dict[int, bytes] = {}
        self.quantizers: list[NumericQuantizer] = []
        self.category_codes: dict[int, dict[Any, int]] = {}
        self._encode_numbers(points, ranges, stride)
        self._encode_categories(points)

    def _select_clip_steps(self, neighbor_steps: float, stride: int) -> float:
        """Return `clip_steps`, given a typical neighbor's largest difference in steps."""
        headroom = HEADROOM_SCALE / len(self.kernel.factors) ** 0.5
        headroom = min(max(headroom, MIN_HEADROOM), MAX_HEADROOM) ** min(1, 2 / self.power)
        clip_steps: float = headroom * max(neighbor_steps, MIN_CLIP_STRIDES * stride)
        if self.kernel.categorical_indices:
            # Make the term of a category mismatch a power of two, which has only one plane to add.
            mismatch_steps = self.kernel.categorical_factors[0] / self.step
            fraction = min(mismatch_steps / clip_steps, 1) ** self.power
            if 1 / MAX_TERM < fraction < MAX_ALIGNED_MISMATCH:
                aligned_fraction = 1.001 * 2 ** round(log2(fraction))  # terms are rounded down
                clip_steps *= (fraction / aligned_fraction) ** (1 / self.power)
        return clip_steps

    def _encode_numbers(
        self, points: Sequence[Point], ranges: Mapping[int, tuple[float, float]], stride: int
    ) -> None:
        # A row's value is up to half a step from its code.
        code_differences = range(-MAX_CODE, CODE_COUNT)
        terms = bytes([self._compute_term(max(abs(d) - 0.5, 0)) for d in code_differences])
        query_codes = [
            min(code - code % stride + stride // 2, MAX_CODE) for code in range(CODE_COUNT)
        ]
        for axis, (low, high) in ranges.items():
            scale = self.kernel.factors[axis] / self.step
            quantizer = NumericQuantizer(axis, (low + high) / 2, scale, bytearray(query_codes))
            self.quantizers.append(quantizer)
            self.codes[axis] = bytearray()
            self.terms[axis] = terms

        offset = CENTER_CODE + 0.5  # so that floor rounds to the nearest code
        max_position = float(MAX_CODE)
        for block in batched(points, BLOCK_ROWS, strict=False):
            columns = list(zip(*block))
            for axis, center, scale, _ in self.quantizers:
                positions = [(value - center) * scale + offset for value in columns[axis]]
                clipped = [
                    0 if x < 0.0 else MAX_CODE if x > max_position else floor(x) for x in positions
                ]
                self.codes[axis].extend(clipped)

        for quantizer in self.quantizers:
            distinct_codes = set(self.codes[quantizer.axis][:DISTINCT_CODE_SAMPLE_SIZE])
            if len(distinct_codes) < TABLES_PER_FEATURE:  # few enough for a table each
                for code in distinct_codes:
                    quantizer.query_codes[code] = code

    def _encode_categories(self, points: Sequence[Point]) -> None:
        for axis in self.kernel.categorical_indices:
            values = list(map(itemgetter(axis), points))
            # Rare categories share the last code and count as equal, which only lowers an estimate.
            category_codes = {}
            for rank, (category, _) in enumerate(Counter(values).most_common()):
                category_codes[category] = min(rank, MAX_CODE)
            self.category_codes[axis] = category_codes
            self.codes[axis] = bytearray(map(category_codes.__getitem__, values))
            mismatch_term = self._compute_term(self.kernel.factors[axis] / self.step)
            mismatches = bytes([mismatch_term]) * MAX_CODE
            self.terms[axis] = mismatches + b"\0" + mismatches

    def _compute_term(self, steps: float) -> int:
        return min(self.convert_to_estimate(min(steps, self.clip_steps)), MAX_TERM)

    def convert_to_estimate(self, steps: float) -> int:
        """Return the largest estimate that a row can have, `steps` from the quantized query."""
        ratio = min(steps / self.clip_steps, MAX_CLIP_RATIO)
        return int(ratio**self.power * (MAX_TERM + 1))

    @cached_property
    def get_table(self) -> Callable[[int, int], Planes]:
        """`build_table` of an axis and a query code, behind a thread-safe LRU cache."""
        return lru_cache(self.cache_size)(partial(build_table, self.codes, self.terms))

    def __getstate__(self) -> dict[str, Any]:
        """Omit the cache, which cannot be pickled."""
        state = vars(self).copy()
        state.pop("get_table", None)
        return state

    def take(self, rows: Sequence[int]) -> Self:
        """Return the tables of a subset of the rows, with the same quantization."""
        subset = copy(self)  # without the cache
        subset.codes = {}
        for axis, codes in self.codes.items():
            subset.codes[axis] = bytearray([codes[row] for row in rows])
        return subset

    def estimate_distances(self, query: Point) -> Estimates | None:
        """Run steps 2 and 3. Return None if the query is far outside the range of the codes."""
        get_table = self.get_table
        tables, errors = [], [0.0]
        for axis, center, scale, query_codes in self.quantizers:
            position = (query[axis] - center) * scale + CENTER_CODE
            if not 0 <= position <= MAX_CODE:
                if not -MAX_QUERY_OVERSHOOT < position < CODE_COUNT + MAX_QUERY_OVERSHOOT:
                    return None
                # The rows were clipped to the same range, which increases no difference.
                position = 0 if position < 0 else MAX_CODE
            code = query_codes[int(position + 0.5)]
            tables.append(get_table(axis, code))
            errors.append(position - code)

        shared_differences = []
        for axis, category_codes in self.category_codes.items():
            if query[axis] in category_codes:
                tables.append(get_table(axis, category_codes[query[axis]]))
            else:  # an unseen category differs from every row's
                shared_differences.append(self.kernel.factors[axis] / self.step)

        p = self.kernel.p
        shared_steps = minkowski_norm(p, shared_differences) if shared_differences else 0.0
        sums = self.combine_terms(tables) if tables else [0]
        return Estimates(sums, minkowski_norm(p, errors), shared_steps)
