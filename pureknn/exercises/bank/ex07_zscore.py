"""Standardization by z-score (lesson 4)"""


def zscore(training: list[float], test: list[float]) -> list[float]:
    """Return a new list of the `test` values, each scaled to its z-score, (value - mean) / sd.

    This scaling is called standardization. `training` holds one feature's values in the training
    set, which the model learns from. `test` holds its values in the test set, the new rows that
    the model is evaluated on. The mean and sd come from the `training` values alone.

    The sd, or standard deviation, says how much the values vary. Square each one's difference from
    the mean, add up the squares, divide by the number of values (not by one less), and take the
    square root.

    If the training values are all equal, the feature is constant, and you cannot divide by its sd.
    Then scale every test value to 0. Take care: `if sd == 0` can miss this. Rounding error makes
    the sd of [0.1, 0.1, 0.1] come out as 0.00000000000000001. Compare the values themselves.

    Do not round the results, and do not modify either list.

    >>> zscore([1, 5], [7])  # the mean is 3 and the sd is 2, so (7 - 3) / 2
    [2.0]
    """
    if min(training) == max(training):
        return [0.0] * len(test)
    mean = sum(training) / len(training)
    variance = sum((x - mean) ** 2 for x in training) / len(training)
    sd = variance**0.5
    return [(x - mean) / sd for x in test]


# ---- for the checker ----
from . import Arguments, Random, generate_numbers  # noqa: E402

HINTS = [
    "The test values are only ever scaled. They have no part in the mean or the sd.",
    "sd = sqrt(sum((x - mean) ** 2) / n), and the z-score is (x - mean) / sd.",
    "A feature is constant if its min equals its max. The sd of three 0.1s is not quite 0.",
]
CASES = {
    "zscore([1, 1, 7, 7], [10, 1])": [2.0, -1.0],
    "zscore([0, 4e-12], [4e-12])": [1.0],
    "zscore([0, 4e-30], [4e-30])": [1.0],
    "zscore([0, 4], [2])": [0.0],
    "zscore([0.1, 0.1, 0.1], [0.2])": [0.0],
}
MISTAKES = {
    "the mean and sd come from the test values.": ("if min(", "training = test\n    if min("),
    "the mean and sd come from the training and test values together.": (
        "if min(",
        "training = training + test\n    if min(",
    ),
    "the divisor n - 1. Here it is n.": (
        "in training) / len(training)",
        "in training) / (len(training) - 1)",
    ),
    "no square root: dividing by the variance, which is the square of the sd.": ("**0.5", ""),
}
SYMPTOMS = {
    "wrong only when the training values are all equal. Compare their min and max, not sd and 0.": (
        lambda actual, training, test: (
            min(training) == max(training) and actual != [0] * len(training)
        )
    ),
    "a tiny sd is treated as 0. Values are all equal only if their min equals their max.": (
        lambda actual, training, test: (
            actual == [0] * len(test) and 0 < max(training) - min(training) < 1e-9
        )
    ),
}


def generate_arguments(random: Random, size: int) -> Arguments:
    values = generate_numbers(random, size + 1 + random.randint(1, size))
    training, test = values[: size + 1], values[size + 1 :]
    if random.random() < 0.15:
        training = [random.randint(1, 99) / 10] * size
    return {"zscore": (training, test)}
