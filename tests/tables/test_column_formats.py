"""A column's format is inferred once from the training file, saved, and applied to queries."""

import io
import runpy
from datetime import date
from random import Random

import pytest
from pytest import approx

from pureknn import KNNClassifier, KNNError
from pureknn.export import export_model
from pureknn.storage import load, serialize_model
from pureknn.tables import read_csv, read_queries, read_query
from pureknn.tables.dates import find_year_range

AMOUNTS = Random(0).sample(range(100, 999), 60)
SECONDS_PER_DAY = 86_400


def read_feature(cells, name="x", **options):
    """Read a semicolon-delimited table of one feature, with the classes a, b, c, a..."""
    lines = [f"{name};y", *(f"{cell};{'abc'[n % 3]}" for n, cell in enumerate(cells))]
    return read_csv(io.StringIO("\n".join(lines)), "y", header=True, **options)


def read_values(cells, name="x", **options):
    return [value for [value] in read_feature(cells, name, **options).rows]


def fit_and_reload(table, **parameters):
    model = KNNClassifier(1, **parameters).fit(table.rows, table.labels)
    return load(io.StringIO(serialize_model(model)))


@pytest.mark.parametrize(
    "training_cells, query, expected",
    [
        (["850", "45.000", "1.250.000"], "48.000", 48_000),
        (["850", "45.000", "1.250.000"], "1,250.50", 1250.5),
        (["850", "45.000", "1.250.000"], "48.5", 48.5),
        (["850", "45,000", "1,250,000"], "48,000", 48_000),
        (["1,5", "2,25"], "1,234", 1.234),
        (["1.5", "2.25"], "1.234", 1.234),
        (["R$ 1.450,00", "R$ 20,50"], "2.000", 2000),
        (["5%", "12%"], "7%", 0.07),
        (["5%", "12%"], "0.07", 0.07),
        (["5.5 kg", "7 kg"], "6kg", 6),
        (["5.5 kg", "7 kg"], "6", 6),
        (["14/02/2024", "01/03/2024"], "02/07/2024", date(2024, 7, 2)),
        (["02/14/2024", "03/01/2024"], "02/07/2024", date(2024, 2, 7)),
        (["14/02/2024", "01/03/2024"], "07/25/2024", date(2024, 7, 25)),
        (["3/14/55", "8/25/85"], "1/2/49", date(1949, 1, 2)),
        (["1955-03-14", "1985-08-25"], "12/25/60", date(1960, 12, 25)),
        (["Mar-22", "Apr-22"], "May-22", date(2022, 5, 1)),
        (["42:45", "1:02:00"], "3:10", 190 / SECONDS_PER_DAY),
        (["09:30", "17:00"], "6:00", 0.25),
        (["True", "False"], "TRUE", True),
        (["1.0", "", "1.0"], "1", "1"),
    ],
)
def test_query_is_parsed_in_the_training_format(training_cells, query, expected):
    model = fit_and_reload(read_feature(training_cells))
    assert read_queries(io.StringIO(f"x\n{query}\n"), model).rows == [(expected,)]
    assert read_queries(io.StringIO(f"x;note\n{query};new\n"), model).rows == [(expected,)]
    assert read_query(query, model) == [expected]


def test_ambiguous_number_in_another_locale_requires_decimal_option():
    table = read_csv(io.StringIO("x,z,y\n1.5,2,a\n2.25,3,b\n"))
    with pytest.raises(KNNError, match="'1,234'.*decimal="):
        read_queries(io.StringIO("x;z\n1,234;2\n"), fit_and_reload(table))


@pytest.mark.parametrize(
    "training_cells, query",
    [(["$5", "$7"], "¥600"), (["5%", "7%"], "6"), (["5", "7"], "6%"), (["5.5kg", "7kg"], "6lb")],
)
def test_query_in_another_unit_is_rejected(training_cells, query):
    with pytest.raises(KNNError, match=f"column 'x': '{query}'"):
        read_query(query, fit_and_reload(read_feature(training_cells)))


@pytest.mark.parametrize(
    "template", ["R$ {}", "{}kg", "{}°C", "USD {}", "{} zł", "₺{}", "Rs. {}", "{} m2", "{},0 km/h"]
)
def test_number_with_constant_unit_is_parsed(template):
    assert read_values([template.format(amount) for amount in AMOUNTS]) == AMOUNTS


@pytest.mark.parametrize("template", ["P{:04}", "S{}", "Lot {}", "INV {:05}", "E{}.9", "Room {}"])
def test_numbered_names_are_categories(template):
    cells = [template.format(n % 30) for n in range(90)]
    assert read_values(cells) == cells


@pytest.mark.parametrize(
    "cells",
    [
        ["$5", "¥600", "$7"],
        ["5%", "6", "7%"],
        ["5", "6%", "7"],
        [f"{amount}{'lb' if amount % 3 else 'kg'}" for amount in AMOUNTS],
        [*(f"{amount}k" for amount in AMOUNTS), "900"],
    ],
)
def test_mixed_units_are_rejected(cells):
    with pytest.raises(KNNError, match="column 'x'.*unit.*drop="):
        read_feature(cells)


def test_parentheses_mean_a_negative_amount():
    assert read_values(["(250)", "$(1,250.50)", "($3)", "$40"]) == [-250, -1250.5, -3, 40]


@pytest.mark.parametrize(
    "short_years, expected",
    [
        ({55, 58, 70, 85}, (1955, 1985)),
        ({30, 45}, (1930, 1945)),
        ({95, 99, 4}, (1995, 2004)),
        ({24, 26, 29}, (2024, 2029)),
        (set(range(0, 100, 5)), (1930, 2025)),
    ],
)
def test_two_digit_years_take_the_shortest_span_before_today(short_years, expected):
    assert find_year_range(short_years, current_year=2026) == expected


def test_two_digit_birth_years_are_in_the_past():
    dates = read_values(["3/14/55", "7/21/58", "5/17/70", "8/25/85"])
    assert [day.year for day in dates] == [1955, 1958, 1970, 1985]


@pytest.mark.parametrize(
    "cells, seconds",
    [
        (["3:10", "21:00", "1:02:00"], [190, 1260, 3720]),
        (["42:45", "19:30"], [2565, 1170]),
        (["1:23.45", "0:59.5"], [83.45, 59.5]),
        (["09:30", "14:15:30"], [34_200, 51_330]),
        (["30:15:00", "2:00:00"], [108_900, 7200]),
        (["18.05.00", "19.00.00", "23.30.15"], [65_100, 68_400, 84_615]),
    ],
)
def test_times_and_durations_are_parsed(cells, seconds):
    assert [days * SECONDS_PER_DAY for days in read_values(cells)] == approx(seconds)


def test_dotted_values_under_a_time_heading_are_times():
    assert read_values(["18.05.00", "06.05.00"], "Time") == approx(
        [65_100 / 86_400, 21_900 / 86_400]
    )


def test_ambiguous_two_field_time_is_rejected():
    with pytest.raises(KNNError, match="column 'x': '9:30'.*h:mm:ss"):
        read_feature(["9:30", "7:15:00"])


def test_consecutive_numbers_after_a_month_require_dates_option():
    cells = [f"Mar-{day}" for day in range(20, 26)]
    with pytest.raises(KNNError, match="'Mar-20'.*dates="):
        read_feature(cells)
    assert read_values(cells, dates="mdy")[0] == date(2020, 3, 1)


@pytest.mark.parametrize(
    "name, options", [("zip code", {}), ("ZIP", {}), ("area_code", {}), ("x", {"categorical": "x"})]
)
def test_zero_padded_code_matches_unpadded_query(name, options):
    table = read_feature(["02134", "10001", "02139"], name, **options)
    assert table.rows == [("02134",), ("10001",), ("02139",)]
    model = fit_and_reload(table)
    assert read_query("2139", model) == read_query("2139.0", model) == ["02139"]
    assert model.predict([[2139], ["2139"]]) == ["c", "c"]


@pytest.mark.parametrize("name", ["hour", "reading", "income by zip"])
def test_zero_padded_measurement_is_a_number(name):
    assert read_values(["0007", "0012", "0023"], name) == [7, 12, 23]


@pytest.mark.parametrize("value", ["1", "1.0", "7.5", "x", "True", "2024-01-01"])
def test_single_value_among_blanks_is_an_indicator(value):
    model = fit_and_reload(read_feature([value, "", value]))
    assert model.predict([read_query(value, model), [""], [None]]) == ["a", "b", "b"]


def test_indicator_gives_equal_predictions_from_list_and_export(tmp_path):
    rows = [[1.0 if n % 3 else None, n % 2] for n in range(12)]
    labels = ["set" if n % 3 else "unset" for n in range(12)]
    model = KNNClassifier(1, missing="fill").fit(rows, labels)
    export_model(model, tmp_path / "exported.py")
    predict = runpy.run_path(str(tmp_path / "exported.py"))["predict"]
    assert model.predict(rows) == list(map(predict, rows)) == labels


def test_booleans_give_equal_distances_from_file_and_list():
    text = "on,x,y\nTrue,1,a\nFalse,2,b\nFalse,4,a\n"
    rows = [{"on": True, "x": 1}, {"on": False, "x": 2}, {"on": False, "x": 4}]
    table = read_csv(io.StringIO(text))
    models = [KNNClassifier(3).fit(data, table.labels) for data in (table.rows, rows)]
    for model in models:
        assert model.neighbors(rows[0]) == models[0].neighbors(["true", 1])
        assert read_queries(io.StringIO(text), model).rows == table.rows


@pytest.mark.parametrize(
    "values, sentinel",
    [(range(1, 31), -200), (range(18, 90), 999), (range(1, 6), 99), (range(985, 1015), 0)]
    + [(range(2, 1500, 3), -200)],
)
def test_repeated_outlier_requires_missing_values_or_keep(values, sentinel):
    cells = [*values, *values, *[sentinel] * 8]
    with pytest.raises(KNNError, match=f'missing_values="x={sentinel}".*keep="x"'):
        read_feature(cells)
    assert read_values(cells, missing_values=[f"x={sentinel}"])[-1] is None
    assert read_values(cells, keep="x")[-1] == sentinel


def test_repeated_outlier_in_regression_target_is_rejected():
    text = "x,y\n" + "".join(f"{n / 7},{n % 30 if n % 7 else -200}\n" for n in range(100))
    with pytest.raises(KNNError, match='missing_values="y=-200"'):
        read_csv(io.StringIO(text), regress=True)


@pytest.mark.parametrize(
    "values",
    [
        [0] * 50 + AMOUNTS,
        [0] * 50 + list(range(900, 1200, 7)),
        [*AMOUNTS, 10**6],
        [-1] * 9 + AMOUNTS,
        [5, 10, 15, 20, 500] * 9,
    ],
)
def test_zeros_and_ordinary_outliers_are_accepted(values):
    assert read_values(values) == values
