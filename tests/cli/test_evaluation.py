"""The commands that cross-validate: `evaluate`, `compare` and `tune`."""

import csv
import io
import json
import re
import shlex
import sys
from pathlib import Path
from random import Random

import pytest
from pytest import approx

from pureknn import KNNClassifier
from pureknn.datasets import load_penguins
from pureknn.evaluate import cross_validate
from pureknn.storage import load


def write_visits(id_name):
    """Write 30 subjects x 4 visits. Height identifies a subject, and adjacent ones differ in y."""
    lines = [f"{id_name},height,y"]
    for subject in range(30):
        for visit in range(4):
            lines.append(f"{subject},{150 + subject + visit / 100},{'ab'[subject % 2]}")
    Path("visits.csv").write_text("\n".join(lines))


def test_evaluate_equals_cross_validate(cli):
    table = load_penguins()
    expected = cross_validate(KNNClassifier(missing="fill"), table.rows, table.labels, 4, 2, 7)
    options = "--folds", 4, "--repeats", 2, "--seed", 7
    result = json.loads(cli("evaluate", "penguins", "--json", *options)[0])
    assert (result["accuracy"], result["rows"]) == (expected.accuracy, 344)
    assert "leave-one-out" in cli("evaluate", "iris", "--folds", "loo", "--csv")[0]


def test_compare_tries_only_votes_on_categorical_features(cli):
    result = json.loads(cli("compare", "penguins", "--ks", "1-3,7", "--json")[0])
    votes = ["majority", "inverse", "inverse_square", "dudani", "gaussian"]
    assert list(result["accuracies"]) == votes
    assert list(result["accuracies"]["dudani"]) == ["1", "2", "3", "7"]
    assert result["nested"] == approx(result["best"]["score"], abs=0.02)


def test_compare_runs_paper_protocol(cli):
    Path("small.csv").write_text("x,y\n" + "".join(f"{n * 7 % 23},{n % 2}\n" for n in range(20)))
    assert "10 repeats" in cli("compare", "small.csv", "--paper", "--nested", 0)[0]


def test_regress_option_applies_to_evaluate_compare_and_predict(cli):
    options = ["iris", "--regress", "--label", "petal_width"]
    assert json.loads(cli("evaluate", *options, "--json")[0])["r2"] > 0.9
    assert "RMSE" in cli("compare", *options, "--ks", "1-4")[0]
    assert cli("predict", *options, "-k", 1, "-q", "7,3.2,4.7,versicolor")[0] == "1.4\n"


def test_detected_groups_stay_in_one_fold(cli):
    write_visits("patient_id")

    def compute_accuracy(*options):
        return json.loads(cli("evaluate", "visits.csv", "-k", 1, "--json", *options)[0])["accuracy"]

    assert compute_accuracy() == compute_accuracy("--folds", 5) < 0.5
    assert compute_accuracy() == compute_accuracy("--group", "patient_id")
    assert compute_accuracy("--folds", "loo") < 0.5
    assert compute_accuracy("--drop", "patient_id") == 1
    assert "same 'patient_id'" in cli("evaluate", "visits.csv")[1]


def test_tune_saves_model_when_report_cannot_be_written(cli, monkeypatch):
    monkeypatch.setattr(sys, "stdout", None)
    cli("tune", "iris", "--no-estimate", "-k", 3, "-o", "model.json", status=2)
    assert load("model.json").k == 3


def test_condense_is_scored_on_folds_that_keep_detected_groups_together(cli):
    write_visits("patient_id")

    def get_first_accuracy(*options):
        stdout, _ = cli("export", "visits.csv", "-k", 1, "--condense", "-o", "model.py", *options)
        return float(re.search(r"before .* ([\d.]+)%", stdout)[1])

    assert get_first_accuracy() < 50
    assert get_first_accuracy("--drop", "patient_id") == 100


def test_compare_tries_only_votes_under_haversine(cli):
    Path("sites.csv").write_text(
        "lat,lon,y\n" + "".join(f"{n * 7 % 23}.5,{n * n % 17},{'ab'[n % 2]}\n" for n in range(20))
    )
    result = json.loads(cli("compare", "sites.csv", "--metric", "haversine", "-k", 1, "--json")[0])
    assert "cap" not in result["scores"]
    assert "dudani" in result["scores"]


def test_compare_and_evaluate_agree_on_local_linear(cli):
    options = "iris", "--regress", "--label", "petal_width", "--drop", "species", "-k", 15, "--json"
    comparison = json.loads(
        cli("compare", *options, "--rules", "local_linear:0.3", "--nested", 0)[0]
    )
    evaluation = json.loads(cli("evaluate", *options, "--rule", "local_linear:0.3")[0])
    assert comparison["scores"]["local_linear(0.3)"]["15"] == approx(evaluation["rmse"])


def write_imbalanced_table(majority, minority):
    random = Random(0)
    with open("table.csv", "w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["x", "z", "y"])
        for _ in range(120):
            is_minority = random.random() < 0.25
            x, z = random.gauss(is_minority, 1), random.gauss(is_minority, 1)
            writer.writerow([f"{x:.4f}", f"{z:.4f}", minority if is_minority else majority])


def test_evaluate_csv_has_the_scalars_of_its_json(cli):
    write_imbalanced_table("no", "yes")
    result = json.loads(cli("evaluate", "table.csv", "--json")[0])
    [row] = csv.DictReader(io.StringIO(cli("evaluate", "table.csv", "--csv")[0]))
    assert float(row["brier"]) == result["brier"]
    interval = [float(row["confidence_low"]), float(row["confidence_high"])]
    assert interval == result["confidence_interval"]
    assert row["without_features"] == row["grouped"] == ""


@pytest.mark.parametrize(
    "majority, minority",
    [("No", "Yes"), ("0", "1"), ("1", "-1"), ("+ve", "-ve"), ("ok", "late, lost"), (">5", "<=5")],
)
def test_option_in_threshold_table_gives_its_recall(cli, majority, minority):
    write_imbalanced_table(majority, minority)
    command = "evaluate", "table.csv", "-k", 9
    threshold = json.loads(cli(*command, "--json")[0])["thresholds"][0]
    option = re.search(r"--class-weights.*", cli(*command)[0])[0]
    result = json.loads(cli(*command, *shlex.split(option), "--json")[0])
    minority_index = list(map(str, result["classes"])).index(minority)
    assert result["recall"][minority_index] == approx(threshold["recall"])
