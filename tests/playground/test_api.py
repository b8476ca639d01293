import json
from xml.etree import ElementTree

import pytest

from pureknn import KNNClassifier
from pureknn.metrics import METRICS
from pureknn.playground.api import MAX_REQUEST_BYTES, OPERATIONS, handle_request
from pureknn.playground.controls import CONTROLS, CONTROLS_BY_NAME
from pureknn.playground.presets import build_presets
from pureknn.playground.scene import DEFAULT_FIELDS
from pureknn.vote import VOTES

PRESETS = build_presets()
CHOICES = [(control.name, choice.value) for control in CONTROLS for choice in control.choices]


def call_api(preset_name, operation="prediction", **changes):
    request = {"operation": operation, "scene": PRESETS[preset_name].scene | changes}
    return json.loads(handle_request(json.dumps(request)))


def run_program(capsys, preset_name, **changes):
    """Run the scene's Python program, and return what it prints."""
    exec(call_api(preset_name, "program", **changes)["program"], {})
    return capsys.readouterr().out


def count_correct_by_refitting(scene, k):
    rows, labels = scene["rows"], scene["labels"]
    correct_count = 0
    for index, (row, label) in enumerate(zip(rows, labels)):
        model = KNNClassifier(k, normalize=None, search="heap")
        model.fit(rows[:index] + rows[index + 1 :], labels[:index] + labels[index + 1 :])
        correct_count += model.predict_one(row) == label
    return correct_count


@pytest.mark.parametrize(
    "name, before, changes, after",
    [
        ("flowers", "virginica", {"query": [5.3, 1.6]}, "setosa"),
        ("tie", "b", {"ties": "first"}, "a"),
        ("outlier", "pear", {"k": 3}, "apple"),
        ("units", "old", {"normalize": "zscore"}, "young"),
        ("ldknn", "b", {"rule": "majority"}, "a"),
        ("rare", "honest", {"class_weights": "balanced"}, "fraud"),
        ("unknown", None, {"radius": None}, "pear"),
        ("slanted", "lower", {"metric": "euclidean"}, "upper"),
    ],
)
def test_change_that_a_preset_suggests_alters_its_prediction(name, before, changes, after):
    assert call_api(name)["prediction"] == before
    assert call_api(name, **changes)["prediction"] == after
    assert set(changes) <= {"query", "k", *PRESETS[name].controls}


def test_second_flower_example_has_the_vote_fractions_of_the_article():
    bars = call_api("flowers", **PRESETS["flowers"].examples[1].changes)["bars"]
    assert [bar["label"] for bar in bars] == ["virginica", "versicolor", "setosa"]
    assert [bar["fraction"] for bar in bars] == pytest.approx([200 / 250, 50 / 250, 0])


def test_menus_list_the_votes_and_metrics_of_the_library():
    assert {*VOTES, *METRICS} <= {value for _, value in CHOICES}


@pytest.mark.parametrize("name, value", CHOICES)
def test_each_choice_is_drawn_and_its_program_prints_the_same_prediction(name, value, capsys):
    reply = call_api("start", **{name: value})
    assert f": {reply['prediction']}, with" in run_program(capsys, "start", **{name: value})
    has_centroids = value in ("local_center", "cap", "lpc", "ldknn")
    assert ("centroid" in [entry["label"] for entry in reply["legend"]]) == has_centroids


def test_vote_and_neighbor_table_are_not_abridged():
    reply = call_api("rare")
    assert [vote["sum"] for vote in reply["votes"]] == [
        " + ".join("1" * 10) + " = 10",
        " + ".join("1" * 5) + " = 5",
    ]
    assert len(reply["neighbors"]) == 15


def test_accuracy_and_its_curve_equal_refitting_without_each_row():
    scene = PRESETS["start"].scene
    assert (
        f"{count_correct_by_refitting(scene, 5)} of 66" in call_api("start", "accuracy")["accuracy"]
    )
    curve = {
        point["k"]: point["accuracy"] for point in call_api("start", "accuracy_curve")["points"]
    }
    assert list(curve) == list(range(1, 51))
    for k in (1, 20, 50):
        assert curve[k] == pytest.approx(count_correct_by_refitting(scene, k) / 66)


@pytest.mark.parametrize("name, k, expected", [("tie", 3, 9), ("tie", 99, 9), ("rare", 101, 101)])
def test_accuracy_curve_extends_to_a_large_k_but_not_past_the_row_count(name, k, expected):
    assert call_api(name, "accuracy_curve", k=k)["points"][-1]["k"] == expected


@pytest.mark.parametrize("class_weights, expected", [(None, "0%"), ("balanced", "100%")])
def test_minority_recall_depends_on_class_weights(class_weights, expected):
    recalls = call_api("rare", "accuracy", class_weights=class_weights)["recalls"]
    assert {"label": "fraud", "percentage": expected} in recalls


def test_user_text_is_escaped_in_svg_html_and_python(capsys):
    text = "<b>\"'''\\\n{0}&"
    labels = [text if label == "b" else label for label in PRESETS["tie"].scene["labels"]]
    changes = {"labels": labels, "columns": [text, "<i>"], "names": [text], "pins": {text: [0, 0]}}
    reply = call_api("tie", **changes)
    tags = {
        element.tag.split("}")[1]
        for element in ElementTree.fromstring(reply["training_set"]["points"]).iter()
    }
    assert not tags & {"b", "i"} and "<i>" not in reply["explanation"]
    assert reply["prediction"] == text and '<b>"' not in reply["explanation"]
    assert ": <b>" in run_program(capsys, "tie", **changes)


def test_dates_appear_as_dates_in_the_table_and_the_program(capsys):
    changes = {"types": ["date", "number"]}
    assert call_api("tie", **changes)["neighbors"][0]["values"][0] == "1970-01-02"
    assert "1970-01-02" in run_program(capsys, "tie", **changes)


@pytest.mark.parametrize(
    "changes, name",
    [
        ({"k": 99}, "k"),
        ({"k": None}, "k"),
        ({"metric": "chebyshev", "feature_weights": [1, 2]}, "feature_weights"),
        ({"feature_weights": [0, 0]}, "feature_weights"),
        ({"rule": "cap", "class_weights": "balanced"}, "class_weights"),
        ({"radius": "far"}, "radius"),
        ({"min_share": 2}, "min_share"),
    ],
)
def test_invalid_hyperparameter_is_named_by_its_control_and_points_are_still_drawn(changes, name):
    reply = call_api("tie", **changes)
    assert reply["error"].startswith(CONTROLS_BY_NAME[name].label) and "_" not in reply["error"]
    assert reply["error"] == call_api("tie", "regions", **changes)["error"]
    assert "prediction" not in reply and reply["training_set"]["points"].count("<circle") == 5


def test_empty_scene_names_the_add_tool():
    assert "Add" in call_api("tie", rows=[], labels=[])["error"]


@pytest.mark.parametrize("value", [None, True, -1, 1e308, "x", "", [], [[]], [0, 0], {"a": []}])
def test_any_value_in_any_field_gives_a_reply(value):
    for name in {**PRESETS["tie"].scene, **DEFAULT_FIELDS}:
        for operation in OPERATIONS.keys() - {"regions", "coarse_regions"}:
            assert call_api("tie", operation, **{name: value})


@pytest.mark.parametrize(
    "changes, expected",
    [
        ({"rows": [[0, 0]] * 1001}, "1,000"),
        ({"names": ["x" * MAX_REQUEST_BYTES]}, f"{MAX_REQUEST_BYTES:,}"),
        ({"query": [float("nan"), 0]}, "query"),
        ({"view": [[1, 1], [0, 1]]}, "view"),
        ({"labels": ["a"]}, "labels"),
        ({"types": ["date", "date"], "query": [1e9, 0]}, "9999"),
        ({"kk": 3}, "'kk'"),
    ],
)
def test_invalid_scene_is_rejected_with_its_field_or_limit(changes, expected):
    assert expected in call_api("tie", **changes)["error"]


@pytest.mark.parametrize("body", [b"\xff", "[]", '{"operation": []}', "[" * 100_000], ids=len)
def test_malformed_request_is_rejected(body):
    assert "JSON" in json.loads(handle_request(body))["error"]
