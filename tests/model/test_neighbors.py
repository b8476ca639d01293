"""`Neighbors`, and the `radius` parameter."""

from random import Random

import pytest
from pytest import approx
from support import SEARCHES, fit_line_model, generate_table

from pureknn import KNNClassifier, KNNError, KNNRegressor, Neighbors

for_each_search = pytest.mark.parametrize("search", SEARCHES)


def fit_neighbors(*values, **parameters):
    return Neighbors(normalize=None, **parameters).fit([[x] for x in values])


def list_pairs(matches):
    return [(n.index, n.distance) for n in matches]


@for_each_search
def test_nearest_follows_the_ties_parameter(search):
    assert list_pairs(fit_neighbors(0, 10, 4, 8, search=search).nearest([6], k=1)) == [
        (2, 2),
        (3, 2),
    ]
    assert list_pairs(
        fit_neighbors(0, 10, 4, 8, search=search, ties="first").nearest([6], k=1)
    ) == [(2, 2)]


@for_each_search
def test_within_includes_the_rows_at_the_radius(search):
    model = fit_neighbors(6.0, 6.2, 6.3, search=search)
    assert [n.index for n in model.within([6.1], 0.1)] == [0, 1]  # in floats, 6.2 - 6.1 > 0.1
    assert model.within([9], 0.1) == []


@for_each_search
def test_graph_excludes_the_row_itself_but_not_its_duplicate(search):
    graph = fit_neighbors(0, 0, 5, 6, search=search).graph(k=1)
    assert list(map(list_pairs, graph)) == [[(1, 0)], [(0, 0)], [(3, 1)], [(2, 1)]]


@pytest.mark.parametrize(
    "call, message",
    [
        (lambda model: model.nearest([0], k=3), "only 2"),
        (lambda model: model.graph(k=2), "only 1"),
        (lambda model: model.within([0], -1), "radius"),
        (lambda model: Neighbors().nearest([0]), "not fitted"),
        (lambda model: Neighbors(feature_weights="learn").fit([[0], [1]]), "needs labels"),
    ],
)
def test_invalid_call_is_rejected(call, message):
    with pytest.raises(KNNError, match=message):
        call(fit_neighbors(0, 1))


@for_each_search
def test_radius_limits_k_neighbors_and_replaces_k_none(search):
    rows = "1:a 2:b 3:b 9:a"
    assert fit_line_model(rows, 4, radius=3, search=search).explain([0]).scores == {"a": 1, "b": 2}
    assert fit_line_model(rows, 1, radius=3, search=search).explain([0]).scores == {"a": 1}
    assert fit_line_model(rows, None, radius=3, search=search).explain([0]).scores == {
        "a": 1,
        "b": 2,
    }


def test_model_abstains_with_no_neighbor_in_radius():
    model = fit_line_model("1:a 2:b", radius=3)
    assert (model.predict([[9]]), model.predict_proba([[9]])) == ([None], [[0, 0]])
    assert model.score([[0], [9]], "ab") == 0.5
    regressor = KNNRegressor(1, radius=3, normalize=None).fit([[1], [2]], [10, 20])
    assert regressor.predict([[0], [9]]) == [10, None]


@pytest.mark.parametrize("percentile, radius", [("40%", 1), ("41%", 2), ("80%", 4), ("100%", 8)])
def test_percentile_radius_uses_nearest_neighbor_distances(percentile, radius):
    model = fit_line_model(
        "0:a 1:a 3:a 7:a 15:a", radius=percentile
    )  # 1, 1, 2, 4 and 8 from another
    assert model.predict([[-radius], [-radius - 0.001]]) == ["a", None]


@for_each_search
@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "chebyshev", "cosine"])
def test_neighbors_equal_scikit_learn(metric, search):
    reference = pytest.importorskip("sklearn.neighbors").NearestNeighbors(metric=metric)
    table, _ = generate_table(Random(0), 320, 4)
    rows, queries, radius = table[:300], table[300:], 0.05 if metric == "cosine" else 1.7
    model = Neighbors(metric=metric, normalize=None, search=search).fit(rows)
    reference.fit(rows)
    for results, (distances, indices) in [
        ([model.nearest(x, 5) for x in queries], reference.kneighbors(queries, 5)),
        (model.graph(5), reference.kneighbors(n_neighbors=5)),
        (
            [model.within(x, radius) for x in queries],
            reference.radius_neighbors(queries, radius, sort_results=True),
        ),
    ]:
        assert [[n.index for n in row_results] for row_results in results] == list(
            map(list, indices)
        )
        assert [n.distance for row_results in results for n in row_results] == approx(
            [d for row_results in distances for d in row_results]
        )
        assert sum(map(len, results)) > 40


@pytest.mark.filterwarnings("ignore:Outlier label")
@pytest.mark.parametrize("rule, weights", [("majority", "uniform"), ("inverse", "distance")])
def test_the_radius_vote_equals_scikit_learn(rule, weights):
    reference_class = pytest.importorskip("sklearn.neighbors").RadiusNeighborsClassifier
    table, labels = generate_table(Random(1), 260, 3)
    rows, labels, queries = table[:200], labels[:200], table[200:]
    model = KNNClassifier(None, radius=0.8, rule=rule, normalize=None).fit(rows, labels)
    reference = reference_class(0.8, weights=weights, outlier_label="?").fit(rows, labels)
    assert model.predict_proba(queries) == list(
        map(approx, reference.predict_proba(queries).tolist())
    )
    abstentions = [label is None for label in model.predict(queries)]
    assert any(abstentions) and abstentions == [
        label == "?" for label in reference.predict(queries)
    ]


@pytest.mark.parametrize("search", ["auto", "kdtree", "packed"])
@pytest.mark.parametrize("radius", [3, 20, 40, 900])
def test_index_finds_every_row_within_radius(search, radius):
    model = Neighbors(normalize=None, search=search).fit([[n] for n in range(2000)])
    results = sorted(match.index for match in model.within([1000], radius))
    assert results == list(range(1000 - radius, 1001 + radius))
