"""The checker, on correct, wrong and copied answers to the function exercises."""

import re
from pathlib import Path

import pytest

from pureknn.exercises import function_checks
from pureknn.exercises.checker import check_answer
from pureknn.exercises.exercise import Exercise, apply_edit, exercise_names
from pureknn.exercises.feedback import Reason

pytestmark = pytest.mark.usefixtures("in_process_runner")

EXERCISES = {exercise.number: exercise for exercise in map(Exercise, exercise_names())}
# Separate instances, because the expected results are cached for each instance.
EXERCISES_WITH_FEWER_CASES = {number: Exercise(each.name) for number, each in EXERCISES.items()}
MISTAKES = [
    (number, description)
    for number, exercise in EXERCISES.items()
    for description in exercise.mistakes
]
ATTEMPTS = re.findall(
    r"(?ms)^== (\d+): (.*?)\n(.*?)(?=^==|\Z)", Path(__file__).with_name("attempts.txt").read_text()
)
for_each_exercise = pytest.mark.parametrize(
    "exercise", EXERCISES.values(), ids=lambda exercise: exercise.name
)


@for_each_exercise
def test_solution_passes(exercise):
    assert check_answer(exercise, exercise.solution) is None


@for_each_exercise
def test_stub_with_only_a_new_comment_is_not_started(exercise):
    assert check_answer(exercise, exercise.stub + "# to do\n").reason is Reason.NOT_STARTED


@for_each_exercise
def test_exercise_has_three_hints(exercise):
    assert len(exercise.hints) == 3


@pytest.mark.parametrize("number, description", MISTAKES)
def test_known_mistake_is_diagnosed(number, description, monkeypatch):
    # A prefix of the cases is faster and stricter: each mistake must still differ from the others.
    monkeypatch.setattr(
        function_checks, "RANDOM_CASE_SIZES", function_checks.RANDOM_CASE_SIZES[:30]
    )
    exercise = EXERCISES_WITH_FEWER_CASES[number]
    source = apply_edit(exercise.solution, exercise.mistakes[description])
    message = str(check_answer(exercise, source))
    assert [line.split()[0] for line in message.splitlines()[:3]] == ["input", "expected", "actual"]
    assert message.endswith(f"This looks like: {description}")


@pytest.mark.parametrize("number, expected, source", ATTEMPTS, ids=lambda text: text[:20].strip())
def test_attempt_has_expected_outcome(number, expected, source):
    exercise = EXERCISES[int(number)]
    if source.startswith("- "):
        old_text = "\n".join(re.findall(r"(?m)^- (.*)", source))
        new_text = "\n".join(re.findall(r"(?m)^\+ (.*)", source))
        assert old_text in exercise.solution
        source = exercise.solution.replace(old_text, new_text)
    failure = check_answer(exercise, source)
    if expected == "passes":
        assert failure is None
    elif expected == "fails unnamed":
        assert "actual" in str(failure) and "This looks like" not in str(failure)
    else:
        assert expected in str(failure)


def test_source_with_byte_order_mark_and_crlf_passes():
    assert check_answer(EXERCISES[1], b"\xef\xbb\xbffrom math import dist as euclidean\r\n") is None


@pytest.mark.parametrize("number", [1, 10, 16, 21])
def test_imported_solution_is_rejected(number):
    source = f"from pureknn.exercises.bank.{EXERCISES[number].name} import *"
    assert check_answer(EXERCISES[number], source).reason is Reason.USES_LIBRARY


def test_solution_loaded_as_text_is_rejected():
    source = "from pureknn.exercises.exercise import *\nexec(Exercise('ex01_euclidean').solution)"
    assert check_answer(EXERCISES[1], source).reason is Reason.USES_LIBRARY


def test_smallest_failing_input_is_shown_and_depends_on_seed():
    source = "import math\neuclidean = lambda a, b: math.dist(a, b) if len(a) < 6 else -1"
    inputs = [str(check_answer(EXERCISES[1], source, seed)).splitlines()[0] for seed in (0, 0, 1)]
    assert inputs[0] == inputs[1] != inputs[2]
    assert [line.count(",") for line in inputs] == [11, 11, 11]  # two points of six numbers
