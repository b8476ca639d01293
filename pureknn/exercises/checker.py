"""Checks a student's answer to one exercise."""

from pathlib import Path
from random import Random

from .answer import Answer
from .exercise import Exercise, is_stub
from .feedback import NOT_IMPLEMENTED, CheckFailure, Reason
from .function_checks import check_functions
from .mutation_checks import check_tests


def check_answer(
    exercise: Exercise,
    source: str | bytes,
    seed: int = 0,
    import_directory: Path | None = None,
    timeout: float | None = None,
) -> CheckFailure | None:
    """Return the reason why `source` fails the exercise, or None if it passes.

    `seed` selects the random cases. The source may import modules from `import_directory`.
    `timeout` is in seconds, and defaults to the exercise's.
    """
    not_started = CheckFailure("Not started.", Reason.NOT_STARTED)
    if source in (exercise.stub, exercise.stub.encode()):
        return not_started
    if exercise.is_test_exercise and is_stub(source):
        return not_started
    answer = Answer(
        exercise=exercise,
        source=source,
        timeout=timeout or exercise.timeout,
        import_directory=import_directory,
    )
    try:
        if exercise.is_test_exercise:
            check_tests(answer, seed)
        elif exercise.check_behavior:
            exercise.check_behavior(answer.run, Random(seed))
        else:
            check_functions(answer, seed)
    except CheckFailure as failure:
        # A function's stub is still run, because an import or an assignment may replace it.
        if NOT_IMPLEMENTED in str(failure) and is_stub(source):
            return not_started
        return failure
    return None
