import errno
import json
import re
import shutil
import sys
from pathlib import Path
from subprocess import run

import pytest
from support import ROOT

from pureknn.playground.api import handle_request
from pureknn.playground.site import PYODIDE_URL
from pureknn.records.files import write_replacement

PRINT_PREDICTION = """
import json, sys
sys.path.insert(0, "site/pureknn.zip")
from pureknn.playground.api import handle_request
scene = json.load(open("site/setup.json"))["presets"]["tie"]["scene"]
reply = handle_request(json.dumps({"operation": "prediction", "scene": scene}))
print(json.loads(reply)["prediction"])
"""


def read_setup():
    return json.loads(Path("site/setup.json").read_text())


def write_csv(path, row_count, class_count):
    """Write a file whose labels are 0.5, 1.5 and so on."""
    lines = [f"{n % 97},{n * 7 % 89},{n % class_count + 0.5}" for n in range(row_count)]
    Path(path).write_text("\n".join(["a,b,grade", *lines]))


def test_zipped_package_writes_a_site_whose_own_zip_predicts(tmp_path):
    shutil.make_archive(tmp_path / "app", "zip", ROOT, "pureknn")
    main = "import sys; sys.path[0:0] = ['app.zip']; import pureknn.cli as c; sys.exit(c.main())"
    python = [sys.executable, "-I", "-S", "-c"]
    run([*python, main, "playground", "--output", "site"], cwd=tmp_path, check=True)
    script = (ROOT / "pureknn/playground/page.js").read_bytes()
    assert (tmp_path / "site/page.js").read_bytes() == script
    result = run([*python, PRINT_PREDICTION], cwd=tmp_path, capture_output=True, text=True)
    assert result.stdout == "b\n"


def test_first_two_features_of_data_become_the_first_scene(cli):
    cli("playground", "penguins", "-k", 7, "--feature-weights", "1,3", "--output", "site")
    setup = read_setup()
    scene = setup["presets"][setup["first"]]["scene"]
    assert (len(scene["rows"]), scene["k"], scene["feature_weights"]) == (344, 7, [1, 3])
    assert (scene["rows"][0], scene["labels"][0], scene["lines"][0]) == ([39.1, 18.7], "Adelie", 2)
    reply = handle_request(json.dumps({"operation": "prediction", "scene": scene}))
    assert "prediction" in json.loads(reply)
    assert setup["pyodide"] == PYODIDE_URL


def test_large_table_is_sampled_and_reported_as_sampled(cli):
    write_csv("big.csv", row_count=900, class_count=2)
    assert "500" in cli("playground", "big.csv", "--output", "site")[1]
    preset = read_setup()["presets"]["data"]
    assert len(preset["scene"]["rows"]) == 500 and "500 of the 900" in preset["description"]


@pytest.mark.parametrize("options", [[], ["--no-regress"]])
def test_fractional_labels_are_classes(cli, options):
    write_csv("grades.csv", row_count=20, class_count=2)
    cli("playground", "grades.csv", "--output", "site", *options)
    assert set(read_setup()["presets"]["data"]["scene"]["labels"]) == {"0.5", "1.5"}


def test_target_with_too_many_values_is_rejected(cli):
    write_csv("prices.csv", row_count=120, class_count=60)
    error = cli("playground", "prices.csv", "--output", "site", status=2)[1]
    assert re.search("'grade' has 60 .* --label", error)


def test_output_overwrites_a_playground_site_but_no_other_file(cli):
    cli("playground", "--output", "site")
    cli("playground", "--output", "site", "--scene", "tie")
    assert read_setup()["first"] == "tie"
    Path("index.html").write_text("mine")
    assert "index.html" in cli("playground", "--output", ".", status=2)[1]
    assert Path("index.html").read_text() == "mine" and not Path("page.js").exists()


@pytest.mark.parametrize(
    "options, expected",
    [
        ("--scene ties", "'ties'"),
        ("--pyodide .", "pyodide.mjs"),
        ("-k 3", "DATA"),
        ("--port 1234", "--port"),
        ("iris --use sepal_length", "--use"),
        ("iris --regress", "--regress"),
    ],
)
def test_invalid_options_write_nothing(cli, options, expected):
    assert expected in cli("playground", "--output", "site", *options.split(), status=2)[1]
    assert not Path("site").exists()


def test_failed_rebuild_leaves_the_earlier_site_unchanged(cli, monkeypatch):
    def read_site():
        return {path: path.read_bytes() for path in Path("site").iterdir()}

    def write_until_full(temporary_path, target, content):
        write_replacement(temporary_path, target, content)
        if target.endswith("pureknn.zip"):
            raise OSError(errno.ENOSPC, "No space left on device")

    cli("playground", "--output", "site")
    expected = read_site()
    monkeypatch.setattr("pureknn.records.files.write_replacement", write_until_full)
    _, errors = cli("playground", "--scene", "tie", "--output", "site", status=2)
    assert "pureknn.zip" in errors
    assert read_site() == expected
