"""Formulas as text, with the numbers substituted. A custom formula shows only its result."""

from collections.abc import Sequence
from math import inf
from typing import Any

from ..formatting import format_value
from ..ldknn import replace_zero_variances
from ..metrics import EARTH_RADIUS_KM, Metric, Point, cosine, haversine, unit_vector
from ..model.registry import is_built_in
from ..rule import Plane, Rule, ScoreDetails

MAX_TERMS = 4
MAX_SHOWN_CATEGORIES = 2
MAX_CATEGORY_WIDTH = 16
MAX_PROPORTION_WIDTH = 12  # of a category's name, after its percentage
MIN_VISIBLE_DIFFERENCE = 1e-3  # relative; four significant digits could hide a smaller one


def abbreviate(items: Sequence[str], max_count: int, noun: str) -> list[str]:
    """Return at most `max_count` items, of which the last counts those omitted.

    >>> abbreviate("abcd", 3, "term")
    ['a', 'b', '[2 more terms]']
    """
    if len(items) <= max_count:
        return list(items)
    return [*items[: max_count - 1], f"[{len(items) - max_count + 1} more {noun}s]"]


def format_exactly(value: Any) -> Any:
    """Format a float with the digits that a user could have typed. Other values are unchanged."""
    return f"{value:z.12g}" if isinstance(value, float) else value


def format_sum(terms: Sequence[str]) -> str:
    return " + ".join(abbreviate(terms, MAX_TERMS + 1, "term"))


def format_difference(x: float, y: float) -> str:
    """Format x - y with enough digits to distinguish the two.

    >>> format_difference(1.0, -2.0), format_difference(1.00001, 1.0)
    ('1 + 2', '1.00001 - 1')
    """
    is_close = 0 < abs(x - y) < MIN_VISIBLE_DIFFERENCE * abs(x)
    format_number = format_exactly if is_close else format_value
    operator = "+" if y < 0 else "-"
    return f"{format_number(x)} {operator} {format_number(abs(y))}"


def format_point(point: Sequence[Any]) -> str:
    texts = [format_proportions(x) if isinstance(x, dict) else format_value(x) for x in point]
    return f"({', '.join(abbreviate(texts, MAX_TERMS, 'feature'))})"


def format_proportions(proportions: dict[str, float]) -> str:
    """Format a centroid's categorical feature as its most frequent categories."""
    categories = sorted(proportions, key=lambda category: (-proportions[category], category))
    terms = [
        f"{proportions[category]:.0%} {format_value(category, MAX_PROPORTION_WIDTH)}"
        for category in categories[:MAX_SHOWN_CATEGORIES]
    ]
    if len(categories) > MAX_SHOWN_CATEGORIES:
        terms.append("...")
    return " + ".join(terms)


def format_scaling(value: Any, offset: float, divisor: float) -> str:
    """Format the scaling of one value, or the reason that it is not scaled."""
    if value is None:
        return "imputed"
    if not isinstance(value, float):
        return "categorical"
    if divisor == inf:
        return "constant"
    return f"({format_difference(value, offset)}) / {format_value(divisor)}"


def format_distance(metric: Metric, weights: Sequence[float], query: Any, point: Any) -> str:
    """Format the metric's formula for the distance between `query` and `point`."""
    if metric.formula is cosine:
        return f"|{format_point(unit_vector(query))} - {format_point(unit_vector(point))}|^2 / 2"
    if metric.formula is haversine:
        return format_haversine(query, point)
    if metric.power is None:
        return f"{metric.name}({format_value(repr(query))}, {format_value(repr(point))})"
    p = metric.power
    terms = [
        format_minkowski_term(x, y, weight, p)
        for x, y, weight in zip(query, point, weights or [1.0] * len(query), strict=True)
    ]
    terms = abbreviate(terms, MAX_TERMS, "term")
    if p == inf:
        return f"max({', '.join(terms)})"
    total = " + ".join(terms)
    if p == 1:
        return total
    return f"sqrt({total})" if p == 2 else f"({total})^(1/{p:g})"


def format_minkowski_term(x: Any, y: Any, weight: float, p: float) -> str:
    """Format one feature's contribution to a Minkowski distance."""
    if isinstance(x, str):
        a, b = format_value(x, MAX_CATEGORY_WIDTH), format_value(y, MAX_CATEGORY_WIDTH)
        term = f"differs({a}, {b})"
    elif p == 2:
        term = f"({format_difference(x, y)})^2"
    elif p in (1, inf):
        term = f"|{format_difference(x, y)}|"
    else:
        term = f"|{format_difference(x, y)}|^{p:g}"
    return term if weight == 1 else f"{format_value(weight)}*{term}"


HAVERSINE_DEFINITION = (
    f"hav(x) = sin(x / 2)^2, with x in degrees; R = {EARTH_RADIUS_KM}, the Earth's radius in km"
)


def format_haversine(query: Point, point: Point) -> str:
    """Format the haversine formula, in the notation of HAVERSINE_DEFINITION."""
    # Four significant digits of a coordinate would be kilometers off.
    a_latitude, a_longitude, b_latitude, b_longitude = map(format_exactly, (*query, *point))
    north_south = f"hav({a_latitude} - {b_latitude})"
    east_west = f"cos({a_latitude})*cos({b_latitude})*hav({a_longitude} - {b_longitude})"
    return f"2*R*asin(sqrt({north_south} + {east_west}))".replace("- -", "+ ")


def format_vote_weights(
    rule: Rule, distances: Sequence[float], weights: Sequence[float]
) -> list[str]:
    """Format each neighbor's vote weight: as a formula if the rule has one, or else as a number."""
    nearest, farthest = distances[0], distances[-1]
    match rule.name if is_built_in(rule) else None:
        case "inverse" if nearest > 0:
            return [f"1/{format_value(d)}" for d in distances]
        case "inverse_square" if nearest > 0:
            return [f"1/{format_value(d)}^2" for d in distances]
        case "dudani" if nearest < farthest:
            span = format_value(farthest - nearest)
            return [f"({format_difference(farthest, d)})/{span}" for d in distances]
        case "gaussian" if farthest > 0:
            return [f"exp(-2({format_value(d)}/{format_value(farthest)})^2)" for d in distances]
    return [format_value(weight) for weight in weights]


def format_centroid_scores(details: ScoreDetails) -> dict[Any, list[str]]:
    """Return two lines for each class under a centroid rule: its statistics, and its formula.

    The formula ends where the score is to be appended.
    """
    nonzero_variances = replace_zero_variances(details.variances)
    has_exact_match = any(distance == 0 for _, _, distance in details.clusters.values())
    lines = {}
    for index, (label, (points, centroid, distance)) in enumerate(details.clusters.items()):
        statistics = f"count N = {len(points)}, centroid {format_point(centroid)}"
        d = format_value(distance)
        formula = f"1 / D^2 = 1 / {d}^2 = "
        if nonzero_variances:
            variance = format_value(nonzero_variances[index])
            statistics += f", variance s^2 = {format_value(details.variances[index])}"
            formula = f"N s^2 / D^2 = {len(points)} * {variance} / {d}^2 = "
            if details.variances[index] == 0:
                formula = f"zero variance is replaced by {variance}: {formula}"
        if has_exact_match:
            formula = "only centroids at distance 0 score: "
        lines[label] = [f"{statistics}, D = {d}", formula]
    return lines


def format_plane_height(plane: Plane, query: Point) -> str:
    """Format local linear regression's prediction: mean_y + (query - centroid) . slopes."""
    centroid, mean_target, slopes = plane
    terms = [
        f"({format_difference(x, mean)}) * {format_value(slope)}"
        for x, mean, slope in zip(query, centroid, slopes, strict=True)
    ]
    return format_sum([f"{mean_target:.6g}", *terms])
