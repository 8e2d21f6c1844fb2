"""Dates and times of day as people write them, in seconds since 1970 or since midnight."""

from __future__ import annotations

import re
from datetime import UTC, date, datetime, time, timedelta
from typing import NamedTuple

DAY = 86_400.0
_EPOCH = datetime(1970, 1, 1)
_SPREADSHEET_1970 = 25_569
_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_CLOCK = re.compile(
    r"(\d\d?)(?::(\d\d)(?::(\d\d(?:\.\d+)?))?|\.(\d\d)\.(\d\d)) ?(?:([ap])\.?m\.?)?"
    r" ?(?:z|utc|gmt|([-+])(\d\d):?(\d\d)?)?"
)
_CALENDAR = re.compile(
    r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
    r"(\d{4}|\d\d?|[a-z]{3,9})(?:st|nd|rd|th)?(\.? |[-/.])"
    r"(\d\d?|[a-z]{3,9})(?:st|nd|rd|th)?(?:[.,]? |[-/.])(\d{4}|\d\d?)(?:(?:,? |t|:)(.+))?"
)


class Dated(NamedTuple):
    """A date's value under each order of day and month; None where that reading is impossible."""

    day_first: float | None
    month_first: float | None

    def value(self, order: str) -> float:
        first, second = self if order == "dmy" else (self.month_first, self.day_first)
        value = first if first is not None else second
        assert value is not None
        return value


def seconds_of(moment: date) -> float:
    """Seconds since 1970; a time with a zone counts in UTC, one without as it stands."""
    if not isinstance(moment, datetime):
        return (moment.toordinal() - _EPOCH.toordinal()) * DAY
    epoch = _EPOCH if moment.tzinfo is None else _EPOCH.replace(tzinfo=UTC)
    return (moment - epoch).total_seconds()


def parse_time(cell: str | time) -> float | None:
    """Read 18:30, 6:30 pm or 18.30.00."""
    if isinstance(cell, time):
        return cell.hour * 3600 + cell.minute * 60 + cell.second + cell.microsecond / 1e6
    match = _CLOCK.fullmatch(cell.strip().lower())
    if match is None:
        return None
    hour, minute = int(match[1]), int(match[2] or match[4])
    second = float(match[3] or match[5] or 0)
    if match[6]:
        hour = hour % 12 + 12 * (match[6] == "p")
    if hour > 24 or minute > 59 or second >= 61:
        return None
    offset = int(match[8] or 0) * 3600 + int(match[9] or 0) * 60
    return hour * 3600 + minute * 60 + second + (offset if match[7] == "-" else -offset)


def parse_date(text: str) -> Dated | None:
    """Read `text` in every way that it can be read, or return None if it is no date."""
    if text[4:5] == "-":
        try:
            seconds = seconds_of(datetime.fromisoformat(text + "-01" if len(text) == 7 else text))
            return Dated(seconds, seconds)
        except ValueError:
            pass
    match = _CALENDAR.fullmatch(text.strip().lower()) if len(text) < 100 else None
    if match is None:
        return None
    first, separator, second, third, clock = match.groups()
    since_midnight = parse_time(clock) if clock else 0.0
    if since_midnight is None:
        return None
    if first.isalpha():
        orders = [(third, first, second)] * 2
    elif len(first) == 4:
        orders = [(first, second, third)] * 2
    elif second.isalpha() or "." in separator:  # no country puts the month first with dots
        orders = [(third, second, first)] * 2
    else:
        orders = [(third, second, first), (third, first, second)]
    readings = [_seconds(*order, since_midnight) for order in orders]
    return None if readings == [None, None] else Dated(*readings)


def _seconds(year: str, month: str, day: str, since_midnight: float) -> float | None:
    if len(year) == 1:
        return None
    century = 0 if len(year) == 4 else 1900 if int(year) >= 69 else 2000  # as in POSIX
    try:
        number = _MONTHS.index(month[:3]) + 1 if month.isalpha() else int(month)
        return seconds_of(date(century + int(year), number, int(day))) + since_midnight
    except ValueError:
        return None


def parse_date_number(text: str) -> float | None:
    """Read a spreadsheet's day number, 20240131, or Unix time in seconds or milliseconds."""
    try:
        number = float(text)
    except ValueError:
        return None
    if 1e4 <= number < 8e4:
        return float(round((number - _SPREADSHEET_1970) * DAY))
    if 19e6 < number < 22e6 and len(text) == 8 and text.isdigit():
        return _seconds(text[:4], text[4:6], text[6:], 0.0)
    if 3e8 <= number < 5e9:
        return number
    return number / 1000 if 3e11 <= number < 5e12 else None


def format_date(seconds: float) -> str:
    """The day, as 2024-01-31."""
    days = min(
        max(seconds // DAY, (date.min - _EPOCH.date()).days), (date.max - _EPOCH.date()).days
    )
    return (_EPOCH.date() + timedelta(days=days)).isoformat()


def format_time(seconds: float) -> str:
    """The time of day, as 18:30."""
    hour, minute = divmod(round(seconds / 60), 60)
    return f"{hour:02}:{minute:02}"
