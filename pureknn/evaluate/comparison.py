"""The result of a sweep: the cross-validated score of each rule at each k."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from ..formatting import Report, Reportable, describe_k, format_count
from ..search.heap import compute_tie_limit
from .doubts import Doubts
from .predictions import SCORE_TITLES, compute_loss, format_score


class Setting(NamedTuple):
    """One combination of hyperparameters in a sweep."""

    rule: str
    k: int  # as in `ks`
    size: int  # the model's k: larger than `k` if that is per class and the rule is not
    per_class: bool  # the rule takes k neighbors from each class
    score: float = 0.0  # set only in `Comparison.best` and `Comparison.best_by_rule`
    class_weights: str | None = None  # "balanced", if the sweep added them

    def __str__(self) -> str:
        weights = ", balanced class weights" if self.class_weights else ""
        return f"{self.rule}, {describe_k(self.size, self.per_class)}{weights}"


def find_best_setting(
    scores: Mapping[Setting, float], score_name: str, rule: str | None = None
) -> Setting:
    """Return the best setting of one rule, or of any. A tie goes to the first in `scores`."""
    losses = {
        setting: compute_loss(score_name, score)
        for setting, score in scores.items()
        if rule in (None, setting.rule)
    }
    limit = compute_tie_limit(min(losses.values()))
    return next(setting for setting, loss in losses.items() if loss <= limit)


def tabulate_scores(scores: Mapping[Setting, float]) -> dict[str, dict[int, float]]:
    """Return the scores by rule, and then by k."""
    table: dict[str, dict[int, float]] = {}
    for setting, score in scores.items():
        table.setdefault(setting.rule, {})[setting.k] = score
    return table


class Comparison(Reportable):
    """The result of `sweep`, a grid search over k and the rule.

    Attributes:
        score, baseline: The name of the score that ranks the settings, and its value for the
            best constant prediction.
        scores: `scores[rule][k]`. `accuracies`, or for a regressor `rmse`, has the same shape.
        best: The best `Setting`, with .rule, .k, .size, .score and .class_weights.
        best_by_rule: The best `Setting` of each rule.
        stopped_short: The best k is the largest that was tried, or near it.
        nested: The score under nested cross-validation, or None if that was not requested.
        nested_by_rule: The same for each rule, selecting only k.
        nested_repeats: The number of repeats that were nested.
        nested_sample: The number of validation rows for each selection, or None for all.
        doubts: Leakage checks, as in `Evaluation`: of the nested score, or else of the best.
    """

    def __init__(
        self,
        rows: int,
        folds: str,
        classes_per_k: int,
        score: str,
        baseline: float,
        scores: Mapping[Setting, float],
    ) -> None:
        self.rows = rows
        self.folds = folds
        self.classes_per_k = classes_per_k
        self.score = score
        self.score_title = SCORE_TITLES[score]
        self.baseline = baseline
        self.regress = score == "rmse"
        self.settings = list(scores)
        self.scores = tabulate_scores(scores)
        self.accuracies = {} if self.regress else self.scores
        self.rmse = self.scores if self.regress else {}

        def find_best(rule: str | None) -> Setting:
            setting = find_best_setting(scores, score, rule)
            return setting._replace(score=scores[setting])

        self.best = find_best(None)
        self.best_by_rule = {rule: find_best(rule) for rule in self.scores}
        self.stopped_short = False
        self.nested: float | None = None
        self.nested_by_rule: dict[str, float] = {}
        self.nested_repeats = 0
        self.nested_sample: int | None = None
        self.doubts = Doubts()

    def as_dict(self) -> dict[str, Any]:
        """Return the attributes as plain data, for JSON."""
        names = ["rows", "folds", "score", "baseline", "scores"]
        names += ["rmse" if self.regress else "accuracies", "stopped_short"]
        names += ["nested", "nested_repeats", "nested_sample", "nested_by_rule"]
        return {name: getattr(self, name) for name in names} | {
            "best": self.best._asdict(),
            "best_by_rule": {rule: best._asdict() for rule, best in self.best_by_rule.items()},
            **self.doubts.as_dict(),
        }

    def report(self) -> Report:
        report = Report()
        title = self.score_title[0].upper() + self.score_title[1:]
        report.add_heading(f"{title}: {self.rows} rows, {self.folds}")
        report.add_table(["k", *self.scores], self._build_table())
        for note in self._list_table_notes():
            report.add_lines([note])
        report.add_heading(
            f"Best: {self.best}, with {self.score_title} {self._format_score(self.best.score)}"
            f" (baseline {self._format_score(self.baseline)})"
        )
        report.add_lines(self._list_caveats() + self.doubts.format_lines(self.score))
        return report

    def _format_score(self, score: float | None) -> str:
        return "" if score is None else format_score(self.score, score)

    def _build_table(self) -> list[list[Any]]:
        table: list[list[Any]] = []
        for k in sorted({setting.k for setting in self.settings}):
            table.append([k, *[self._format_score(by_k.get(k)) for by_k in self.scores.values()]])
        best_settings = self.best_by_rule.values()
        table.append(["best k", *[setting.k for setting in best_settings]])
        table.append(["best", *[self._format_score(setting.score) for setting in best_settings]])
        if self.nested is not None:
            table.append(["nested", *map(self._format_score, self.nested_by_rule.values())])
        return table

    def _list_table_notes(self) -> list[str]:
        per_class_rules = [rule for rule, best in self.best_by_rule.items() if best.per_class]
        weighted_rules = [rule for rule, best in self.best_by_rule.items() if best.class_weights]
        notes = []
        if self.classes_per_k > 1:
            notes.append(f"k is per class: overall rules take {self.classes_per_k} x k neighbors.")
        elif per_class_rules:
            notes.append(f"k is per class for {' and '.join(per_class_rules)}.")
        if weighted_rules:
            rules = ", ".join(weighted_rules)
            notes.append(f"The classes are imbalanced, so they are weighted for {rules}.")
        return notes

    def _list_caveats(self) -> list[str]:
        lines = []
        if self.stopped_short:
            lines.append("That k is the largest tried, or nearly. A larger one may do better.")
        lines.append("The best of many scores is optimistically biased.")
        if self.nested is None:
            lines.append("Nested cross-validation estimates the score on new rows.")
        else:
            repeats = format_count(self.nested_repeats, "repeat")
            lines.append(
                f"On new rows expect about {self._format_score(self.nested)}"
                f" (nested cross-validation, {repeats})."
            )
        if self.nested_sample:
            lines.append(
                f"Each fold selected its setting on a sample of up to {self.nested_sample} rows,"
                " so that estimate is conservative."
            )
        return lines
