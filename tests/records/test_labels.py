import pytest

from pureknn import KNNClassifier, KNNError


def test_predictions_preserve_label_types():
    labels = [1, "1", 0.5, (1, 2)]
    model = KNNClassifier(1).fit([[0], [1], [2], [3]], labels)
    assert repr(model.predict([[0], [1], [2], [3]])) == repr(labels)
    assert repr(model.classes_) == "[0.5, 1, '1', (1, 2)]"


@pytest.mark.parametrize(
    "labels, message",
    [
        (["a"], "2 rows but 1 labels"),
        (["a", None], "row 1: the label is missing"),
        ([1.5, float("nan")], "row 1: the label is missing"),
        ([1, True], "row 1.*another type"),
        ([{1}, {2}], "row 0.*not hashable"),
        ([[1, 0], [0, 1]], "one label per row"),
    ],
)
def test_invalid_labels_are_rejected(labels, message):
    with pytest.raises(KNNError, match=message):
        KNNClassifier(1).fit([[1], [2]], labels)


def test_a_column_of_one_label_lists_is_flattened_but_tuples_are_labels():
    assert KNNClassifier(1).fit([[0], [9]], [["a"], ["b"]]).predict([[8]]) == ["b"]
    assert KNNClassifier(1).fit([[0], [9]], [("a",), ("b",)]).predict([[8]]) == [("b",)]


@pytest.mark.parametrize(
    "classes, true_labels, message",
    [
        ([0, 1], ["0", "1"], "'0', '1'.*0, 1"),
        ([0, 1], [0, "1"], "'1'.*0, 1"),
        (["no", "yes"], [1, 1], "1.*'no', 'yes'"),
        (["no", "yes"], ["N", "Y"], "'N', 'Y'.*'no', 'yes'"),
    ],
)
def test_score_rejects_differently_encoded_labels(classes, true_labels, message):
    with pytest.raises(KNNError, match=message):
        KNNClassifier(1).fit([[0], [9]], classes).score([[0], [9]], true_labels)


@pytest.mark.parametrize("true_labels, expected", [([0, 2], 0.5), ([2, 2], 0), ([0.0, True], 1)])
def test_score_accepts_unseen_classes_and_equal_values(true_labels, expected):
    assert KNNClassifier(1).fit([[0], [9]], [0, 1]).score([[0], [9]], true_labels) == expected
