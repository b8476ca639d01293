import io
from datetime import UTC, date, datetime

import pytest

from pureknn import KNNClassifier, KNNError
from pureknn.tables import read_csv, read_queries
from pureknn.tables.queries import read_query

DAYS = [date(2024, 1, 2), date(2023, 12, 25), date(1999, 3, 4)]
DATETIMES = [datetime(2024, 1, 2, 0, 5), datetime(2023, 12, 25, 12), datetime(1999, 3, 4, 23, 59)]


def build_table(cells, **options):
    text = "when;x;y\n" + "".join(f"{cell};{n}.5;{'ab'[n % 2]}\n" for n, cell in enumerate(cells))
    return read_csv(io.StringIO(text), **options)


def read_column(cells, **options):
    return [row[0] for row in build_table(cells, **options).rows]


@pytest.mark.parametrize(
    "form",
    ["%Y-%m-%d", "%Y/%m/%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%m/%d/%y", "%d-%b-%y", "%d%b%Y"]
    + ["%d %B %Y", "%b %d, %Y", "%A, %B %d, %Y"],
)
def test_date_formats_are_parsed(form):
    assert read_column([day.strftime(form) for day in DAYS]) == DAYS


@pytest.mark.parametrize(
    "form", ["%Y-%m-%dT%H:%M:%S", "%Y-%m-%d %H:%M:%S.%f", "%d.%m.%Y %H:%M", "%m/%d/%Y %I:%M %p"]
)
def test_datetime_formats_are_parsed(form):
    assert read_column([moment.strftime(form) for moment in DATETIMES]) == DATETIMES


def test_utc_offsets_months_and_times_of_day_are_parsed():
    noon = datetime(2024, 1, 2, 12, 0, 0, 500_000, UTC)
    assert read_column(["2024-01-02T12:00:00.5Z", "2024-01-02 06:30:00.5-05:30"]) == [noon, noon]
    assert read_column(["2024-03", "Mar 2024", "NA", ""]) == [date(2024, 3, 1)] * 2 + [None] * 2
    assert read_column(["6:00", "12:00:00", "6:00 PM"]) == [0.25, 0.5, 0.75]


@pytest.mark.parametrize("zone, hour, minute", [("GMT+1", 13, 0), ("UTC-3:30", 17, 30)])
def test_gmt_offset_is_parsed(zone, hour, minute):
    expected = datetime(2024, 1, 31, hour, minute, tzinfo=UTC)
    assert read_column([f"2024/01/31 2:00:00 PM {zone}"] * 2) == [expected] * 2


def test_ambiguous_date_order_requires_dates_option():
    cells = ["01/01/2024", "01/02/2024"]
    with pytest.raises(KNNError, match='2024-02-01 or 2024-01-02.*dates="dmy" or dates="mdy"'):
        read_column(cells)
    assert read_column(cells, dates="dmy")[1] == date(2024, 2, 1)
    assert read_column(cells, dates="mdy")[1] == date(2024, 1, 2)
    assert read_column(["01/01/2024", "02/02/2024"])[1] == date(2024, 2, 2)
    with pytest.raises(KNNError, match='dates="ymd"'):
        read_column(["24-01-15", "23-12-25"])


@pytest.mark.parametrize("typo", ["2024-02-30", "soon", "2024-01-02 25:00", "12:00"])
def test_invalid_date_error_names_line_and_column(typo):
    cells = ["2024-01-02", "2024-01-03", typo]
    with pytest.raises(KNNError, match="line 4, column 'when'.*not a date.*categorical="):
        read_column(cells)
    assert read_column(cells, categorical=["when"]) == cells


@pytest.mark.parametrize("cells", [["12-34-56", "40-47-84"], ["1.2.10", "1.3.11"], ["May", "June"]])
def test_date_like_codes_stay_text(cells):
    assert read_column(cells) == cells


def test_weekdays_padded_with_spaces_are_text():
    assert read_column(["Monday   ", "Tuesday  ", "Wednesday"]) == [
        "Monday",
        "Tuesday",
        "Wednesday",
    ]


def test_query_dates_and_times_use_training_column_type():
    table = build_table(DAYS, drop="x")
    model = KNNClassifier(1).fit(table.rows, table.labels)
    queries = read_queries(io.StringIO("when\n26 Dec 2023\n31/12/2023\n"), model)
    assert model.predict(queries.rows) == ["b", "a"]
    assert read_query("2023-12-26", model) == [date(2023, 12, 26)]
    with pytest.raises(KNNError, match="'45000' is not a date"):
        read_query("45000", model)
    table = build_table(["6:00", "18:00"], drop="x")
    assert read_query("12:00", KNNClassifier(1).fit(table.rows, table.labels)) == [0.5]
