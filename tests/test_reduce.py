from functools import partial
from random import Random

import pytest
from support import SEARCHES, fit_line_model, generate_table

from pureknn import KNNClassifier, KNNError, KNNRegressor, prototypes, reduce
from pureknn.reduce import condense, edit
from pureknn.tables import read_csv


@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "cosine"])
def test_condensed_model_classifies_every_training_row_correctly(metric):
    rows, labels = generate_table(Random(0), 400, 3)
    reduction = condense(KNNClassifier(metric=metric), rows, labels)
    assert reduction.model.k == 1
    assert len(reduction.indices) < 280
    assert reduction.model.predict(rows) == labels


def test_edit_removes_only_the_misclassified_row():
    model = fit_line_model("0:a 1:a 2:a 2.4:b 3:a 4:a 20:b 21:b 22:b 23:b", 3)
    assert edit(model).indices == [0, 1, 2, 4, 5, 6, 7, 8, 9]
    assert len(condense(model, edit_first=True).indices) == 2 < len(condense(model).indices)


def test_edit_keeps_a_class_that_would_lose_all_its_rows():
    assert edit(fit_line_model("0:a 1:a 2:rare 3:a 4:a")).model.classes_ == ["a", "rare"]


def test_condense_terminates_on_duplicates_with_conflicting_labels():
    assert len(condense(fit_line_model("1:a 1:b 1:a 1:b")).indices) <= 4


def test_reduction_accuracy_is_measured_on_held_out_rows():
    """Random labels can be memorized, but not predicted."""
    rows, labels = generate_table(Random(0), 300, 2)
    reduction = condense(KNNClassifier(), rows, Random(1).sample(labels, 300))
    assert 0.2 < reduction.after < 0.45 and 0.2 < reduction.before < 0.45
    assert f"Kept {len(reduction.indices)} of 300 rows" in str(reduction)


def test_condense_rejects_a_regressor():
    with pytest.raises(KNNError, match="model .* KNNRegressor"):
        condense(KNNRegressor(1), [[1]], [1])


def condense_by_definition(rows, labels, ties):
    """Hart's rule, with a new brute-force model for every prediction."""
    remaining = Random(0).sample(range(len(rows)), len(rows))
    kept = [remaining.pop()]
    previous_count = 0
    while previous_count < len(kept):
        previous_count = len(kept)
        for row in [row for row in remaining if row not in kept]:
            kept.sort()
            model = KNNClassifier(1, normalize=None, ties=ties)
            model.fit([rows[i] for i in kept], [labels[i] for i in kept], queries=1)
            if model.predict_one(rows[row]) != labels[row]:
                kept.append(row)
    return sorted(kept)


@pytest.mark.parametrize("kind, ties", [("smooth", "keep"), ("tied", "keep"), ("tied", "first")])
def test_condense_equals_the_definition_of_harts_rule(kind, ties, monkeypatch):
    monkeypatch.setattr(prototypes, "INDEX_QUERY_COST", 3)
    rows, labels = generate_table(Random(0), 130, 3, kind)
    reduction = condense(KNNClassifier(normalize=None, ties=ties), rows, labels)
    assert reduction.indices == condense_by_definition(rows, labels, ties)


@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "cosine"])
def test_condense_keeps_the_same_rows_under_every_search(metric, monkeypatch):
    monkeypatch.setattr(prototypes, "INDEX_QUERY_COST", 3)
    rows, labels = generate_table(Random(0), 300, 4, "tied")
    models = [KNNClassifier(metric=metric, search=search) for search in SEARCHES]
    assert len({tuple(condense(model, rows, labels).indices) for model in models}) == 1


@pytest.mark.parametrize("distances_per_row", [0, 10, 1000])  # stop at once, midway, or never
@pytest.mark.parametrize(
    "kind, parameters",
    [
        ("smooth", {"metric": "manhattan", "feature_weights": {0: 3}}),
        ("tied", {"metric": "chebyshev"}),
        ("tied", {"metric": "minkowski(3)", "ties": "first"}),
        ("wild", {"metric": "manhattan", "normalize": None}),
    ],
)
def test_reverse_search_condenses_like_the_reference(
    kind, parameters, distances_per_row, monkeypatch
):
    monkeypatch.setattr(prototypes, "REVERSE_START_COUNT", 5)
    monkeypatch.setattr(prototypes, "REVERSE_DISTANCES_PER_ROW", distances_per_row)
    rows, labels = generate_table(Random(0), 150, 3, kind, categorical_count=1)
    Random(0).shuffle(labels)  # so that Hart's rule needs several passes
    model = KNNClassifier(**parameters, search="packed").fit(rows, labels)
    assert type(prototypes.create_prototype_set(model.fitted, 0)) is prototypes.ReversePrototypeSet
    reference = KNNClassifier(**parameters, search="heap")
    assert condense(model).indices == condense(reference, rows, labels).indices


def test_large_table_is_scored_on_a_subset_of_the_folds(monkeypatch):
    monkeypatch.setattr(reduce, "MIN_HELD_OUT_ROWS", 40)
    rows, labels = generate_table(Random(0), 100, 2)
    assert "40 held-out rows" in str(condense(KNNClassifier(), rows, labels))
    assert "held-out rows" not in str(condense(KNNClassifier(), rows[:40], labels[:40]))


@pytest.mark.parametrize("reduce_rows", [edit, condense])
@pytest.mark.parametrize("group_count", [3, 20])
def test_held_out_folds_keep_groups_together(reduce_rows, group_count, tmp_path):
    """Each group is a tight cluster with its own class, so only leakage can predict it."""
    lines = [f"g{n},{10 * n + i / 8},c{n}" for n in range(group_count) for i in range(6)]
    path = tmp_path / "table.csv"
    path.write_text("\n".join(["subject,x,class", *lines]))
    table = read_csv(path, group="subject")
    grouped = reduce_rows(KNNClassifier(1), table.rows, table.labels)
    assert grouped.before == grouped.after == 0
    assert reduce_rows(KNNClassifier(1), list(table.rows), table.labels).before == 1


@pytest.mark.parametrize("reduce_rows", [edit, condense, partial(condense, edit_first=True)])
def test_progress_increases_from_0_to_1_for_selection_and_for_scoring(reduce_rows):
    rows, labels = generate_table(Random(0), 60, 2)
    fractions = []
    reduction = reduce_rows(
        KNNClassifier(), rows, labels, progress=lambda done, total: fractions.append(done / total)
    )
    assert fractions[0] == 0 and fractions[-1] == 1 and fractions == sorted(fractions)
    fractions.clear()
    str(reduction)
    assert fractions[0] == 0 and fractions[-1] == 1 and fractions == sorted(fractions)
    assert len(fractions) > 5
