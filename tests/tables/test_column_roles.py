"""Ids, names and copies of the label are excluded. Features that resemble them are kept."""

import io
from random import Random

import pytest

from pureknn import KNNClassifier, KNNError
from pureknn.evaluate import cross_validate
from pureknn.records import ColumnType
from pureknn.tables import read_csv
from pureknn.tables.column_roles import Exclusion

RUN = list(range(1, 101))
SHUFFLED = Random(0).sample(RUN, 100)
SCATTERED = Random(0).sample(range(10_000, 99_999), 100)
YES_NO = ["no"] * 50 + ["yes"] * 50


def build_table(columns, *args, **options):
    lines = [columns, *zip(*columns.values())]
    text = "".join(",".join(map(str, line)) + "\n" for line in lines)
    return read_csv(io.StringIO(text), *args, **options)


def read_with_noise_features(name, cells, **options):
    """The column, two of noise, and a label that the rows are sorted by."""
    random, rows = Random(1), range(len(cells))
    noise = {key: [round(random.random(), 4) for _ in rows] for key in ("u", "v")}
    return build_table(
        {name: cells, **noise, "y": [2 * n // len(cells) for n in rows]}, "y", **options
    )


EXCLUDED_COLUMNS = [
    *[
        (name, RUN, Exclusion.ROW_NUMBERS)
        for name in ("patient_id", "PassengerId", "No", "Obs", "X")
    ],
    ("编号", SHUFFLED, Exclusion.ROW_NUMBERS),
    ("patient", [1000.0 + n for n in RUN], Exclusion.ROW_NUMBERS),
    ("case", [n for n in range(110) if n % 11], Exclusion.ROW_NUMBERS),
    ("id", [1, 1, *RUN[2:-1], 99], Exclusion.ROW_NUMBERS),
    ("No.", RUN[:6], Exclusion.ROW_NUMBERS),
    ("id", SCATTERED[:95] + SCATTERED[:5], Exclusion.ID),
    ("id", [1, 1, 7, 30], Exclusion.ID),
    ("subjectID", [n // 4 for n in RUN], Exclusion.GROUP_ID),
    ("Obs", ["", *range(202, 301)], Exclusion.ROW_NUMBERS),
    ("Obs", [*RUN[:26], "NA", *RUN[27:]], Exclusion.ROW_NUMBERS),
    *[
        (name, SCATTERED, Exclusion.ID)
        for name in ("customerid", "SUBJID", "ID#", "ID:", "IDNumber")
    ],
    ("Patient ID (anon)", SCATTERED, Exclusion.ID),
    *[(name, [n // 4 for n in RUN], Exclusion.GROUP_ID) for name in ("Subject", "patient_no")],
    ("patient name", [f"Ann {n // 4}" for n in RUN], Exclusion.GROUP_ID),
    ("Subject", [f"S{n % 12}" for n in RUN], Exclusion.GROUP_ID),
    ("Bill of Lading No", SCATTERED, Exclusion.ID),
    ("patient_id", [n // 10 for n in RUN], Exclusion.GROUP_ID),
    ("id_cliente", [f"C{n}" for n in RUN], Exclusion.ID),
    ("Sample code number", SCATTERED, Exclusion.ID),
    ("", SCATTERED, Exclusion.ID),
    ("who", [f"Person {n}" for n in RUN[:95] + RUN[:5]], Exclusion.NAMES),
    ("remark", [f"seen on day {n}" if n % 4 == 0 else "" for n in RUN], Exclusion.NAMES),
    ("Name", ["Ann", "Bo", "Cy", "Di"], Exclusion.NAMES),
    ("Name", [f"Ford {n % 60}" for n in RUN], Exclusion.NAMES),
    ("alive", YES_NO, Exclusion.LABEL_COPY),
    ("alive", ["NO", "", *YES_NO[2:]], Exclusion.LABEL_COPY),
    ("outcome", [20] * 50 + [10] * 50, Exclusion.LABEL_COPY),
    ("cancelled", [""] * 50 + ["x"] * 50, Exclusion.LABEL_COPY),
    ("blank", ["", "NA"] * 50, Exclusion.EMPTY),
]

FEATURE_COLUMNS = [
    *[(name, RUN) for name in ("width", "paid", "age", "x", "Day", "time_s", "rank")],
    *[(name, SCATTERED) for name in ("width", "humid", "valid", "number of cells", "price index")],
    ("lines_of_code", SCATTERED),
    ("Temperature", list(range(31))),
    ("Probe (depth)", RUN),
    ("Subject Name", ["Art", "Maths", "Music", "Latin", "French", "Physics"] * 16),
    ("user", [n * 7 % 40 for n in RUN]),
    ("person_num", [n % 7 for n in RUN]),
    *[(name, SCATTERED) for name in ("Falling number (s)", "Pipe ID (mm)", "NEUT#", "ID50")],
    ("form", [f"{n % 12} {'AB'[n // 51]}" for n in RUN]),
    ("student", [n % 2 for n in RUN]),
    ("Jahr", list(range(1921, 2021))),
    ("Alter", list(range(18, 78))),
    ("sorted years", [1990 + n // 5 for n in RUN]),
    ("income", sorted(SCATTERED)),
    ("pressure", [n * 5 for n in RUN]),
    ("level", RUN[:10]),
    ("NO", [n % 17 for n in RUN]),
    ("index", [n / 7 for n in RUN]),
    ("region_id", [n % 5 for n in RUN]),
    ("telling", [n // 51 * 10 + n % 7 / 10 for n in RUN]),
    ("breed", ["pug", "collie", "siamese", "manx"]),
    ("breed", ["pug"] * 25 + ["collie"] * 25 + ["siamese"] * 25 + ["manx"] * 25),
    ("barks", ["no"] * 4 + ["yes"] * 4),
    ("nearly", ["yes", *YES_NO[1:]]),
    ("town", [f"Town {n % 40}" for n in RUN]),
    ("town name", [f"Town {n % 40}" for n in RUN]),
    ("when", [f"{1900 + n}-01-02" for n in RUN]),
]


@pytest.mark.parametrize("name, cells, role", EXCLUDED_COLUMNS)
def test_non_feature_is_excluded_with_its_reason(name, cells, role):
    table = read_with_noise_features(name, cells)
    assert table.columns == ["u", "v"]
    assert table.kinds == {name or "#1": role, "u": ColumnType.NUMBER, "v": ColumnType.NUMBER}
    assert table.left_out == {name or "#1": str(role)}


@pytest.mark.parametrize("name, cells", FEATURE_COLUMNS)
def test_feature_that_resembles_an_id_is_kept(name, cells):
    assert read_with_noise_features(name, cells).columns == [name, "u", "v"]


@pytest.mark.parametrize(
    "name, cells, role", [case for case in EXCLUDED_COLUMNS if len(case[1]) > 20]
)
@pytest.mark.parametrize("repeated", [30, 100])
def test_id_is_excluded_despite_duplicate_rows(name, cells, role, repeated):
    columns = {name: cells, "u": [n / 7 for n in range(len(cells))], "y": YES_NO}
    twice = {key: column[:100] + column[:repeated] for key, column in columns.items()}
    assert build_table(twice, "y").left_out == {name or "#1": str(role)}


def test_repeated_ids_are_the_default_groups():
    patients = ["", "", *(f"P{n // 4}" for n in RUN[2:])]
    table = read_with_noise_features("patient_id", patients)
    assert (table.group_column, table.groups) == ("patient_id", [2, 3, *patients[2:]])
    assert read_with_noise_features("patient_id", patients, group="u").group_column == "u"
    assert read_with_noise_features("patient_id", patients, drop="patient_id").groups is None
    assert read_with_noise_features("patient_id", patients, use="u").groups == table.groups
    assert read_with_noise_features("patient_id", SCATTERED).groups is None


def test_group_column_is_the_enclosing_or_else_the_finest_id():
    rows = range(400)
    columns = {"patient_id": [n // 4 for n in rows], "x": [n / 7 for n in rows], "y": "ab" * 200}
    nested, crossed = [n // 16 for n in rows], [n % 25 for n in rows]
    assert build_table({"doctor_id": crossed} | columns).group_column == "patient_id"
    assert build_table(columns | {"ward_id": nested}, "y").group_column == "ward_id"


@pytest.mark.parametrize("frauds, left_out", [(9, ["flag"]), (3, ["flag"]), (2, [])])
def test_copy_of_minority_class_is_excluded_only_if_significant(frauds, left_out):
    flags = [int(n < frauds) for n in range(300)]
    columns = {"flag": flags, "x": [n / 7 for n in range(300)], "y": ["ny"[x] for x in flags]}
    assert list(build_table(columns).left_out) == left_out


def test_frequent_dash_among_numbers_is_reported():
    with pytest.raises(KNNError, match="line 2, column 'x': '-'.*missing_values="):
        read_with_noise_features("x", ["-"] * 60 + SCATTERED[:40])


def test_two_values_with_a_unit_are_categories():
    assert (
        read_with_noise_features("term", ["36 months", "60 months"] * 50).kinds["term"]
        is ColumnType.TEXT
    )


def test_excluding_id_removes_optimistic_bias():
    def accuracy(table):
        return cross_validate(KNNClassifier(), table.rows, table.labels).accuracy

    assert accuracy(read_with_noise_features("patient_id", RUN)) < 0.65
    assert accuracy(read_with_noise_features("patient_id", RUN, keep="patient_id")) > 0.85


def test_use_keep_and_ordered_override_exclusion():
    assert read_with_noise_features("id", RUN, use=["id", "v"]).rows[1][0] == 2
    assert read_with_noise_features("alive", YES_NO, keep=["alive"]).columns == ["alive", "u", "v"]
    assert read_with_noise_features("grade", RUN, ordered={"grade": RUN}).rows[0][0] == "1"


def test_last_feature_is_not_excluded_by_values_alone():
    assert build_table({"Obs": RUN, "y": YES_NO}).columns == ["Obs"]
    assert build_table({"id": RUN, "alive": YES_NO, "y": YES_NO}).columns == ["alive"]
    with pytest.raises(KNNError, match=r"only 'id' \(row numbers\).*keep="):
        build_table({"id": RUN, "y": YES_NO})


def test_copy_of_regression_target_must_have_equal_values():
    dose = [n % 10 for n in RUN]
    effect = [2 * x + 0.5 for x in dose]
    table = build_table({"dose": dose, "again": effect, "y": effect}, regress=True)
    assert table.left_out == {"again": "a copy of the label"}


def test_default_label_skips_trailing_id_column():
    assert build_table({"x": SCATTERED, "y": YES_NO, "RowID": RUN}).label == "y"
    assert build_table({"x": SCATTERED, "class_id": [n % 3 for n in RUN]}).label == "class_id"
    assert build_table({"x": SCATTERED, "steps": RUN}, regress=True).label == "steps"


def test_lines_ids_and_groups_stay_aligned_with_rows():
    text = 'Title\nid,x,note,y,who\n7,1,"a\nb",cat,Al\n9,2,,,Al\n\n30,3,,dog, Bo\n'
    table = read_csv(io.StringIO(text), group="who", drop="note", skip_unlabeled=True)
    assert (table.rows, table.labels) == ([(1,), (3,)], ["cat", "dog"])
    assert (list(table.lines), table.ids, table.groups) == ([3, 7], ["7", "30"], ["Al", "Bo"])
    assert read_csv(io.StringIO(text), "x", group="y").groups == ["cat", 5, "dog"]


def test_unlabeled_table_uses_all_columns():
    table = build_table({"id": RUN, "x": SCATTERED, "y": YES_NO}, labeled=False)
    assert (table.columns, table.label, table.labels) == (["x", "y"], "", [])


def read_with_threshold_label(name, values, **options):
    """Read a table whose label is whether `values` exceeds its median."""
    median = sorted(values)[len(values) // 2]
    noise = [n * 7 % 11 / 3 for n in range(len(values))]
    labels = ["high" if value >= median else "low" for value in values]
    return build_table({name: values, "noise": noise, "y": labels}, **options)


@pytest.mark.parametrize(
    "name, values",
    [
        ("Reynolds number", Random(0).sample(range(500, 20_000), 100)),
        ("pressure", Random(0).sample(range(985, 1015), 30)),
        ("hPa", Random(0).sample(range(985, 1015), 30)),
        ("score", SHUFFLED),
    ],
)
def test_measurement_with_distinct_integers_is_kept(name, values):
    assert read_with_threshold_label(name, values).columns == [name, "noise"]


@pytest.mark.parametrize("name, values", [("points", SHUFFLED), ("Rayleigh number", SCATTERED)])
def test_possible_id_that_predicts_the_label_requires_keep_or_drop(name, values):
    with pytest.raises(KNNError, match=f'keep="{name}".*drop="{name}"'):
        read_with_threshold_label(name, values)
    assert read_with_threshold_label(name, values, keep=name).columns == [name, "noise"]
    assert read_with_threshold_label(name, values, drop=name).columns == ["noise"]


@pytest.mark.parametrize("name", ["id", "invoice no", "Sample code number"])
def test_named_id_is_excluded_even_if_it_predicts_the_label(name):
    assert read_with_threshold_label(name, SCATTERED).columns == ["noise"]


@pytest.mark.parametrize("name", ["", "Unnamed: 0", "index"])
@pytest.mark.parametrize("part_sizes", [(50, 50), (5,) * 20, (70, 20, 10)])
def test_index_of_concatenated_frames_is_excluded(name, part_sizes):
    index = [n for size in part_sizes for n in range(size)]
    assert read_with_noise_features(name, index).columns == ["u", "v"]


def test_groups_survive_slicing_select_and_take():
    table = read_with_noise_features("patient_id", [f"P{n // 4}" for n in range(100)])
    assert table.select("v").rows[3:6].groups == ["P0", "P1", "P1"]
    for metric in ("euclidean", lambda a, b: abs(a[0] - b[0])):
        dataset = KNNClassifier(metric=metric).fit(table.rows, table.labels).fitted.dataset
        assert dataset.take([99, 0]).groups == ["P24", "P0"]
