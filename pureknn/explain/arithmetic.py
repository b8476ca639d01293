"""A prediction's arithmetic, with a section for each step of the algorithm."""

from collections.abc import Callable, Sequence
from itertools import accumulate
from typing import Any

from ..formatting import Report, describe_k, format_count, format_value
from ..local_linear import LocalLinear, encode_neighborhood
from ..metrics import haversine
from ..model.fitting import FittedModel
from ..normalize import scale_row
from ..rule import ScoreDetails
from ..search.heap import group_by_label
from ..verdict import Prediction, normalize_scores
from .formulas import (
    HAVERSINE_DEFINITION,
    abbreviate,
    format_centroid_scores,
    format_distance,
    format_exactly,
    format_plane_height,
    format_point,
    format_scaling,
    format_sum,
    format_vote_weights,
)
from .notes import list_notes

# Anything beyond these limits is counted, and not shown.
MAX_QUERY_FEATURES = 12
MAX_NEIGHBOR_FEATURES = 6
MAX_NEIGHBORS = 12
MAX_CLASSES = 8
MAX_NOTES = 8
# These limits are in characters.
MAX_FORMULA_WIDTH = 44
MAX_TEXT_WIDTH = 18
MAX_FEATURE_COLUMNS_WIDTH = 76


class ArithmeticReport(Report):
    """The report of a `Decision`. `name_row(index)` replaces a training row's index with a name."""

    def __init__(
        self,
        fitted: FittedModel,
        row: Sequence[Any],
        prediction: Prediction,
        name_row: Callable[[int], str] | None,
    ) -> None:
        super().__init__()
        self.fitted = fitted
        self.plan = fitted.plan
        self.schema = fitted.dataset.schema
        self.prediction = prediction
        self.neighborhood = prediction.neighborhood
        scores = prediction.scores
        self.details = scores if isinstance(scores, ScoreDetails) else ScoreDetails(scores)
        self.name_row = name_row

        self.write_query(row)
        if self.neighborhood.indices:
            self.write_distances()
            self.write_neighbors()
            self.write_prediction()
        else:
            self.write_empty_neighborhood()
        if notes := list_notes(fitted, row, prediction):
            # The last note may explain a tie, so it is always shown.
            self.add_lines(abbreviate(notes[:-1], MAX_NOTES, "note") + notes[-1:])

    def write_query(self, row: Sequence[Any]) -> None:
        schema, method, scales = self.schema, self.plan.normalize, self.fitted.scales
        columns: dict[str, Sequence[Any]] = {
            "feature": schema.names or ["row"],
            "value": self.format_input_row(row),
        }
        if method:
            columns["scaling"] = [
                format_scaling(value, offset, divisor)
                for value, (offset, divisor, _) in zip(row, scales, strict=True)
            ]
            columns["scaled"] = scale_row(row, scales)
        elif schema.orders or schema.date_indices or schema.fills_missing:
            columns["used as"] = scale_row(row, scales)
        if self.plan.feature_weights == "learn":
            columns["learned weight"] = self.fitted.feature_weights
        self.add_heading(f"Query, scaled by {method}" if method else "Query, not scaled")
        rows = list(zip(*columns.values()))[:MAX_QUERY_FEATURES]
        self.add_table(list(columns), rows, max_width=MAX_FORMULA_WIDTH)
        self.write_omitted_count(len(schema.names), MAX_QUERY_FEATURES, "feature")
        if self.fitted.whitening:
            point = format_point(self.neighborhood.query)
            self.add_lines([f"Whitened by the within-class covariance: {point}"])

    def write_empty_neighborhood(self) -> None:
        [(distance, index)] = self.fitted.find_nearest(self.neighborhood.query, 1, "first")
        nearest = f"The nearest, {self.format_row_name(index)}, is at {format_value(distance)}"
        self.add_heading("Prediction: none; the model abstains")
        self.add_lines([f"No row is within {self.describe_radius()}. {nearest}."])

    def write_distances(self) -> None:
        neighborhood, metric = self.neighborhood, self.plan.metric
        lines = [HAVERSINE_DEFINITION] if metric.formula is haversine else []
        for index, point, distance in zip(
            neighborhood.indices[:MAX_NEIGHBORS], neighborhood.points, neighborhood.distances
        ):
            formula = format_distance(
                metric, self.fitted.feature_weights, neighborhood.query, point
            )
            lines.append(f"{self.format_row_name(index)}: {formula} = {format_value(distance)}")
        self.add_heading(f"Distances, by {metric.name}")
        self.add_lines(lines)
        self.write_omitted_count(len(neighborhood.indices), MAX_NEIGHBORS, "row")

    def write_neighbors(self) -> None:
        plan, neighborhood = self.plan, self.neighborhood
        neighbors = neighborhood.list_neighbors()[:MAX_NEIGHBORS]
        feature_names, *feature_rows = self.format_features(neighborhood.indices[:MAX_NEIGHBORS])
        header = ["row", *feature_names, "distance", "label"]
        name_row = self.name_row or str
        rows = [
            [name_row(neighbor.index), *features, neighbor.distance, neighbor.label]
            for neighbor, features in zip(neighbors, feature_rows, strict=True)
        ]
        if plan.rule.weighs_rows:
            header.append("weight")
            rows = [[*row, weight] for row, weight in zip(rows, neighborhood.row_weights)]
        title = "Neighbors"
        if plan.k is not None:
            title += f", {describe_k(plan.k, plan.rule.per_class)}"
        if plan.radius is not None:
            title += f", within {self.describe_radius()}"
        self.add_heading(title)
        self.add_table(header, rows)
        self.write_omitted_count(len(neighborhood.indices), MAX_NEIGHBORS, "neighbor")

    def write_prediction(self) -> None:
        if not self.plan.regress:
            self.write_class_prediction()
            return
        if isinstance(self.plan.rule, LocalLinear):
            self.write_plane(self.plan.rule)
        else:
            self.write_weighted_mean(self.plan.rule.name, self.prediction.label)
        self.add_heading(f"Prediction: {self.prediction.label:.6g}")

    def write_weighted_mean(self, weighting_name: str, mean: float) -> None:
        weights = format_vote_weights(
            self.plan.rule, self.neighborhood.distances, self.details.weights
        )
        products = [
            f"{weight} * {format_value(target)}"
            for weight, target in zip(weights, self.neighborhood.labels, strict=True)
        ]
        self.add_heading(f"Mean, weighted by {weighting_name}")
        self.add_lines([f"({format_sum(products)})", f"/ ({format_sum(weights)}) = {mean:.6g}"])

    def write_plane(self, rule: LocalLinear) -> None:
        plane = self.details.plane
        assert plane is not None
        centroid, mean_target, slopes = plane
        query, _ = encode_neighborhood(self.neighborhood)
        self.write_weighted_mean("gaussian", mean_target)
        lines = [
            f"centroid, with the same weights: {format_point(centroid)}",
            f"slopes, by weighted least squares with ridge {rule.ridge:g}: {format_point(slopes)}",
            "mean + (query - centroid) . slopes",
            f"= {format_plane_height(plane, query)} = {self.prediction.label:.6g}",
        ]
        if self.schema.categorical_indices:
            lines.insert(0, f"query, one-hot encoded: {format_point(query)}")
        self.add_heading(f"Plane, by {rule.name}")
        self.add_lines(lines)

    def write_class_prediction(self) -> None:
        winner, scores = self.prediction.label, self.prediction.scores
        ranking = sorted(scores, key=lambda label: (label != winner, -scores[label]))
        self.write_scores(ranking)
        if self.neighborhood.class_weights:
            self.write_probabilities(ranking)
        [share] = normalize_scores(scores, ranking[:1])
        if winner is None:
            self.add_heading("Prediction: none; the model abstains")
            minimum = f"{self.plan.min_share:.1%}"
            self.add_lines(
                [f"The top class has {share:.1%} of the total score, and needs {minimum}."]
            )
        else:
            self.add_heading(f"Prediction: {winner}, with {share:.1%} of the total score")

    def write_scores(self, ranking: Sequence[Any]) -> None:
        rule, neighborhood = self.plan.rule, self.neighborhood
        derivations = self.format_score_derivations()
        lines = []
        for label in ranking[:MAX_CLASSES]:
            *statistics, formula = derivations.get(label, [""])
            if neighborhood.class_weights:
                weight = format_value(neighborhood.class_weights[label])
                unweighted = format_value(self.details.unweighted[label])
                formula += f"{unweighted}, x class weight {weight} = "
            first, *rest = [*statistics, formula + format_value(self.details[label])]
            lines.append(f"{format_value(label)}: {first}")
            lines += [f"    {line}" for line in rest]
        if rule.name in ("inverse", "inverse_square") and neighborhood.distances[0] == 0:
            lines.append("Only the exact matches vote, with one vote each.")
        self.add_heading(f"Scores, by {rule.name}")
        self.add_lines(lines)
        self.write_omitted_count(len(ranking), MAX_CLASSES, "label")

    def write_probabilities(self, ranking: Sequence[Any]) -> None:
        scores, probabilities = self.details.unweighted, self.prediction.probabilities
        total = format_value(sum(scores.values()))
        self.add_heading("Probabilities, without class weights")
        self.add_lines(
            f"{format_value(label)}: {format_value(scores[label])} / {total}"
            f" = {format_value(probabilities[label])}"
            for label in ranking[:MAX_CLASSES]
        )
        self.write_omitted_count(len(ranking), MAX_CLASSES, "label")

    def write_omitted_count(self, total_count: int, shown_count: int, noun: str) -> None:
        if total_count > shown_count:
            self.add_lines([f"[{format_count(total_count - shown_count, 'more ' + noun)}]"])

    def format_score_derivations(self) -> dict[Any, list[str]]:
        """Return the lines that lead to each class's score. A custom `Rule` has none."""
        if not self.details.weights:
            return format_centroid_scores(self.details)
        weights = format_vote_weights(
            self.plan.rule, self.neighborhood.distances, self.details.weights
        )
        votes = group_by_label(self.neighborhood.labels, weights)
        return {label: [f"{format_sum(terms)} = "] for label, terms in votes.items()}

    def format_features(self, indices: Sequence[int]) -> list[list[str]]:
        """Return a header and these training rows, with as many features as fit the width."""
        names = self.schema.names or ["value"]
        rows = [names, *[self.format_input_row(self.fitted.dataset[index]) for index in indices]]
        texts = [list(map(format_feature_value, row[:MAX_NEIGHBOR_FEATURES])) for row in rows]
        widths = accumulate(len("  ") + max(map(len, column)) for column in zip(*texts))
        shown_count = sum(width <= MAX_FEATURE_COLUMNS_WIDTH for width in widths)
        if shown_count == len(names):
            return texts
        return [[*row[:shown_count], "..."] for row in texts]

    def format_input_row(self, row: Sequence[Any]) -> list[Any]:
        """Return a validated row's values as the user gave them."""
        if not self.schema.names:  # a custom metric's row may be any object
            return [row]
        return list(map(format_exactly, self.schema.decode_row(row)))

    def format_row_name(self, index: int) -> str:
        return self.name_row(index) if self.name_row else f"row {index}"

    def describe_radius(self) -> str:
        text = f"the radius, {format_value(self.fitted.radius)}"
        return f"{text} ({self.plan.radius})" if isinstance(self.plan.radius, str) else text


def format_feature_value(value: Any) -> str:
    return format_value(value, MAX_TEXT_WIDTH) if isinstance(value, str) else format_value(value)
