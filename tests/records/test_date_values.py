"""Date columns are measured in days."""

import io
import json
from datetime import UTC, date, datetime, timedelta, timezone
from random import Random

import pytest

from pureknn import KNNClassifier, KNNError
from pureknn.storage import load, save

TOKYO = timezone(timedelta(hours=9))


def fit_column(days, **parameters):
    model = KNNClassifier(len(days), **{"normalize": None, **parameters})
    return model.fit([{"day": day, "x": 0} for day in days], range(len(days)))


def get_distances(model, day):
    return [n.distance for n in sorted(model.neighbors([day, 0]))]


def test_date_distance_is_in_days():
    model = fit_column([date(2023, 12, 31), date(2024, 2, 28), datetime(2024, 3, 1, 6)])
    assert get_distances(model, date(2024, 3, 1)) == [61, 2, 0.25]
    assert get_distances(model, "2024-03-01 12:00") == [61.5, 2.5, 0.25]


def test_same_instant_in_two_time_zones_has_zero_distance():
    model = fit_column([datetime(2024, 1, 1, 9, tzinfo=TOKYO)])
    assert get_distances(model, datetime(2024, 1, 1, 0, tzinfo=UTC)) == [0]


def test_missing_date_is_imputed_with_the_mean():
    model = fit_column([date(2024, 1, 1), None, date(2024, 1, 9)], missing="fill")
    assert get_distances(model, date(2024, 1, 4)) == [3, 1, 5]


def test_dates_can_be_categorical():
    model = fit_column([date(2024, 1, 1), date(2024, 1, 2)], categorical=["day"])
    for same in (date(2024, 1, 1), datetime(2024, 1, 1), "2024-01-01"):
        assert get_distances(model, same) == [0, 1]


@pytest.mark.parametrize(
    "days, query, message",
    [
        ([date(2024, 1, 1)], 19723, "column 'day': 19723 is not a date"),
        ([date(2024, 1, 1)], "1/2/2024", "not a date"),
        ([5, 6], date(2024, 1, 1), "column 'day'.*is a date"),
        ([date(2024, 1, 1), 7, date(2024, 1, 2)], None, "row 1, column 'day': 7 is not a date"),
        ([datetime(2024, 1, 1, 9, tzinfo=TOKYO)], datetime(2024, 1, 1, 9), "has no time zone"),
        ([datetime(2024, 1, 1, 9)], datetime(2024, 1, 1, 9, tzinfo=TOKYO), "has a time zone"),
    ],
)
def test_invalid_date_or_time_zone_is_rejected(days, query, message):
    with pytest.raises(KNNError, match=message):
        fit_column(days).predict_one([query, 0])


def test_explain_shows_dates():
    text = str(
        fit_column([date(2024, 1, 31), date(2024, 2, 1)]).explain([datetime(2024, 2, 2, 6, 30), 0])
    )
    assert all(day in text for day in ("2024-01-31", "2024-02-01", "2024-02-02 06:30"))


@pytest.mark.parametrize("zone, kind", [(None, "date"), (TOKYO, "zoned date")])
def test_saved_dates_round_trip_exactly(zone, kind, tmp_path):
    random, path = Random(0), tmp_path / "model.json"
    start = datetime(1, 1, 2, tzinfo=zone)
    days = [start + timedelta(random.uniform(0, 3_600_000)) for _ in range(200)]
    model = fit_column(
        [date(2024, 1, 31), None, *days, datetime.max.replace(tzinfo=zone)], missing="fill"
    )
    save(model, path)
    document = json.loads(path.read_text())
    assert (document["version"], document["kinds"]) == (3, [kind, "number"])
    assert document["rows"][0][0].startswith("2024-01-31")
    assert get_distances(load(path), days[0]) == get_distances(model, days[0])
    with pytest.raises(KNNError, match="damaged"):
        load(io.StringIO(json.dumps(document | {"kinds": ["number", "number"]})))
