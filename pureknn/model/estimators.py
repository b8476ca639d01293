"""The public estimators. A constructor stores its arguments, and `fit` validates them."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from math import inf
from typing import Any, NamedTuple, Self

from ..classifier import classify, classify_neighborhood
from ..errors import Option
from ..metrics import Distance, Point
from ..normalize import mean
from ..records.labels import validate_labels, validate_targets, validate_true_labels
from ..records.training import UNLABELED
from ..regressor import predict_target, regress_neighborhood
from ..rule import Rule
from ..scores import accuracy, r_squared
from ..search.heap import Candidates, filter_by_radius, merge_tied_distances
from .base import Estimator, Model
from .early_exit import classify_with_early_exit
from .fitting import FittedModel, fit_dataset
from .parameters import NEIGHBOR_PARAMETERS
from .planning import validate_fit_inputs, validate_k
from .validation import validate_integer, validate_non_negative


def predict_class(fitted: FittedModel, row: Sequence[Any]) -> Any:
    """Return the label that `classify` predicts for a validated row."""
    if fitted.supports_early_exit:
        return classify_with_early_exit(fitted, row)
    return classify(fitted, row).label


class KNNClassifier(Model):
    """k-nearest-neighbors classifier.

    >>> model = KNNClassifier(k=3).fit([[1], [2], [6], [7]], ["low", "low", "high", "high"])
    >>> model.predict_one([3])
    'low'
    >>> model.classes_, [round(p, 2) for p in model.predict_proba([[3]])[0]]
    (['high', 'low'], [0.33, 0.67])

    Parameters:
        k: The number of neighbors, or None for every row within `radius`.
        rule: The decision rule. The votes are "majority", "inverse", "inverse_square", "dudani"
            and "gaussian". The centroid rules are "local_center", "cap", "lpc" and "ldknn". A
            custom rule is a function from distances to weights, or a `Rule`.
        radius: The maximum distance of a neighbor. With no neighbor, the model abstains. "95%"
            is that percentile of the training rows' nearest-neighbor distances.
        min_share: Abstain if the winning class has a smaller fraction of the total score.
        class_weights: Multipliers of the scores, by label; or "balanced", for imbalanced classes.
        metric: "euclidean", "manhattan", "minkowski(p)", "chebyshev", "cosine", "mahalanobis",
            "haversine", or a function of two rows.
        normalize: Feature scaling: "zscore", "minmax" or None. "auto" is "zscore", except under
            cosine, haversine or a custom metric.
        feature_weights: A weight for each feature, a dict by name, or "learn" (metric learning).
        categorical: The names or indices of numeric columns to treat as categories.
        ordered: Ordinal features: a dict from each name or index to its categories, in order.
        ties: "keep" every row that ties with the k-th neighbor, or only the "first".
        missing: "error" rejects a missing value, and "fill" imputes the mean or the mode.
        search: "auto", "heap" (brute force, the reference), "kdtree" or "packed". It affects
            only the speed.
    """

    regress = False
    predict_row = staticmethod(classify)
    predict_from_neighborhood = staticmethod(classify_neighborhood)

    def __init__(
        self,
        k: int | None = 5,
        *,
        rule: str | Callable[[list[float]], Sequence[float]] | Rule | type[Rule] = "majority",
        radius: float | str | None = None,
        min_share: float | str | None = None,
        class_weights: Mapping[Any, float] | str | None = None,
        metric: str | Distance = "euclidean",
        normalize: str | None = "auto",
        feature_weights: Sequence[float] | Mapping[Any, float] | str | None = None,
        categorical: Any = None,
        ordered: Mapping[Any, Sequence[Any]] | None = None,
        ties: str = "keep",
        missing: str = "error",
        search: str = "auto",
    ) -> None:
        self.k = k
        self.rule = rule
        self.radius = radius
        self.min_share = min_share
        self.class_weights = class_weights
        self.metric = metric
        self.normalize = normalize
        self.feature_weights = feature_weights
        self.categorical = categorical
        self.ordered = ordered
        self.ties = ties
        self.missing = missing
        self.search = search

    def fit(self, rows: Any, labels: Iterable[Any], *, queries: float = inf) -> Self:
        """Copy the training set. If few `queries` will follow, no index is built."""
        plan, dataset = self.validate_inputs(rows, labels)
        return self.set_fitted(fit_dataset(plan, dataset, queries))

    def predict_one(self, row: Any) -> Any:
        """Return one row's class, or None if the model abstains."""
        fitted = self.get_predictor()
        return predict_class(fitted, fitted.dataset.schema.validate_row(row))

    def predict(self, rows: Any) -> list[Any]:
        """Return `predict_one` of each row."""
        return self.map_queries(rows, predict_class)

    def predict_proba(self, rows: Any) -> list[list[float]]:
        """Return each row's class probabilities, in the order of `classes_`.

        They are the fractions of the vote, without class weights, and all 0 with no neighbor.
        """
        classes = self.get_predictor().classes
        results = self.map_queries(rows, lambda fitted, row: classify(fitted, row).probabilities)
        return [[result.get(label, 0.0) for label in classes] for result in results]

    def score(self, rows: Any, labels: Iterable[Any]) -> float:
        """Return the accuracy. An abstention counts as an error."""
        predictions = self.predict(rows)
        y_true = validate_labels(labels, len(predictions), rows)
        validate_true_labels(y_true, self.classes_)
        return accuracy(y_true, predictions)

    @property
    def classes_(self) -> list[Any]:
        """The distinct training labels, sorted."""
        return list(self.get_predictor().classes)


class KNNRegressor(Model):
    """k-nearest-neighbors regressor: it predicts a weighted mean of the neighbors' targets.

    >>> KNNRegressor(k=2).fit([[1], [2], [9]], [10, 20, 90]).predict_one([1.2])
    15.0

    Parameters:
        k: The number of neighbors, or None for every row within `radius`.
        rule: The weights of the mean: "majority" (equal), "inverse", "inverse_square", "dudani",
            "gaussian", or a function from distances to weights. "local_linear" fits a plane
            to the neighbors instead, and "local_linear(0.3)" sets its ridge penalty.
        radius: The maximum distance of a neighbor, or a percentile, as in `KNNClassifier`.
        min_share, class_weights: These need classes, so they must be None.
        metric, normalize, feature_weights, categorical, ordered, ties, missing, search: As in
            `KNNClassifier`.
    """

    regress = True
    predict_row = staticmethod(predict_target)
    predict_from_neighborhood = staticmethod(regress_neighborhood)

    def __init__(
        self,
        k: int | None = 5,
        *,
        rule: str | Callable[[list[float]], Sequence[float]] | Rule | type[Rule] = "majority",
        radius: float | str | None = None,
        min_share: float | str | None = None,
        class_weights: Mapping[Any, float] | str | None = None,
        metric: str | Distance = "euclidean",
        normalize: str | None = "auto",
        feature_weights: Sequence[float] | Mapping[Any, float] | str | None = None,
        categorical: Any = None,
        ordered: Mapping[Any, Sequence[Any]] | None = None,
        ties: str = "keep",
        missing: str = "error",
        search: str = "auto",
    ) -> None:
        self.k = k
        self.rule = rule
        self.radius = radius
        self.min_share = min_share
        self.class_weights = class_weights
        self.metric = metric
        self.normalize = normalize
        self.feature_weights = feature_weights
        self.categorical = categorical
        self.ordered = ordered
        self.ties = ties
        self.missing = missing
        self.search = search

    def fit(self, rows: Any, labels: Iterable[Any], *, queries: float = inf) -> Self:
        """Copy the training set. `labels` are the targets, and `queries` is as for a classifier."""
        plan, dataset = self.validate_inputs(rows, labels)
        return self.set_fitted(fit_dataset(plan, dataset, queries))

    def predict_one(self, row: Any) -> Any:
        """Return one row's predicted value, or None if the model abstains."""
        fitted = self.get_predictor()
        return predict_target(fitted, fitted.dataset.schema.validate_row(row)).label

    def predict(self, rows: Any) -> list[Any]:
        """Return `predict_one` of each row."""
        return self.map_queries(rows, lambda fitted, row: predict_target(fitted, row).label)

    def score(self, rows: Any, labels: Iterable[Any]) -> float:
        """Return R^2. An abstention counts as a prediction of the mean target."""
        predictions = self.predict(rows)
        y_true = validate_targets(labels, len(predictions), rows)
        mean_target = mean(y_true)
        y_pred = [mean_target if value is None else value for value in predictions]
        return r_squared(y_true, y_pred)


class Match(NamedTuple):
    """A `Neighbor` without a label."""

    index: int  # type: ignore[assignment]  # in the training set; this hides tuple.index
    distance: float


def list_matches(candidates: Candidates) -> list[Match]:
    return [Match(index, distance) for distance, index in candidates]


class Neighbors(Estimator):
    """Unsupervised nearest-neighbor search: steps 1 to 3 alone.

    >>> search = Neighbors(normalize=None).fit([[0], [3], [4]])
    >>> search.nearest([1], k=2)
    [Match(index=0, distance=1.0), Match(index=1, distance=2.0)]
    >>> [[match.index for match in matches] for matches in search.graph(k=1)]
    [[1], [2], [1]]

    Parameters:
        metric, normalize, feature_weights, categorical, ordered, ties, missing, search: As in
            `KNNClassifier`. Feature weights cannot be learned without labels.
    """

    parameter_table = NEIGHBOR_PARAMETERS

    def __init__(
        self,
        *,
        metric: str | Distance = "euclidean",
        normalize: str | None = "auto",
        feature_weights: Sequence[float] | Mapping[Any, float] | str | None = None,
        categorical: Any = None,
        ordered: Mapping[Any, Sequence[Any]] | None = None,
        ties: str = "keep",
        missing: str = "error",
        search: str = "auto",
    ) -> None:
        self.metric = metric
        self.normalize = normalize
        self.feature_weights = feature_weights
        self.categorical = categorical
        self.ordered = ordered
        self.ties = ties
        self.missing = missing
        self.search = search

    def fit(self, rows: Any, *, queries: float = inf) -> Self:
        """Copy the rows. If few `queries` will follow, no index is built."""
        arguments = self.get_parameters() | {"k": 1}
        plan, dataset = validate_fit_inputs(arguments, rows, UNLABELED, regress=False)
        self._fitted = fit_dataset(plan, dataset, queries)
        return self

    def nearest(self, row: Any, k: int = 5) -> list[Match]:
        """Return the k training rows nearest to `row`, sorted by distance and then by index."""
        fitted = self.fitted
        validate_k(validate_integer(k, "k"), len(fitted.points))
        return list_matches(fitted.find_nearest(self._scale(row), k, fitted.plan.ties))

    def within(self, row: Any, radius: float) -> list[Match]:
        """Return the training rows whose distance from `row` is at most `radius`."""
        fitted = self.fitted
        radius = validate_non_negative(radius, Option("radius"))
        query = self._scale(row)
        tolerance = fitted.compute_tolerance(query)
        candidates = filter_by_radius(fitted.search.find_within(query, radius), radius, tolerance)
        return list_matches(merge_tied_distances(candidates, tolerance))

    def graph(self, k: int = 5) -> list[list[Match]]:
        """Return the k-nearest-neighbor graph: each training row's k nearest other rows."""
        fitted = self.fitted
        row_count = len(fitted.points)
        validate_k(validate_integer(k, "k"), row_count - 1, "other rows")
        matches = {}
        for index, nearest in fitted.iterate_row_neighbors(range(row_count), k):
            matches[index] = list_matches(nearest)
        return [matches[index] for index in range(row_count)]

    def _scale(self, row: Any) -> Point:
        return self.fitted.scale(self.fitted.dataset.schema.validate_row(row))
