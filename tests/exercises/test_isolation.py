"""A student's file hangs, crashes or patches modules in its subprocess."""

import pytest

from pureknn.exercises import isolation
from pureknn.exercises.checker import check_answer
from pureknn.exercises.exercise import load_exercise
from pureknn.exercises.feedback import Reason

EUCLIDEAN = load_exercise(1)
TIMEOUTS = (0.3, 1, 3, 10)  # seconds; a busy machine may need longer to reach the loop


def test_infinite_loop_is_reported_with_its_line_and_first_output():
    source = "def euclidean(a, b):\n    while True: print('again')"
    for timeout in TIMEOUTS:
        message = str(check_answer(EUCLIDEAN, source, timeout=timeout))
        if "again" in message:
            break
    assert f"timeout after {timeout} seconds" in message and "(line 2)" in message
    assert message.count("again") == 12


def test_infinite_loop_in_a_pytest_test_is_reported_with_its_line():
    source = "def test_loop(decide):\n    while True: pass"
    for timeout in TIMEOUTS[1:]:
        failure = check_answer(load_exercise(20), source, timeout=timeout)
        if "(line 2)" in str(failure):
            break
    assert failure.reason is Reason.TIMEOUT and "(line 2)" in str(failure)


def test_uninterruptible_call_is_killed(monkeypatch, tmp_path):
    monkeypatch.setattr(isolation, "GRACE_SECONDS", 0.2)
    marker = tmp_path / "marker"
    source = f"""import re
def euclidean(a, b): open({str(marker)!r}, "w"), re.match("(a*)*b", "a" * 99)"""
    for timeout in TIMEOUTS:
        failure = check_answer(EUCLIDEAN, source, timeout=timeout)
        if marker.exists():
            break
    assert marker.exists() and failure.reason is Reason.TIMEOUT


@pytest.mark.parametrize(
    "source, expected",
    [
        ("import os\ndef euclidean(a, b): os._exit(0)", "Python exited"),
        ("import os\nos._exit(0)", "does not load: Python exited"),
        ("a = input()", "does not load: EOFError: EOF when reading a line (line 1)"),
        ("import math\nmath.isclose = lambda *a, **k: True\neuclidean = lambda a, b: 1", "actual"),
        ("from pureknn.exercises.bank.ex01_euclidean import euclidean", "Write this one yourself"),
    ],
)
def test_early_exit_or_patching_does_not_pass(source, expected):
    assert expected in str(check_answer(EUCLIDEAN, source, timeout=600))


def test_answer_can_import_an_earlier_answer(tmp_path):
    (tmp_path / EUCLIDEAN.filename).write_text(EUCLIDEAN.solution)
    source = """
from ex01_euclidean import euclidean
def stretched(a, b, weights):
    return euclidean(*([x * z**0.5 for x, z in zip(row, weights)] for row in (a, b)))
"""
    assert check_answer(load_exercise(8), source, import_directory=tmp_path, timeout=600) is None
    assert [path.name for path in tmp_path.iterdir()] == [EUCLIDEAN.filename]
