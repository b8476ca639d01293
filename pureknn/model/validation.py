"""Validation of single values: parameters, queries, and the results of custom functions."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any

from ..errors import KNNError, Option, quote
from ..metrics import Distance, Metric, Point, unit_vector
from ..records.rows import map_rows
from ..rule import Neighborhood, Rule, Scores
from ..vote import WeightFunction

MAX_DISTANCE = 1e150  # the rules square distances


def validate_integer(value: Any, name: object, minimum: int = 1) -> int:
    """Accept any integer type, but not True or 2.0. `name` starts the error message."""
    if not isinstance(value, bool) and hasattr(value, "__index__") and value >= minimum:
        return int(value)
    raise KNNError(name, f" must be an integer of at least {minimum}, got {quote(value)}")


def validate_non_negative(value: Any, *name: object, maximum: float = 1e300) -> float:
    """Accept any number from 0 to `maximum`. The parts of `name` start the error message."""
    if hasattr(value, "__float__") and not hasattr(value, "__len__") and 0 <= value <= maximum:
        return float(value)
    raise KNNError(*name, f" must be a number from 0 to {maximum:g}, got {quote(value)}")


def validate_optional_k(k: Any) -> int | None:
    return None if k is None else validate_integer(k, "k")


def validate_min_share(min_share: Any) -> float | None:
    """Accept None, a fraction, or a percentage such as "60%"."""
    if min_share is None:
        return None
    if isinstance(min_share, str) and min_share.endswith("%"):
        with suppress(ValueError):
            min_share = float(min_share[:-1]) / 100
    return validate_non_negative(min_share, Option("min_share"), maximum=1)


def validate_radius(radius: Any) -> float | str | None:
    """Accept None, a distance, or a percentile such as "95%"."""
    if radius is None:
        return None
    if not isinstance(radius, str):
        return validate_non_negative(radius, Option("radius"), maximum=MAX_DISTANCE)
    with suppress(ValueError):
        if radius.endswith("%") and 0 < float(radius[:-1]) <= 100:
            return radius
    raise KNNError(
        Option("radius"), f" must be a distance or a percentile such as '95%', got {quote(radius)}"
    )


def validate_points(metric: Metric, points: Sequence[Point]) -> None:
    """Reject training points on which the metric is undefined."""
    if metric.is_angular and not all(map(any, points)):
        map_rows(unit_vector, points)  # raises at the first row of zeros
    if metric.takes_coordinates:
        map_rows(lambda point: metric.formula(point, point), points)  # raises if out of range


def validate_query(metric: Metric, distance: Distance, query: Point, training_point: Point) -> None:
    """Reject a query on which the metric is undefined, or whose distances would overflow."""
    if metric.is_angular and not any(query):
        unit_vector(query)  # raises
    if metric.takes_coordinates:
        distance(query, training_point)  # raises if out of range
    if metric.power and not distance(query, training_point) < MAX_DISTANCE:
        raise KNNError(f"the query is over {MAX_DISTANCE:g} from the training set. Check its units")


def call_custom_metric(name: str, metric: Distance, a: Any, b: Any) -> float:
    """Call a user's metric, and validate its result."""
    distance = metric(a, b)
    if type(distance) is float and 0 <= distance <= MAX_DISTANCE:
        return distance
    description = f"the metric {quote(name)}: the distance from {quote(a)} to {quote(b)}"
    return validate_non_negative(distance, description, maximum=MAX_DISTANCE)


def validate_rule_output(name: str, noun: str, values: Iterable[Any]) -> list[float]:
    """Require a user's rule to return non-negative weights or scores, not all zero."""
    numbers = [
        validate_non_negative(value, f"the rule {quote(name)}: a {noun}") for value in values
    ]
    if not any(numbers):
        raise KNNError(f"the rule {quote(name)} must return at least one {noun} above 0")
    return numbers


def call_custom_weights(
    name: str, compute_weights: WeightFunction, distances: Sequence[float]
) -> list[float]:
    """Call a user's weight function, and validate its result."""
    try:
        result = compute_weights(list(distances))
    except TypeError as error:
        raise KNNError(f"the rule {quote(name)} must take a list of distances: {error}") from error
    weights = list(result) if isinstance(result, Iterable) else []
    if len(weights) != len(distances):
        raise KNNError(f"the rule {quote(name)} must return a list with a weight per distance")
    return validate_rule_output(name, "weight", weights)


class CustomRule(Rule):
    """Wraps a user's `Rule`, and validates its results."""

    def __init__(self, rule: Rule) -> None:
        self.rule = rule
        self.name = type(rule).__name__ if rule.name == Rule.name else rule.name
        self.per_class = rule.per_class
        self.uses_centroids = rule.uses_centroids
        self.supports_class_weights = rule.supports_class_weights

    def scores(self, neighborhood: Neighborhood) -> Scores:
        scores = self.rule.scores(neighborhood)
        if not isinstance(scores, Mapping) or not set(scores) <= set(neighborhood.labels):
            raise KNNError(
                f"the rule {quote(self.name)} must return a dict from the neighbors' labels to"
                f" scores, got {quote(scores)}"
            )
        return dict(zip(scores, validate_rule_output(self.name, "score", scores.values())))

    @property
    def weighs_rows(self) -> bool:
        return self.rule.weighs_rows

    def weigh_row(self, label: Any, find_nearby_labels: Callable[[int], Sequence[Any]]) -> float:
        weight = self.rule.weigh_row(label, find_nearby_labels)
        return validate_non_negative(weight, f"the rule {quote(self.name)}: a row weight")
