"""`sweep`, a grid search over k and the rule; and the paper's experiment."""

from collections.abc import Iterable
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from ..errors import KNNError, Option, quote, quote_list
from ..model.base import Model, validate_model
from ..model.estimators import KNNClassifier
from ..model.planning import validate_rule
from ..model.registry import resolve_rule
from ..model.validation import validate_integer
from ..records import Dataset
from ..rule import Rule
from .comparison import Comparison, Setting
from .doubts import compute_doubts
from .execution import EvaluationJob, Progress
from .folds import CrossValidator, resolve_groups
from .grid_search import GridSearch
from .incremental.grid import Grid
from .leakage import find_suspects
from .predictions import FoldPredictions, resolve_score

if TYPE_CHECKING:
    from concurrent.futures import Executor

DEFAULT_KS = range(1, 31)
PAPER_RULES = ("majority", "dudani", "local_center", "cap", "lpc", "ldknn")


def sweep(
    model: Model,
    rows: Any,
    labels: Iterable[Any],
    ks: Iterable[int] | None = None,
    rules: Iterable[Any] | None = None,
    folds: Any = None,
    repeats: int = 1,
    seed: int = 0,
    *,
    score: str = "accuracy",
    groups: Iterable[Any] | int | None = None,
    per_class: bool = False,
    nested: bool | int = False,
    executor: Executor | None = None,
    progress: Progress = None,
) -> Comparison:
    """Cross-validate every k under every rule: a grid search. `model` is left unchanged.

    The scores equal those of separate fits. A k that exceeds a fold's training set is skipped.

    Parameters:
        ks: By default 1 to 30, and then larger values while the score improves significantly.
        rules: By default the model's own rule.
        folds, repeats, seed, groups, executor, progress: As in `cross_validate`.
        score: "accuracy", "balanced_accuracy", "f1", "auc" or "brier". A regressor uses RMSE.
            "auto" is accuracy, unless one class has over 80% of the rows. It is then balanced
            accuracy, with balanced class weights for the rules that support them.
        per_class: Read each k as the paper does: k x classes overall, or k from each class.
        nested: Also estimate the best setting's score on new rows, by nested cross-validation.
            That takes up to `folds` times as long. A number limits it to that many repeats.
    """
    validate_model(model)
    resolved_rules = resolve_rules([model.rule] if rules is None else rules)
    # A rule that uses centroids places the most requirements on the rows.
    strictest_rule = max(resolved_rules, key=lambda rule: rule.uses_centroids)
    plan, dataset = model.validate_inputs(rows, labels, k=1, rule=strictest_rule)
    score_name = resolve_score(score, dataset, plan.regress)
    plans = [replace(plan, rule=rule) for rule in resolved_rules]
    for rule_plan in plans:
        validate_rule(rule_plan, dataset)
    if per_class and plan.regress:
        raise KNNError(Option("per_class"), " does not apply to regression. Omit it")
    groups = resolve_groups(groups, dataset, rows, folds)
    validator = CrossValidator(dataset.labels, plan.regress, folds, repeats, seed, groups)
    nested_repeats = (
        repeats if nested is True else validate_integer(nested or 0, "nested", minimum=0)
    )
    if nested and validator.splits[0].train is None:
        raise KNNError(
            Option("nested"),
            " with leave-one-out would repeat the sweep for every row. Use ",
            Option("folds", 5),
        )

    classes_per_k = len(dataset.classes) if per_class else 1
    k_values = validate_ks(ks, len(dataset))
    should_balance = score == "auto" and score_name == "balanced_accuracy"
    grid: Grid = []
    settings = []
    for rule_plan in plans:
        rule = rule_plan.rule
        added_weights = None
        if should_balance and rule.supports_class_weights and plan.class_weights is None:
            added_weights = "balanced"
        grid.append((replace(rule_plan, class_weights=added_weights or plan.class_weights), []))
        for k in k_values:
            size = k if rule.per_class else k * classes_per_k
            settings.append(
                Setting(rule.name, k, size, rule.per_class, class_weights=added_weights)
            )
    job = EvaluationJob(model.predict_from_neighborhood, dataset, grid)
    search = GridSearch(
        validator=validator,
        score_name=score_name,
        settings=settings,
        classes_per_k=classes_per_k,
        extends_k=ks is None,
        nested_repeats=nested_repeats,
    )
    if not search.can_run():
        raise KNNError(
            f"no k fits a fold's {validator.min_training_size} training rows. Lower ", Option("ks")
        )

    def rerun(other_dataset: Dataset, other_validator: CrossValidator) -> FoldPredictions | None:
        other_search = replace(search, validator=other_validator)
        other_job = job._replace(dataset=other_dataset)
        return (
            other_search.run(other_job, executor, progress)[1] if other_search.can_run() else None
        )

    result, predictions = search.run(job, executor, progress)
    splits = [split for split in validator.splits if split.repeat < (nested_repeats or repeats)]
    suspects = find_suspects(dataset, validator)
    result.doubts = compute_doubts(
        suspects, dataset, validator, splits, predictions, score_name, rerun
    )
    return result


def validate_ks(ks: Any, row_count: int) -> list[int]:
    """Return the distinct values of k, sorted."""
    if ks is None:
        ks = DEFAULT_KS
    if not isinstance(ks, Iterable):
        raise KNNError(f"ks must be several values of k, such as range(1, 31), got {quote(ks)}")
    if isinstance(ks, range) and ks.step > 0:
        ks = ks[: row_count + 1]  # a range may be too long to list
    return sorted({validate_integer(k, "k") for k in ks})


def resolve_rules(rules: Any) -> list[Rule]:
    """Return a `Rule` for each of several rules, or for a single one."""
    if isinstance(rules, str) or not isinstance(rules, Iterable):
        rules = [rules]
    resolved = [resolve_rule(rule) for rule in rules]
    names = [rule.name for rule in resolved]
    if not names or len(set(names)) < len(names):
        raise KNNError(f"rules must have at least one rule, and no name twice: {quote_list(names)}")
    return resolved


def paper_protocol(
    rows: Any,
    labels: Iterable[Any],
    *,
    model: Model | None = None,
    nested: bool | int = 2,
    seed: int = 0,
    executor: Executor | None = None,
    progress: Progress = None,
) -> Comparison:
    """Run the paper's experiment: six rules, k = 1..30 per class, ten repeats of five folds.

    Nested cross-validation uses two of the repeats. `nested=True` uses all ten.
    The default model is the paper's: z-scores and Euclidean distance. Pass another `model` to
    impute missing values.
    """
    return sweep(
        model or KNNClassifier(),
        rows,
        labels,
        range(1, 31),
        PAPER_RULES,
        folds=5,
        repeats=10,
        seed=seed,
        per_class=True,
        nested=nested,
        executor=executor,
        progress=progress,
    )
