"""Checks a student's whole classifier: on the wine data set, and then on synthetic cases."""

from collections.abc import Callable
from dataclasses import replace
from random import Random
from textwrap import shorten

from ..datasets import load_wine
from .classifier_cases import LABELS, Case, Dataset, generate_cases
from .feedback import (
    MAX_VALUE_LENGTH,
    build_mismatch,
    reject_library_use,
    reject_mutated_argument,
)
from .runner.protocol import StepResult

MIN_ACCURACY = 0.9
FOLD_COUNT = 5
OUTLIER_FACTOR = 1000
WINE_CALL = "classify(about 142 wines, their labels, about 36 more wines)"


def check_classifier(run_calls: Callable[[list[str]], list[StepResult]], random: Random) -> None:
    """Raise CheckFailure unless the student's `classify` passes every check."""
    folds = split_wines(random)
    fold_with_outlier = add_outlier_query(folds[0])
    cases = list(generate_cases(random))
    datasets = [*folds, fold_with_outlier, *(case.dataset for case in cases)]
    calls = [f"classify({each.training}, {each.labels}, {each.queries})" for each in datasets]
    all_results = run_calls(calls)
    case_results = all_results[len(datasets) - len(cases) :]
    results = iter(all_results)

    def get_next_result(dataset: Dataset, input_text: str) -> StepResult:
        # The results end early only after an aborted one, for which validation raises.
        result = next(results)
        validate_result(result, dataset, input_text)
        return result

    fold_results = [get_next_result(fold, WINE_CALL) for fold in folds]
    check_accuracy(folds, fold_results, find_diagnosis(cases, case_results))

    input_text = f"{WINE_CALL}, and again with one more query, which has huge values"
    result = get_next_result(fold_with_outlier, input_text)
    if result.value[:-1] != fold_results[0].value:
        raise build_mismatch(
            result,
            input_text,
            "the same predictions for the other queries",
            diagnosis="data leakage: the queries affect the scaling. Fit it to the training set.",
            actual="some of them changed",
        )

    for case in cases:
        result = get_next_result(case.dataset, case.description)
        if result.value != case.dataset.expected:
            expected = repr(case.dataset.expected)
            raise build_mismatch(result, case.description, expected, case.diagnosis)


def split_wines(random: Random) -> list[Dataset]:
    """Return the folds of a cross-validation, with random units, class names and row order."""
    wine = load_wine()
    units = [random.uniform(0.5, 2) for _ in wine.rows[0]]
    new_labels = dict(zip(sorted(set(wine.labels)), random.sample(LABELS, len(LABELS))))
    rows = [[round(x * unit, 4) for x, unit in zip(row, units, strict=True)] for row in wine.rows]
    labels = [new_labels[label] for label in wine.labels]
    order = random.sample(range(len(rows)), len(rows))
    folds = []
    for fold in range(FOLD_COUNT):
        test_indices = order[fold::FOLD_COUNT]
        training_indices = [index for index in order if index not in test_indices]
        folds.append(
            Dataset(
                training=[rows[index] for index in training_indices],
                labels=[labels[index] for index in training_indices],
                queries=[rows[index] for index in test_indices],
                expected=[labels[index] for index in test_indices],
            )
        )
    return folds


def add_outlier_query(dataset: Dataset) -> Dataset:
    """Append a query that would distort any scaling that is fitted to the queries."""
    # One feature keeps its size, or all of them would shrink alike and no prediction would change.
    first_value, *other_values = dataset.queries[0]
    outlier = [first_value, *(value * OUTLIER_FACTOR for value in other_values)]
    return replace(dataset, queries=[*dataset.queries, outlier])


def validate_result(result: StepResult, dataset: Dataset, input_text: str) -> None:
    """Raise CheckFailure unless the call returned a known label for each query."""
    reject_library_use(result)
    predictions = result.value
    is_valid = (
        isinstance(predictions, list)
        and len(predictions) == len(dataset.queries)
        and all(prediction in dataset.labels for prediction in predictions)
    )
    if not is_valid:
        result = result._replace(value_repr=shorten(result.value_repr, MAX_VALUE_LENGTH))
        raise build_mismatch(result, input_text, "a list with one of the labels for each query")
    reject_mutated_argument(result, input_text)


def find_diagnosis(cases: list[Case], results: list[StepResult]) -> str:
    """Return the diagnosis of the first case with wrong predictions, or "" if there is none."""
    for case, result in zip(cases, results, strict=False):  # a timeout truncates the results
        if not result.error and result.value != case.dataset.expected:
            return case.diagnosis
    return ""


def check_accuracy(folds: list[Dataset], results: list[StepResult], diagnosis: str) -> None:
    correct_count = 0
    for fold, result in zip(folds, results, strict=True):
        for true_label, prediction in zip(fold.expected, result.value, strict=True):
            if prediction == true_label:
                correct_count += 1
    row_count = sum(len(fold.expected) for fold in folds)
    accuracy = correct_count / row_count
    if accuracy < MIN_ACCURACY:
        raise build_mismatch(
            results[0],
            f"{WINE_CALL}, for each of {FOLD_COUNT} folds",
            f"an accuracy of at least {MIN_ACCURACY:.0%}",
            diagnosis,
            actual=f"{correct_count} of {row_count} correct, which is {accuracy:.1%}",
        )
