"""The options, output formats and errors that the commands share."""

import csv
import io
import json
import os
import re
import shutil
import zipapp
from pathlib import Path

import pytest
from support import ROOT, run_python

from pureknn.cli.parser import COMMANDS
from pureknn.storage import load

PETS = """\
Id,length,size,zip,kind
1,-1,low,7,cat
2,-2,Low,7,cat
3,8,high,9,dog
4,,high,9,dog
5,7,mid,9,
"""


@pytest.fixture(autouse=True)
def pets_file(cli):
    Path("pets.csv").write_text(PETS)


@pytest.mark.parametrize(
    "query", ["6.1,2.9,4.7,1.4", "6,1;2,9;4,7;1,4", "6.1 2.9 4.7 1.4", "6.1,,4.7,1.4"]
)
def test_typed_query_accepts_each_delimiter_and_a_missing_value(cli, query):
    assert cli("predict", "iris", "--query", query)[0] == "versicolor\n"


@pytest.mark.parametrize("query", ["-1,2", "-1.5,2", "-.5,2", "-1,5;2", "-1 2", "-1e0,2"])
def test_query_may_start_with_a_minus_sign(cli, query):
    Path("train.csv").write_text("a,b,y\n-1,2,near\n9,7,far\n-999,8,far\n")
    options = "-k", 1, "--missing-values", -999, "--query", query
    assert cli("predict", "train.csv", *options)[0] == "near\n"


def test_summary_has_a_line_for_each_change_before_the_description(cli):
    stdout, stderr = cli("predict", "pets.csv", "-k", 1, "--query", "-1.5,LOW,7")
    assert stdout == "cat\n"
    *changes, description = stderr.splitlines()
    expected_changes = ["'Id'", "'Low'", "1 row with no label", "1 in 'length'"]
    assert [sum(text in line for line in changes) for text in expected_changes] == [1, 1, 1, 1]
    assert len(changes) == 4
    assert "4 rows; label 'kind'; 3 features: 'length', 'size', 'zip'" in description


@pytest.mark.parametrize(
    "feature_count, ending", [(14, "'measure_13'\n"), (400, "'measure_106' and 293 more\n")]
)
def test_summary_lists_at_most_one_screen_of_features(cli, feature_count, ending):
    names = [f"measure_{index}" for index in range(feature_count)]
    rows = [[*names, "y"], ["2"] * feature_count + ["a"], ["3"] * feature_count + ["b"]]
    Path("wide.csv").write_text("".join(",".join(row) + "\n" for row in rows))
    assert cli("fit", "wide.csv", "-k1", "-o-")[1].endswith(ending)


def test_every_hyperparameter_has_an_option(cli):
    options = (
        "-k 2 --rule dudani --metric minkowski:3 --normalize minmax --ties first --search heap"
        " --feature-weights Length=2,4=0.5 --categorical zip --ordered size=low,mid,high"
    )
    cli("fit", "pets.csv", *options.split(), "--output", "model.json")
    assert load("model.json").get_parameters() == {
        "k": 2,
        "rule": "dudani",
        "metric": "minkowski(3)",
        "normalize": "minmax",
        "ties": "first",
        "radius": None,
        "min_share": None,
        "class_weights": None,
        "search": "heap",
        "missing": "fill",
        "feature_weights": [2, 1, 0.5],
        "categorical": ["zip"],
        "ordered": {"size": ["low", "mid", "high"]},
    }
    result = json.loads(cli("predict", "model.json", "-q", "8,High,9.0", "--json", "--explain")[0])
    assert (result["prediction"], result["share"]) == ("dog", 1)
    assert result["neighbors"][0]["distance"] == 0


@pytest.mark.parametrize(
    "options, expected_features",
    [
        (["--drop", "mass, kg"], "2 features: 'age', 'size'"),
        (["--drop", "age,Mass, KG"], "1 feature: 'size'"),
        (["--drop", '"mass, kg",size'], "1 feature: 'age'"),
        (["--use", "mass, kg,age"], "2 features: 'mass, kg', 'age'"),
        (["--categorical", "mass, kg"], "categorical: 'mass, kg'"),
    ],
)
def test_column_list_accepts_a_name_with_a_comma(cli, options, expected_features):
    Path("train.csv").write_text('age,"mass, kg",size,y\n4,9,1,a\n9,2,7,b\n5,9,3,a\n')
    assert expected_features in cli("fit", "train.csv", "-k", 1, "-o-", *options)[1]


def test_feature_weights_accept_a_name_with_a_comma(cli):
    Path("train.csv").write_text('age,"mass, kg",size,y\n4,9,1,a\n9,2,7,b\n5,9,3,a\n')
    cli("fit", "train.csv", "-k", 1, "--feature-weights", "age=3,mass, kg=2", "-o", "model.json")
    assert load("model.json").feature_weights == [3, 2, 1]


def test_file_with_duplicate_column_names_can_be_its_own_input(cli):
    Path("train.csv").write_text("x,x,y\n0,9,a\n9,0,b\n1,7,a\n")
    cli("fit", "train.csv", "-k", 1, "-o", "model.json")
    result = json.loads(cli("predict", "model.json", "-i", "train.csv", "--json")[0])
    assert [record["prediction"] for record in result["predictions"]] == ["a", "b", "a"]


def test_csv_output_escapes_spreadsheet_formulas(cli):
    Path("signs.csv").write_text("x,y\n-1,-\n1,+\n9,=cmd()\n")
    Path("new.csv").write_bytes(b'x,@note\n-1,=1+1\n+1,-2+3\n9,"a\r=b"\n')
    cli("predict", "signs.csv", "-k", 1, "-i", "new.csv", "-o", "out.csv")
    assert list(csv.reader(io.StringIO(Path("out.csv").read_bytes().decode(), newline=""))) == [
        ["x", "'@note", "prediction", "share", "share_+", "share_-", "share_=cmd()"],
        ["-1", "'=1+1", "-", "1", "0", "1", "0"],
        ["+1", "'-2+3", "+", "1", "1", "0", "0"],
        ["9", "a\r=b", "'=cmd()", "1", "0", "0", "1"],
    ]


def test_class_that_starts_with_a_sign_is_escaped_only_in_csv(cli):
    Path("tests.csv").write_text("x,result\n1,-ve\n9,+ve\n")
    command = "predict", "tests.csv", "-k", 1, "-q", 2
    assert cli(*command, "--csv")[0].splitlines()[1].startswith("'-ve,")
    assert cli(*command)[0] == "-ve\n"
    assert json.loads(cli(*command, "--json")[0])["prediction"] == "-ve"


@pytest.mark.parametrize(
    "command, pattern",
    [
        ("", "COMMAND"),
        ("predikt iris", "maybe you meant 'predict'"),
        ("evaluate iris --normalize minmx", "--normalize.*maybe you meant 'minmax'"),
        ("predict iris", "--query"),
        ("predict nowhere.csv -q 1", "nowhere.csv"),
        ("predict . -q 1", "cannot read"),
        ("predict iris -q 1,2", "2 values.*4"),
        ("predict iris -q 1,2,x,4", "'petal_length'.*'x'"),
        ("predict iris -q ?,?,?,?", "missing"),
        ("predict iris -q 1,2,3,4 --rule nope", "rule 'nope'"),
        ("predict iris -q 1,2,3,4 --rule local_linear", "local_linear"),
        ("predict iris -q 1,2,3,4 -k 0", "k .*0"),
        ("predict iris -q 1,2,3,4 --feature-weights age=2", "--feature-weights.*'age'"),
        ("predict iris -q 1,2,3,4 --feature-weights 1,2,x,4", "--feature-weights.*'x'"),
        ("predict iris -q 1,2,3,4 --ordered species", "--ordered.*'species'"),
        ("predict iris -q 1,2,3,4 --explain --csv", "--explain"),
        ("predict iris -i pets.csv", "'sepal_length'"),
        ("predict - -i -", "DATA or --input"),
        (f"predict {ROOT}/tests/fixtures/model_v1.json -q 1 -k 3", "-k .*saved model"),
        (f"evaluate {ROOT}/tests/fixtures/model_v1.json", "model_v1.json.*evaluate"),
        ("evaluate iris --drop species", "--label.*--regress"),
        ("evaluate iris --regress", "'species'"),
        ("evaluate penguins --missing error", "--missing fill"),
        ("evaluate pets.csv --encoding nope", "--encoding"),
        ("evaluate iris --jobs 0", "--jobs.*0"),
        ("compare iris --paper -k 3", "-k .*--paper"),
        ("compare iris --ks 9-1", "--ks.*'9-1'"),
        ("tune iris -o nowhere/model.json", "--output nowhere/model.json"),
        ("evaluate iris -o scores.xlsx", "--output scores.xlsx"),
        ("plot iris --kind centers", "--query"),
        ("export iris --regress --label 1 --condense -o m.py", "--condense"),
    ],
)
def test_invalid_input_prints_one_error_and_exits_with_status_2(cli, command, pattern):
    stdout, stderr = cli(*command.split(), status=2)
    assert stdout == ""
    assert stderr.count("pureknn: ") == 1
    assert re.search(pattern, stderr.splitlines()[-1])


def test_zipapp_exits_with_status_2_on_invalid_input():
    shutil.copytree(ROOT / "pureknn", "app/pureknn", ignore=shutil.ignore_patterns("__pycache__"))
    zipapp.create_archive("app", "knn.pyz", main="pureknn.cli:main")
    result = run_python("-I", "knn.pyz", "predict", "nowhere.csv", "-q", 1)
    assert result.returncode == 2
    assert result.stderr.startswith("pureknn: nowhere.csv")


@pytest.mark.parametrize(
    "command", ["fit", "export", "plot", "evaluate", "compare", "predict -q 1", "predict"]
)
def test_output_never_overwrites_an_input(cli, command):
    os.link("pets.csv", "alias.csv")
    inputs = ["iris", "--input", "pets.csv"] if command == "predict" else ["pets.csv"]
    _, stderr = cli(*command.split(), *inputs, "--output", "alias.csv", status=2)
    assert "--output alias.csv" in stderr
    assert Path("pets.csv").read_text() == PETS


@pytest.mark.parametrize("command", COMMANDS)
def test_help_has_examples(cli, capsys, command):
    with pytest.raises(SystemExit):
        cli(command, "--help")
    assert f"examples:\n  pureknn {command}" in capsys.readouterr().out


ROW_COUNTS_AND_LABELS = {
    "sonar.csv": (208, "#61"),
    "ionosphere.csv": (351, "#35"),
    "glass.csv": (214, "#10"),
    "wheat-seeds.csv": (210, "#8"),
    "Vehicle.csv": (846, "Class"),
    "ecoli.csv": (336, "#8"),
    "haberman.csv": (306, "#4"),
    "optdigits.tes": (1797, "Class"),
    "german.csv": (1000, "#21"),
    "adult-test.csv": (16281, "#15"),
    "letter-recognition.data --label letter": (20000, "letter"),
    "abalone.csv --regress": (4177, "#9"),
    "segmentation.data --label 1": (210, "#1"),
}


@pytest.mark.parametrize("arguments", ROW_COUNTS_AND_LABELS)
def test_evaluate_reads_public_files(cli, data, arguments):
    file_name, *options = arguments.split()
    if options:
        assert "--label" in cli("evaluate", data / file_name, status=2)[1]
    result = json.loads(cli("evaluate", data / file_name, *options, "--json")[0])
    assert (result["rows"], result["label"]) == ROW_COUNTS_AND_LABELS[arguments]
    assert result.get("accuracy", result.get("r2")) > 0.45
