"""Whether a column names the rows, or the people and things that the rows observe.

A name alone seldom settles it: `school` may be years of schooling, and `paid` ends in "id". So the
weaker the name, the more the values must look as if they had been handed out.
"""

import re
from enum import IntEnum
from typing import Any

import numpy as np
import pandas as pd

from gowerlab.variables.names import words_of
from gowerlab.variables.nouns import (
    AMOUNTS,
    CATEGORIES,
    GROUPS,
    NAMED_UNITS,
    ORGANISMS,
    PEOPLE,
    ROWS,
    TAXA,
    THINGS,
    TIMES,
    UNITS,
)
from gowerlab.variables.values import Values

FEW, MANY = 10, 20
_LEAST_TIES = 7
_SCALE_ENDS = (60, 99, 100, 360, 365, 366, 999, 1000)

_NUMBER = "(no|nr|num|number|code)"
_NAME = "(name|nm)"

_ROW_NAMES = re.compile(r"row ?(names?|ids?|labels?|num(ber)?)|unnamed 0")
_ID = re.compile(
    r"\b(id|identifier|[ug]uid|seqn|geo ?id|isbn|doi|cusip|ssn|mrn)\b|fips?\b"
    rf"|\b({UNITS}|{GROUPS}|{ROWS})id\w?\w?\b|\bid({UNITS}|{GROUPS}|{_NUMBER})\b"
)
_OWN_ID = re.compile(rf"(({UNITS}|{ROWS}) ?)?id( ?({UNITS}|{_NUMBER}))?( \d+)?")
_JOINED_ID = re.compile(r"id( \d+)?$|^id")
_WORD_WITH_ID = re.compile(
    r"([abkow]id|acid|lipid|humid|valid|[gb]rid|uid(?<=[lq]uid)|solid|covid|rapid|\b[dlm]id)\b"
    r"|^id(e[ao]|le|ol|io)"
)
_CATEGORY = re.compile(CATEGORIES)
_KIND = re.compile(f"{ORGANISMS}|{TAXA}")
_UNIT = re.compile(rf"({UNITS})( ?{_NUMBER})?|name")
_NAMED_UNIT = re.compile(NAMED_UNITS)
_PERSONAL = re.compile(
    rf"\b((first|last|full|sur|{PEOPLE}|{THINGS}|org|team) ?{_NAME}|(first|last) initial|handle)$"
)
_GROUP = re.compile(rf"({GROUPS})( ?({_NUMBER}|{_NAME}))?")
_ENDS_IN_UNIT = re.compile(rf"(?!(n|no|num|number|per) ).+( |(?=\w{{5}}))({UNITS}|{GROUPS})")
_ROW = re.compile(rf"({ROWS})( ?{_NUMBER})?")
_NUMBERED = re.compile(rf"{_NUMBER}$")
_CODE = re.compile(r"(code|key|\bzip)$")
_NAMING = re.compile(r"name$|\b(name|abbr\w*|acronym|symbol|ticker)\b")
_ADDRESS = re.compile(r"https?://|www\.|[^\s@]+@[^\s@]+\.")
_AMOUNT = re.compile(rf"({TIMES})s?\b|\b({AMOUNTS})s?\b")
_SYMBOL = re.compile(r"[a-zA-Z]?\d*")
# R's readers give these names to a first column that has none.
_UNNAMED = ("X", "X1", "V1")


class Verdict(IntEnum):
    """Whether a column has some role. The two in the middle are worth a question."""

    NO, POSSIBLY, PROBABLY, YES = range(4)


def is_identifier(column: pd.Series, labels: list[Any] | None, is_first: bool) -> Verdict:
    """For a column of whole numbers, or one of text with these distinct `labels`.

    It `is_first` if only row names stand before it.
    """
    name, values = words_of(column.name), Values(column, labels)
    if labels is None and not _ID.search(name) and not values.may_be_codes:
        return Verdict.NO
    if labels and len(labels) >= FEW and all(_ADDRESS.match(str(each)) for each in labels[:FEW]):
        return Verdict.PROBABLY
    named = _by_name(name, values)
    if named is Verdict.PROBABLY and labels and values.is_unique:
        return Verdict.YES
    if named >= Verdict.PROBABLY or _AMOUNT.search(name):
        return named
    if _SYMBOL.fullmatch(str(column.name)) and not (is_first and _may_number(column.name, values)):
        return named
    if labels is None:
        is_factor = _CATEGORY.search(name) and values.distinct <= 5 * FEW
        return named if is_factor else max(named, _by_numbers(values, is_first))
    # A country or a species means something beyond the table, even where it is the panel's unit.
    known = (
        _GROUP.fullmatch(name)
        or _KIND.fullmatch(name)
        or _CATEGORY.search(name)
        or _CODE.search(name)
    )
    return named if known else max(named, _by_labels(values, is_first))


def is_row_names(name: object) -> bool:
    """Whether R or pandas gave this name to the rows' own names."""
    return bool(_ROW_NAMES.fullmatch(words_of(name)))


def is_plain_id(name: object) -> bool:
    """Whether the name is `id`, or that of a unit with `id`."""
    return bool(_OWN_ID.fullmatch(words_of(name)))


def names_a_category(name: object) -> bool:
    """Whether labels under this name are kinds of thing or amounts, however many there are."""
    return bool(_CATEGORY.search(words := words_of(name)) or _AMOUNT.search(words))


def holds_codes(name: object) -> bool:
    """Whether whole numbers under this name are labels, such as those of `region_id`."""
    return bool(_ID.search(words := words_of(name)) or _CODE.search(words))


def _may_number(symbol: object, values: Values) -> bool:
    """Whether a first column that is named by a symbol may number the rows or a panel's units."""
    if symbol in _UNNAMED and values.is_unique:
        return True
    is_axis = str(symbol)[:1].lower() in "txy0"
    return not is_axis and (
        not values.is_unique or values.labels is not None or values.is_numbering
    )


def _by_name(name: str, values: Values) -> Verdict:
    if _ID.search(name):
        if _OWN_ID.fullmatch(name) or values.is_unique:
            return Verdict.YES
        if _CATEGORY.search(name) or values.distinct <= 2:
            return _if(values.distinct > MANY, Verdict.POSSIBLY)
        few = Verdict.POSSIBLY if values.is_words else Verdict.PROBABLY
        return Verdict.YES if values.distinct > MANY else few
    if _PERSONAL.search(name) and values.labels and values.distinct > 2:
        return Verdict.PROBABLY
    if _KIND.fullmatch(name) and values.is_words and not values.is_unique:
        return _if(values.distinct >= FEW, Verdict.POSSIBLY)
    if _UNIT.fullmatch(name) or (values.labels and _NAMED_UNIT.fullmatch(name)):
        return _by_unit(values)
    if _ROW.fullmatch(name):
        return Verdict.YES if values.is_unique else _if(values.has(FEW), Verdict.PROBABLY)
    if _AMOUNT.search(name) or _CATEGORY.search(name) or values.are_years:
        return Verdict.NO
    if _JOINED_ID.search(name) and not _WORD_WITH_ID.search(name):
        many = values.distinct > (5 * FEW if values.is_count else MANY)
        return Verdict.YES if values.has(FEW) else _if(many, Verdict.PROBABLY)
    if _GROUP.fullmatch(name):
        if values.is_words:
            return _if(values.has(FEW), Verdict.POSSIBLY)
        return _if(values.has(FEW, 5 * FEW), Verdict.PROBABLY)
    if _ENDS_IN_UNIT.fullmatch(name) and not (values.is_count or values.is_words):
        repeated = values.distinct < 0.9 * len(values.cells)
        if repeated and values.has(MANY, MANY if values.labels else np.inf):
            return Verdict.PROBABLY
    if _CODE.search(name):
        return _if(values.has(MANY, max(MANY, len(values.cells) / 2)), Verdict.PROBABLY)
    if _NUMBERED.search(name):
        # Unsorted and all different, a "number" is as likely to be a count.
        counted = values.is_unique and not values.is_sorted
        if values.has(MANY) and not counted:
            return Verdict.PROBABLY
        drawn = values.distinct >= 10 * FEW and values.is_spread
        return Verdict.PROBABLY if drawn else _if(values.has(MANY), Verdict.POSSIBLY)
    if values.labels and _NAMING.search(name):
        many = name.endswith("name") and values.distinct > 5 * FEW
        return _if(many or values.distinct > max(2, len(values.cells) / 2), Verdict.PROBABLY)
    return Verdict.NO


def _by_unit(values: Values) -> Verdict:
    if values.is_unique:
        return Verdict.YES if values.is_sorted else Verdict.PROBABLY
    if values.is_words and max(len(str(label)) for label in (values.labels or [])[:100]) > 3:
        return _if(values.has(6, FEW), Verdict.PROBABLY)
    if values.is_count and values.distinct <= MANY:
        return _if(values.has(4), Verdict.POSSIBLY)
    if values.has(FEW):
        return Verdict.YES
    if values.is_bunched and not values.is_panel:
        return _if(values.distinct >= FEW, Verdict.POSSIBLY)
    numbered = values.is_numbering and values.is_even
    least = 4 if values.labels else FEW if numbered else 3 * FEW
    return _if(values.has(3, least), Verdict.PROBABLY)


def _by_labels(values: Values, is_first: bool) -> Verdict:
    """Whether repeated labels look like the units of a panel, whatever their name."""
    if values.distinct < FEW or 2 * values.distinct > values.column.count() + 1:
        return Verdict.NO
    if not values.is_panel:
        # Few sets of categories are this large.
        if values.distinct >= (100 if values.is_words else 5) * FEW:
            return Verdict.PROBABLY
        return _if(values.distinct >= 10 * FEW, Verdict.POSSIBLY)
    planned = values.is_balanced and (values.distinct >= MANY or not values.is_words)
    return _if(planned or (is_first and values.distinct >= MANY), Verdict.PROBABLY)


def _by_numbers(values: Values, is_first: bool) -> Verdict:
    """Whether whole numbers look as if they were handed out, whatever their name."""
    low, high = values.cells.min(), values.cells.max()
    if values.are_years or high - low < FEW - 1:
        return Verdict.NO
    # Ages and percentages repeat and end by 100. A numbering that small would start at 1.
    if high <= 100 and (low > 1 or (low == 0 and high in _SCALE_ENDS)) and not values.is_unique:
        return Verdict.NO
    # A measurement thins out towards its highest value, so it would skip some numbers.
    long = low == 1 and high >= 6 * FEW and high not in _SCALE_ENDS
    if long and 1.2 < len(values.cells) / high <= 500 and values.distinct == high:
        return Verdict.PROBABLY
    if not values.may_be_panel or values.distinct < FEW:
        return Verdict.NO
    # A table's key stands first and orders the rows. A measurement would tie now and then.
    is_key = is_first and values.is_sorted and values.distinct >= 5 * FEW
    if is_key and (values.is_unique or values.counts.mean() >= 2):
        return Verdict.PROBABLY
    if values.distinct >= 0.9 * len(values.cells):
        return _by_rare_ties(values, is_first)
    many, numbered = values.distinct >= MANY, low == 1 and values.is_numbering
    if values.is_balanced and low > 0 and sum([is_first, many, numbered]) >= 2:
        return Verdict.PROBABLY
    if not values.is_grouped:
        return Verdict.NO
    # A sorted measurement is uneven, or else has few ties. A group's own is sparse and ragged.
    is_dense, same_length = high <= MANY * values.distinct, len(f"{low:.0f}") == len(f"{high:.0f}")
    coded = is_first or is_dense or same_length or values.is_balanced
    repeated = coded and values.counts.mean() >= 2 and values.distinct >= 2 * MANY
    if (many and numbered and (values.is_even or is_first)) or (repeated and values.is_even):
        return Verdict.PROBABLY
    return _if(is_first and numbered, Verdict.POSSIBLY)


def _by_rare_ties(values: Values, is_first: bool) -> Verdict:
    """For whole numbers that are all, or nearly all, different."""
    counts_rows = values.is_numbering and values.is_unique
    if values.distinct < MANY:
        return _if(counts_rows and is_first and values.is_sorted, Verdict.PROBABLY)
    # Measurements this close together would tie far more often, as birthdays do.
    rows, middle = len(values.cells), np.subtract(*np.percentile(values.cells, [75, 25]))
    if not counts_rows and rows**2 / 4 < middle * _LEAST_TIES * (1 + rows - values.distinct):
        return _if(is_first and values.is_sorted and values.is_unique, Verdict.POSSIBLY)
    # In no order and further right, a numbering may be ranks, and sparse numbers may be amounts.
    is_dense = 3 * values.distinct > np.ptp(values.cells) and not values.is_numbering
    return Verdict.PROBABLY if values.is_sorted or is_first or is_dense else Verdict.POSSIBLY


def _if(holds: bool, verdict: Verdict) -> Verdict:
    return verdict if holds else Verdict.NO
