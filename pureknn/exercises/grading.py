"""Grades one student's submission. Only the exercises' files are run, not conftest.py or others."""

from dataclasses import dataclass, field
from pathlib import Path

from ..errors import KNNError
from .checker import check_answer
from .exercise import Exercise
from .feedback import CheckFailure, Reason
from .submissions import SubmittedFile, find_answer, open_submission


@dataclass(slots=True, kw_only=True)
class Grades:
    """One student's grades. If `error` is set, the submission was unreadable and has none."""

    exercises: list[Exercise]
    failures: dict[Exercise, CheckFailure] = field(default_factory=dict)
    error: str = ""

    def get_score(self, exercise: Exercise) -> int:
        return 0 if self.error or exercise in self.failures else 1


def grade_submission(
    submission: Path, exercises: list[Exercise], seed: int, timeout: float | None
) -> Grades:
    """Grade a directory or zip archive. A malformed one sets `error`, and raises nothing."""
    grades = Grades(exercises=exercises)
    try:
        with open_submission(submission) as files:
            for exercise in exercises:
                failure = grade_exercise(files, exercise, seed, timeout)
                if failure:
                    grades.failures[exercise] = failure
    except (KNNError, OSError) as error:
        grades.error = f"not graded: {error}"
    return grades


def grade_exercise(
    files: list[SubmittedFile], exercise: Exercise, seed: int, timeout: float | None
) -> CheckFailure | None:
    try:
        path = find_answer(files, exercise)
    except CheckFailure as failure:
        return failure
    return check_answer(exercise, path.read_bytes(), seed, path.parent, timeout)


def build_csv_header(exercises: list[Exercise]) -> list[str]:
    exercise_columns = [f"ex{exercise.number:02}" for exercise in exercises]
    return ["student", "passed", "out_of", *exercise_columns, "notes"]


def build_csv_row(student: str, grades: Grades) -> list[str]:
    """Return the row for `build_csv_header`. An unreadable submission has blank scores."""
    if grades.error:
        return [student, "", "", *("" for _ in grades.exercises), grades.error]
    numbers_by_reason: dict[Reason, list[str]] = {}
    for exercise, failure in grades.failures.items():
        numbers_by_reason.setdefault(failure.reason, []).append(str(exercise.number))
    notes = [f"{reason}: {' '.join(numbers)}" for reason, numbers in numbers_by_reason.items()]
    scores = [grades.get_score(exercise) for exercise in grades.exercises]
    return [student, str(sum(scores)), str(len(scores)), *map(str, scores), "; ".join(notes)]


def build_gradescope_results(grades: Grades) -> dict[str, object]:
    """Return the content of Gradescope's results.json."""
    tests = []
    for exercise in grades.exercises:
        score = grades.get_score(exercise)
        tests.append(
            {
                "name": exercise.title,
                "number": str(exercise.number),
                "score": score,
                "max_score": 1,
                "status": "passed" if score else "failed",
                "output": grades.error or str(grades.failures.get(exercise, "")),
            }
        )
    return {"score": sum(map(grades.get_score, grades.exercises)), "tests": tests}
