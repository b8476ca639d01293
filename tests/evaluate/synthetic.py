"""Seeded tables and reference computations for the tests of evaluation."""

from pathlib import Path
from random import Random


def make_noise(row_count, feature_count=3, seed=0):
    random = Random(seed)
    return [[random.gauss(0, 1) for _ in range(feature_count)] for _ in range(row_count)]


def make_imbalanced_table(row_count):
    """Return rows and labels. "yes" is the minority class everywhere, even where it occurs."""
    rows = make_noise(row_count, 2)
    random = Random(1)
    return rows, ["yes" if x > 0.7 and random.random() < 0.25 else "no" for x, _ in rows]


def write_table(name, rows, labels, feature_names=None):
    """Write a CSV file whose label is `y`, and return its name."""
    feature_names = feature_names or [f"x{index}" for index in range(len(rows[0]))]
    lines = [[*feature_names, "y"]]
    lines += [[*row, label] for row, label in zip(rows, labels, strict=True)]
    Path(name).write_text("".join(",".join(map(str, line)) + "\n" for line in lines))
    return name


def predict_by_refitting(model, rows, labels, folds):
    """Return each row's prediction from a separate fit on its fold's training set."""
    predictions = [None] * len(rows)
    for train, test in folds:
        model.fit([rows[i] for i in train], [labels[i] for i in train])
        for index in test:
            predictions[index] = model.predict_one(rows[index])
    return predictions
