"""Compares a student's functions with expected values, and diagnoses known mistakes."""

import ast
from collections.abc import Iterator
from functools import lru_cache
from math import isclose
from random import Random
from typing import Any

from .answer import Answer
from .exercise import PACKAGE_NAME, Exercise, apply_edit
from .feedback import (
    NOT_IMPLEMENTED,
    build_mismatch,
    describe_result,
    reject_library_use,
    reject_mutated_argument,
    reject_returned_argument,
)
from .runner.execution import SIMPLE_CALL, JobRunner
from .runner.protocol import Job, StepResult, to_json_value

RANDOM_CASE_SIZES = [*range(1, 11)] * 15 + [17, 25, 40, 60, 120]
RELATIVE_TOLERANCE = 1e-9
TOLERANCE_AT_ZERO = 1e-11  # absolute, because no other value is relatively close to 0

type ResultsByCall = dict[str, StepResult]


def check_functions(answer: Answer, seed: int) -> None:
    """Raise CheckFailure, with the smallest failing input, unless every call is correct."""
    expected = compute_expected_results(answer.exercise, seed)
    calls = list(expected)
    # The first call is repeated at the end, to detect state that persists between calls.
    results = answer.run([*calls, calls[0]])
    actual = dict(zip(calls, results))
    for call, result in actual.items():
        if not expected[call].forbidden_module:  # exercise 16 is meant to use the library
            reject_library_use(result)

    wrong_calls = [call for call in actual if not results_match(actual[call], expected[call])]
    if wrong_calls:
        call = wrong_calls[0]
        if results[-1].aborted:
            diagnosis = ""
        elif not results_match(results[-1], results[0]):
            diagnosis = "one input gets two results. Is state kept from one call to the next?"
        elif "'" in call and passes_with_interned_strings(answer, call, expected):
            diagnosis = "strings compared with `is`, which tests identity. Use `==` or `!=`."
        else:
            diagnosis = diagnose_mistake(answer.exercise, actual, wrong_calls)
        raise build_mismatch(actual[call], call, describe_result(expected[call]), diagnosis)
    for call, result in actual.items():
        reject_mutated_argument(result, call)
        reject_returned_argument(result, call)


@lru_cache(maxsize=64)
def compute_expected_results(exercise: Exercise, seed: int) -> ResultsByCall:
    """Return the fixed and the random cases, grouped by function, with the shortest first."""
    random = Random(seed)
    calls = set(exercise.cases)
    for size in RANDOM_CASE_SIZES:
        for function_name, arguments in exercise.generate_arguments(random, size).items():
            calls.add(f"{function_name}({', '.join(map(repr, arguments))})")
    function_names = [get_function_name(call) for call in exercise.cases]
    sorted_calls = sorted(
        calls, key=lambda call: (function_names.index(get_function_name(call)), len(call), call)
    )
    results = run_in_process(exercise, exercise.solution, sorted_calls)
    expected = dict(zip(sorted_calls, results, strict=True))
    for call, value in exercise.cases.items():  # fixed expected values override the solution
        expected[call] = expected[call]._replace(value=to_json_value(value))
    return expected


def run_in_process(exercise: Exercise, source: str, calls: list[str]) -> Iterator[StepResult]:
    """Lazily evaluate `calls` in a source from the bank, which needs no isolation."""
    results = iter(JobRunner(Job(source, exercise.filename, PACKAGE_NAME, calls)))
    next(results)  # the result of loading the source
    return results


def get_function_name(call: str) -> str:
    return call.partition("(")[0]


def values_match(actual: Any, expected: Any) -> bool:
    """Return True if two JSON values are equal, apart from rounding error."""
    match actual, expected:
        case float(), float() if expected == 0:
            return abs(actual) <= TOLERANCE_AT_ZERO
        case float(), float():
            return isclose(actual, expected, rel_tol=RELATIVE_TOLERANCE)
        case list(), list():
            return len(actual) == len(expected) and all(map(values_match, actual, expected))
        case dict(), dict() if actual.keys() == expected.keys():
            return all(values_match(actual[key], expected[key]) for key in expected)
    return bool(actual == expected)


def results_match(actual: StepResult, expected: StepResult) -> bool:
    return actual.error == expected.error and values_match(actual.value, expected.value)


def passes_with_interned_strings(answer: Answer, call: str, expected: ResultsByCall) -> bool:
    """Return True if `call` is correct when its equal string arguments are one object."""
    calls = list(expected)
    calls_so_far = calls[: calls.index(call) + 1]
    # The runner copies the strings of a simple call, but not of a parenthesized expression.
    results = answer.run([f"({earlier_call})" for earlier_call in calls_so_far])
    return results_match(results[-1], expected[call])


def diagnose_mistake(exercise: Exercise, actual: ResultsByCall, wrong_calls: list[str]) -> str:
    """Name the known mistake that explains every result of the first wrong function, or ""."""
    function_name = get_function_name(wrong_calls[0])
    calls = [call for call in actual if get_function_name(call) == function_name]
    results = [actual[call] for call in calls]
    if any(result.error == NOT_IMPLEMENTED for result in results):
        return ""
    if any("for ^:" in result.error for result in results):
        return "`^` for a power. In Python, x squared is `x ** 2`."

    for description, edit in exercise.mistakes.items():
        mistaken_results = run_in_process(exercise, apply_edit(exercise.solution, edit), calls)
        if all(map(results_match, results, mistaken_results)):
            return description
    wrong_calls = [call for call in wrong_calls if call in calls]
    for description, has_symptom in exercise.symptoms.items():
        if all(has_symptom(actual[call].value, *parse_arguments(call)) for call in wrong_calls):
            return description
    return ""


def parse_arguments(call: str) -> Any:
    """Return the literal arguments of a simple call, as a list."""
    return ast.literal_eval(SIMPLE_CALL.sub(r"[\g<arguments>]", call))
