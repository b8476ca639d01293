"""Two ways to add a decision rule: a function of the distances, or a subclass of Rule."""

from math import exp
from statistics import fmean

from pureknn import KNNClassifier
from pureknn.datasets import load_wine
from pureknn.evaluate import sweep
from pureknn.rule import Rule


def softmax(distances):
    """Return vote weights that fall by a factor of e for each unit of distance."""
    return [exp(distances[0] - distance) for distance in distances]


class NearestMean(Rule):
    """Take k neighbors from each class, and prefer the class with the smallest mean distance."""

    name = "nearest_mean"
    per_class = True

    def scores(self, neighborhood):
        distances_by_label = {}
        for label, distance in zip(neighborhood.labels, neighborhood.distances):
            distances_by_label.setdefault(label, []).append(distance)
        return {
            label: 1 / (1 + fmean(distances)) for label, distances in distances_by_label.items()
        }


wine = load_wine()
rules = ["majority", softmax, NearestMean()]
print(sweep(KNNClassifier(), wine.rows, wine.labels, ks=[1, 3, 9], rules=rules, nested=True))
