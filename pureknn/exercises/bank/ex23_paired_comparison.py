"""A paired comparison of two classifiers (lesson 12)"""


def count_disagreements(y_true: list[str], first: list[str], second: list[str]) -> tuple[int, int]:
    """Return how many rows only the first classifier gets right, and how many only the second.

    Row i has the true label `y_true[i]`. One classifier predicted `first[i]`, and another predicted
    `second[i]`. Scoring both on the same rows is called a paired comparison. A row that both get
    right, or that both get wrong, says nothing about which is better, so it is not counted.

    The two counts show what a difference in accuracy rests on. (3, 1) could easily be sampling
    error, the chance of which rows were collected, while (30, 10) could hardly be. A statistical
    test called McNemar's test uses exactly these two numbers.

    There may be any number of classes. Do not modify the lists.

    >>> count_disagreements(["a", "a", "b", "b"], ["a", "a", "b", "a"], ["a", "b", "a", "b"])
    (2, 1)
    """
    only_first_count = 0
    only_second_count = 0
    for true_label, first_prediction, second_prediction in zip(y_true, first, second):
        is_first_correct = first_prediction == true_label
        is_second_correct = second_prediction == true_label
        if is_first_correct and not is_second_correct:
            only_first_count += 1
        elif is_second_correct and not is_first_correct:
            only_second_count += 1
    return only_first_count, only_second_count


# ---- for the checker ----
from . import Arguments, Random, generate_labels  # noqa: E402

HINTS = [
    "For each row, ask two questions: is the first prediction correct, and is the second?",
    "`zip` takes three lists too. Note that two predictions can differ, and both be wrong.",
    "Add 1 to the first count if first[i] == y_true[i] and second[i] != y_true[i], and vice versa.",
]
CASES = {
    "count_disagreements(['a', 'a'], ['a', 'a'], ['a', 'b'])": (1, 0),
    "count_disagreements(['a'], ['b'], ['c'])": (0, 0),
}
MISTAKES = {
    "the two counts are swapped.": (
        "return only_first_count, only_second_count",
        "return only_second_count, only_first_count",
    ),
    "a row with two different wrong predictions is counted.": (
        "is_second_correct and not is_first_correct",
        "first_prediction != second_prediction",
    ),
    "rows that both get right are counted.": (
        "return only_first_count, only_second_count",
        "return [sum(map(str.__eq__, y_true, y_pred)) for y_pred in (first, second)]",
    ),
}


def generate_arguments(random: Random, size: int) -> Arguments:
    labels = generate_labels(random, 3 * size)
    return {"count_disagreements": (labels[:size], labels[size : 2 * size], labels[2 * size :])}
