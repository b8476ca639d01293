"""The results in docs/methods.md for minority classes and unseen classes, on public data."""

import pytest

from pureknn import KNNClassifier
from pureknn.evaluate import cross_validate
from pureknn.tables import read_csv


@pytest.mark.parametrize(
    "file_name, label, k, min_score",
    [("Default.csv", "default", 24, 0.82), ("mammography.csv", -1, 15, 0.88)],
)
def test_balanced_class_weights_achieve_documented_balanced_accuracy(
    data, file_name, label, k, min_score
):
    table = read_csv(data / file_name, label)
    result = cross_validate(KNNClassifier(k, class_weights="balanced"), table.rows, table.labels)
    assert result.balanced_accuracy >= min_score
    assert result.brier < result.baselines["brier"]


@pytest.mark.parametrize("normalize, min_ratio", [("zscore", 5), (None, 8)])
def test_radius_abstains_more_often_on_unseen_classes(data, normalize, min_ratio):
    train, test = read_csv(data / "optdigits.tra"), read_csv(data / "optdigits.tes")
    indices = [index for index, digit in enumerate(train.labels) if digit < 8]
    model = KNNClassifier(radius="95%", normalize=normalize)
    model.fit([train.rows[i] for i in indices], [train.labels[i] for i in indices])
    results = list(zip(model.predict(test.rows), test.labels, strict=True))
    seen = [prediction for prediction, digit in results if digit < 8]
    unseen = [prediction for prediction, digit in results if digit >= 8]
    assert unseen.count(None) / len(unseen) > min_ratio * seen.count(None) / len(seen) > 0
