"""Cross-validation: test every row on a model that was not trained on it."""

from collections.abc import Iterable
from functools import partial
from typing import TYPE_CHECKING, Any

from ..model.base import Model, validate_model
from ..model.planning import validate_k
from ..records import Dataset
from .doubts import compute_doubts
from .execution import EvaluationJob, Progress, run_splits
from .folds import CrossValidator, resolve_groups
from .leakage import find_suspects
from .predictions import FoldPredictions, concatenate_predictions, predict_split, resolve_score
from .results import describe_rule, evaluate_splits

if TYPE_CHECKING:
    from concurrent.futures import Executor


def cross_validate(
    model: Model,
    rows: Any,
    labels: Iterable[Any],
    folds: Any = None,
    repeats: int = 1,
    seed: int = 0,
    *,
    groups: Iterable[Any] | int | None = None,
    executor: Executor | None = None,
    progress: Progress = None,
) -> Any:
    """Estimate a model's scores on new rows. All that it learns is fitted inside each fold.

    Returns an `Evaluation`, or for a regressor a `RegressionEvaluation`. `model` is unchanged.

    Parameters:
        folds: A count (by default 5), "loo" for leave-one-out, "ordered" for time series, or a
            list of (training indices, test indices).
        repeats: How many times to reshuffle the rows.
        seed: The seed of the shuffle and of the bootstrap.
        groups: Each row's group, or the name of a feature. A group stays in one fold. The
            default is the groups that the rows of a `Table` carry.
        executor: A `concurrent.futures.Executor` on which to run the folds.
        progress: A function that receives the number of completed tasks, and their total.
    """
    validate_model(model)
    plan, dataset = model.validate_inputs(rows, labels)
    score_name = resolve_score("accuracy", dataset, plan.regress)
    groups = resolve_groups(groups, dataset, rows, folds)
    validator = CrossValidator(dataset.labels, plan.regress, folds, repeats, seed, groups)
    validate_k(plan.k, validator.min_training_size, "training rows in a fold")

    def predict_splits(dataset: Dataset, validator: CrossValidator) -> list[FoldPredictions]:
        job = EvaluationJob(model.predict_from_neighborhood, dataset, [(plan, [plan.k])])
        task = partial(predict_split, with_probabilities=not plan.regress)
        results = run_splits(task, job, validator.splits, executor, progress)
        return [predictions for [predictions] in results]

    def evaluate(dataset: Dataset, validator: CrossValidator) -> FoldPredictions | None:
        if plan.k and plan.k > validator.min_training_size:
            return None
        return concatenate_predictions(predict_splits(dataset, validator))

    splits = validator.splits
    title = f"{describe_rule(plan.rule, plan.k)}: {len(dataset)} rows, {validator.description}"
    split_predictions = predict_splits(dataset, validator)
    result = evaluate_splits(title, plan, dataset.labels, validator, splits, split_predictions)

    suspects = find_suspects(dataset, validator)
    result.doubts = compute_doubts(
        suspects, dataset, validator, splits, result.fold_predictions, score_name, evaluate
    )
    return result
