"""Mutation testing: a student's tests must pass on correct code, and fail on every mutant."""

import ast
from collections.abc import Iterator
from random import Random
from textwrap import shorten

from .answer import Answer
from .exercise import Exercise, apply_edit, find_function_names
from .feedback import (
    MAX_VALUE_LENGTH,
    NOT_IMPLEMENTED,
    CheckFailure,
    Reason,
    build_failure,
    describe_result,
    format_field,
    reject_library_use,
)
from .runner.protocol import SessionReport, StepResult

REFERENCE = "the reference implementation"


def check_tests(answer: Answer, seed: int) -> None:
    """Raise CheckFailure unless the tests pass on all correct code and fail on every mutant."""
    exercise = answer.exercise
    sources = {REFERENCE: exercise.reference_implementation}
    for description, edit in (exercise.correct_variants | exercise.mutants).items():
        sources[description] = apply_edit(exercise.reference_implementation, edit)
    # Shuffled, so that a test cannot recognize a mutant by counting the sessions.
    descriptions = Random(seed).sample(list(sources), len(sources))
    implementations = [sources[description] for description in descriptions]
    results = dict(zip(descriptions, answer.run(implementations=implementations)))
    for result in results.values():
        reject_library_use(result)
        if result.aborted:
            raise build_failure(result, f"Your tests did not finish: {describe_result(result)}")

    reports = {description: SessionReport(*result.value) for description, result in results.items()}
    if not reports[REFERENCE].test_count and not reports[REFERENCE].failure_report:
        raise build_no_tests_failure(answer)
    for description in [REFERENCE, *exercise.correct_variants]:
        if not reports[description].passed:
            raise build_false_positive_failure(exercise, description, results[description])
    survivors = [description for description in exercise.mutants if reports[description].passed]
    if survivors:
        raise build_survivors_failure(answer, survivors, reports[survivors[0]])
    if reports[REFERENCE].invalid_call:
        raise CheckFailure(
            f"{reports[REFERENCE].invalid_call}\n"
            "That input is invalid, and the task does not say what happens then, so a correct "
            "implementation need not raise. Use only the inputs that the task allows."
        )


def build_no_tests_failure(answer: Answer) -> CheckFailure:
    fixture_name = answer.exercise.fixture_name
    signature = f"def test_{fixture_name}({fixture_name}):"
    if "check" in find_function_names(answer.source):
        message = (
            "This exercise now takes pytest tests, and pytest does not run a function named "
            f"`check`.\nTo upgrade your answer, change its `def check` line to `{signature}`"
        )
    else:
        message = (
            "pytest found no tests in this file. A test is a function whose name starts with "
            f"`test_`, as in `{signature}`"
        )
    return CheckFailure(message, Reason.NO_TESTS)


def build_false_positive_failure(
    exercise: Exercise, description: str, result: StepResult
) -> CheckFailure:
    """Explain that a test failed on the correct implementation named by `description`."""
    report = SessionReport(*result.value)
    if report.last_call_raised:
        advice = "That input is invalid. Use only the inputs that the task allows."
    elif NOT_IMPLEMENTED in report.failure_report:
        advice = f"The line `raise {NOT_IMPLEMENTED}` is still there: delete it."
    elif "available fixtures:" in report.failure_report:
        advice = f"The fixture with the code under test is named `{exercise.fixture_name}`."
    else:
        advice = (
            "The implementation is correct, so the test asserts something that is not required."
        )
    # pytest's list of every built-in fixture would bury the message.
    failure_report = report.failure_report.partition("\n>       available fixtures:")[0]
    last_call = shorten(report.last_call, 2 * MAX_VALUE_LENGTH)
    return build_failure(
        result,
        format_field("input", f"a correct implementation: {description}"),
        format_field("expected", "all of your tests pass"),
        format_field("actual", failure_report or "pytest was interrupted"),
        format_field("last call", last_call) if last_call else "",
        advice,
    )


def build_survivors_failure(
    answer: Answer, survivors: list[str], report: SessionReport
) -> CheckFailure:
    """List the surviving mutants. `report` is the session of one of them."""
    exercise = answer.exercise
    mutant_count = len(exercise.mutants)
    lines = [
        f"Your tests kill {mutant_count - len(survivors)} of {mutant_count} mutants "
        "(implementations with a deliberate bug).",
        "These survive, because all of your tests pass on them:",
        *(f"  - {description}" for description in survivors),
    ]
    if report.test_returned_value:
        lines.append("One of your tests returns a value. A test must `assert`, not `return`.")
    elif not report.last_call:
        lines.append(f"Your tests never call the fixture `{exercise.fixture_name}`.")
    lines.extend(find_ineffective_statements(answer.source))
    return CheckFailure("\n".join(lines))


def find_ineffective_statements(source: str | bytes) -> Iterator[str]:
    """Yield a message for each comparison that lacks `assert`, and each redefined test."""
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Compare):
            yield f"Line {node.lineno} is a comparison without `assert`, so it cannot fail."
        elif isinstance(node, ast.Module | ast.ClassDef):
            test_names = set()
            for statement in node.body:
                if isinstance(statement, ast.FunctionDef) and statement.name.startswith("test"):
                    if statement.name in test_names:
                        yield (
                            f"Line {statement.lineno} redefines `{statement.name}`, so the earlier "
                            "test never runs. Give each test a unique name."
                        )
                    test_names.add(statement.name)
