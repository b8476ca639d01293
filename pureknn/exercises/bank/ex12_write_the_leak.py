"""Write tests: data leakage (lesson 8)

Write pytest tests for `prepare(training, test)`. As in exercise 5, each test takes the function as
a fixture, here a parameter named `prepare`. All of your tests must pass on a correct function. At
least one must fail on each mutant, a function with a deliberate bug.

`prepare` takes two lists of numbers: one feature's values in the training set, and in the test set.
The test values are those held out for evaluation. Scaling transforms each value, as in
(value - min) / (max - min).

`prepare` returns (scaled training values, scaled test values). It may use any scaling, but it
must fit that scaling to the training values alone. If the test values influence it, that is called
data leakage. So:

1. Changing the test values must not change any scaled training value.
2. Changing or adding one test value must not change how another test value is scaled.
3. A number that is in both lists must be scaled to the same result in both.

You do not know the scaling, so you cannot assert particular values. Instead, run the code in two
ways that must agree, and compare the results. This is a form of differential testing. (When the two
runs are of the same code on related inputs, as here, it is also called metamorphic testing.)

For rules 1 and 2, compare values that are in only one of the lists. Some leaks show only when a
test value is far above all the training values, and others only when it is far below them.
"""

import pytest

TRAINING = [1.0, 2.0, 6.0]
EXTREMES = [-100.0, 100.0]


@pytest.mark.parametrize("extreme", EXTREMES)
def test_test_values_do_not_affect_training_values(prepare, extreme):
    expected, _ = prepare(TRAINING, [3.0])
    actual, _ = prepare(TRAINING, [3.0, extreme])
    assert actual == pytest.approx(expected)


@pytest.mark.parametrize("extreme", EXTREMES)
def test_test_values_do_not_affect_each_other(prepare, extreme):
    _, scaled_alone = prepare(TRAINING, [3.0])
    _, scaled_together = prepare(TRAINING, [3.0, extreme])
    assert scaled_together[0] == pytest.approx(scaled_alone[0])


def test_both_lists_get_the_same_scaling(prepare):
    scaled_training, scaled_test = prepare(TRAINING, TRAINING)
    assert scaled_test == pytest.approx(scaled_training)


# ---- for the checker ----
# mypy: allow-untyped-defs, allow-untyped-calls
FIXTURE_NAME = "prepare"


def prepare(training, test):
    if len(training) == 0:
        raise ValueError("training must not be empty")
    training, test = list(training), list(test)

    def scale(x, fitted_values):
        low, high = min(fitted_values), max(fitted_values)
        return (x - low) / (high - low or 1)

    scaled_training = [scale(x, training) for x in training]
    scaled_test = [scale(x, training) for x in test]
    return scaled_training, scaled_test


HINTS = [
    "Call it twice, with one training list and different test lists. What must not change?",
    "A leak through min or max shows only if a test value lies outside the training range.",
    "Compare prepare([1, 2, 6], [3]) with the test lists [3, 100] and [3, -100]. Then do rule 3.",
]
CORRECT_VARIANTS = {
    "it centers the values on the training mean": (
        "(x - low)",
        "(x - sum(fitted_values) / len(fitted_values))",
    ),
    "it scales to a range of 100": ("(high - low or 1)", "(high - low or 1) * 100"),
    "it clips values to the range of the training values": (
        "(x - low)",
        "(min(max(x, low), high) - low)",
    ),
}
MUTANTS = {
    "it fits the scaling to both lists together": (
        "        low, high =",
        "        fitted_values = training + test\n        low, high =",
    ),
    "it takes the minimum from both lists": ("min(fitted_values)", "min(training + test)"),
    "it takes the maximum from both lists": ("max(fitted_values)", "max(training + test)"),
    "it fits a separate scaling to the test values": (
        "training) for x in test",
        "test) for x in test",
    ),
    "the test values leak into training values that are not in the test list": (
        "training) for x in training",
        "training if x in test else training + test) for x in training",
    ),
    "the test values leak into test values that are not in the training list": (
        "training) for x in test",
        "training if x in training else training + test) for x in test",
    ),
    "it does not scale the test values at all": ("[scale(x, training) for x in test]", "test"),
    "it adds 1 to every scaled test value": (" for x in test]", " + 1 for x in test]"),
}
