"""Exported models predict as the library does, on CPython and on each MicroPython."""

from datetime import date
from random import Random

import pytest
from pytest import approx
from support import METRICS, fit_line_model, generate_table

from pureknn import KNNClassifier, KNNRegressor, datasets
from pureknn.export import export_model
from pureknn.export.model_writer import CLASSIFIER_RULES, VOTE_RULES
from pureknn.tables import read_csv
from tests.export.runtimes import (
    ARM,
    FLOAT30,
    FLOAT32,
    FLOAT64,
    build_batch_script,
    run_process,
    run_script,
)

TIMESTAMP = 1_799_400_000


@pytest.fixture
def verify_export(path, run_everywhere):
    """Export a model, assert its predictions on each runtime, and return the export's report."""

    def verify(model, queries, expected=None, **options):
        report = export_model(model, path, **options)
        expected = model.predict(queries) if expected is None else expected
        for predictions in run_everywhere(build_batch_script(queries), report.needs_doubles):
            assert predictions == (approx(expected, abs=0.01) if model.regress else expected)
        return report

    return verify


@pytest.mark.parametrize("runtime, bits", [(FLOAT32, 24), (ARM, 24), (FLOAT30, 22), (FLOAT64, 53)])
def test_runtime_has_expected_significand_size(program, tmp_path, runtime, bits):
    code = "print(max([n for n in range(60) if 1.0 + 0.5 ** n > 1]) + 1)"
    assert run_script(program(runtime), tmp_path, code) == [bits]


def build_random_model(random, rule=None):
    """Return a model with random data and hyperparameters, and queries for it."""
    choose = random.choice
    categorical_count = choose([0, 0, 1, 2])
    distribution = choose(["smooth", "tied", "tied"])
    shape = random.randint(2, 5), distribution, categorical_count, random.random() < 0.3
    rows, labels = generate_table(random, 40, *shape)
    rows[30:] = choose([rows[30:], rows[:1] * 10])
    metrics = [metric for metric in METRICS if metric != "cosine" or not categorical_count]
    metric = choose(["euclidean"] * 4 + ["mahalanobis", *metrics])
    is_regression = rule == "local_linear" or random.random() < 0.15
    rule = rule or choose(VOTE_RULES if is_regression else CLASSIFIER_RULES)
    radius = choose([None, None, None, "70%"])
    parameters = {
        "k": choose([1, 2, 3, 5, 8, None] if radius else [1, 2, 3, 5, 8]),
        "rule": rule,
        "metric": metric,
        "normalize": None if metric == "cosine" else choose([None, "zscore", "minmax"]),
        "ties": choose(["keep", "keep", "first"]),
        "missing": "fill",
        "radius": radius,
    }
    if metric not in ("chebyshev", "cosine", "mahalanobis"):
        parameters["feature_weights"] = choose([None, None, {0: 0.3}, {1: 0}])
    if is_regression:
        model = KNNRegressor(**parameters).fit(rows, range(40))
    else:
        parameters["min_share"] = choose([None, None, 0.6])
        if rule in (*VOTE_RULES, "ldknn"):
            parameters["class_weights"] = choose([None, "balanced", {"b": 2}])
        model = KNNClassifier(**parameters).fit(rows, labels)
    return model, generate_table(random, 12, *shape)[0] + rows[:4]


@pytest.mark.parametrize(
    "seed, rule", [(seed, None) for seed in range(50)] + [(n, "local_linear") for n in range(14)]
)
def test_random_model_agrees_with_library(seed, rule, verify_export, program):
    if seed >= 14:  # these are worth their time only with a board's floats
        program(FLOAT32)
    random = Random(seed)
    model, queries = build_random_model(random, rule)
    verify_export(model, queries, rows_file=random.random() < 0.3, viper=random.random() < 0.4)


@pytest.mark.parametrize("rule", CLASSIFIER_RULES)
def test_small_continuous_table_agrees_with_library(rule, verify_export, path):
    rows, labels = generate_table(Random(0), 120, 3, "smooth", 0, True)
    model = KNNClassifier(rule=rule, missing="fill").fit(rows[:80], labels[:80])
    verify_export(model, rows[70:])
    assert "\nFEATURES = " in path.read_text()


def test_local_linear_extrapolates_along_slope(verify_export):
    """The weighted mean is 25.098 at x = 2.5098, and the slope is 10 / (1 + ridge)."""
    model = KNNRegressor(3, rule="local_linear", normalize=None)
    model.fit([[0], [1], [2], [3]], [0, 10, 20, 30])
    assert not verify_export(model, [[3.5]], [34.0998]).needs_doubles


def test_local_linear_with_ridge_and_categories_needs_no_doubles(verify_export, more_probes):
    table = datasets.load_penguins()
    rows = [row for row in table.rows if None not in row]
    inputs = [[*row[:2], *row[3:]] for row in rows]
    model = KNNRegressor(20, rule="local_linear(0.3)")
    model.fit(inputs[::2], [row[2] for row in rows[::2]])
    assert not verify_export(model, inputs[1::16]).needs_doubles


def split_and_fit(table, **parameters):
    """Fit a classifier on two thirds of a table, and return it with the other rows."""
    indices = [index for index in range(len(table.rows)) if index % 3]
    model = KNNClassifier(missing="fill", **parameters)
    model.fit([table.rows[index] for index in indices], [table.labels[index] for index in indices])
    return model, table.rows[::3]


@pytest.mark.parametrize("normalize", ["zscore", "minmax"])
@pytest.mark.parametrize("rule", ["inverse", "cap"])
def test_cosine_on_scaled_rows_needs_no_doubles(normalize, rule, iris, verify_export, more_probes):
    model, queries = split_and_fit(iris, metric="cosine", normalize=normalize, rule=rule)
    assert not verify_export(model, [*queries, (5.0, None, 4.0, None)]).needs_doubles


@pytest.mark.parametrize("normalize", ["zscore", None])
@pytest.mark.parametrize("rule", ["inverse", "local_center"])
def test_mahalanobis_on_offset_grid_needs_no_doubles(
    normalize, rule, verify_export, set_probe_count, program
):
    program(FLOAT32)
    set_probe_count(1000)  # exact ties are rare
    random = Random(0)
    rows = [[round(random.uniform(1012, 1014), 1), random.randint(0, 9)] for _ in range(200)]
    labels = [pressure - 1014 + wind / 5 + random.gauss(0, 0.5) < 0 for pressure, wind in rows]
    model = KNNClassifier(3, rule=rule, metric="mahalanobis", normalize=normalize)
    assert not verify_export(model.fit(rows[:150], labels[:150]), rows[150:]).needs_doubles


def test_cosine_on_offset_grid_needs_no_doubles(verify_export, more_probes):
    random = Random(0)
    rows = [[round(random.gauss(mean, 0.5), 1) for mean in (1013, 20, 50)] for _ in range(120)]
    model = KNNRegressor(rule="dudani", metric="cosine", normalize="zscore")
    assert not verify_export(model.fit(rows[:90], range(90)), rows[90:]).needs_doubles


@pytest.mark.parametrize("in_integers", [True, False])
def test_mahalanobis_preserves_duplicates_and_ties(in_integers, verify_export, monkeypatch):
    if not in_integers:
        monkeypatch.setattr("pureknn.export.model_writer.INTEGER_METRICS", [])
    random = Random(0)
    rows = [[random.randrange(200, 230) / 10, random.randrange(2)] for _ in range(60)]
    model = KNNClassifier(1, metric="mahalanobis").fit(rows, random.choices("abc", k=len(rows)))
    queries = [[tenths / 10, button] for tenths in range(200, 230) for button in (0, 1)]
    report = verify_export(model, queries)
    assert (report.in_integers, report.needs_doubles) == (in_integers, False)


@pytest.mark.parametrize("name", ["iris", "penguins"])
@pytest.mark.parametrize("rule", CLASSIFIER_RULES)
def test_bundled_data_set_agrees_in_integers(name, rule, verify_export, program):
    program(FLOAT32)
    model, queries = split_and_fit(getattr(datasets, f"load_{name}")(), rule=rule)
    assert verify_export(model, queries[:50]).in_integers


@pytest.mark.parametrize("parameters", [{"metric": "mahalanobis"}, {"feature_weights": "learn"}])
def test_learned_metric_agrees_in_integers(parameters, verify_export, iris):
    assert verify_export(*split_and_fit(iris, **parameters), viper=True).in_integers


@pytest.mark.parametrize(
    "name, rule",
    [(name, rule) for name in ("haberman.csv", "glass.csv") for rule in ("dudani", "lpc", "ldknn")]
    + [(name, "majority") for name in ("Vehicle.csv", "german.csv", "sonar.csv", "ecoli.csv")],
)
def test_uci_data_set_needs_no_doubles(data, name, rule, verify_export):
    model, queries = split_and_fit(read_csv(data / name), rule=rule)
    assert not verify_export(model, queries[:120], viper=rule != "lpc").needs_doubles


@pytest.mark.parametrize("options", [{}, {"viper": True}], ids=["python", "viper"])
class TestEdgeCases:
    def test_tie_far_from_zero_is_preserved(self, verify_export, options):
        model = fit_line_model("1013.0:a 1013.2:b 1013.2:b 1020.0:c", normalize="zscore")
        assert not verify_export(model, [[1013.1]], ["b"], **options).needs_doubles

    def test_fine_grid_far_from_zero_needs_no_doubles(self, verify_export, options):
        random = Random(0)
        rows = [[round(random.gauss(1013, 0.3), 2)] for _ in range(400)]
        labels = ["high" if value + random.gauss(0, 0.2) > 1013 else "low" for (value,) in rows]
        model = KNNClassifier().fit(rows[:200], labels[:200])
        assert not verify_export(model, rows[200:], **options).needs_doubles

    def test_booleans_are_accepted_as_numbers(self, verify_export, options):
        model = KNNClassifier(1).fit([[0, 50], [1, 50]], ["up", "down"])
        verify_export(model, [[True, 50], [False, 51]], ["down", "up"], **options)

    def test_model_fitted_on_booleans_accepts_booleans(self, verify_export, options):
        model = KNNClassifier(1).fit([[False, 50], [True, 51]], ["up", "down"])
        verify_export(model, [[True, 51], [False, 50]], ["down", "up"], **options)

    def test_all_duplicates_of_query_vote(self, verify_export, options):
        verify_export(fit_line_model("0.5:a 0.8:a 0.8:b 0.8:b"), [[0.8]], ["b"], **options)

    def test_all_rows_tied_with_kth_neighbor_vote(self, verify_export, options):
        circle = [[x, y] for x in range(-25, 26) for y in range(-25, 26) if x * x + y * y == 625]
        model = KNNClassifier(1, normalize=None).fit(circle, "a" * 9 + "b" * 11)
        verify_export(model, [[0, 0]], ["b"], **options)

    def test_distant_queries_do_not_overflow(self, iris, verify_export, options):
        values = [sign * 1.7**power for power in range(2, 16) for sign in (1, -1)]
        queries = [[5, 3, value, 1] for value in values] + [[value] * 4 for value in values]
        verify_export(KNNClassifier(1).fit(iris.rows, iris.labels), queries, **options)


def test_codes_ranks_and_dict_rows_are_accepted(path, run_everywhere):
    rows = [{"zip": 7, "size": "low"}, {"zip": 9, "size": "high"}, {"zip": 9, "size": "low"}]
    model = KNNClassifier(1, categorical=["zip"], ordered={"size": ["low", "mid", "high"]})
    export_model(model.fit(rows, "abc"), path)
    queries = [{"size": "low", "zip": 7.0}, ["9", "high"], [9, "low"]]
    for output in run_everywhere(f"import model\nprint(list(map(model.predict, {queries})))"):
        assert output == [["a", "b", "c"]]


def test_dates_are_given_as_days_since_1970(verify_export):
    model = KNNClassifier(1).fit([[date(2024, 1, 1)], [date(2024, 2, 1)]], "ab")
    verify_export(model, [[19723 + 15], [19723 + 16]], ["a", "b"])


@pytest.mark.parametrize("normalize", [None, "zscore"])
def test_unix_seconds_need_no_doubles(normalize, verify_export):
    model = fit_line_model(
        f"{TIMESTAMP}:a {TIMESTAMP + 3}:b {TIMESTAMP + 10}:c", normalize=normalize
    )
    queries = [[TIMESTAMP + 1], [TIMESTAMP + 2], [TIMESTAMP + 9]]
    report = verify_export(model, queries, ["a", "b", "c"])
    assert (report.needs_doubles, report.integer_features) == (False, (0,))


def generate_positions(scale):
    """Return GPS positions within 100 m, in degrees times `scale`, each with a temperature."""
    random = Random(0)
    rows, labels = [], []
    for _ in range(160):
        north, east = random.randrange(9000), random.randrange(9000)
        latitude, longitude = 377_749_000 + north, -1_224_194_000 + east
        if scale == 1:
            latitude, longitude = latitude / 1e7, longitude / 1e7
        rows.append({"lat": latitude, "lon": longitude, "celsius": random.randrange(15, 25)})
        labels.append("door" if north + east + random.gauss(0, 2000) > 9000 else "shed")
    return rows, labels


@pytest.mark.parametrize(
    "parameters, options",
    [
        ({}, {}),
        ({"rule": "inverse"}, {"rows_file": True}),
        ({"rule": "cap"}, {"viper": True}),
        ({"metric": "mahalanobis"}, {}),
        ({"metric": "minkowski(3)", "missing": "fill"}, {}),
    ],
)
def test_integer_gps_positions_need_no_doubles(parameters, options, verify_export, set_probe_count):
    set_probe_count(200)
    rows, labels = generate_positions(10**7)
    model = KNNClassifier(**parameters).fit(rows[:100], labels[:100])
    report = verify_export(model, [list(row.values()) for row in rows[100:]], **options)
    assert (report.needs_doubles, report.integer_features) == (False, ("lat", "lon"))
    assert "'lat', 'lon' as an int" in str(report)


@pytest.mark.parametrize("runtime", [FLOAT32, FLOAT30])
def test_board_rejects_float_for_large_integer_feature(runtime, program, path):
    export_model(fit_line_model(f"{TIMESTAMP}:a {TIMESTAMP + 3}:b"), path)
    result = run_process(program(runtime), path.parent, build_batch_script([[TIMESTAMP + 3.0]]))
    assert "('feature must be an int', 0)" in result.stdout + result.stderr


def test_export_that_needs_doubles_names_features_and_remedy(path, program, set_probe_count):
    set_probe_count(200)
    report = export_model(KNNClassifier().fit(*generate_positions(1)), path)
    assert (report.needs_doubles, report.imprecise_features) == (True, ("lat", "lon"))
    result = run_process(program(FLOAT32), path.parent, "import model")
    for message in str(report), result.stdout + result.stderr:
        assert "64-bit floats" in message and "'lat', 'lon'" in message and "integers" in message


@pytest.mark.parametrize("magnitude", [1e90, 1e-90])
def test_values_beyond_32_bit_range_use_doubles(magnitude, verify_export):
    model = fit_line_model(f"{3 * magnitude}:a {magnitude}:b", 2, rule="inverse_square")
    report = verify_export(model, [[0], [4 * magnitude]], ["b", "a"])
    assert (report.bits, report.imprecise_features) == (64, (0,))


def test_labels_and_feature_names_are_never_executed(path, run_everywhere):
    labels = ["'); raise SystemExit #", '"""\nraise SystemExit', "é\\", (1, "a"), 0.5, True]
    labels += ["a long label, (with 'brackets' and \"quotes\") " * 4]
    rows = [{"\nraise SystemExit": n, "coding: rot13": "'"} for n in range(7)]
    model = KNNClassifier(1, class_weights={labels[1]: 2})
    export_model(model.fit(rows, labels), path)
    for predictions in run_everywhere(build_batch_script([row.values() for row in rows])):
        assert repr(predictions) == repr(labels)


@pytest.mark.parametrize("rule", ["inverse", "cap"])
def test_shares_and_neighbors_agree_with_library(rule, iris, path, run_everywhere):
    model = KNNClassifier(3, rule=rule, radius=2).fit(iris.rows, iris.labels)
    export_model(model, path, extras=("shares", "neighbors"))
    query = [6.0, 2.7, 5.0, 1.6]
    code = f"import model\nfor row in {query}, [9, 9, 9, 9]:\n"
    code += "    print(model.shares(row))\n    print(model.neighbors(row))"
    expected_shares = dict(zip(model.classes_, model.predict_proba([query])[0]))
    expected_neighbors = [
        (index, approx(distance, 1e-4), label) for index, distance, label in model.neighbors(query)
    ]
    for shares, neighbors, distant_shares, distant_neighbors in run_everywhere(code):
        assert shares == approx(expected_shares, 1e-4)
        assert neighbors == expected_neighbors
        assert (distant_shares, distant_neighbors) == (dict.fromkeys(model.classes_, 0), [])


def test_class_weights_change_prediction_but_not_shares(path, run_everywhere):
    """The neighbors are a, a and b. The weighted scores are a 4/3 and b 2."""
    export_model(
        fit_line_model("0:a 1:a 2:a 3:b", 3, class_weights="balanced"), path, extras="shares"
    )
    for output in run_everywhere(
        "import model\nprint((model.predict([1.9]), model.shares([1.9])))"
    ):
        assert output == [("b", approx({"a": 2 / 3, "b": 1 / 3}, 1e-4))]
