"""Notes on the special cases in a prediction: imputed values, unseen categories and ties."""

from collections.abc import Iterator, Sequence
from typing import Any

from ..errors import quote, quote_list
from ..metrics import Point
from ..model.fitting import FittedModel
from ..search.heap import group_by_label, select_neighbors
from ..verdict import Prediction, find_top_classes


def list_notes(fitted: FittedModel, row: Sequence[Any], prediction: Prediction) -> list[str]:
    """Return the notes on a validated row's prediction. A note on tied scores is last."""
    return [
        *describe_special_values(fitted, row),
        *describe_distance_ties(fitted, prediction.neighborhood.query),
        *describe_score_tie(prediction),
    ]


def describe_special_values(fitted: FittedModel, row: Sequence[Any]) -> Iterator[str]:
    """Yield a note for each missing value and each unseen category in the query."""
    schema = fitted.dataset.schema
    for index, name in enumerate(schema.names):
        value = row[index]
        _, _, imputed = fitted.scales[index]
        is_categorical = index in schema.categorical_indices
        if value is None and is_categorical:
            yield f"The missing {quote(name)} was imputed with the mode, {quote(imputed)}."
        elif value is None:
            yield f"The missing {quote(name)} was imputed with the mean, {imputed:.4g} as scaled."
        elif is_categorical and value not in fitted.dataset.columns[index]:
            yield f"{quote(value)} is an unseen category of {quote(name)}, so it matches no row."


def describe_distance_ties(fitted: FittedModel, query: Point) -> Iterator[str]:
    """Yield a note if rows tie with the k-th neighbor, overall or within a class."""
    plan = fitted.plan
    if plan.k is None:
        return
    # Search again and keep ties, because under ties="first" the neighbors do not show them.
    tolerance = fitted.compute_tolerance(query)
    neighbors = select_neighbors(fitted.measure(query), plan.k, "keep", tolerance)
    labels = [fitted.labels[index] if plan.rule.per_class else None for _, index in neighbors]
    resolution = "all are kept" if plan.ties == "keep" else "the earliest rows are taken"
    for label, distances in group_by_label(labels, [d for d, _ in neighbors]).items():
        if len(distances) > plan.k:
            rows = f"{distances.count(distances[-1])} rows"
            if plan.rule.per_class:
                rows += f" of {quote(label)}"
            yield f"{rows} tie at the distance of neighbor {plan.k}; {resolution}."


def describe_score_tie(prediction: Prediction) -> Iterator[str]:
    """Yield a note if several classes have the highest score, with the rule that broke the tie."""
    winner, neighborhood = prediction.label, prediction.neighborhood
    if winner is None or not prediction.scores:
        return
    tied = sorted(find_top_classes(prediction.scores), key=neighborhood.classes.index)
    if len(tied) == 1:
        return
    distances = group_by_label(neighborhood.labels, neighborhood.distances)
    nearest_distances = [distances[label][0] for label in tied]
    if nearest_distances.count(distances[winner][0]) == 1:
        reason = "it has the nearest neighbor"
    else:
        reason = "the distances tie too, and it sorts first"
    yield f"The scores of {quote_list(tied, 4)} tie. {quote(winner)} wins: {reason}."
