"""The output of `predict`, and its checks of a batch of queries."""

import csv
import io
import json
from pathlib import Path
from random import Random

import pytest
from pytest import approx

CARS = "sex,year,kind\n" + "".join(
    f"{'male' if n % 3 else 'female'},{70 + n % 12},{'old' if n % 12 < 6 else 'new'}\n"
    for n in range(60)
)
POINTS = "x,z,y\n0,9,a\n1,8,a\n8,1,b\n9,0,b\n"


@pytest.fixture
def run_predict(cli):
    """Write a training file and a query file, and return (stdout, stderr) of `predict`."""

    def run(training_text, query_text, *options, status=0):
        Path("train.csv").write_text(training_text)
        Path("new.csv").write_text(query_text)
        return cli("predict", "train.csv", "--input", "new.csv", *options, status=status)

    return run


def parse_csv(text):
    return list(csv.DictReader(io.StringIO(text)))


def get_column(text, name):
    return [row[name] for row in parse_csv(text)]


def format_training_file(values):
    rows = [f"{value:.6g},{index % 7},{'ab'[index % 2]}\n" for index, value in enumerate(values)]
    return "amount,other,y\n" + "".join(rows)


def format_query_file(values):
    return "amount,other\n" + "".join(f"{value:.6g},3\n" for value in values)


# Output


def test_output_repeats_input_rows_in_their_dialect(run_predict):
    queries = 'Y;who;Z;x\nb;"c;d";0,5;7,5\nb;e;9;-1\n;f;9;-1\n'
    stdout, stderr = run_predict(POINTS, queries, "-k", 3)
    assert stdout.splitlines() == [
        "Y;who;Z;x;prediction;share;share_a;share_b",
        'b;"c;d";0,5;7,5;b;0,6667;0,3333;0,6667',
        "b;e;9;-1;a;0,6667;0,6667;0,3333",
        ";f;9;-1;a;0,6667;0,6667;0,3333",
    ]
    assert "2 rows with a label" in stderr
    assert json.loads(run_predict(POINTS, queries, "-k", 3, "--json")[0])["accuracy"] == 0.5
    assert "prediction  " in run_predict(POINTS, queries, "-k", 3, "--format", "text")[0]


def test_explanation_and_error_give_line_number_and_id(cli):
    Path("list.csv").write_text("My list\nname,x,y\nAl,1,\nBo,2,\n\nCy,5,a\nDi,9,b\nEd,,b\n")
    command = ["predict", "list.csv", "-k", 1, "-q", 4, "--explain"]
    stdout, _ = cli(*command)
    assert "line 6 (Cy): sqrt(" in stdout
    assert "row 0" not in stdout
    [neighbor] = json.loads(cli(*command, "--json")[0])["neighbors"]
    assert (neighbor["index"], neighbor["line"], neighbor["id"]) == (0, 6, "Cy")
    _, stderr = cli(*command, "--missing", "error", status=2)
    assert "line 8 (Ed)" in stderr.splitlines()[-1]


def test_each_class_has_a_probability_column(run_predict):
    stdout, _ = run_predict("x,y\n1,a\n2,b\n3,b\n4,b\n9,c\n", "x\n1\n", "-k", 4)
    assert stdout == "x,prediction,share,share_a,share_b,share_c\n1,b,0.75,0.25,0.75,0\n"


@pytest.mark.parametrize("class_count, column_count", [(10, 13), (11, 3)])
def test_probability_columns_are_limited_to_ten_classes(run_predict, class_count, column_count):
    training_text = "x,y\n" + "".join(f"{n},c{n}\n" for n in range(class_count))
    [row] = parse_csv(run_predict(training_text, "x\n1\n")[0])
    assert len(row) == column_count


def test_class_weights_change_share_but_not_probabilities(run_predict):
    arguments = "x,y\n0,a\n1,a\n2,a\n3,b\n", "x\n1.9\n", "-k", 3, "--class-weights", "balanced"
    # The scores are 2 * 2/3 for a and 1 * 2 for b, from two votes and one.
    assert run_predict(*arguments)[0].splitlines()[1] == "1.9,b,0.6,0.6667,0.3333"
    [record] = json.loads(run_predict(*arguments, "--json", "--explain")[0])["predictions"]
    assert record["scores"] == [
        {"label": "a", "score": approx(4 / 3), "probability": approx(2 / 3)},
        {"label": "b", "score": 2, "probability": approx(1 / 3)},
    ]


@pytest.mark.parametrize(
    "rule, ridge", [("local_linear", 0.1), ("local_linear:0.3", 0.3), ("local-linear:1e-3", 0.001)]
)
def test_local_linear_takes_a_ridge_argument(run_predict, rule, ridge):
    options = "--regress", "-k", 3, "--rule", rule
    stdout, _ = run_predict("x,y\n0,0\n1,10\n2,20\n3,30\n", "x\n3.5\n", *options)
    centroid = 2.5098  # of 1, 2 and 3, under the gaussian weights
    expected = 10 * centroid + (3.5 - centroid) * 10 / (1 + ridge)
    assert float(*get_column(stdout, "prediction")) == approx(expected, abs=1e-3)


def test_haversine_measures_across_the_antimeridian(cli):
    Path("ports.csv").write_text("lat,lon,port\n0,-179.5,east\n0,177,west\n1,170,west\n")
    cli("fit", "ports.csv", "-k", 1, "--metric", "haversine", "-o", "model.json")
    result = json.loads(cli("predict", "model.json", "-q", "0,179.5", "--json", "--explain")[0])
    assert result["prediction"] == "east"
    assert result["neighbors"][0]["distance"] == approx(111.195, abs=1e-3)


def test_abstention_is_an_empty_field(cli, run_predict):
    options = "-k1", "--radius", 1
    stdout, stderr = run_predict("x,y\n1,a\n2,b\n", "x,y\n1,a\n900,a\n990,b\n", *options)
    assert get_column(stdout, "prediction") == ["a", "", ""]
    assert get_column(stdout, "share") == ["1", "", ""]
    assert "abstained on 2 rows" in stderr
    assert cli("predict", "train.csv", *options, "-q", 9, "-q", 1)[0] == "\na\n"


# Rows that cannot be predicted


@pytest.mark.parametrize("invalid_line", [",,", "P2,,", "P2,4", "P2,1,2,3", "P2,seven,1"])
def test_invalid_row_gets_an_output_row_with_a_warning(run_predict, invalid_line):
    queries = f"name,x,z\nP1,0,9\n{invalid_line}\nP3,9,1\nP4,8,2\n"
    stdout, stderr = run_predict(POINTS, queries, "-k", 1)
    assert get_column(stdout, "prediction") == ["a", "", "b", "b"]
    assert get_column(stdout, "share_a") == ["1", "", "0", "0"]
    assert [bool(text) for text in get_column(stdout, "warning")] == [False, True, False, False]
    assert "line 3" in stderr


@pytest.mark.parametrize(
    "row, options, reason",
    [
        ("0,0", ["--metric", "cosine"], "cosine"),
        ("91,0", ["--metric", "haversine"], "91"),
        ("4,", ["--missing", "error"], "--missing fill"),
    ],
)
def test_row_that_the_model_rejects_abstains_with_the_reason(run_predict, row, options, reason):
    arguments = POINTS, f"x,z\n0,9\n{row}\n9,1\n{row}\n8,1\n", "-k", 1, *options
    records = json.loads(run_predict(*arguments, "--json")[0])["predictions"]
    assert [record["prediction"] for record in records] == ["a", None, "b", None, "b"]
    assert reason in records[1]["warning"]
    assert records[3]["warning"] == records[1]["warning"]
    sections = run_predict(*arguments, "--explain")[0].split("--- line ")
    assert sections[2].startswith("3 ---\nPrediction: none")
    assert reason in sections[2]


def test_typed_queries_fail_only_if_all_are_invalid(cli):
    Path("train.csv").write_text(POINTS)
    command = "predict", "train.csv", "-k", 1, "--metric", "cosine", "-q", "0,0"
    assert cli(*command, "-q", "9,1")[0] == "\nb\n"
    assert "cosine" in cli(*command, status=2)[1].splitlines()[-1]


# Batches that are unlike the training set


@pytest.mark.parametrize(
    "queries, fragments",
    [
        ("M,71\nF,75\nmale,80\n", ["'sex'", "'M'", "'female', 'male'"]),
        ("male,1971\nmale,1975\nmale,\n", ["'year'", "1971", "70 to 81"]),
        ("male,0.71\nmale,0.75\n", ["'year'", "0.71", "70 to 81"]),
        ("male,\nfemale,\nmale,\n", ["'year'", "3 of 3"]),
        (",71\n,75\n", ["'sex'", "2 of 2"]),
    ],
)
def test_mostly_unusual_feature_is_an_error_unless_allowed(run_predict, queries, fragments):
    stdout, stderr = run_predict(CARS, "sex,year\n" + queries, status=2)
    assert stdout == ""
    assert all(text in stderr.splitlines()[-1] for text in [*fragments, "--allow-unusual"])
    stdout, stderr = run_predict(CARS, "sex,year\n" + queries, "--allow-unusual")
    assert get_column(stdout, "warning")[0]
    assert all(get_column(stdout, "prediction"))


DISTRIBUTIONS = {
    "uniform": lambda random: random.uniform(1613, 4997),
    "lognormal": lambda random: random.lognormvariate(10, 1),
    "centered": lambda random: random.gauss(0, 50),
    "negative": lambda random: -random.uniform(100, 900),
    "zero-inflated": lambda random: random.choice([0, random.expovariate(1e-4)]),
}


@pytest.mark.parametrize("name", DISTRIBUTIONS)
@pytest.mark.parametrize("factor, status", [(0.001, 2), (1, 0), (1000, 2)])
def test_change_of_units_is_an_error_in_both_directions(run_predict, name, factor, status):
    random, sample = Random(0), DISTRIBUTIONS[name]
    training_text = format_training_file(sample(random) for _ in range(200))
    query_text = format_query_file(factor * sample(random) for _ in range(40))
    _, stderr = run_predict(training_text, query_text, status=status)
    assert ("--allow-unusual" in stderr) == (status == 2)


@pytest.mark.parametrize(
    "queries",
    [
        [1.8, 5.1],  # in thousands
        [pounds / 2.2046 for pounds in range(1700, 5000, 200)],
        [pounds * 2.2046 for pounds in range(1700, 5000, 200)],
    ],
)
def test_other_units_are_detected_within_a_few_standard_deviations(run_predict, queries):
    training_text = format_training_file(Random(0).sample(range(1613, 4998), 100))
    _, stderr = run_predict(training_text, format_query_file(queries), status=2)
    assert "'amount'" in stderr.splitlines()[-1]


@pytest.mark.parametrize(
    "queries",
    [range(101, 131), range(101, 151, 5), range(1, 11), range(90, 101), [0, 0, 0], [50] * 9],
    ids=["continuation", "sparse continuation", "lowest", "highest", "zeros", "constant"],
)
def test_subset_or_continuation_of_the_training_range_has_no_warning(run_predict, queries):
    training_text = format_training_file(Random(0).sample(range(1, 101), 100))
    stdout, _ = run_predict(training_text, format_query_file(queries), "--keep", "amount")
    assert "warning" not in stdout


def test_few_unusual_rows_get_warnings(cli, run_predict):
    stdout, _ = run_predict(CARS, "sex,year\nM,1971\nmale,85\nfemale,66\nother,75\nmale,70\n")
    warnings = get_column(stdout, "warning")
    assert ["sex" in warning for warning in warnings] == [True, False, False, True, False]
    assert ["year" in warning for warning in warnings] == [True, False, False, False, False]
    assert "1971" in cli("predict", "train.csv", "-q", "male,1971")[1]


def test_later_years_have_no_warning(run_predict):
    assert "warning" not in run_predict(CARS, "sex,year\nmale,83\nmale,84\nmale,90\n")[0]


@pytest.mark.parametrize("step", [1, 9], ids=["dense", "sparse"])
def test_unseen_categories_have_no_warning_if_training_had_many_singletons(run_predict, step):
    notes = [f"note {n}" if n % step == 0 else "" for n in range(200)]
    rows = [f"{n % 7},{note},{'ab'[n % 2]}\n" for n, note in enumerate(notes)]
    queries = "x,note\n1,late\n2,lost\n3,\n"
    assert "warning" not in run_predict("x,note,y\n" + "".join(rows), queries, "--keep", "note")[0]


def test_missing_feature_is_imputed_for_one_row_or_if_common_in_training(run_predict):
    assert "1 in 'year'" in run_predict(CARS, "sex,year\nmale,\n")[1]
    rows = [f"{n % 7},{n * 3 % 11 if n % 5 < 3 else ''},{'ab'[n % 2]}\n" for n in range(50)]
    _, stderr = run_predict("x,z,y\n" + "".join(rows), "x,z\n1,\n2,\n3,\n")
    assert "3 in 'z'" in stderr


def test_missing_value_markers_may_be_negative_or_name_a_column(run_predict):
    files = "a,b,y\n-999,0,0\n-1,4,1\n0,6,1\n", "a,b\n0,0\n"
    _, stderr = run_predict(*files, "-k1", "--missing-values", "-999,-1", "--missing-values", "b=0")
    assert "train.csv: imputed 3 missing values: 2 in 'a', 1 in 'b'" in stderr
    assert "new.csv: imputed 1 missing value: 1 in 'b'" in stderr
    _, stderr = run_predict(*files, "-k1", "--missing-values", "0", status=2)
    assert "--missing-values a=0" in stderr


@pytest.mark.parametrize("indicator", ["x", "1"])
def test_blank_in_an_indicator_column_is_not_imputed(run_predict, indicator):
    training_text = "member,age,y\n" + f"{indicator},30,in\n" * 5 + ",31,out\n" * 3 + ",30,out\n"
    stdout, stderr = run_predict(training_text, f"member,age\n,30\n{indicator},30\n", "-k", 1)
    assert get_column(stdout, "prediction") == ["out", "in"]
    assert get_column(stdout, "share") == ["1", "1"]
    assert "imputed" not in stderr


# Scores of labeled queries


def test_labeled_queries_get_classification_scores(run_predict):
    files = "x,y\n1,no\n9,yes\n", "x,y\n0,no\n1.5,no\n2,no\n3,yes\n10,yes\n8,\n"
    _, stderr = run_predict(*files, "-k", 1)
    assert "5 rows with a label" in stderr
    assert "Confusion" in stderr
    result = json.loads(run_predict(*files, "-k", 1, "--json")[0])
    assert (result["rows"], result["labeled_rows"], result["accuracy"]) == (6, 5, 0.8)
    assert (result["recall"], result["confusion"]) == ([1, 0.5], [[3, 0], [1, 1]])


def test_labeled_queries_get_regression_scores(run_predict):
    stdout, _ = run_predict("x,y\n1,10\n9,20\n", "x,y\n0,13\n8,16\n", "-k1", "--regress", "--json")
    result = json.loads(stdout)
    assert (result["mae"], result["rmse"]) == (3.5, approx(12.5**0.5))


def test_predictions_are_written_if_the_model_abstains_on_every_labeled_row(run_predict):
    options = "-k1", "--radius", 1, "--regress"
    stdout, stderr = run_predict("x,y\n1,5\n2,7\n", "x,y\n9,7\n1,\n", *options)
    assert get_column(stdout, "prediction") == ["", "5"]
    assert "no RMSE" in stderr


@pytest.mark.parametrize("first, second", [("0", "1"), ("N", "Y")])
def test_labels_that_match_no_class_are_an_error_unless_allowed(run_predict, first, second):
    files = "x,y\n1,no\n9,yes\n", f"x,y\n2,{first}\n8,{second}\n"
    error = run_predict(*files, "-k", 1, status=2)[1].splitlines()[-1]
    assert all(text in error for text in (first, second, "'no', 'yes'", "--allow-unusual"))
    result = json.loads(run_predict(*files, "-k", 1, "--allow-unusual", "--json")[0])
    assert [record["prediction"] for record in result["predictions"]] == ["no", "yes"]
    assert "accuracy" not in result


def test_one_unknown_label_counts_as_an_error(run_predict):
    stdout, _ = run_predict("x,y\n1,no\n9,yes\n", "x,y\n2,no\n8,maybe\n", "-k", 1, "--json")
    assert json.loads(stdout)["accuracy"] == 0.5


def test_training_rows_are_counted_and_excluded_from_the_score(run_predict):
    stdout, stderr = run_predict(POINTS, POINTS + "1,9,b\n8,0,b\n", "-k", 1, "--json")
    result = json.loads(stdout)
    assert (result["labeled_rows"], result["rows_in_model"], result["accuracy"]) == (6, 4, 0.5)
    assert len(result["predictions"]) == 6
    assert "4 of them in the training set" in stderr


def test_training_file_gets_no_score_from_its_saved_model(cli):
    Path("train.csv").write_text("x,size,y\n1,low,a\n,high,b\n3,high,b\n")
    cli("fit", "train.csv", "-k", 1, "--ordered", "size=low,high", "-o", "model.json")
    result = json.loads(cli("predict", "model.json", "-i", "train.csv", "--json")[0])
    assert (result["rows_in_model"], result["accuracy"]) == (3, None)


def test_chance_duplicates_of_discrete_features_are_scored(run_predict):
    stdout, _ = run_predict(
        CARS, "sex,year,kind\nmale,71,old\nmale,80,new\nmale,71,new\n", "--json"
    )
    result = json.loads(stdout)
    assert (result["rows_in_model"], result["accuracy"]) == (2, approx(2 / 3))


# Options


def test_fractional_label_requires_regress_or_no_regress(cli):
    command = ["predict", "iris", "--label", "petal_width", "-k1", "-q", "7,3.2,4.7,versicolor"]
    _, stderr = cli(*command, status=2)
    assert "--regress" in stderr
    assert "--no-regress" in stderr
    assert cli(*command, "--no-regress")[0] == "1.4\n"


@pytest.mark.parametrize("override", ["--min-share 0.9", "--radius 50%", "--radius none"])
def test_saved_model_accepts_new_radius_or_min_share(cli, override):
    hyperparameters = ["--feature-weights", "learn", "--radius", "60%", "-k", 9]
    cli("fit", "iris", *hyperparameters, "-o", "model.json")
    Path("new.csv").write_text("".join(f"6,2.8,{n / 10},1.6\n" for n in range(30, 70)))
    options = ["--input", "new.csv", *override.split()]
    stdout, _ = cli("predict", "model.json", *options)
    assert stdout == cli("predict", "iris", *hyperparameters, *options)[0]
    assert stdout != cli("predict", "model.json", "--input", "new.csv")[0]


def test_saved_model_without_k_rejects_radius_none(cli):
    cli("fit", "iris", "-k", "none", "--radius", 1, "-o", "model.json")
    _, stderr = cli("predict", "model.json", "-q", "5,3,1,1", "--radius", "none", status=2)
    assert "--radius none" in stderr


@pytest.mark.parametrize(
    "query, is_suggested", [("6,1,2,9,4,7,1,4", True), ("6,1;2,9", False), ("6,2", False)]
)
def test_semicolons_are_suggested_only_if_decimal_commas_could_be_the_cause(
    cli, query, is_suggested
):
    assert ("semicolons" in cli("predict", "iris", "-q", query, status=2)[1]) == is_suggested


def test_saved_model_accepts_new_class_weights(cli):
    Path("train.csv").write_text("x,y\n0.5,no\n1.5,no\n2.5,yes\n")
    cli("fit", "train.csv", "-k", "3", "--output", "model.json")
    assert cli("predict", "model.json", "--query", "1")[0] == "no\n"
    assert cli("predict", "model.json", "--query", "1", "--class-weights", "yes=3")[0] == "yes\n"


@pytest.mark.parametrize("rule, is_suggested", [("majority", True), ("cap", False)])
def test_thresholds_suggest_class_weights_only_if_rule_supports_them(
    run_predict, rule, is_suggested
):
    random = Random(0)
    training_text, query_text = [
        "x,y\n" + "".join(f"{random.gauss(n % 2, 1):.3f},{'ab'[n % 2]}\n" for n in range(80))
        for _ in range(2)
    ]
    _, stderr = run_predict(training_text, query_text, "--rule", rule)
    assert "thresholds" in stderr
    assert ("--class-weights" in stderr) == is_suggested
