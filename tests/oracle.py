"""A second kNN, written directly from the definitions. It shares no code with the package."""

import math
import statistics
from collections import Counter
from fractions import Fraction

CENTROID_RULES = ("local_center", "cap", "lpc", "ldknn")


def is_equal(a, b):
    return math.isclose(a, b, rel_tol=1e-9, abs_tol=1e-150)


def is_at_most(a, b):
    return a < b or is_equal(a, b)


def build_scaler(column, method):
    values = [value for value in column if value is not None]
    if isinstance(values[0], str):
        return lambda x: min(statistics.multimode(values)) if x is None else x
    mean, low, high = statistics.fmean(values), min(values), max(values)
    deviation = math.sqrt(statistics.fmean((x - mean) ** 2 for x in values))

    def scale(x):
        x = mean if x is None else x
        if method is None:
            return x
        if low == high:
            return 0
        return (x - low) / (high - low) if method == "minmax" else (x - mean) / deviation

    return scale


def compute_difference(x, y):
    """`y` may be a centroid's dict of category proportions."""
    if isinstance(y, dict):
        return 1 - y.get(x, 0)
    return float(x != y) if isinstance(x, str) else abs(x - y)


def compute_distance(a, b, metric, weights):
    if metric == "cosine":
        chord = math.dist([x / math.hypot(*a) for x in a], [y / math.hypot(*b) for y in b])
        return chord**2 / 2 if chord**2 / 2 > 1e-28 else 0
    differences = list(map(compute_difference, a, b))
    if metric == "chebyshev":
        return max(differences)
    p = {"euclidean": 2, "manhattan": 1}.get(metric) or float(metric[10:-1])
    return sum((weights or {}).get(j, 1) * d**p for j, d in enumerate(differences)) ** (1 / p)


def build_one_hot_encoder(points):
    """Encode a categorical feature as indicators of its 20 most frequent values, over sqrt(2)."""
    categories = [
        sorted(set(column), key=lambda x: (-column.count(x), x))[:20] for column in zip(*points)
    ]

    def encode(point):
        encoded = []
        for x, values in zip(point, categories):
            encoded += [(x == v) / math.sqrt(2) for v in values] if isinstance(x, str) else [x]
        return encoded

    return encode


def invert_matrix(matrix):
    """Gauss-Jordan elimination."""
    size = len(matrix)
    rows = [[*row, *(i == j for j in range(size))] for i, row in enumerate(matrix)]
    for i in range(size):
        pivot = [x / rows[i][i] for x in rows[i]]
        rows = [[x - row[i] * y for x, y in zip(row, pivot)] for row in rows]
        rows[i] = pivot
    return [row[size:] for row in rows]


def compute_centroid(points, weights=None):
    weights = weights or [1] * len(points)
    centroid = []
    for column in zip(*points):
        if isinstance(column[0], str):
            centroid.append(
                {v: statistics.fmean([x == v for x in column], weights) for v in column}
            )
        else:
            centroid.append(statistics.fmean(column, weights))
    return centroid


def compute_covariance(offsets, weights=None):
    features = range(len(offsets[0]))
    return [
        [statistics.fmean([x[i] * x[j] for x in offsets], weights) for j in features]
        for i in features
    ]


def add_ridge(matrix, factor, ridge):
    """Return factor * matrix + ridge * mean(diagonal) * I."""
    penalty = ridge * statistics.fmean(row[i] for i, row in enumerate(matrix))
    return [
        [factor * x + (penalty if i == j else 0) for j, x in enumerate(row)]
        for i, row in enumerate(matrix)
    ]


def build_mahalanobis(points, labels):
    centroids = {c: compute_centroid([x for x, y in zip(points, labels) if y == c]) for c in labels}
    offsets = [[x - m for x, m in zip(point, centroids[c])] for point, c in zip(points, labels)]
    scatter = add_ridge(compute_covariance(offsets), 0.9, 0.1)
    inverse = invert_matrix(scatter)

    def measure(a, b):
        differences = [(i, x - y) for i, (x, y) in enumerate(zip(a, b)) if x != y]
        return math.sqrt(sum(x * inverse[i][j] * y for i, x in differences for j, y in differences))

    return measure, scatter


def predict_local_linear(query, points, targets, weights, ridge, scatter):
    """Under Mahalanobis the penalty is in whitened space, so `scatter` takes the place of I."""
    mean_target = statistics.fmean(targets, weights)
    if all(point == points[0] for point in points):
        return mean_target
    encode = build_one_hot_encoder(points)
    query, points = encode(query), list(map(encode, points))
    centroid = compute_centroid(points, weights)
    offsets = [[x - m for x, m in zip(point, centroid)] for point in points]
    b = [
        statistics.fmean([x * (y - mean_target) for x, y in zip(column, targets)], weights)
        for column in zip(*offsets)
    ]
    covariance = compute_covariance(offsets, weights)
    if scatter:
        trace = sum(map(math.sumprod, invert_matrix(scatter), covariance))
        penalty = ridge * trace / len(scatter)
        penalized = [[c + penalty * s for c, s in zip(*rows)] for rows in zip(covariance, scatter)]
    else:
        penalized = add_ridge(covariance, 1, ridge)
    inverse = invert_matrix(penalized)
    slopes = [math.sumprod(row, b) for row in inverse]
    return mean_target + sum((x - m) * slope for x, m, slope in zip(query, centroid, slopes))


def select_nearest(distances, indices, k, ties):
    if k is None or not indices:
        return list(indices)
    kth = sorted(distances[i] for i in indices)[:k][-1]
    tied = [i for i in indices if is_equal(distances[i], kth)]
    nearer = [i for i in indices if distances[i] < kth and i not in tied]
    return nearer + (tied if ties == "keep" else tied[: k - len(nearer)])


def compute_vote_weights(rule, distances):
    low, high = min(distances), max(distances)
    if rule == "dudani" and not is_equal(low, high):
        return [(high - d) / (high - low) for d in distances]
    if rule == "gaussian" and high > 0:
        return [math.exp(-2 * (d / high) ** 2) for d in distances]
    if rule.startswith("inverse"):
        return [(d == 0) if low == 0 else d ** -(1 if rule == "inverse" else 2) for d in distances]
    return [1] * len(distances)


class Oracle:
    """Takes a model's parameters by name. `feature_weights` is None, or a dict by column index."""

    k = radius = min_share = class_weights = feature_weights = scatter = None
    rule = "majority"
    ties = "keep"

    def __init__(self, rows, labels=None, regress=False, **parameters):
        vars(self).update(parameters)
        self.rows, self.labels, self.regress = rows, labels, regress
        self.indices = range(len(rows))
        self.scalers = [build_scaler(column, self.normalize) for column in zip(*rows)]
        self.encode = list
        self.measure = lambda a, b: compute_distance(a, b, self.metric, self.feature_weights)
        if self.metric == "mahalanobis":
            self.encode = build_one_hot_encoder([self.to_point(row) for row in rows])
        self.points = [self.to_point(row) for row in rows]
        if self.metric == "mahalanobis":
            has_classes = labels and not regress
            self.measure, self.scatter = build_mahalanobis(
                self.points, labels if has_classes else [0] * len(rows)
            )
        if isinstance(self.radius, str):
            nearest = sorted(
                min(d for j, d in enumerate(self.compute_distances(row)) if j != i)
                for i, row in enumerate(rows)
            )
            self.radius = nearest[math.ceil(Fraction(self.radius[:-1]) * len(rows) / 100) - 1]
        if self.class_weights == "balanced":
            counts = Counter(labels)
            self.class_weights = {c: len(rows) / (len(counts) * n) for c, n in counts.items()}

    def to_point(self, row):
        return self.encode([scale(x) for scale, x in zip(self.scalers, row)])

    def compute_distances(self, row):
        query = self.to_point(row)
        return [self.measure(query, point) for point in self.points]

    def find_neighbors(self, row, excluded_index=None):
        """Return {index: distance}."""
        distances = self.compute_distances(row)
        radius = math.inf if self.radius is None else self.radius
        within = [i for i in self.indices if is_at_most(distances[i], radius)]
        pools = [[i for i in within if i != excluded_index]]
        if self.rule in ("cap", "lpc"):
            pools = [[i for i in within if self.labels[i] == c] for c in set(self.labels)]
        selected = [i for pool in pools for i in select_nearest(distances, pool, self.k, self.ties)]
        return {i: distances[i] for i in selected}

    def compute_label_agreement(self, index):
        nearby = select_nearest(self.compute_distances(self.rows[index]), self.indices, 10, "keep")
        return statistics.fmean(self.labels[i] == self.labels[index] for i in nearby)

    def score_centroids(self, query, neighbors):
        distances, counts, variances = {}, {}, {}
        for label in {self.labels[i] for i in neighbors}:
            members = [i for i in neighbors if self.labels[i] == label]
            points = [self.points[i] for i in members]
            weights = (
                list(map(self.compute_label_agreement, members)) if self.rule == "lpc" else None
            )
            centroid = compute_centroid(points, weights)
            distances[label], counts[label] = self.measure(query, centroid), len(members)
            variances[label] = statistics.fmean(self.measure(x, centroid) ** 2 for x in points)
            if all(self.measure(point, points[0]) == 0 for point in points):
                variances[label] = 0
        is_ldknn = self.rule == "ldknn"
        if min(distances.values()) < 1e-14:
            return {c: counts[c] if is_ldknn else 1 for c, d in distances.items() if d < 1e-14}
        smallest = min(filter(None, variances.values()), default=1)
        return {
            c: (counts[c] * (variances[c] or smallest) if is_ldknn else 1) / d**2
            for c, d in distances.items()
        }

    def compute_fractions(self, row, neighbors, class_weights):
        """Return each class's fraction of the total score, by sorted label."""
        scores = Counter()
        if neighbors and self.rule in CENTROID_RULES:
            scores.update(self.score_centroids(self.to_point(row), neighbors))
        elif neighbors:
            for i, weight in zip(neighbors, compute_vote_weights(self.rule, neighbors.values())):
                scores[self.labels[i]] += weight
        scores = {c: scores[c] * class_weights.get(c, 1) for c in sorted(set(self.labels))}
        return {c: score / (sum(scores.values()) or 1) for c, score in scores.items()}

    def predict_probabilities(self, row):
        return list(self.compute_fractions(row, self.find_neighbors(row), {}).values())

    def predict_target(self, row, neighbors):
        targets = [self.labels[i] for i in neighbors]
        if not self.rule.startswith("local_linear"):
            return statistics.fmean(targets, compute_vote_weights(self.rule, neighbors.values()))
        ridge = float(self.rule[13:-1] or 0.1)
        weights = compute_vote_weights("gaussian", neighbors.values())
        points = [self.points[i] for i in neighbors]
        return predict_local_linear(
            self.to_point(row), points, targets, weights, ridge, self.scatter
        )

    def predict(self, row):
        neighbors = self.find_neighbors(row)
        if not neighbors:
            return None
        if self.regress:
            return self.predict_target(row, neighbors)
        fractions = self.compute_fractions(row, neighbors, self.class_weights or {})
        highest = max(fractions.values())
        if not is_at_most(self.min_share or 0, highest):
            return None
        tied = [i for i in neighbors if is_equal(fractions[self.labels[i]], highest)]
        nearest = min(neighbors[i] for i in tied)
        return min(self.labels[i] for i in tied if is_equal(neighbors[i], nearest))
