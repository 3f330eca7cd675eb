"""Dates as people write them."""

import re
from collections.abc import Iterable

import numpy as np
import pandas as pd

from gowerlab.datasets.options import Decision
from gowerlab.datasets.times import CLOCK, DAY, clock_seconds
from gowerlab.variables.names import words_of

_ISO = r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)? ?(?:Z|[+-]\d\d(?::?\d\d)?)?)?"
_TIME = rf"(?:,? |T|:)({CLOCK})(?: UTC)?"
_DAY = (
    r"\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.] ?\d\d?[-/.] ?\d{4}|\d\d?/\d\d?/\d\d|\d\d[-.]\d\d[-.]\d\d"
    r"|\d\d?(?:st|nd|rd|th|\.)?[-/ ]?MONTH[.,]?[-/ ]?(?:\d{4}|\d\d)"
    r"|MONTH\.? \d\d?(?:st|nd|rd|th)?,? \d{4}|MONTH(?:[- ]\d{4}|-\d\d)|\d{4}-(?:0\d|1[0-2])"
)
_MONTH = (
    r"(?i:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)"
)
_WEEKDAY = r"(?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]*,? )?"
_WRITTEN = rf"{_WEEKDAY}({_DAY.replace('MONTH', _MONTH)})(?:{_TIME})?"
_CLEAR = ("%Y %m %d", "%d %b %Y", "%b %d %Y", "%d %b %y", "%b %Y", "%b %y", "%Y %m")
_ORDERS = {"dmy": ("%d %m %Y", "%d %m %y"), "mdy": ("%m %d %Y", "%m %d %y"), "ymd": ("%y %m %d",)}

LAST_SHORT_YEAR = 2039
"""A two-digit year is read as the latest one up to this."""
DAY_0 = "1899-12-30"
"""A spreadsheet stores a date as the number of days since this one."""
_DATE_NAME = re.compile(r"date\b|\b(dob|born|birthday|datum|fecha)\b")
_RECENT = range(1990, LAST_SHORT_YEAR + 1)


def is_serial(numbers: np.ndarray) -> np.ndarray:
    """Whether a spreadsheet would show each number as a date from 1920 to 2099."""
    return (numbers >= 7306) & (numbers < 73051)


def likely_serials(name: str, values: pd.Series) -> list[Decision]:
    """Point out dates that lost their format. Unless the name says so, they must be recent."""
    if values.dtype.kind not in "if" or not is_serial(values.iloc[:1000].to_numpy()).any():
        return []
    ends = np.array([values.min(), values.max()])
    days = pd.to_datetime(ends[is_serial(ends)], unit="D", origin=DAY_0)
    if len(days) < 2 or not (_DATE_NAME.search(words_of(name)) or days.year.isin(_RECENT).all()):
        return []
    message = f"Read as numbers, but they may be a spreadsheet's dates, from {days[0]:%Y-%m-%d}."
    return [Decision(message, "read_as", "number", name, "check", ("number", "date"))]


def looks_like_date(texts: pd.Series) -> np.ndarray:
    # Compiling the full pattern takes longer than reading most columns of labels.
    found = texts.str.contains(r"\d\d").to_numpy(dtype=bool, copy=True)
    if found.any():
        found[found] = texts[found].str.fullmatch(f"{_ISO}|{_WRITTEN}")
    return found


def are_school_years(texts: pd.Series) -> bool:
    """2009-10 and 2010-11 are not October and November."""
    return all(
        re.fullmatch(r"\d{4}-\d\d?", t) and (int(t[:4]) + 1) % 100 == int(t[5:]) for t in texts
    )


def has_short_year(texts: pd.Series) -> bool:
    return bool((looks_like_date(texts) & ~texts.str.contains(r"\d{4}").to_numpy()).any())


def read_dates(texts: pd.Series) -> dict[str, np.ndarray]:
    """Trimmed texts as dates under each order of day, month and year; NaT where they are not.

    A time with an offset is converted to UTC.
    """
    iso = texts.str.fullmatch(_ISO).to_numpy()
    standard = _parse(texts.where(iso), ["ISO8601"])
    readings = {order: standard.copy() for order in _ORDERS}
    if iso.all() or not (written := ~iso & looks_like_date(texts)).any():
        return readings
    pieces = texts[written].str.extract(f"^{_WRITTEN}$")
    days = pieces[0].str.replace(r"(\d)(?:st|nd|rd|th)\b", r"\1", regex=True)
    days = days.str.replace(r"([A-Za-z]{3})[A-Za-z]*", r" \1 ", regex=True)
    days = days.str.replace(r"[-/., ]+", " ", regex=True).str.strip()
    codes, distinct = pd.factorize(days)
    clock_codes, clocks = pd.factorize(pieces[1].fillna("0:00"))
    seconds = clock_seconds(pd.Series(clocks))[clock_codes]
    seconds[(seconds < 0) | (seconds >= DAY)] = np.nan
    time = pd.to_timedelta(seconds, unit="s").to_numpy("m8[us]")
    clear = _parse(pd.Series(distinct), _CLEAR)
    for order, formats in _ORDERS.items():
        found = np.where(np.isnat(clear), _parse(pd.Series(distinct), formats), clear)
        readings[order][written] = found[codes] + time
    return readings


def _parse(texts: pd.Series, formats: Iterable[str]) -> np.ndarray:
    """Each text by the first of the formats that fits it."""
    found = np.full(len(texts), np.datetime64("NaT", "us"))
    for form in formats:
        if not (left := np.isnat(found)).any():
            break
        dates = pd.to_datetime(texts[left], format=form, errors="coerce", utc=True)
        if "%y" in form:
            dates = dates.mask(dates.dt.year > LAST_SHORT_YEAR, dates - pd.DateOffset(years=100))
        found[left] = dates.dt.tz_localize(None).to_numpy("M8[us]")
    return found
