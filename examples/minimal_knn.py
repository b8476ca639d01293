"""A whole k-nearest-neighbors classifier, using only the standard library.

For numeric features, it predicts what `pureknn.KNNClassifier(k)` does. The library adds
categories, missing values, other metrics and rules, input validation and faster searches.
"""

from collections import Counter
from math import dist, inf
from statistics import fmean, pstdev

TOLERANCE = 1e-9  # distances that agree to nine digits are tied, despite rounding error


def fit_scales(rows):
    """Return each feature's mean and standard deviation in the training set."""
    scales = []
    for values in zip(*rows):
        # A constant feature has no standard deviation to divide by. Infinity scales it to 0.
        scales.append((fmean(values), pstdev(values) or inf))
    return scales


def scale_row(row, scales):
    """Standardize a row: replace each value with its z-score."""
    return [(value - mean) / deviation for value, (mean, deviation) in zip(row, scales)]


def select_k_nearest(candidates, k):
    """Return the k nearest (distance, label) pairs, and any others tied with the k-th."""
    candidates = sorted(candidates)
    kth_distance, _ = candidates[:k][-1]
    limit = kth_distance * (1 + TOLERANCE)
    return [(distance, label) for distance, label in candidates if distance <= limit]


def select_winner(votes, neighbors):
    """Return the label with the most votes. A tie goes to the nearest, then to sorted order."""
    max_votes = max(votes.values())
    leaders = [(distance, label) for distance, label in neighbors if votes[label] == max_votes]
    return min(label for _, label in select_k_nearest(leaders, 1))


class MinimalKNN:
    def __init__(self, rows, labels, k=5):
        """Fit the model: learn the scaling, and store the scaled training set."""
        self.scales = fit_scales(rows)
        self.points = [scale_row(row, self.scales) for row in rows]
        self.labels = labels
        self.k = k

    def predict_one(self, row):
        query = scale_row(row, self.scales)  # 1. scale the features
        distances = [dist(query, point) for point in self.points]  # 2. measure the distances
        neighbors = select_k_nearest(zip(distances, self.labels), self.k)  # 3. select the k nearest
        votes = Counter(label for _, label in neighbors)  # 4. score the classes
        return select_winner(votes, neighbors)  # 5. select the winner


if __name__ == "__main__":
    fruits = [(100, 5.5), (120, 6.0), (110, 5.8), (160, 7.4), (200, 8.0), (170, 7.2)]  # g, cm
    model = MinimalKNN(fruits, ["lemon"] * 3 + ["apple"] * 3, k=3)
    print("A fruit of 150 g and 7 cm:", model.predict_one((150, 7.0)))
