"""`add`: its cost, its errors, and sharing a model. test_combinations.py checks its predictions."""

import copy
import pickle
import sys
from concurrent.futures import ThreadPoolExecutor
from random import Random

import pytest
from pytest import approx
from support import fit_line_model, for_each_seed, generate_table

from pureknn import KNNClassifier, KNNError, KNNRegressor
from pureknn.model import incremental
from pureknn.reduce import condense


@pytest.fixture
def refits(monkeypatch):
    """A list that gains an entry at each refit."""
    calls, fit_dataset = [], incremental.fit_dataset

    def record_refit(*arguments, **keywords):
        calls.append(arguments)
        return fit_dataset(*arguments, **keywords)

    monkeypatch.setattr(incremental, "fit_dataset", record_refit)
    return calls


def test_added_class_joins_classes():
    model = fit_line_model("0:a 9:c").add([[5]], ["b"])
    assert (model.classes_, model.predict_proba([[6]])) == (["a", "b", "c"], [[0, 1, 0]])


def test_scaling_reflects_added_rows():
    model = fit_line_model("0:a 10:b", normalize="minmax").add([[20]], ["c"])
    assert model.neighbors([2]) == [(0, 2 / 20, "a")]


@pytest.mark.parametrize("normalize, expected", [("zscore", 1), (None, 0)])
def test_consecutive_adds_cost_at_most_one_refit(normalize, expected, refits):
    model = fit_line_model("0:a 9:b", normalize=normalize)
    for x in range(20, 30):
        model.add([[x]], ["c"])
    assert model.predict([[1], [25]]) == ["a", "c"]
    assert len(refits) == expected


def test_alternating_add_and_predict_rarely_refits(refits):
    rows, labels = generate_table(Random(0), 400, 3)
    model = KNNClassifier().fit(rows[:50], labels[:50])
    for row, label in zip(rows[50:], labels[50:]):
        model.add([row], [label]).predict_one(row)
    assert len(refits) <= 5  # the row count doubles three times


@for_each_seed(16)
def test_running_scales_equal_a_refit_after_every_add(seed):
    random = Random(seed)
    kind = random.choice(["smooth", "tied", "wild"])
    rows, labels = generate_table(random, 90, 3, kind, random.choice([0, 1]))
    offset = random.choice([0, 1e6])
    rows = [[row[0] + offset, *row[1:], 7 if index < 60 else 8] for index, row in enumerate(rows)]
    parameters = {
        "normalize": random.choice(["zscore", "minmax"]),
        "metric": random.choice(["euclidean", "manhattan", "minkowski(3)"]),
        "feature_weights": random.choice([None, {1: 3}]),
        "rule": random.choice(["majority", "inverse", "ldknn"]),
        "class_weights": random.choice([None, "balanced"]),
        "ties": random.choice(["keep", "first"]),
        **random.choice([{"k": 1}, {"k": 5}, {"k": 5, "radius": 1}, {"k": None, "radius": 0.7}]),
    }
    model = KNNClassifier(**parameters).fit(rows[:40], labels[:40])
    for count in range(41, 90):
        model.add([rows[count - 1]], [labels[count - 1]])
        reference = KNNClassifier(**parameters, search="heap").fit(rows[:count], labels[:count])
        query = rows[count]
        expected = [(i, approx(d, rel=1e-6), y) for i, d, y in reference.neighbors(query)]
        assert model.neighbors(query) == expected
        assert model.predict_one(query) == reference.predict_one(query)
    assert model.fitted.points == reference.fitted.points


def test_reduced_model_is_rescaled_after_add():
    rows, labels = generate_table(Random(0), 200, 2)
    reduction = condense(KNNClassifier(), rows, labels)
    kept_rows = [rows[index] for index in reduction.indices] + [[0, 0]]
    kept_labels = [labels[index] for index in reduction.indices] + ["a"]
    expected = KNNClassifier(1).fit(kept_rows, kept_labels).neighbors([1, 1])
    assert reduction.model.add([[0, 0]], ["a"]).neighbors([1, 1]) == expected


@pytest.mark.parametrize(
    "rows, labels, message",
    [
        ([[5], ["x"]], [2, 2], "row 1.*column 0.*'x'"),
        ([[5], [6]], [2], "2 rows.*1 label"),
        ([[5], [6]], [2, None], "row 1.*label"),
        ([[5], [6]], [2, True], "True.*type"),
    ],
)
def test_invalid_batch_adds_nothing(rows, labels, message):
    model = KNNClassifier(1).fit([[0], [9]], [0, 1])
    with pytest.raises(KNNError, match=message):
        model.add(rows, labels)
    assert (model.classes_, model.predict_one([5])) == ([0, 1], 1)


def test_rows_for_custom_metric_are_copied_when_added():
    model, row = KNNClassifier(1, metric=lambda a, b: len(a ^ b)).fit([{1, 2}], "a"), {7, 8}
    model.add([row], "b")
    row.clear()
    assert model.neighbors({7, 8, 9}) == [(1, 1, "b")]


def test_lpc_row_weights_reflect_added_rows():
    model = fit_line_model("0:a 1:a 5:b", 2, rule="lpc").add([[4], [6]], "ab")
    reference = fit_line_model("0:a 1:a 5:b 4:a 6:b", 2, rule="lpc")
    assert model.explain([3]).scores == reference.explain([3]).scores


def test_added_rows_are_indexed_only_after_enough_queries():
    model = KNNClassifier(1, normalize=None).fit([[n] for n in range(100)], "a" * 100)
    model.add([[n] for n in range(100, 200)], "b" * 100)
    indexed_counts = []
    for _ in range(1000):
        assert model.predict_one([150]) == "b"
        indexed_counts.append(model.fitted.search.snapshot.point_count)
    assert (indexed_counts[1], indexed_counts[-1]) == (100, 200)


def test_added_row_that_breaks_the_refit_is_removed_alone():
    # Eleven features of 18 categories encode to 198, and one more category each exceeds 200.
    model = KNNClassifier(1, metric="mahalanobis")
    model.fit([[f"v{n}"] * 11 for n in range(18)], "ab" * 9)
    for category, label in ("v0", "before"), ("v18", "invalid"), ("v1", "after"):
        model.add([[category] * 11], [label])
    with pytest.raises(KNNError, match="row 19.*removed.*200"):
        model.predict_one(["v5"] * 11)
    assert model.classes_ == ["a", "after", "b", "before"]


def test_added_row_that_scales_to_zero_under_cosine_is_removed():
    model = KNNClassifier(1, metric="cosine", normalize="minmax").fit([(1, 2), (2, 1)], "ab")
    model.add([(0, 0)], ["c"])  # the new minimum of both features
    with pytest.raises(KNNError, match="row 2.*removed.*all zeros"):
        model.predict_one((1, 3))
    assert (model.predict_one((1, 3)), model.classes_) == ("a", ["a", "b"])


def test_single_label_string_is_not_split_into_characters():
    model = KNNClassifier(1).fit([[1], [2]], ["no", "yes"])
    with pytest.raises(KNNError, match=r"add\(\[row\], \['no'\]\)"):
        model.add([[3], [4]], "no")
    assert model.classes_ == ["no", "yes"]


@pytest.mark.parametrize("normalize", [None, "zscore"])
@pytest.mark.parametrize(
    "duplicate", [copy.copy, copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))]
)
@pytest.mark.parametrize("is_queried_first", [False, True])
def test_adding_to_a_copy_leaves_the_original_unchanged(normalize, duplicate, is_queried_first):
    original = KNNRegressor(1, normalize=normalize).fit([[0], [4], [9]], [0, 40, 90])
    original.add([[6]], [60])
    if is_queried_first:
        original.predict_one([0])
    other = duplicate(original).add([[2]], [-1])
    original.add([[7]], [-2])
    assert other.predict([[2.1], [7], [6]]) == [-1, 60, 60]
    assert original.predict([[2.1], [7], [6]]) == [40, -2, 60]


@pytest.mark.parametrize("normalize", [None, "zscore"])
def test_threads_can_query_a_model_after_add(normalize):
    rows, labels = generate_table(Random(0), 1640, 4)
    queries = rows[1600:]
    expected = KNNClassifier(normalize=normalize).fit(rows[:1600], labels[:1600]).predict(queries)
    model = KNNClassifier(normalize=normalize).fit(rows[:1000], labels[:1000])
    model.add(rows[1000:1600], labels[1000:1600])
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)  # switch threads often, to expose races
    try:
        with ThreadPoolExecutor(4) as executor:
            results = list(executor.map(model.predict, [queries] * 4))
    finally:
        sys.setswitchinterval(interval)
    assert results == [expected] * 4
