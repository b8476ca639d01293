"""Training error and validation error (lesson 7)"""


def compute_error_rate(y_true: list[str], y_pred: list[str]) -> float:
    """Return the error rate: the proportion of the predictions that are wrong, from 0 to 1.

    Row i has the true label `y_true[i]`, and a classifier predicted `y_pred[i]`. There is at least
    one row. Do not round the result, and do not modify the lists.

    >>> compute_error_rate(["a", "a", "b", "b"], ["a", "b", "b", "b"])
    0.25
    """
    wrong_count = 0
    for true_label, prediction in zip(y_true, y_pred):
        if prediction != true_label:
            wrong_count += 1
    return wrong_count / len(y_true)


def choose_k(training_errors: dict[int, float], validation_errors: dict[int, float]) -> int:
    """Return the k whose model should generalize best, which means to do best on new rows.

    Both dicts map the same values of k, in any order, to an error rate. The training error is
    measured on the rows that the model was fitted to. The validation error is measured on other
    rows, which were held out for this choice. Only one of the two shows overfitting, in which a
    model learns the noise in its training set. Choose the k for which that one is lowest.

    If several values of k tie, return the largest, whose model is the smoothest. Do not modify the
    dicts.

    >>> choose_k({1: 0.0, 15: 0.14, 300: 0.4}, {1: 0.25, 15: 0.17, 300: 0.42})
    15
    """
    lowest_error = min(validation_errors.values())
    return max(k for k, error in validation_errors.items() if error == lowest_error)


# ---- for the checker ----
from . import Arguments, Random, generate_labels  # noqa: E402

HINTS = [
    "The error rate is a count divided by the number of rows. For k, one dict is not needed.",
    "At k = 1 the training error is always 0, because each row is its own nearest neighbor.",
    "Find min(validation_errors.values()), and then the largest k that has that error.",
]
CASES = {
    "compute_error_rate(['a', 'b', 'c', 'a'], ['a', 'c', 'b', 'b'])": 0.75,
    "choose_k({1: 0.0, 5: 0.1}, {1: 0.3, 5: 0.2})": 5,
    "choose_k({3: 0.1, 9: 0.2, 5: 0.1}, {3: 0.2, 9: 0.2, 5: 0.2})": 9,
    "choose_k({3: 1.0}, {3: 1.0})": 3,
    "choose_k({3: 0.1, 5: 0.1}, {3: 0.2, 5: 0.200001})": 3,
}
MISTAKES = {
    "the accuracy, not the error rate.": ("prediction != true_label", "prediction == true_label"),
    "the number of wrong predictions, not their proportion.": (" / len(y_true)", ""),
    "k is chosen by the training error, which rewards overfitting.": (
        "lowest_error = min",
        "validation_errors = training_errors\n    lowest_error = min",
    ),
    "the highest error, not the lowest.": ("min(validation", "max(validation"),
    "a tie goes to the smallest k, not to the largest.": ("max(k for", "min(k for"),
}


def generate_arguments(random: Random, size: int) -> Arguments:
    labels = generate_labels(random, 2 * size)
    ks = random.sample(range(1, 3 * size + 1), size)
    training_errors = {k: random.randint(0, 5) / 10 for k in ks}
    random.shuffle(ks)
    validation_errors = {k: random.randint(0, 5) / 10 for k in ks}
    return {
        "compute_error_rate": (labels[:size], labels[size:]),
        "choose_k": (training_errors, validation_errors),
    }
