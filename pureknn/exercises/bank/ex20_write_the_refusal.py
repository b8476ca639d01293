"""Write tests: abstaining (lesson 6)

Write pytest tests for `decide(labels, min_share)`, a vote that may abstain, which means that it
makes no prediction. Each test takes the function as a fixture, here a parameter
named `decide`. All of your tests must pass on a correct function. At least one must fail on each
mutant, a function with a deliberate bug.

`labels` are the neighbors' labels, nearest first, and there is at least one. A label's vote
fraction is its count divided by the length of the list: in ["a", "b", "b", "b"], b has 0.75.

A correct function returns the most frequent label, if that label's vote fraction is at least
`min_share`. If the fraction is less, it abstains by returning None. It also returns None if two
labels tie for the most votes, however low `min_share` is.

Go through that description phrase by phrase, and ask how a careless programmer could get each one
wrong. Test the boundary value, where the result changes: a vote fraction of exactly `min_share`.
Try a winner that is not the nearest neighbor, and one that is not the farthest. Try a winner that
has no more than half of the votes, and a tie for second that must not matter.
`@pytest.mark.parametrize` runs one test on a list of cases.
"""

import pytest


@pytest.mark.parametrize("min_share, expected", [(0.75, "b"), (0.76, None)])
def test_vote_fraction_must_be_at_least_min_share(decide, min_share, expected):
    assert decide(["a", "b", "b", "b"], min_share) == expected


def test_tie_for_most_votes_abstains(decide):
    assert decide(["a", "b"], 0.25) is None


def test_plurality_wins_despite_tie_for_second(decide):
    assert decide(["a", "a", "b", "c"], 0.25) == "a"


# ---- for the checker ----
# mypy: allow-untyped-defs
FIXTURE_NAME = "decide"


def decide(labels, min_share):
    if len(labels) == 0:
        raise ValueError("labels must not be empty")
    counts = sorted(map(labels.count, set(labels)), reverse=True)
    winner = max(labels, key=labels.count)
    is_tied = counts.count(counts[0]) > 1
    fraction = counts[0] / len(labels)
    return None if is_tied or fraction < min_share else winner


HINTS = [
    "You need cases in which it must predict a label, and cases in which it must return None.",
    "Use one list twice, with min_share at the winner's vote fraction, and a little above it.",
    "To test a tie, make min_share low enough not to matter: decide(['a', 'b'], 0.25) is None.",
]
MUTANTS = {
    "it ignores min_share": ("is_tied or fraction < min_share", "is_tied"),
    "it always abstains": ("else winner", "else None"),
    "it abstains when the vote fraction is exactly min_share": ("< min_share", "<= min_share"),
    "it abstains by returning an empty string, not None": ("return None", "return ''"),
    "it predicts a label when two labels tie for the most votes": ("is_tied or ", ""),
    "it abstains when two labels tie for second": (
        "counts.count(counts[0]) > 1",
        "len(set(counts)) < len(counts)",
    ),
    "it predicts the nearest label, not the most frequent": ("else winner", "else labels[0]"),
    "it predicts the farthest label, not the most frequent": ("else winner", "else labels[-1]"),
    "it requires more than half of the votes, however low min_share is": (
        "if is_tied",
        "if fraction <= 0.5",
    ),
}
