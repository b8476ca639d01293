"""Grade the exercises in each student's directory or zip archive.

This runs the students' code with your permissions. Use a container or a spare account.
"""

from argparse import ArgumentParser, Namespace
from importlib.util import find_spec
from pathlib import Path
from random import randrange
from typing import TYPE_CHECKING

from ...errors import KNNError, Option
from ..arguments import parse_ranges
from ..output import format_csv, format_json, get_output_format, print_to_stderr, write_output
from ..progress import show_progress

# The functions import the checker lazily, because `pureknn --help` loads this module.
if TYPE_CHECKING:
    from ...exercises.exercise import Exercise
    from ...exercises.grading import Grades

EXAMPLES = [
    "grade submissions --output grades.csv",
    "grade submissions --exercises 1-10,17 --seed 4711 --output week1.csv",
    "grade one_student --format json --output results.json",
]
MAX_TIMEOUT = 3600


def add_options(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("path", metavar="SUBMISSIONS", help="a directory with a directory or zip for each student")
    add("--exercises", metavar="LIST", help="which to grade, such as 1-10,17 (default: all)")
    add("--seed", type=int, metavar="N", help="for the random cases (default: a new one, shown)")
    add(
        "--seconds",
        type=float,
        metavar="S",
        help="timeout for a file (default: 5; 30 for exercise 21, and for each run of a test file)",
    )
    add("-o", "--output", metavar="FILE", help="write here, and not to standard output")
    add("--format", choices=["csv", "json"], help="json is Gradescope's, for one submission")


def run(args: Namespace) -> None:
    from ...exercises.grading import (
        build_csv_header,
        build_csv_row,
        build_gradescope_results,
        grade_submission,
    )

    path = Path(args.path)
    exercises = parse_exercise_list(args.exercises)
    if not path.exists():
        raise KNNError(f"{path} does not exist. Name the directory that holds the submissions")
    if args.seconds is not None and not 0 < args.seconds <= MAX_TIMEOUT:
        raise KNNError(
            Option("seconds"), f" must be above 0 and at most {MAX_TIMEOUT}, got {args.seconds:g}"
        )
    require_pytest(exercises)
    seed = randrange(10**6) if args.seed is None else args.seed

    if get_output_format(args, "csv") == "json":
        grades = grade_submission(path, exercises, seed, args.seconds)
        is_class = is_class_directory(path, grades)
        # One student's differing copies look like a class, and an autograder needs its file.
        if args.output or not is_class:
            write_output(args.output, format_json(build_gradescope_results(grades)))
        if is_class:
            raise KNNError(
                Option("format", "json"),
                f" grades one submission, but {path} holds several that differ. Name one "
                "student's directory or zip archive, or grade the class with ",
                Option("format", "csv"),
            )
    else:
        submissions = find_submissions(path, args.output)
        rows = [build_csv_header(exercises)]
        for done_count, (student, submission) in enumerate(submissions.items(), start=1):
            grades = grade_submission(submission, exercises, seed, args.seconds)
            if grades.error:
                print_to_stderr(f"{student}: {grades.error}")
            rows.append(build_csv_row(student, grades))
            show_progress(done_count, len(submissions))
        write_output(args.output, format_csv(rows))
    if args.seed is None:
        print_to_stderr(f"To repeat these cases, add --seed {seed}")


def is_class_directory(path: Path, grades: Grades) -> bool:
    """Return True if `path` holds several submissions, and `grades` found conflicting answers."""
    from ...exercises.feedback import Reason
    from ...exercises.submissions import contains_exercises, is_zip_archive

    has_conflict = any(failure.reason == Reason.AMBIGUOUS for failure in grades.failures.values())
    if not has_conflict or not path.is_dir():
        return False
    submissions = [
        entry for entry in path.iterdir() if is_zip_archive(entry) or contains_exercises(entry)
    ]
    return len(submissions) > 1


def parse_exercise_list(text: str | None) -> list[Exercise]:
    """Return the exercises that `--exercises` selects, in order. None selects all.

    >>> [exercise.number for exercise in parse_exercise_list("17, 1-3,2")]
    [1, 2, 3, 17]
    """
    from ...exercises.exercise import Exercise, exercise_names, load_exercise

    if text is None:
        return [Exercise(name) for name in exercise_names()]
    numbers: set[int] = set()
    for number_range in parse_ranges(text, "exercises"):
        load_exercise(number_range[-1])  # rejects a huge range before it is expanded
        numbers.update(number_range)
    return [load_exercise(number) for number in sorted(numbers)]


def require_pytest(exercises: list[Exercise]) -> None:
    """Raise KNNError if any of `exercises` is a test exercise, and pytest is not installed."""
    numbers = [str(exercise.number) for exercise in exercises if exercise.is_test_exercise]
    if numbers and find_spec("pytest") is None:
        raise KNNError(
            f"the test exercises ({', '.join(numbers)}) need pytest. Install it with "
            "`python -m pip install pytest`, or leave them out of ",
            Option("exercises"),
        )


def find_submissions(directory: Path, output: str | None) -> dict[str, Path]:
    """Map each student's name to an entry of `directory`, other than the `output` file."""
    from ...exercises.exercise import exercise_names
    from ...exercises.submissions import contains_exercises, is_zip_archive

    if not directory.is_dir():
        raise KNNError(f"{directory} is not a directory. Unpack it, and name the directory")
    output_path = Path(output).resolve() if output else None
    entries = [
        entry
        for entry in sorted(directory.iterdir())
        if not entry.name.startswith((".", "__")) and entry.resolve() != output_path
    ]
    names = exercise_names()
    is_workspace = any(entry.stem in names for entry in entries) and not any(
        is_zip_archive(entry) or contains_exercises(entry) for entry in entries
    )
    if is_workspace or not entries:
        raise KNNError(
            f"{directory} must hold a directory or a zip archive for each student. To grade one "
            "submission, add ",
            Option("format", "json"),
        )

    submissions: dict[str, Path] = {}
    for entry in entries:
        if is_zip_archive(entry) and entry.stem not in submissions:
            submissions[entry.stem] = entry
        else:
            submissions[entry.name] = entry
    return submissions
