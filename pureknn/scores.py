"""Further reading: evaluation metrics, which compare predictions with the true labels.

Where 6% of customers buy, "nobody buys" has an accuracy of 94%. So compare a score with its
baseline, which is the score of the best constant prediction. For imbalanced classes, use a
score that is sensitive to the minority class:

    balanced accuracy   the mean of the classes' recalls
    F1                  high only if both precision and recall are high
    AUC                 how well the probabilities rank the rows, whichever class is predicted
    Brier score         the squared error of the probabilities themselves

A prediction of None is an abstention, and is never correct.
"""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import compress
from math import fsum, sqrt
from operator import eq
from typing import Any

from .normalize import mean
from .verdict import sort_labels

type Probabilities = Sequence[Mapping[Any, float]]  # for each row, by class; an omitted class has 0


def accuracy(y_true: Sequence[Any], y_pred: Sequence[Any]) -> float:
    """Return the proportion of the predictions that are correct.

    >>> accuracy("aabb", "abbb")
    0.75
    """
    return int(sum(map(eq, y_true, y_pred))) / len(y_true)


def coverage(y_pred: Sequence[Any]) -> float:
    """Return the proportion of the rows on which the model did not abstain.

    >>> coverage(["a", None, "b", "b"])
    0.75
    """
    return mean([prediction is not None for prediction in y_pred])


def recalls(y_true: Sequence[Any], y_pred: Sequence[Any]) -> dict[Any, float]:
    """Return, for each true class, the proportion of its rows that were predicted correctly.

    >>> recalls("aaaab", "aaabb")
    {'a': 0.75, 'b': 1.0}
    """
    true_positives = Counter(compress(y_true, map(eq, y_true, y_pred)))
    return {label: true_positives[label] / count for label, count in Counter(y_true).items()}


def precisions(y_true: Sequence[Any], y_pred: Sequence[Any]) -> dict[Any, float]:
    """Return, for each predicted class, the proportion of its predictions that were correct.

    Precision is recall with the true and predicted labels exchanged.

    >>> precisions("aaaab", "aaabb")
    {'a': 1.0, 'b': 0.5}
    """
    return recalls(y_pred, y_true)


def balanced_accuracy(y_true: Sequence[Any], y_pred: Sequence[Any]) -> float:
    """Return the mean recall, in which a minority class counts as much as a majority class.

    >>> accuracy("aaaab", "aaaaa"), balanced_accuracy("aaaab", "aaaaa")
    (0.8, 0.5)
    """
    return mean(list(recalls(y_true, y_pred).values()))


def find_positive_classes(y_true: Sequence[Any]) -> list[Any]:
    """Return the classes that F1 and AUC average over: the minority class of two, or else all.

    Of two equally frequent classes it is the later in sorted order, such as 1 or "yes".

    >>> find_positive_classes("abb"), find_positive_classes("ab"), find_positive_classes("abbc")
    (['a'], ['b'], ['a', 'b', 'c'])
    """
    classes = sort_labels(y_true)
    if len(classes) == 2:
        return [min(reversed(classes), key=y_true.count)]
    return classes


def f1(y_true: Sequence[Any], y_pred: Sequence[Any]) -> float:
    """Return the harmonic mean of precision P and recall R, which is near the lower of them.

        F1 = 2 P R / (P + R)

    >>> round(f1("aaaab", "aaabb"), 3), f1("aaaab", "aaaaa")
    (0.667, 0.0)
    """
    precision_by_class = precisions(y_true, y_pred)
    recall_by_class = recalls(y_true, y_pred)
    class_scores = []
    for label in find_positive_classes(y_true):
        precision = precision_by_class.get(label, 0.0)
        recall = recall_by_class[label]
        class_scores.append(2 * precision * recall / (precision + recall) if recall else 0.0)
    return mean(class_scores)


def auc(y_true: Sequence[Any], probabilities: Probabilities) -> float:
    """Return the area under the ROC curve, one class against the rest.

    It is how often a class has a higher probability on one of its rows than on another row.
    A tie counts a half. Below, b has 0.9 and 0.4 on its own rows, and 0.4 and 0 on the others:

    >>> auc("bbaa", [{"a": 0.1, "b": 0.9}, {"a": 0.6, "b": 0.4}, {"a": 0.6, "b": 0.4}, {"a": 1}])
    0.875

    With one class there is nothing to rank, and the score is that of chance: 0.5.
    """
    # With many classes most probabilities are 0, so those of the negative rows are not stored.
    positives: dict[Any, list[float]] = {label: [] for label in y_true}
    nonzero_negatives: dict[Any, list[float]] = {label: [] for label in y_true}
    for true_label, row in zip(y_true, probabilities, strict=True):
        positives[true_label].append(row.get(true_label, 0.0))
        for label, probability in row.items():
            if probability and label != true_label and label in nonzero_negatives:
                nonzero_negatives[label].append(probability)

    def compute_class_auc(label: Any) -> float:
        negative_count = len(y_true) - len(positives[label])
        if not negative_count:
            return 0.5
        negatives = sorted(nonzero_negatives[label])
        zero_count = negative_count - len(negatives)
        ranks = []  # of each positive row among the negative rows
        for probability in positives[label]:
            if probability:
                lower_count = bisect_left(negatives, probability)
                tied_count = bisect_right(negatives, probability) - lower_count
                ranks.append(zero_count + lower_count + tied_count / 2)
            else:
                ranks.append(zero_count / 2)
        return mean(ranks) / negative_count

    return mean(list(map(compute_class_auc, find_positive_classes(y_true))))


def brier(y_true: Sequence[Any], probabilities: Probabilities) -> float:
    """Return the Brier score: the mean squared error of the probabilities. Lower is better.

        Brier = mean over rows of sum over classes of (probability - [it is the true class])^2

    Of two classes, only the minority class enters the sum, since the other has the same error.

    >>> brier("aab", [{"a": 1.0}, {"a": 0.5, "b": 0.5}, {"a": 0.5, "b": 0.5}])
    0.16666666666666666
    >>> brier("abc", [{"a": 1.0}, {"b": 1.0}, {"a": 0.5, "c": 0.5}])
    0.16666666666666666
    """
    positive_classes = find_positive_classes(y_true)
    errors = []
    for true_label, row in zip(y_true, probabilities, strict=True):
        for label in positive_classes if len(positive_classes) == 1 else {true_label, *row}:
            outcome = 1.0 if label == true_label else 0.0
            errors.append((row.get(label, 0.0) - outcome) ** 2)
    return fsum(errors) / len(y_true)


def sum_squared_errors(y_true: Sequence[float], y_pred: Sequence[float]) -> float:
    return fsum([(y - prediction) ** 2 for y, prediction in zip(y_true, y_pred, strict=True)])


def mae(y_true: Sequence[float], y_pred: Sequence[float]) -> float:
    """Return the mean absolute error."""
    return mean([abs(y - prediction) for y, prediction in zip(y_true, y_pred, strict=True)])


def rmse(y_true: Sequence[float], y_pred: Sequence[float]) -> float:
    """Return the root mean squared error, which penalizes large errors more than MAE does.

    >>> mae([0.0, 0.0], [1.0, 7.0]), rmse([0.0, 0.0], [1.0, 7.0])
    (4.0, 5.0)
    """
    return sqrt(sum_squared_errors(y_true, y_pred) / len(y_true))


def r_squared(y_true: Sequence[float], y_pred: Sequence[float]) -> float:
    """Return the proportion of the targets' variance that the predictions explain.

        R^2 = 1 - sum (y - prediction)^2 / sum (y - mean)^2

    >>> r_squared([1.0, 5.0], [2.0, 4.0])
    0.75

    Constant targets give 1 if the predictions are exact, and otherwise 0.
    """
    residual_sum = sum_squared_errors(y_true, y_pred)
    total_sum = sum_squared_errors(y_true, [mean(y_true)] * len(y_true))
    if min(y_true) == max(y_true) or not total_sum:
        return 0.0 if residual_sum else 1.0
    return 1 - residual_sum / total_sum
