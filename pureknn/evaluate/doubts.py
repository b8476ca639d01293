"""Scores with each suspected leak removed. leakage/ finds the suspects."""

from collections.abc import Callable, Collection, Sequence
from copy import copy
from typing import Any, NamedTuple

from ..errors import KNNError, quote_list
from ..records import Dataset
from .folds import CrossValidator, Split
from .leakage import Suspects, flag_unseen_rows
from .leakage.evidence import MIN_ROW_COUNT
from .leakage.time_order import MIN_DISTINCT_ROWS
from .predictions import SCORE_TITLES, FoldPredictions, ScoreSummary, format_score

# Repeats an evaluation on other data or folds. It returns None if a training set is too small.
type Evaluator = Callable[[Dataset, CrossValidator], FoldPredictions | None]

SUFFICIENT_UNSEEN_COUNT = 500  # test rows with no duplicate in training, that need no other folds


class FeatureScoreSummary(NamedTuple):
    """A `ScoreSummary`, with the names of the features that were excluded."""

    score: float
    baseline: float
    rows: int
    features: list[Any]


class Doubts(NamedTuple):
    """The score without each kind of suspected leakage, or None where none is suspected."""

    without_copies: ScoreSummary | None = None
    ordered: ScoreSummary | None = None
    without_features: FeatureScoreSummary | None = None
    grouped: FeatureScoreSummary | None = None

    def as_dict(self) -> dict[str, Any]:
        return {name: summary and summary._asdict() for name, summary in self._asdict().items()}

    def format_lines(self, score_name: str) -> list[str]:
        """Return the report's lines, which say when each score applies."""

        def describe(summary: ScoreSummary | FeatureScoreSummary) -> str:
            score = format_score(score_name, summary.score)
            baseline = format_score(score_name, summary.baseline)
            return f"{SCORE_TITLES[score_name]} {score} (baseline {baseline}, {summary.rows} rows)"

        lines = []
        if self.without_features:
            names = quote_list(self.without_features.features)
            lines += [
                f"Possible data leakage: {names} may encode the label, or be an id in its order.",
                f"Without {names}: {describe(self.without_features)}.",
            ]
        if self.grouped:
            names = quote_list(self.grouped.features) or "group"
            lines += [
                f"Possible data leakage: rows with the same {names} are in training and test sets.",
                f"For new subjects, go by grouped folds: {describe(self.grouped)}.",
            ]
        if self.without_copies:
            lines += [
                "Some rows are duplicates. The first score holds if new rows repeat them as often.",
                f"On rows with no duplicate in the training set: {describe(self.without_copies)}.",
            ]
        if self.ordered:
            lines += [
                "Adjacent rows are similar. If they are only sorted, the first score holds.",
                f"If they are in time order, go by ordered folds: {describe(self.ordered)}.",
            ]
            if not self.grouped:
                lines.append("If each subject has several rows, give the subjects as groups.")
        return lines


def mask_features(dataset: Dataset, features: Collection[int]) -> Dataset:
    """Return the dataset with these features constant, so that they add nothing to a distance.

    Unlike deleting them, that leaves the parameters that refer to features by index valid.
    """
    masked = copy(dataset)
    masked.columns = list(dataset.columns)
    for feature in features:
        constant = "" if feature in dataset.schema.categorical_indices else 0.0
        masked.columns[feature] = [constant] * len(dataset)
    return masked


def compute_doubts(
    suspects: Suspects,
    dataset: Dataset,
    validator: CrossValidator,
    splits: Sequence[Split],
    predictions: FoldPredictions,
    score_name: str,
    evaluate: Evaluator,
) -> Doubts:
    """Score the model without each suspected leak. `predictions` are those of `splits`."""

    def rescore(other_validator: CrossValidator, data: Dataset = dataset) -> ScoreSummary | None:
        tested = {index for split in other_validator.splits for index in split.test}
        if len(tested) < MIN_ROW_COUNT:
            return None
        try:
            other_predictions = evaluate(data, other_validator)
            return other_predictions.summarize(score_name) if other_predictions else None
        except KNNError:  # such as no neighbor within the radius, or a zero vector under cosine
            return None

    def rescore_without(
        features: list[int], other_validator: CrossValidator
    ) -> FeatureScoreSummary | None:
        summary = rescore(other_validator, mask_features(dataset, features))
        names = [dataset.schema.names[feature] for feature in features]
        return FeatureScoreSummary(**summary._asdict(), features=names) if summary else None

    def rescore_without_duplicates(duplicate_ids: list[int]) -> ScoreSummary | None:
        is_unseen = flag_unseen_rows(duplicate_ids, splits)
        positions = [position for position, flag in enumerate(is_unseen) if flag]
        is_sufficient = len(positions) >= min(len(is_unseen) / 2, SUFFICIENT_UNSEEN_COUNT)
        can_group = validator.is_default and len(set(duplicate_ids)) >= MIN_DISTINCT_ROWS
        if can_group and not is_sufficient:
            return rescore(validator.with_groups(duplicate_ids))
        tested = [index for split in splits for index in split.test]
        distinct_count = len({duplicate_ids[tested[position]] for position in positions})
        if all(is_unseen) or distinct_count < MIN_ROW_COUNT:
            return None
        unseen = predictions.take(positions)
        if score_name == "rmse" and not unseen.drop_abstentions().y_true:
            return None
        return unseen.summarize(score_name)

    doubts = Doubts()
    if suspects.duplicate_ids:
        doubts = doubts._replace(without_copies=rescore_without_duplicates(suspects.duplicate_ids))
    if suspects.is_time_ordered:
        doubts = doubts._replace(ordered=rescore(validator.with_ordered_folds()))
    if suspects.leaky_features:
        summary = rescore_without(suspects.leaky_features, validator)
        doubts = doubts._replace(without_features=summary)
    if suspects.groups and len(set(suspects.groups)) > 1:
        # The id of a new subject carries no information, so it is excluded too.
        features = [] if suspects.group_feature is None else [suspects.group_feature]
        summary = rescore_without(features, validator.with_groups(suspects.groups))
        doubts = doubts._replace(grouped=summary)
    return doubts
