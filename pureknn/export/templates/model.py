"""The template of an exported model's public functions, row encoding and decision rules."""

# ruff: noqa: F403, F405

from math import sqrt
from typing import Any

from ...centers import (
    compute_centroid,
    compute_centroid_distance,
    find_clusters,
    score_centroids,
    weighted_mean,
)
from ...cholesky import solve_triangular
from ...ldknn import compute_memberships, compute_variance, replace_zero_variances
from ...local_linear import evaluate_plane, fit_plane
from ...metrics import unit_vector
from ...one_hot import encode_one_hot
from ...records.values import format_code
from ...search.heap import group_by_label
from ...verdict import is_confident, select_winner
from ...vote import tally
from .placeholders import *
from .search import find_candidates, find_nearest, measure_distance, select_nearest


def predict(row: Any) -> Any:
    """Return the prediction for one row."""
    point = encode_row(row)
    if USE_EARLY_EXIT:
        rows = find_candidates(point, group) + ADDED_ROWS
        # Skip the floats if one class wins whichever K candidates are nearest.
        labels: Any = [row[-1] for row in rows]
        label = max(labels, key=labels.count)
        if (len(rows) - labels.count(label)) * 2 < K:
            return CLASSES[label]
        nearest = select_nearest(point, rows, K)
    else:
        nearest = find_nearest(point)
    if HAS_RADIUS and not nearest:
        return None
    distances, rows, labels = zip(*nearest)
    if IS_REGRESSION:
        weights = compute_weights(distances, rows)
        if IS_LOCAL_LINEAR:
            return estimate_target(point, rows, labels, weights)
        else:
            return weighted_mean(labels, weights)
    else:
        scores = compute_scores(point, distances, rows, labels)
        if HAS_CLASS_WEIGHTS:
            for label in scores:
                scores[label] *= CLASS_WEIGHTS.get(label, 1)
        if HAS_MIN_SHARE and not is_confident(scores, MIN_SHARE):
            return None
        return select_winner(scores, labels, distances, CLASSES)


def shares(row: Any) -> Any:
    """Return each class's probability, which class weights do not affect."""
    point = encode_row(row)
    nearest = find_nearest(point)
    scores = {}
    if not HAS_RADIUS or nearest:
        distances, rows, labels = zip(*nearest)
        scores = compute_scores(point, distances, rows, labels)
    total = sum(scores.values()) or 1
    return {label: scores.get(label, 0) / total for label in CLASSES}


def neighbors(row: Any) -> Any:
    """Return the (training row index, distance, label) of each neighbor, nearest first."""
    nearest = [(distance, row[-2], label) for distance, row, label in find_nearest(encode_row(row))]
    return [(index, distance, label) for distance, index, label in sorted(nearest)]


def add(row: Any, label: Any) -> None:
    """Add a training row, keeping the fitted scaling."""
    if IS_READ_ONLY:
        raise ValueError("add is unsupported: refit and export the model")
    else:
        if IS_COMPACT:
            point: Any = []
            for value, factor in encode_compact_row(row):
                if HAS_WORDS:
                    # The high byte is 0, and the low byte holds the whole count.
                    point += 0, value
                else:
                    # Whole counts stay integers, so that their ties are exact.
                    point.append(value / factor if value % factor else value // factor)
        else:
            point = encode_row(row)
        if IS_REGRESSION:
            try:
                label = float(label + 0)
            except TypeError, OverflowError:
                label = MAX_VALUE
            if not abs(label) < MAX_VALUE:
                raise ValueError("invalid label")
        else:
            # The set lookup also rejects an unhashable label, such as a list.
            if label in {None} or label != label:
                raise ValueError("invalid label")
            if label not in CLASSES:
                CLASSES.append(label)
                if IS_PER_CLASS:
                    ROWS.append((0, 0) if HAS_FILE else [])
            label = CLASSES.index(label)
        if HAS_CONSTANT_FEATURES:
            # A constant feature starts to count when a row first differs in it.
            for i in CONSTANT_FEATURES:
                if IS_STREAMED and point[i] and not FACTORS[i]:
                    FACTORS[i] = min(int(CONSTANT_FEATURES[i] / abs(point[i])) + 1, 1 << 29)
                elif not IS_STREAMED and point[i] and not LENGTHS[i]:
                    LENGTHS[i] = CONSTANT_FEATURES[i] / abs(point[i])
        if IS_STREAMED and HAS_WORDS:
            # Give each two-byte value a high byte of 0.
            for i in range(AXIS_COUNT - 1, -1, -1):
                if not HAS_BYTES or FLAGS[i]:
                    point.insert(i, 0)
        if HAS_DUPLICATES:
            point.append(1)
        if HAS_INDEX:
            point.append(ROW_COUNT + len(ADDED_ROWS))
        point.append(label)
        if IS_COMPACT:
            (ROWS[label] if IS_PER_CLASS else ROWS).append(point)
        else:
            ADDED_ROWS.append(point)


def encode_row(row: Any) -> Any:
    """Validate a row, and convert it to the units of the stored rows."""
    if len(row) != FEATURE_COUNT:
        raise ValueError("wrong row length")
    # Preallocate the point, to avoid heap fragmentation.
    point: Any = [0] * FEATURE_COUNT
    if HAS_FILLS:
        count = FEATURE_COUNT
    for i in range(FEATURE_COUNT):
        value = row[NAMES[i] if isinstance(row, dict) else i] if HAS_NAMES else row[i]
        if HAS_FILLS and (value is None or value != value):
            point[i] = FILLS[i]
            # Fill a missing value, unless all of them are missing.
            count -= 1
            if count:
                continue
        try:
            if HAS_CODES and i in CODES and not isinstance(value, str):
                value = format_code(value)
            if HAS_RANKS and i in RANKS:
                value = RANKS[i].get(value)
            if HAS_CATEGORICAL and i in CATEGORICAL:
                if isinstance(value, str):
                    point[i] = value
                    continue
                value = None
            if HAS_ORIGINS and i in ORIGINS:
                # A float that is too large to hold a fraction has lost digits already.
                if isinstance(value, float) and value + 0.5 == value:
                    raise ValueError("feature must be an int", i)
                # Subtract in integers, which are exact.
                value = int(value) - ORIGINS[i] + float(value - int(value))
            # Adding 0 rejects a string, which float() would parse.
            value = float(value + 0) / STEPS[i]
        except TypeError, OverflowError:
            value = MAX_VALUE
        if not abs(value) < MAX_VALUE:
            raise ValueError("invalid feature", i)
        if HAS_GRID:
            # 1013.1 / 0.1 is not exactly 10131. Round it, or ties are lost.
            rounded = round(value * 2) / 2
            if abs(value - rounded) < abs(value) * ROUNDING:
                value = rounded
        value -= OFFSETS[i]
        if IS_STREAMED:
            # Whole counts stay integers, so that their ties are exact.
            value = value if value % 1 else int(value)
        point[i] = value
    if IS_COSINE:
        if HAS_GAINS:
            for i in range(FEATURE_COUNT):
                point[i] = point[i] * GAINS[i] + BIASES[i]
        # This rejects a point of all zeros.
        unit_vector(point)
    if IS_MAHALANOBIS:
        if HAS_CATEGORICAL:
            point = encode_one_hot(point, ONE_HOT)
        for i in range(AXIS_COUNT):
            point[i] -= CENTER[i]
        point = solve_triangular(CHOLESKY, point)
    return point


def encode_compact_row(row: Any) -> Any:
    """Validate a row, and return each value in search units, with its feature's factor."""
    if len(row) != FEATURE_COUNT:
        raise ValueError("wrong row length")
    point = []
    if HAS_FILLS:
        count = FEATURE_COUNT
    for i, key, scale, offset, factor, fill in FEATURES:
        value = row[key if isinstance(row, dict) else i] if HAS_NAMES else row[i]
        if HAS_FILLS and (value is None or value != value):
            # Fill a missing value, unless all of them are missing.
            count -= 1
            if count:
                value = fill
        try:
            # Adding 0 rejects a string, which float() would parse.
            value = float(value + 0)
        except TypeError, OverflowError:
            value = MAX_VALUE
        if not abs(value) < MAX_VALUE:
            raise ValueError("invalid feature", i)
        point.append((round((value * scale - offset) * factor), factor))
    return point


def compute_weights(distances: Any, rows: Any) -> Any:
    if HAS_DUPLICATES:
        weights = VOTE_FUNCTION(distances)
        # A stored row votes once for each of its duplicates.
        for i in range(len(rows)):
            weights[i] *= rows[i][-2]
        return weights
    elif IS_INTEGER_ONLY and not IS_MAJORITY:
        # The search gave squared distances.
        values = list(map(sqrt, distances))
        return VOTE_FUNCTION(values)
    else:
        return VOTE_FUNCTION(distances)


def compute_scores(point: Any, distances: Any, rows: Any, labels: Any) -> Any:
    if IS_MAJORITY and not HAS_DUPLICATES:
        # Count the votes for each class.
        scores: Any = {}
        for label in labels:
            scores[label] = scores.get(label, 0) + 1
    elif IS_VOTE:
        weights = compute_weights(distances, rows)
        scores = tally(labels, weights)
    else:
        if IS_COSINE:
            points = [row[:AXIS_COUNT] for row in rows]
        else:
            points = subtract_query(point, rows)
            point = zero_numbers(point)
        if IS_LDKNN:
            scores = score_distributions(point, points, rows, labels)
        else:
            if IS_LPC:
                weights = [
                    row[AXIS_COUNT] * row[-2] if HAS_DUPLICATES else row[AXIS_COUNT] for row in rows
                ]
            else:
                weights = [row[-2] for row in rows] if HAS_DUPLICATES else [1] * len(rows)
            clusters = find_clusters(point, labels, points, weights, measure_distance)
            scores = score_centroids(clusters)
    return scores


def subtract_query(point: Any, rows: Any) -> Any:
    """Move the origin to the query, since small floats have less rounding error."""
    points = []
    for row in rows:
        values = []
        for i in range(AXIS_COUNT):
            if IS_COMPACT:
                value, factor = point[i]
                if HAS_WORDS and not IS_LPC:
                    values.append(row[i * 2] * 256 + row[i * 2 + 1] - value)
                else:
                    values.append(row[i] * factor - value)
            elif HAS_CATEGORIES and i in CATEGORIES:
                values.append(row[i])
            elif IS_LOCAL_LINEAR:
                values.append((row[i] - point[i]) * SCALES[i])
            else:
                values.append(row[i] - point[i])
        points.append(values)
    return points


def zero_numbers(point: Any) -> Any:
    if HAS_CATEGORIES:
        return [value if isinstance(value, str) else 0 for value in point]
    else:
        return [0] * AXIS_COUNT


def score_distributions(point: Any, points: Any, rows: Any, labels: Any) -> Any:
    """Score each class by LD-kNN, from its count, variance and centroid distance."""
    groups = group_by_label(labels, points)
    items = []
    for label, members in groups.items():
        if HAS_DUPLICATES:
            # A stored row counts once for each of its duplicates.
            counts: Any = group_by_label(labels, [row[-2] for row in rows])[label]
            centroid = compute_centroid(members, counts)
            values = [compute_variance([x], centroid, measure_distance) for x in members]
            variance = weighted_mean(values, counts)
        else:
            centroid = compute_centroid(members)
            variance = compute_variance(members, centroid, measure_distance)
        distance = compute_centroid_distance(point, centroid, members[-1], measure_distance)
        items.append((sum(counts) if HAS_DUPLICATES else len(members), variance, distance))
    counts, variances, values = zip(*items)
    return dict(zip(groups, compute_memberships(counts, replace_zero_variances(variances), values)))


def estimate_target(point: Any, rows: Any, labels: Any, weights: Any) -> Any:
    """Fit a plane to the neighbors, and evaluate it at the query."""
    points = subtract_query(point, rows)
    point = zero_numbers(point)
    if HAS_CATEGORIES:
        # One-hot encode the neighbors' most common categories.
        categories: Any = [()] * AXIS_COUNT
        counts = [row[-2] for row in rows] if HAS_DUPLICATES else [1] * len(rows)
        for i in CATEGORIES:
            totals = tally([row[i] for row in rows], counts)
            ranking = sorted([(-total, value) for value, total in totals.items()])
            categories[i] = [value for _, value in ranking[:MAX_CATEGORIES]]
        point = encode_one_hot(point, categories)
        points = [encode_one_hot(values, categories) for values in points]
    plane = fit_plane(points, labels, weights, RIDGE)
    return evaluate_plane(plane, point)


def mul(x: float, y: float) -> float:
    """Replace `operator.mul`, which MicroPython lacks."""
    return x * y


def sumprod(a: Any, b: Any) -> Any:
    """Replace `math.sumprod`, which MicroPython lacks."""
    return sum(map(mul, a, b))
