"""k-fold cross-validation (lesson 8)"""


def k_fold(row_count: int, fold_count: int) -> list[tuple[list[int], list[int]]]:
    """Return a list with a pair (training, validation) for each fold of a cross-validation.

    The rows have the indices 0 to row_count - 1. Deal them into `fold_count` groups, as you would
    deal cards: row 0 to the first group, row 1 to the second, and so on, round and round. Each
    group is called a fold. `fold_count` is at least 2, and at most `row_count`.

    Each fold takes one turn as the validation set, the rows on which a model is scored in order to
    choose hyperparameters such as k. All the other rows are then the training set. So every row is
    predicted exactly once, and never by a model that was fitted to it. (A test set is different: it
    is kept out of all of this, and is used once, to score the final model.)

    Give the first fold's pair first. In a pair, `training` and `validation` are both lists of
    indices, in ascending order.

    >>> k_fold(5, 2)  # the folds are 0, 2, 4 and 1, 3
    [([1, 3], [0, 2, 4]), ([0, 2, 4], [1, 3])]
    """
    splits = []
    for fold in range(fold_count):
        validation = [i for i in range(row_count) if i % fold_count == fold]
        training = [i for i in range(row_count) if i not in validation]
        splits.append((training, validation))
    return splits


# ---- for the checker ----
from . import Arguments, Random  # noqa: E402

HINTS = [
    "Loop over the folds. For each, find its validation set first. The training set is the rest.",
    "Row i is in fold number i % fold_count, the remainder when i is divided by fold_count.",
    "validation = [i for i in range(row_count) if i % fold_count == fold], and training uses !=.",
]
CASES = {
    "k_fold(2, 2)": [([1], [0]), ([0], [1])],
    "k_fold(4, 3)": [([1, 2], [0, 3]), ([0, 2, 3], [1]), ([0, 1, 3], [2])],
    # The smallest case in which a set of the indices does not iterate in ascending order.
    "k_fold(33, 2)": [
        ([*range(1, 33, 2)], [*range(0, 33, 2)]),
        ([*range(0, 33, 2)], [*range(1, 33, 2)]),
    ],
}
MISTAKES = {
    "each pair is (validation, training), the wrong way around.": (
        "((training, validation))",
        "((validation, training))",
    ),
    "the validation rows are in the training set too.": (" if i not in validation", ""),
    "the rows left over after the last full round are in no validation set.": (
        "range(row_count) if i %",
        "range(row_count - row_count % fold_count) if i %",
    ),
}


def generate_arguments(random: Random, size: int) -> Arguments:
    row_count = size + random.randint(1, 5)
    return {"k_fold": (row_count, random.randint(2, min(row_count, 30)))}
