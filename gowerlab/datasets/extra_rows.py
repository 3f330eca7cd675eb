"""Rows inside a table's outline that are not data: units, totals, notes, repeated headers."""

import re

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from gowerlab.datasets.grid import Grid
from gowerlab.datasets.numerals import NO_VALUE, is_number, read_numbers

_UNIT = re.compile(
    r"(?i)[(\[].*[)\]]|[%$€£]|°[cf]?|[kmµc]?[gml]|km|s|ms|min|h|hours|days|months|years?|yrs?"
    r"|usd|eur|gbp|chf|euros?|dollars|count|percent|units?|\w{1,4}/\w{1,4}[²2]?"
)
_SUMMARY = re.compile(
    r"(?i)((grand|overall) )?(totals?|totale|totaal|sum|summe|suma|gesamt|insgesamt|mean|average)\b.{0,20}"
)
_NOTE = re.compile(
    r"(?i)(sources?|notes?|quelle|fonte|fuente)\s*:|[*#©†]+ ?\w|(generated|exported|printed) (on|by|at|from)"
    r"|\(?\d[\d,]* (rows?|records?)\b|end of "
)


def extra_rows(grid: Grid, rows: np.ndarray, headers: list[str]) -> dict[int, str]:
    """Each such row of the grid, with what it is."""
    if len(rows) < 3:
        return {}
    sample = np.array(grid.cells(rows[:200]), dtype=object)
    number = is_number(sample.ravel().tolist()).reshape(sample.shape)
    word = ~number & ~np.isin(np.char.lower(sample.astype("U12")), ["", *NO_VALUE])
    numeric = number.sum(axis=0) >= np.maximum(word.sum(axis=0), 2)
    found = dict.fromkeys(_repeated_headers(grid, rows, headers, numeric), "header again")
    for at in range(2):
        if not _is_units(sample, at, word, number, numeric):
            break
        found[int(rows[at])] = "units"
    data = np.delete(rows, np.searchsorted(rows, list(found)))
    return dict(sorted((found | _footer(grid, data, headers, numeric)).items()))


def _repeated_headers(
    grid: Grid, rows: np.ndarray, headers: list[str], numeric: np.ndarray
) -> list[int]:
    at = int(np.argmax([len(header) for header in headers]))
    same = pc.equal(grid.columns[at], headers[at]).to_numpy(zero_copy_only=False)
    suspects = rows[same[rows]][:1000]
    if not headers[at] or not (numeric.any() or len(headers) > 2) or is_number(headers).all():
        return []
    return [
        int(row)
        for row, cells in zip(suspects, grid.cells(suspects), strict=True)
        if cells == headers
    ]


def _is_units(
    sample: np.ndarray, at: int, word: np.ndarray, number: np.ndarray, numeric: np.ndarray
) -> bool:
    """Words above numbers, in cells that nothing below repeats."""
    words = sample[at, word[at] & numeric]
    if number[at].any():
        return False
    if not len(words):  # a dash is the unit of a pure number
        return set(sample[at]) == {"", "-"} and not (sample[at + 1 :] == "-").any()
    if any(
        cell in sample[at + 1 :, column]
        for column, cell in enumerate(sample[at])
        if word[at, column]
    ):
        return False
    return len(set(words)) > 1 or all(_UNIT.fullmatch(cell) for cell in words)


def _footer(
    grid: Grid, rows: np.ndarray, headers: list[str], numeric: np.ndarray
) -> dict[int, str]:
    tail = rows[max(len(rows) - 12, 2) :]
    named = np.array([bool(header) for header in headers]) | numeric
    found: dict[int, str] = {}
    parted = np.flatnonzero(np.diff(rows[-len(tail) - 1 :]) > 1)
    for at, cells in reversed(list(enumerate(grid.cells(tail)))):
        filled = [column for column, cell in enumerate(cells) if cell]
        first, text = filled[0], cells[filled[0]]
        is_text = not is_number([text])[0] and text.lower() not in NO_VALUE
        unique = pc.sum(pc.equal(grid.columns[first], text)).as_py() <= 1
        lone = (
            is_text and unique and len(filled) == 1 and first <= named.argmax() and named.sum() > 1
        )
        apart = len(parted) and at >= parted[0]
        if lone and (_NOTE.match(text) or (" " in text and (apart or numeric[first]))):
            found[int(tail[at])] = "note"
            continue
        labelled = bool(is_text and unique and _SUMMARY.fullmatch(text))
        words = [column for column in filled[labelled:] if not numeric[column]]
        labels_blank = (named & ~numeric).sum() > labelled and not words
        if (
            labelled and not words and (numeric[first] or labels_blank) and "total" in text.lower()
        ) or (
            (labelled or labels_blank)
            and _sums_up(grid, rows[rows < tail[at]], cells, numeric, labelled)
        ):
            found[int(tail[at])] = "total"
        else:
            break
    return found


def _sums_up(
    grid: Grid, above: np.ndarray, cells: list[str], numeric: np.ndarray, labelled: bool
) -> bool:
    """Whether the row's numbers are the sums, or if labelled the means, of those above them."""
    agree = []
    for column in [at for at, cell in enumerate(cells) if cell and numeric[at]][:5]:
        texts = pd.Series(grid.column(column, above), dtype="str").str.strip()
        readings = read_numbers(pd.concat([texts, pd.Series([cells[column]])], ignore_index=True))
        fits = False
        for values in readings.by_mark.values():
            known, last = values[:-1][np.isfinite(values[:-1])], values[-1]
            if np.count_nonzero(known) >= (2 if labelled else 3):
                # A total may stand between the data and its mean.
                summaries = [known.sum()] + (
                    [
                        known.mean(),
                        known[:-1].mean(),
                        known[:-1].sum(),
                    ]
                    if labelled
                    else []
                )
                fits |= (
                    bool(np.isclose(summaries, last, rtol=5e-3 if labelled else 1e-6).any())
                    and last != 0
                )
        agree.append(fits)
    return any(agree) if labelled else bool(agree) and all(agree)
