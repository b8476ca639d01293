"""Dates as days since 1 January 1970, in UTC if they have a time zone; and durations as days."""

from typing import Any

from ..errors import KNNError, quote

EPOCH_ORDINAL = 719_163  # date(1970, 1, 1).toordinal()
MICROSECONDS_PER_DAY = 86_400_000_000
ISO_DATE_LENGTH = len("2024-01-31")


def is_date(value: Any) -> bool:
    """Return True for a `date`, a subclass such as pandas' `Timestamp`, or a `datetime64`."""
    return hasattr(value, "toordinal") or type(value).__name__ == "datetime64"


def is_time(value: Any) -> bool:
    """Return True for a `time` or a `timedelta`."""
    return hasattr(value, "total_seconds") or (hasattr(value, "microsecond") and not is_date(value))


def to_date(value: Any) -> Any:
    """Convert any type of date, or its ISO 8601 text, to a `date` or a `datetime`."""
    from datetime import date, datetime

    if isinstance(value, date):
        return value
    try:
        if is_date(value):
            return datetime.fromisoformat(str(value.astype("datetime64[us]")))
        if len(value) <= ISO_DATE_LENGTH:
            return date.fromisoformat(value)
        return datetime.fromisoformat(value)
    except TypeError, ValueError:
        raise KNNError(
            f"{quote(value)} is not a date, but the column holds dates. Give a date, or text such"
            " as '2024-01-31'"
        ) from None


def get_utc_offset(value: Any) -> Any:
    """Return the UTC offset of a `datetime`, or None if it is naive or only a `date`."""
    return value.utcoffset() if hasattr(value, "hour") else None


def count_microseconds(value: Any) -> int:
    """Return the microseconds since midnight of a `time` or a `datetime`."""
    seconds = (value.hour * 60 + value.minute) * 60 + value.second
    return int(seconds * 10**6 + value.microsecond)


def time_to_days(value: Any) -> float:
    """Convert a `time` or a `timedelta` to days."""
    if hasattr(value, "total_seconds"):
        return int(round(value.total_seconds() * 10**6)) / MICROSECONDS_PER_DAY
    return count_microseconds(value) / MICROSECONDS_PER_DAY


def date_to_days(value: Any) -> float:
    """Return the days since the epoch. The arithmetic is exact until the final division.

    >>> date_to_days(to_date("1970-01-03")), date_to_days(to_date("1970-01-03T14:00+02:00"))
    (2.0, 2.5)
    """
    microseconds: int = (value.toordinal() - EPOCH_ORDINAL) * MICROSECONDS_PER_DAY
    if hasattr(value, "hour"):
        microseconds += count_microseconds(value)
    if offset := get_utc_offset(value):
        microseconds -= round(offset.total_seconds() * 10**6)
    return microseconds / MICROSECONDS_PER_DAY


def days_to_date(days: float, is_zoned: bool = False) -> Any:
    """Invert `date_to_days`.

    >>> print(days_to_date(2.0), days_to_date(2.5), days_to_date(2.0, is_zoned=True), sep=", ")
    1970-01-03, 1970-01-03 12:00:00, 1970-01-03 00:00:00+00:00
    """
    from datetime import UTC, datetime, timedelta

    epoch = datetime(1970, 1, 1)
    # Rounding or a time zone can move datetime.min and datetime.max out of range.
    result = epoch + max(datetime.min - epoch, min(timedelta(days), datetime.max - epoch))
    if is_zoned:
        return result.replace(tzinfo=UTC)
    return result.date() if result.time() == epoch.time() else result
