"""The template of an exported model's nearest-neighbor search.

A board allocates memory for every float that it computes. So `find_candidates` ranks the rows
in small integers, and `select_nearest` measures only the candidates in floats. In the
integer-only forms, `scan_rows` replaces both.

A stored row holds its values; then, where needed, LPC's weight, and its index or its number of
duplicates; then its class index or target. Under a per-class rule each class is a `group`.
"""

# ruff: noqa: F403, F405

from math import sqrt
from struct import unpack_from
from typing import Any

from ...metrics import compute_differences, cosine, minkowski_distance
from .placeholders import *

rank_chunk = find_viper_candidates = SUPPLIED  # from viper.py, which imports this module


def find_nearest(point: Any) -> Any:
    if IS_PER_CLASS:
        # Take the K nearest rows of each class.
        selected = []
        for index in range(len(CLASSES)):
            if IS_INTEGER_ONLY:
                selected += scan_rows(point, index)
            else:
                rows = find_candidates(point, index)
                for row in ADDED_ROWS:
                    if row[-1] == index:
                        rows.append(row)
                for _, row, _ in select_nearest(point, rows, K):
                    selected.append(row)
        return selected if IS_INTEGER_ONLY else select_nearest(point, selected, MAX_FLOAT)
    elif IS_INTEGER_ONLY:
        return scan_rows(point, group)
    else:
        rows = find_candidates(point, group)
        rows += ADDED_ROWS
        return select_nearest(point, rows, K)


def scan_rows(point: Any, group: int) -> Any:
    """Find the K nearest rows, and any that tie with the last, by squared distance."""
    if IS_STREAMED:
        for i in range(AXIS_COUNT):
            factor = FACTORS[i]
            point[i] = round(point[i] * factor) + DIVISOR // 2, factor, FLAGS[i]
    nearest: list[Any] = []
    limit = MAX_FLOAT
    for data in read_file(ROWS[group]) if IS_STREAMED else ROWS[group]:
        for i in range(0, len(data), ROW_SIZE):
            total = 0
            for value, factor, flags in point:
                if HAS_WORDS and (not HAS_BYTES or flags):
                    value -= data[i] * 256 * factor
                    i += 1
                if IS_STREAMED:
                    value = (value - data[i] * factor) // DIVISOR
                else:
                    value -= data[i] * factor
                total += value * value
                if total > limit:
                    break
                i += 1
            else:
                if IS_VOTE:
                    nearest.append((total, data[i], CLASSES[data[i]]))
                else:
                    i -= AXIS_BYTES
                    if IS_LPC:
                        row = unpack_from(ROW_FORMAT, data, i)
                    else:
                        row = tuple(data[i : i + ROW_SIZE])
                    nearest.append((total, row, CLASSES[row[-1]]))
                nearest.sort()
                if len(nearest) >= K:
                    limit = nearest[K - 1][0]
                    while nearest[-1][0] > limit:
                        nearest.pop()
    return nearest


def find_candidates(point: Any, group: int) -> Any:
    """Find the stored rows that could be neighbors."""
    if IS_INTEGER:
        values = []
        for i in range(AXIS_COUNT):
            value = point[i]
            if HAS_CATEGORIES and i in CATEGORIES:
                value = CATEGORIES[i].index(value) if value in CATEGORIES[i] else -1
            values.append(int(value * FACTORS[i]))
        if USE_VIPER and rank_chunk is not None:
            rows = find_viper_candidates(values, group)
            if rows is not None:
                return rows
        items = list(zip(POSITIONS, values, FACTORS, FLAGS))
    totals: list[Any] = []
    rows = []
    limit = RADIUS_LIMIT if HAS_RADIUS else MAX_FLOAT
    for data in read_file(ROWS[group]) if HAS_FILE else ROWS[group]:
        for start in range(0, len(data), ROW_SIZE):
            if IS_INTEGER:
                total = 0
                for i, value, factor, flags in items:
                    if HAS_WORDS and (not HAS_BYTES or flags & 1):
                        i += start
                        value -= (data[i] * 256 + data[i + 1]) * factor
                    else:
                        value -= data[start + i] * factor
                    if HAS_CATEGORIES and flags > 1 and value:
                        value = flags
                    value >>= SHIFT
                    if IS_EUCLIDEAN:
                        total += value * value
                    else:
                        total = total + abs(value) if IS_MANHATTAN else max(total, abs(value))
                    if total > limit:
                        break
            else:
                total = measure_distance(point, read_row(data, start), limit)
            if total <= limit:
                # Insert the row in sorted order.
                i = len(rows)
                while HAS_K and i and totals[i - 1] > total:
                    i -= 1
                totals.insert(i, total)
                rows.insert(i, read_row(data, start))
                if HAS_K and i < K <= len(rows):
                    total = totals[K - 1]
                    limit = compute_limit(total)
                    while totals[-1] > limit:
                        totals.pop()
                        rows.pop()
    return rows


def compute_limit(total: Any) -> Any:
    """Allow for rounding error, so that no row that may tie is dropped."""
    if IS_INTEGER and IS_EUCLIDEAN:
        return total + int(sqrt(total) * 2 + MAX_ERROR) * MAX_ERROR
    elif IS_INTEGER:
        return total + MAX_ERROR
    else:
        return total * TIE_FACTOR


def select_nearest(point: Any, rows: Any, k: int) -> Any:
    """Measure the candidates, and select the nearest, giving tied rows one distance."""
    ranking = []
    for i in range(len(rows)):
        ranking.append((measure_distance(point, rows[i]), i))
    nearest: list[Any] = []
    tied = -1.0
    if HAS_DUPLICATES:
        count = 0
    for distance, i in sorted(ranking):
        row = rows[i]
        if distance > (
            tied * TIE_FACTOR + 2 * DUPLICATE_DISTANCE
            if IS_MAHALANOBIS and IS_INTEGER
            else tied * TIE_FACTOR
        ):
            if (count if HAS_DUPLICATES else len(nearest)) >= k or (
                HAS_RADIUS and distance > RADIUS * TIE_FACTOR
            ):
                break
            tied = distance
        nearest.append((tied, row, row[-1] if IS_REGRESSION else CLASSES[row[-1]]))
        if HAS_DUPLICATES:
            count += row[-2]
    if USE_FIRST_TIES and len(nearest) > k:
        # Among tied rows, keep those that come first in the training set.
        nearest.sort(key=lambda x: (x[0], x[1][-2]))
        nearest = nearest[:k]
    return nearest


def measure_distance(a: Any, b: Any, cutoff: float = MAX_FLOAT) -> Any:
    """Return the distance between two points that are in the units of the stored rows."""
    if IS_NUMERIC_EUCLIDEAN:
        total = 0
        if not IS_INTEGER:
            if IS_MAHALANOBIS:
                cutoff += DUPLICATE_DISTANCE
            cutoff *= cutoff * TIE_FACTOR
        for i in range(AXIS_COUNT):
            difference = a[i] - b[i] if IS_COMPACT else (a[i] - b[i]) * LENGTHS[i]
            total += difference * difference
            if not IS_INTEGER and total > cutoff:
                return MAX_FLOAT
        if IS_MAHALANOBIS and total < DUPLICATE_DISTANCE * DUPLICATE_DISTANCE:
            return 0.0
        return sqrt(total)
    elif IS_COSINE:
        return cosine(a, b[:AXIS_COUNT])
    else:
        values = compute_differences(a, b)
        for i in range(AXIS_COUNT):
            values[i] *= LENGTHS[i]
        if IS_MINKOWSKI:
            return minkowski_distance(values, [0] * AXIS_COUNT, (), P)
        else:
            return METRIC_FUNCTION(values, [0] * AXIS_COUNT)


def read_row(data: Any, start: int) -> Any:
    if HAS_CATEGORIES:
        row = list(unpack_from(ROW_FORMAT, data, start))
        for index in CATEGORIES:
            row[index] = CATEGORIES[index][row[index]]
        return row
    else:
        return unpack_from(ROW_FORMAT, data, start)


def read_file(span: Any) -> Any:
    """Yield the rows a few at a time, reusing one buffer."""
    with open(ROWS_FILE, "rb") as file:
        if file.read(len(CHECKSUM)) != CHECKSUM:
            raise OSError("another model's rows", ROWS_FILE)
        if IS_PER_CLASS:
            start, remaining = span
            file.seek(start, 1)
        while True:
            count = file.readinto(BUFFER)
            if IS_PER_CLASS:
                count = min(count, remaining)
                remaining -= count
            if count < len(BUFFER):
                yield BUFFER[:count]
                break
            yield BUFFER
    if IS_STREAMED:
        yield from ADDED_ROWS
