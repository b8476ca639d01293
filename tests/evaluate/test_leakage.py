"""Tables on which shuffled folds are optimistically biased, and tables on which they are not."""

import json
import re
import shlex
from datetime import datetime, timedelta
from itertools import accumulate
from random import Random

import pytest
from pytest import approx
from support import for_each_seed

from pureknn import KNNClassifier, KNNError, KNNRegressor
from pureknn.datasets import NAMES, open_bundled
from pureknn.evaluate import cross_validate, make_folds, sweep, tune
from pureknn.evaluate.folds import CrossValidator
from pureknn.evaluate.leakage import find_suspects
from pureknn.records import Rows
from pureknn.tables import read_csv
from tests.evaluate.synthetic import make_noise, write_table

QUICK_TUNING = {"keep": ["metric", "feature_weights"], "folds": 3}
SORTED_LABELS = ["a"] * 30 + ["b"] * 30
TICKETS = list(accumulate(Random(0).choices(range(1, 40), k=60), initial=1000))[1:]


def find_default_suspects(rows, labels, regress=False):
    model = (KNNRegressor if regress else KNNClassifier)(missing="fill")
    _, dataset = model.validate_inputs(rows, labels)
    return find_suspects(dataset, CrossValidator(dataset.labels, regress, None, 1, 0, None))


def add_noise_features(name, values):
    """Return named rows: this feature, and two of noise."""
    rows = [[value, *row] for value, row in zip(values, make_noise(len(values), 2), strict=True)]
    return Rows(rows, [name, "u", "v"])


def make_random_walks():
    """Return rows and targets that drift independently of each other."""
    steps = zip(*make_noise(120, 9), strict=True)
    walks = list(zip(*map(accumulate, steps), strict=True))
    return [row[1:] for row in walks], [row[0] for row in walks]


def make_visits(name="mrn", format_id="M{}".format, jitter=0.05, seed=0):
    """Return 30 subjects' five visits each, shuffled, with a random label for each subject."""
    random = Random(seed)
    visits = []
    for number, means in zip(random.sample(range(1000, 9999), 30), make_noise(30, 4, seed + 1)):
        label = random.choice(["ill", "well"])
        for _ in range(5):
            visits.append(([format_id(number), *[random.gauss(x, jitter) for x in means]], label))
    random.shuffle(visits)
    rows = Rows([row for row, _ in visits], [name, "a", "b", "c", "d"])
    return rows, [label for _, label in visits]


# Target leakage


@pytest.mark.parametrize(
    "values",
    [
        TICKETS,
        TICKETS[::-1],
        [1.7e12 + ticket * 37.5 for ticket in TICKETS],
        [datetime(2024, 1, 1) + timedelta(minutes=ticket) for ticket in TICKETS],
        list(range(1, 61)),
    ],
)
def test_increasing_feature_in_rows_sorted_by_class_is_excluded(values):
    rows = add_noise_features("ticket", values)
    result = cross_validate(KNNClassifier(), rows, SORTED_LABELS)
    expected = cross_validate(KNNClassifier(), [row[1:] for row in rows], SORTED_LABELS)
    assert result.doubts.without_features == (expected.accuracy, 0.5, 60, ["ticket"])
    assert result.accuracy > 0.85 and expected.accuracy < 0.7
    assert "'ticket'" in str(result) and "60 rows)" in str(result)


@pytest.mark.parametrize("ids", [TICKETS, list(range(60))])
def test_id_assigned_in_class_order_is_found_after_a_shuffle(ids):
    order = Random(0).sample(range(60), 60)
    rows = add_noise_features("id", [ids[index] for index in order])
    labels = [SORTED_LABELS[index] for index in order]
    assert find_default_suspects(rows, labels).leaky_features == [0]


def test_id_in_rows_sorted_by_target_is_found():
    targets = sorted(x for (x,) in make_noise(60, 1, seed=5))
    suspects = find_default_suspects(add_noise_features("id", TICKETS), targets, regress=True)
    assert suspects.leaky_features == [0]


def test_row_numbers_that_partly_predict_the_label_are_found():
    random = Random(0)
    labels = [(index < 100) != (random.random() < 0.15) for index in range(200)]
    suspects = find_default_suspects(add_noise_features("n", range(200)), labels)
    assert suspects.leaky_features == [0]


def test_files_frames_and_lists_get_the_same_doubt(cli):
    pandas = pytest.importorskip("pandas")
    rows = add_noise_features("ticket", TICKETS)
    path = write_table("past.csv", rows, SORTED_LABELS, rows.columns)
    from_file = json.loads(cli("evaluate", path, "--json")[0])["without_features"]
    frame = pandas.read_csv(path)
    from_frame = cross_validate(KNNClassifier(), frame.drop(columns="y"), frame.y).as_dict()
    from_lists = cross_validate(KNNClassifier(), list(rows), SORTED_LABELS).as_dict()
    assert from_file == from_frame["without_features"]
    assert from_lists["without_features"] == from_file | {"features": [0]}


@pytest.mark.parametrize(
    "indicator_classes, get_label", [("ab", lambda kind: kind == "c"), ("ab", str), ("abc", str)]
)
def test_one_hot_encoding_of_the_label_is_excluded(indicator_classes, get_label):
    kinds = Random(0).choices("abc", k=90)
    rows = [
        {"x": x, "coin": int(y > 0)} | {f"is_{c}": int(kind == c) for c in indicator_classes}
        for kind, (x, y) in zip(kinds, make_noise(90, 2), strict=True)
    ]
    result = cross_validate(KNNClassifier(), rows, list(map(get_label, kinds)))
    assert result.doubts.without_features.features == [f"is_{c}" for c in indicator_classes]
    assert result.accuracy > 0.95 and result.doubts.without_features.score < 0.7


def test_one_hot_encoding_with_a_rare_category_is_found():
    kinds = Random(0).sample("a" * 25 + "b" * 3 + "c" * 32, 60)
    rows = [[x, kind == "a", kind == "b"] for kind, (x,) in zip(kinds, make_noise(60, 1))]
    assert find_default_suspects(rows, [kind == "c" for kind in kinds]).leaky_features == [1, 2]


def test_sparse_binary_features_are_not_a_one_hot_encoding():
    random = Random(0)
    rows = [[int(random.random() < 0.03) for _ in range(500)] for _ in range(40)]
    assert find_default_suspects(rows, "ab" * 20).leaky_features == []


def test_subject_id_with_missing_values_gets_a_grouped_score():
    rows, labels = make_visits(format_id=int)
    rows[0][0] = rows[1][0] = None
    result = cross_validate(KNNClassifier(missing="fill"), rows, labels)
    assert result.doubts.grouped.score < 0.7 < result.accuracy


@pytest.mark.parametrize("encode", [str.upper, "abc".index])
def test_recoded_copy_of_the_label_is_found(encode):
    labels = Random(0).choices("abc", k=60)
    values = [None, *map(encode, labels[1:])]
    assert find_default_suspects(add_noise_features("z", values), labels).leaky_features == [0]


def test_target_in_other_units_is_found():
    targets = [x for (x,) in make_noise(60, 1, seed=5)]
    rows = add_noise_features("fahrenheit", [1.8 * target + 32 for target in targets])
    assert find_default_suspects(rows, targets, regress=True).leaky_features == [0]


def test_sweep_scores_the_table_without_leaky_features():
    rows = add_noise_features("ticket", TICKETS)
    result = sweep(KNNClassifier(), rows, SORTED_LABELS, [1, 5], nested=True)
    expected = sweep(KNNClassifier(), [row[1:] for row in rows], SORTED_LABELS, [1, 5], nested=True)
    assert result.doubts.without_features.score == expected.nested


def test_tune_rejects_a_leaky_feature_unless_it_is_trusted():
    arguments = KNNClassifier(), add_noise_features("ticket", TICKETS), SORTED_LABELS
    with pytest.raises(KNNError, match=r"trusted_features=\['ticket'\]"):
        tune(*arguments, estimate=False)
    result = tune(*arguments, trusted_features=["ticket"], **QUICK_TUNING)
    assert result.estimate > 0.8 and result.doubts.without_features is None
    with pytest.raises(KNNError, match="trusted_features=.*'tickets'"):
        tune(*arguments, trusted_features="tickets")


# Groups


@pytest.mark.parametrize("format_id", ["M{}".format, int])
@pytest.mark.parametrize("folds", [None, 10, "loo", "ordered"])
def test_repeated_subject_id_gets_a_grouped_score(format_id, folds):
    rows, labels = make_visits("animal", format_id)
    result = cross_validate(KNNClassifier(1), rows, labels, folds)
    groups = [row[0] for row in rows]
    expected = cross_validate(KNNClassifier(1), [row[1:] for row in rows], labels, groups=groups)
    assert result.doubts.grouped == (expected.accuracy, expected.baseline, 150, ["animal"])
    assert result.accuracy > 0.85 and expected.accuracy < 0.7
    assert result.as_dict()["grouped"]["features"] == ["animal"]


@for_each_seed(5)
@pytest.mark.parametrize("jitter", [0.05, 5])
def test_subject_id_is_found_whether_or_not_visits_are_similar(jitter, seed):
    visits = make_visits(format_id=int, jitter=jitter, seed=seed)
    assert find_default_suspects(*visits).group_feature == 0


def test_subject_id_is_found_when_targets_vary_within_a_subject():
    rows, _ = make_visits(format_id=int)
    random = Random(1)
    targets = [Random(row[0]).gauss(0, 1) + random.gauss(0, 0.5) for row in rows]
    assert find_default_suspects(rows, targets, regress=True).group_feature == 0


def test_subject_id_in_class_order_is_grouped_and_not_only_excluded():
    rows, _ = make_visits(format_id=int)
    suspects = find_default_suspects(sorted(rows), ["ill"] * 75 + ["well"] * 75)
    assert (suspects.group_feature, suspects.leaky_features) == (0, [])


def test_grouped_folds_raise_no_group_doubt():
    rows, labels = make_visits()
    groups = [row[0] for row in rows]
    by_name = cross_validate(KNNClassifier(), rows, labels, groups="mrn")
    by_folds = cross_validate(KNNClassifier(), rows, labels, make_folds(labels, groups=groups))
    assert by_name.predictions == by_folds.predictions
    assert by_name.doubts.grouped is by_folds.doubts.grouped is None


def test_tune_rejects_a_subject_id_unless_it_is_grouped_or_trusted():
    arguments = KNNClassifier(), *make_visits()
    with pytest.raises(KNNError, match=r'groups="mrn".*trusted_features=\[.mrn.\]'):
        tune(*arguments)
    assert tune(*arguments, groups="mrn", **QUICK_TUNING).estimate < 0.7
    assert tune(*arguments, trusted_features=["mrn"], **QUICK_TUNING).estimate > 0.9


def test_table_groups_are_used_by_default(tmp_path):
    rows, labels = make_visits("patient_id")
    table = read_csv(write_table(tmp_path / "visits.csv", rows, labels, rows.columns))
    arguments = KNNClassifier(), table.rows, table.labels
    assert "5 grouped folds" in cross_validate(*arguments).title
    assert "30 grouped folds" in cross_validate(*arguments, "loo").title
    assert "5 grouped folds" in sweep(*arguments, [1]).folds
    assert tune(*arguments, **QUICK_TUNING).estimate < 0.7


def test_table_groups_that_ordered_folds_split_get_a_grouped_score(tmp_path):
    rows, labels = make_visits("patient_id")
    table = read_csv(write_table(tmp_path / "visits.csv", rows, labels, rows.columns))
    arguments = KNNClassifier(), table.rows, table.labels
    result = cross_validate(*arguments, "ordered")
    assert result.doubts.grouped.score == cross_validate(*arguments).accuracy


@pytest.mark.parametrize(
    "rows, labels, expected_options",
    [
        (add_noise_features("ticket", TICKETS), SORTED_LABELS, ["--drop ticket", "--keep ticket"]),
        (*make_visits(), ["--group mrn", "--keep mrn"]),
    ],
)
def test_tune_command_suggests_options_that_work(cli, rows, labels, expected_options):
    command = ["tune", write_table("past.csv", rows, labels, rows.columns), "--no-estimate"]
    message = cli(*command, status=2)[1]
    assert re.findall(r"--\w+ \w+", message) == expected_options
    for option in expected_options:
        assert "k = " in cli(*command, *shlex.split(option), "--metric", "euclidean")[0]


# Time order


def test_time_order_gets_a_score_on_ordered_folds():
    arguments = KNNRegressor(2), *make_random_walks()
    shuffled, ordered = cross_validate(*arguments), cross_validate(*arguments, "ordered")
    assert shuffled.doubts.ordered.score == ordered.rmse > 2 * shuffled.rmse
    assert "ordered folds" in str(shuffled)
    expected = sweep(*arguments, [1, 2], folds="ordered", nested=True).nested
    assert sweep(*arguments, [1, 2], nested=True).doubts.ordered.score == expected
    assert cross_validate(*arguments, 5).doubts.ordered is None


def test_tune_command_rejects_time_order_without_folds(cli):
    message = cli("tune", write_table("hours.csv", *make_random_walks()), "--regress", status=2)[1]
    assert "--folds ordered" in message and "--folds 5" in message


def test_binary_features_are_not_time_order():
    rows = [[x > 0 for x in row] for row in make_noise(100, 6)]
    assert cross_validate(KNNClassifier(), rows, "ab" * 50).doubts.ordered is None


# Duplicates


def test_triplicated_noise_scores_at_chance_without_duplicates():
    arguments = KNNClassifier(1), make_noise(100) * 3, "ab" * 150
    for result in cross_validate(*arguments), sweep(*arguments, [1, 9], nested=True):
        assert result.doubts.without_copies.score == approx(0.5, abs=0.15)
        assert "no duplicate in the training set" in str(result)
    assert result.nested > 0.9


def test_score_without_duplicates_matches_a_worked_value():
    """Of each four distinct rows, the last has the other class's nearest neighbor."""
    rows = [[-99], [-99]] + [[100 * block + x] for block in range(5) for x in (0, 1, 2.5, 5)]
    result = cross_validate(KNNClassifier(1), rows, "aa" + "bbba" * 5, "loo")
    assert result.accuracy == approx(17 / 22)
    assert result.doubts.without_copies == approx((15 / 20, 15 / 20, 20))


@pytest.mark.parametrize("repeats", [1, 30])
def test_no_doubt_is_scored_on_fewer_than_twenty_rows(repeats):
    rows = [[0, 0], [0, 1], [1, 0], [1, 1]] * 50 + [[0.1, 0.1]]
    result = cross_validate(KNNClassifier(), rows, "abba" * 50 + "a", repeats=repeats)
    assert not any(result.doubts)


# Clean tables


@for_each_seed(4)
def test_real_features_are_not_suspected(seed):
    random = Random(seed)
    rows = [
        [round(random.gauss(5e4, 2e4)), random.randint(18, 70), f"town {random.randrange(15)}"]
        + [int(random.random() < 0.1) for _ in range(30)]
        for _ in range(200)
    ]
    rows.sort()  # by income, which predicts the target
    targets = [row[0] / 2e4 + row[1] / 10 + random.gauss(0, 0.3) for row in rows]
    classes = [target > 7 for target in targets]
    for suspects in (
        find_default_suspects(rows, targets, regress=True),
        find_default_suspects(rows, classes),
        find_default_suspects(rows, [row[1] > 40 for row in rows]),
        find_default_suspects([[index, *row] for index, row in enumerate(rows)], "ab" * 100),
    ):
        assert (suspects.leaky_features, suspects.groups) == ([], None)


@pytest.mark.parametrize("name", NAMES)
def test_bundled_table_has_no_suspects(name):
    table = read_csv(open_bundled(name))
    assert not any(find_default_suspects(table.rows, table.labels))


def test_public_tables_have_only_their_known_duplicates_and_time_order(data):
    targets = {"Credit": "Balance", "Hitters": "Salary", "pollution": "pm2.5"}
    targets |= dict.fromkeys(["abalone", "Advertising", "concrete", "insurance"], -1)
    label_columns = {"Default": "default", "letter": 0, "segmentation": 0} | targets
    with_duplicates = {"concrete", "haberman", "letter", "mammography", "winequality"}
    for path in sorted(set(data.iterdir()) - set(data.glob("*.md"))):
        name = path.stem.split("-")[0]
        regress = name in targets
        table = read_csv(path, label_columns.get(name, -1), regress=regress, skip_unlabeled=True)
        suspects = find_default_suspects(table.rows, table.labels, regress)
        assert (suspects.leaky_features, suspects.groups) == ([], None), name
        assert suspects.is_time_ordered == (name == "pollution"), name
        assert bool(suspects.duplicate_ids) == (name in with_duplicates), name
