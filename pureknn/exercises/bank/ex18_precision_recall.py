"""Precision and recall (lesson 9)"""


def precision_recall(y_true: list[str], y_pred: list[str], label: str) -> tuple[float, float]:
    """Return the pair (precision, recall) for one label. Each is from 0 to 1.

    Row i has the true label `y_true[i]`, and a classifier predicted `y_pred[i]`. There may be any
    number of classes. A true positive is a row whose true label and prediction are both `label`.

    - Precision is the number of true positives divided by the number of predictions of `label`.
      When the classifier says "fraud", how often is it right?
    - Recall is the number of true positives divided by the number of rows that really are `label`.
      Of the real frauds, how many does it find?

    If either would divide by 0, that one is 0.0. Do not round, and do not modify the lists.

    >>> precision_recall(["fraud", "fraud", "fine"], ["fraud", "fine", "fine"], "fraud")
    (1.0, 0.5)
    """
    true_positives = 0
    for true_label, prediction in zip(y_true, y_pred):
        if true_label == prediction == label:
            true_positives += 1
    if true_positives == 0:  # this includes every case with a denominator of 0
        return 0.0, 0.0
    precision = true_positives / y_pred.count(label)
    recall = true_positives / y_true.count(label)
    return precision, recall


# ---- for the checker ----
from . import Arguments, Random, generate_labels  # noqa: E402

HINTS = [
    "You need three counts: the true positives, the label in y_pred, and the label in y_true.",
    "`zip(y_true, y_pred)` pairs them up, and `y_pred.count(label)` counts. Check before dividing.",
    "precision = true_positives / y_pred.count(label). With no true positives, both are 0.0.",
]
CASES = {
    "precision_recall(['a', 'a', 'a', 'a', 'b'], ['a', 'b', 'b', 'b', 'a'], 'a')": (0.5, 0.25),
    "precision_recall(['a', 'b'], ['b', 'b'], 'a')": (0.0, 0.0),
    "precision_recall(['b', 'b'], ['a', 'b'], 'a')": (0.0, 0.0),
    "precision_recall(['b'], ['b'], 'a')": (0.0, 0.0),
}
MISTAKES = {
    "precision and recall are swapped.": ("return precision, recall", "return recall, precision"),
    "correct predictions of other labels are counted as true positives.": (
        "prediction == label:",
        "prediction and label in y_true and label in y_pred:",
    ),
}
SYMPTOMS = {
    "wrong only when a denominator is 0. Then that score is 0.0.": (
        lambda actual, y_true, y_pred, label: label not in y_true or label not in y_pred
    )
}


def generate_arguments(random: Random, size: int) -> Arguments:
    label, *labels = generate_labels(random, 2 * size + 1)
    return {"precision_recall": (labels[:size], labels[size:], label)}
