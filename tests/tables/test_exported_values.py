"""Values as spreadsheets, databases and business systems export them."""

import io
from datetime import date, datetime, timedelta
from random import Random

import pytest

from pureknn import KNNClassifier, KNNError
from pureknn.errors import Option
from pureknn.storage import load, serialize_model
from pureknn.tables import read_csv, read_queries

AMOUNTS = Random(0).sample(range(100, 999), 40)
DAYS = [date(2023, 11, 1) + timedelta(5 * n) for n in range(30)]


def format_file(cells, name="x"):
    lines = [f"{name};z;y", *(f"{cell};{n % 7};{'ab'[n % 2]}" for n, cell in enumerate(cells))]
    return io.StringIO("\n".join(lines))


def read_values(cells, name="x", **options):
    table = read_csv(format_file(cells, name), **options)
    return [row[table.columns.index(name)] for row in table.rows]


def list_options(error):
    return [part for part in error.iterate_parts() if isinstance(part, Option)]


@pytest.mark.parametrize(
    "template", ["{} sq ft", "{} Sq. Ft.", "${}/mo", "${} per month", "${}K", "{},- €", "{}/100"]
)
def test_number_with_constant_compound_unit_is_parsed(template):
    assert read_values(map(template.format, AMOUNTS)) == AMOUNTS


@pytest.mark.parametrize("units", [("months", "month"), ("kg", "KG"), ("lbs.", "lb")])
def test_plural_case_and_period_do_not_distinguish_units(units):
    assert read_values(f"{x} {units[x % 2]}" for x in AMOUNTS) == AMOUNTS


@pytest.mark.parametrize("templates", [("{} mW", "{} MW"), ("{} m", "{} ms"), ("${}K", "${}M")])
def test_units_of_different_scale_are_rejected(templates):
    cells = [templates[x % 2].format(x + 0.5) for x in AMOUNTS]
    with pytest.raises(KNNError, match=r"'x'.*drop="):
        read_values(cells)


def test_addresses_are_not_numbers_with_units():
    cells = [f"{x} {('Elm', 'Oak')[x % 2]} Street" for x in AMOUNTS]
    assert "x" in read_csv(format_file(cells)).left_out


def test_accounting_dash_is_zero():
    assert read_values([" $ 5.50 ", " $ -   ", " $ (2.25)"]) == [5.5, 0, -2.25]


@pytest.mark.parametrize("separator", [",", ".", "'"])
def test_mark_beside_hundreds_groups_thousands(separator):
    amounts = [3 * x for x in AMOUNTS] + [1005]
    assert read_values(f"CHF {x:,}".replace(",", separator) for x in amounts) == amounts


@pytest.mark.parametrize("marker", ["#DIV/0!", "#VALUE!", "<NA>", "NaT", "\\N"])
def test_exported_marker_is_missing_among_numbers(marker):
    assert read_values([1.5, marker, 3]) == [1.5, None, 3]


def test_integers_with_open_ended_bin_are_categories():
    cells = ["0", "1", "2", "3+"] * 3
    assert read_values(cells) == cells


def test_extended_zip_code_is_a_code():
    cells = ["02134", "10001", "94110-1234"] * 3
    assert read_values(cells, "zip") == cells


@pytest.mark.parametrize(
    "cell, expected",
    [("03/2024", date(2024, 3, 1)), ("2024-03-05 14:30 EST", datetime(2024, 3, 5, 14, 30))],
)
def test_numeric_month_and_named_time_zone_are_dates(cell, expected):
    assert read_values([cell, cell.replace("24", "23")])[0] == expected


@pytest.mark.parametrize("name, count", [("order_date", 4), ("x", 30)])
def test_compact_dates_are_dates(name, count):
    assert read_values([f"{day:%Y%m%d}" for day in DAYS[:count]], name) == DAYS[:count]


def test_eight_digit_amounts_are_numbers():
    amounts = [20_000_000 + 997 * x for x in AMOUNTS]
    assert read_values(amounts) == amounts


@pytest.mark.parametrize("sentinel", ["9999-12-31", "1900-01-01"])
def test_date_sentinel_is_rejected_with_options_that_work(sentinel):
    cells = [*DAYS, *[sentinel] * 3]
    with pytest.raises(KNNError, match=sentinel) as raised:
        read_values(cells)
    missing, kept = [read_values(cells, **dict([option])) for option in list_options(raised.value)]
    assert missing == [*DAYS, None, None, None]
    assert kept[-1] == date.fromisoformat(sentinel)


def test_each_option_in_parse_error_resolves_it():
    cells = [*AMOUNTS[:8], "<5"]
    with pytest.raises(KNNError, match="'<5'") as raised:
        read_values(cells)
    options = list_options(raised.value)
    assert [option.name for option in options] == ["missing_values", "categorical", "drop"]
    for name, value in options:
        assert len(read_csv(format_file(cells), **{name: value}).rows) == len(cells)


@pytest.mark.parametrize("cell", ["unknown", "5 lb"])
def test_query_error_suggests_no_option_that_needs_refitting(cell):
    table = read_csv(format_file(f"{x} kg" for x in AMOUNTS))
    model = KNNClassifier().fit(table.rows, table.labels)
    error = read_queries(format_file(["200 kg", cell]), model).errors[1]
    assert {option.name for option in list_options(error)} <= {"missing_values"}


@pytest.mark.parametrize("name", ["phone", "orderid", "Kundennummer"])
def test_long_distinct_integers_under_weak_id_name_are_excluded(name):
    ids = Random(1).sample(range(10**6, 10**7), 60)
    assert read_csv(format_file(ids, name)).left_out == {name: "ids"}


def test_predictive_column_under_weak_id_name_raises():
    values = [200_000 + 500_000 * (n % 2) + x for n, x in enumerate(AMOUNTS)]
    with pytest.raises(KNNError, match='keep="bid"'):
        read_values(values, "bid")


def test_translated_total_row_is_skipped():
    table = read_csv(io.StringIO("Name;Betrag;Art\nAnna;1,5;a\nMax;2;b\nTim;4;a\nSumme;7,5;\n"))
    assert table.labels == ["a", "b", "a"]


TRAINING_TEXT = """day;mass;channel;level;lap;y
14.02.2024;1.200,5 kg; Web;10;42:45;a
01.03.2024;15,8 kg; Shop;-999;3:10;b
02.07.2024;48,5 kg; Shop;30;21:00;c
"""
QUERY = {"day": "03.04.2024", "mass": "20,5 kg", "channel": "Shop", "level": 20, "lap": "5:00"}


@pytest.fixture
def file_model():
    table = read_csv(io.StringIO(TRAINING_TEXT), missing_values=["-999"])
    model = KNNClassifier(3, missing="fill").fit(table.rows, table.labels)
    return load(io.StringIO(serialize_model(model)))


@pytest.mark.parametrize(
    "name, typed, parsed",
    [
        ("day", "02.07.2024", date(2024, 7, 2)),
        ("day", 20240702, date(2024, 7, 2)),
        ("mass", "1.200 kg", 1200),
        ("mass", "n/a", None),
        ("channel", " WEB ", "Web"),
        ("channel", "?", None),
        ("level", -999, None),
        ("level", "-999.0", None),
        ("lap", "4:30", timedelta(minutes=4, seconds=30)),
    ],
)
def test_python_query_is_parsed_in_training_file_format(file_model, name, typed, parsed):
    expected = file_model.neighbors(QUERY | {name: parsed})
    assert file_model.neighbors(QUERY | {name: typed}) == expected


@pytest.mark.parametrize("name, value", [("mass", "5 lb"), ("mass", "heavy"), ("day", "2/13/2024")])
def test_python_query_in_another_format_is_rejected(file_model, name, value):
    with pytest.raises(KNNError, match=f"'{name}'.*'{value}'"):
        file_model.predict_one(QUERY | {name: value})


@pytest.mark.parametrize("zones", [("EST", "EDT"), ("CET", "CEST"), ("pst", "PST")])
def test_abbreviations_of_one_zone_give_local_times(zones):
    cells = [f"{day} 12:00 {zones[n % 2]}" for n, day in enumerate(DAYS)]
    assert read_values(cells) == [datetime(day.year, day.month, day.day, 12) for day in DAYS]


@pytest.mark.parametrize("zones", [("EST", "PST"), ("CST", "CEST"), ("EST", "CEST")])
def test_abbreviations_of_several_zones_are_rejected(zones):
    cells = [f"{day} 12:00 {zones[n % 2]}" for n, day in enumerate(DAYS)]
    with pytest.raises(KNNError, match=rf"{zones[0]}.* and .*{zones[1]}.* different time zones"):
        read_values(cells)
