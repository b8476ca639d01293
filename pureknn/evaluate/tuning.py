"""`tune`: selects a model's hyperparameters, fits it, and estimates its score on new rows."""

from collections.abc import Collection, Iterable, Iterator
from copy import copy
from dataclasses import replace
from functools import partial
from random import Random
from typing import TYPE_CHECKING, Any

from ..errors import KNNError, Option, quote, quote_list
from ..model.base import Model, validate_model
from ..model.fitting import fit_dataset
from ..model.planning import validate_k
from ..records import Dataset
from ..records.columns import find_column
from .candidates import TUNED_PARAMETERS, build_search_space, find_fixed_parameters
from .doubts import compute_doubts
from .early_stopping import MAX_VALIDATION_ROWS, EarlyStoppingSearch, Selection
from .execution import EvaluationJob, Progress, run_splits
from .folds import DEFAULT_FOLD_COUNT, CrossValidator, Split, resolve_groups
from .leakage import Suspects, find_suspects
from .predictions import FoldPredictions, concatenate_predictions, predict_split, resolve_score
from .tuned import Tuned

if TYPE_CHECKING:
    from concurrent.futures import Executor

# An outer fold with more rows is sampled.
MAX_TRAINING_ROWS = 16000
MAX_TEST_ROWS = 4000


def tune(
    model: Model,
    rows: Any,
    labels: Iterable[Any],
    *,
    score: str = "auto",
    estimate: bool = True,
    folds: Any = None,
    groups: Iterable[Any] | int | None = None,
    keep: Collection[str] = (),
    trusted_features: Collection[Any] = (),
    seed: int = 0,
    executor: Executor | None = None,
    progress: Progress = None,
) -> Tuned:
    """Tune the metric, feature weights, rule, k and class weights. `model` is unchanged.

    If the rows show signs of data leakage, it raises a KNNError that lists the remedies.

    Parameters:
        score: The score to optimize. "auto" is accuracy, balanced accuracy for imbalanced
            classes, or RMSE for a regressor.
        estimate: Whether to estimate the score on new rows by nested cross-validation, which
            repeats the search inside each fold. That takes about five times as long.
        keep: Hyperparameters not to tune. Any but k that is not at its default is also kept.
        trusted_features: The names or indices of features not to suspect of leakage.
        folds, groups, seed, executor, progress: As in `cross_validate`.
    """
    validate_model(model)
    # Each metric validates the inputs again, which would find an iterator exhausted.
    rows = list(rows) if isinstance(rows, Iterator) else rows
    labels = list(labels) if isinstance(labels, Iterator) else labels
    fixed = find_fixed_parameters(model, keep)
    plan, dataset = model.validate_inputs(rows, labels, k=fixed.get("k", 1))
    score_name = resolve_score(score, dataset, plan.regress)
    groups = resolve_groups(groups, dataset, rows, folds)
    validator = CrossValidator(dataset.labels, plan.regress, folds, 1, seed, groups)
    if validator.splits[0].train is None:
        raise KNNError(
            "leave-one-out would repeat the search for every row. Use ", Option("folds", 3)
        )
    validate_k(fixed.get("k", 1), validator.min_training_size, "training rows in a fold")
    trusted_indices = resolve_trusted_features(trusted_features, dataset)
    suspects = find_suspects(dataset, validator, trusted_indices)
    reject_leakage(suspects, dataset, validator)

    search_space = build_search_space(model, rows, labels, dataset, score_name, fixed)
    search = EarlyStoppingSearch(validator, score_name, search_space, fixed.get("k"))

    def run_searches(
        dataset: Dataset, validator: CrossValidator, splits: list[Split]
    ) -> list[tuple[Selection, FoldPredictions]]:
        job = EvaluationJob(model.predict_from_neighborhood, dataset, [])
        task = partial(evaluate_outer_fold, search._replace(validator=validator))
        return run_splits(task, job, splits, executor, progress)

    def evaluate(dataset: Dataset, validator: CrossValidator) -> FoldPredictions:
        splits = [sample_split(split, seed) for split in validator.splits]
        results = run_searches(dataset, validator, splits)
        return concatenate_predictions(predictions for _, predictions in results)

    # The final selection is a split with no test rows, so that it runs beside the outer folds.
    final_split = sample_split(Split(list(range(len(dataset))), []), seed)
    outer_splits = [sample_split(split, seed) for split in validator.splits] if estimate else []
    (selection, _), *outer_results = run_searches(dataset, validator, [final_split, *outer_splits])

    tuned_model = copy(model)
    vars(tuned_model).update(selection.candidate.parameters, k=selection.k)
    tuned_model.set_fitted(fit_dataset(replace(selection.candidate.plan, k=selection.k), dataset))
    settings = {name: getattr(tuned_model, name) for name in TUNED_PARAMETERS}
    result = Tuned(tuned_model, score_name, settings, validator)
    result.is_sampled = len(dataset) > MAX_VALIDATION_ROWS
    if estimate:
        split_predictions = [predictions for _, predictions in outer_results]
        result.add_estimate(outer_splits, split_predictions)
        pooled = concatenate_predictions(split_predictions)
        result.doubts = compute_doubts(
            suspects, dataset, validator, outer_splits, pooled, score_name, evaluate
        )
    return result


def resolve_trusted_features(keys: Any, dataset: Dataset) -> list[int]:
    """Return the indices of `trusted_features`, which is one name or index, or several."""
    if isinstance(keys, str) or not isinstance(keys, Iterable):
        keys = [keys]
    return [find_column(dataset.schema.names, key, "trusted_features") for key in keys]


def reject_leakage(suspects: Suspects, dataset: Dataset, validator: CrossValidator) -> None:
    """Raise KNNError at suspected leakage, which the search would otherwise learn to exploit."""
    if suspects.leaky_features:
        names = [dataset.schema.names[feature] for feature in suspects.leaky_features]
        raise KNNError(
            f"possible data leakage: {quote_list(names)} may encode the label, or be an id that"
            " follows it. Remove it from the rows, as ",
            Option("drop", names),
            " does when a file is read. If new rows will have it and it is a real feature, use ",
            Option("trusted_features", names),
        )
    if suspects.group_feature is not None and not validator.has_given_folds:
        name = dataset.schema.names[suspects.group_feature]
        raise KNNError(
            f"possible data leakage: {quote(name)} seems to identify subjects with several rows"
            " each. If new rows will come from new subjects, use ",
            Option("groups", name),
            "; if from the same ones, ",
            Option("trusted_features", [name]),
        )
    if suspects.is_time_ordered:
        raise KNNError(
            "possible data leakage: adjacent rows are similar, so shuffled folds may be"
            " optimistically biased. Use ",
            Option("folds", "ordered"),
            " if the rows are in time order, ",
            Option("groups"),
            " if each subject has several rows, or ",
            Option("folds", DEFAULT_FOLD_COUNT),
            " if they are only sorted",
        )


def sample_split(split: Split, seed: int) -> Split:
    """Limit a split to MAX_TRAINING_ROWS and MAX_TEST_ROWS."""
    random = Random(seed)
    train, test = split.train or [], split.test
    if len(train) > MAX_TRAINING_ROWS:
        train = sorted(random.sample(train, MAX_TRAINING_ROWS))
    if len(test) > MAX_TEST_ROWS:
        test = sorted(random.sample(test, MAX_TEST_ROWS))
    return Split(train, test)


def evaluate_outer_fold(
    search: EarlyStoppingSearch, job: EvaluationJob, split: Split
) -> tuple[Selection, FoldPredictions]:
    """Select hyperparameters on a split's training set, and predict its test set with them."""
    selection = search.select(job, split.train or [])
    if not split.test:
        return selection, FoldPredictions([], [])
    job = job._replace(grid=[(selection.candidate.plan, [selection.k])])
    [predictions] = predict_split(job, split, with_probabilities=not job.plan.regress)
    return selection, predictions
