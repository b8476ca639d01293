"""The checker, on the exercises in which the student writes pytest tests."""

import pytest

from pureknn.exercises.checker import check_answer
from pureknn.exercises.exercise import apply_edit, load_exercise
from pureknn.exercises.feedback import Reason

pytestmark = pytest.mark.usefixtures("in_process_runner")

AXIOMS, TIES, LEAKAGE, FAST_SEARCH, ABSTAINING = map(load_exercise, [5, 10, 12, 15, 20])
ONE_MUTANT = load_exercise(20)  # for speed, where the mutants do not matter
ONE_MUTANT.mutants = {"it always abstains": ABSTAINING.mutants["it always abstains"]}


def test_exactly_the_surviving_mutants_are_named():
    source = apply_edit(LEAKAGE.solution, ("def test_test_values_do_not_affect_each", "def unused"))
    message = str(check_answer(LEAKAGE, source))
    assert [description for description in LEAKAGE.mutants if description in message] == [
        "it fits a separate scaling to the test values",
        "the test values leak into test values that are not in the training list",
    ]
    assert "kill 6 of 8" in message


def test_missing_tolerance_shows_both_values_and_mentions_rounding():
    source = """
def test_symmetry(distance):
    assert distance((0, 0), (1, 0)) == distance((1, 0), (0, 0))
"""
    message = str(check_answer(AXIOMS, source))
    assert "assert 1.0000000000000002 == 1.0" in message
    assert "rounding error" in message


def test_invalid_input_is_reported_as_invalid():
    source = "def test_search(search):\n    assert search([3, 1], 0, k=1) == [1]"
    message = str(check_answer(FAST_SEARCH, source))
    assert "search([3, 1], 0, k=1) raised ValueError: points must be sorted" in message
    assert "input is invalid" in message


def test_answer_with_check_function_gets_upgrade_step():
    failure = check_answer(ONE_MUTANT, "def check(decide):\n    assert decide(['a'], 1) == 'a'")
    assert failure.reason is Reason.NO_TESTS
    assert "`def test_decide(decide):`" in str(failure)


@pytest.mark.parametrize(
    "source, expected",
    [
        ("def test_a(decide): pass", "never call the fixture `decide`"),
        ("def test_a(decide): return decide(['a'], 1) == 'a'", "must `assert`, not `return`"),
        ("def test_a(decide): assert decide(['a'], 1) == 'b'", "assert 'a' == 'b'"),
        ("def test_a(decide): decide(['a'], 1) == 'a'", "Line 1 is a comparison without `assert`"),
        ("def test_a(decide): assert 0\ndef test_a(decide): pass", "Line 2 redefines `test_a`"),
        ("def test_a(vote): pass", "is named `decide`"),
        ("import pytest\n@pytest.mark.xfail\ndef test_a(decide): decide([], 1)", "kill 0 of"),
    ],
)
def test_ineffective_test_is_explained(source, expected):
    assert expected in str(check_answer(ONE_MUTANT, source))


def test_classes_fixtures_and_module_state_work_as_in_any_test_file():
    source = """
import pytest

CASES = iter([("abbb", 0.75, "b"), ("abbb", 0.8, None), ("ab", 0, None), ("aabc", 0, "a")])

@pytest.fixture(scope="module")
def vote(decide):
    return lambda text, threshold: decide(list(text), min_share=threshold)

class TestVote:
    def test_cases(self, vote):
        for text, threshold, expected in CASES:
            assert vote(text, threshold) == expected
"""
    assert check_answer(ABSTAINING, source) is None


def test_stub_names_the_fixture_and_omits_the_solution():
    assert "def test_neighbors(neighbors):" in TIES.stub
    assert "assert " not in TIES.stub
