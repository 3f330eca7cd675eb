"""Rows inside a table's outline that are not data: units, totals, notes, repeated headers."""

import re

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from gowerlab.datasets.grid import Grid
from gowerlab.datasets.labels import NON_ANSWER
from gowerlab.datasets.numerals import read_cells, read_numbers

_UNIT = re.compile(
    r"(?i)[(\[].*[)\]]|[-%$€£]|°[cf]?|[kmµc]?[gml]|km|s|ms|min|h|hours|days|months|years?|yrs?"
    r"|mmhg|bpm|lbs?|usd|eur|gbp|chf|euros?|dollars|count|percent|units?|\w{1,4}/\w{1,4}[²2]?"
)
_TOTAL = r"(grand |overall |sub-? ?)?(totals?|totale|totaal|sum|summe|suma|gesamt|insgesamt)"
_SUMMARY = re.compile(rf"(?i)({_TOTAL}|all|overall|mean|average)\b.{{0,20}}")
_NOTE = re.compile(
    r"(?i)(sources?|notes?|quelle|fonte|fuente)\s*:|[*#©†]+ \w|```"
    r"|(generated|exported|printed) (on|by|at|from)|\(?\d[\d,]* (rows?|records?)\b|end of "
)
_TAIL = 12
_REPORT_ROWS = 20_000


def extra_rows(grid: Grid, rows: np.ndarray, headers: list[str]) -> dict[int, str]:
    """Each such row of the grid, with what it is."""
    if len(rows) < 3:
        return {}
    sample = np.array(grid.cells(rows[:200]), dtype=object)
    values, word = read_cells(sample)
    numeric = (~np.isnan(values)).sum(axis=0) >= np.maximum(word.sum(axis=0), 2)
    found = dict.fromkeys(_repeated_headers(grid, rows, headers, numeric), "header again")
    for at in range(2):
        if not np.isnan(values[at]).all() or not (kind := _second_header(sample[at:], numeric)):
            break
        found[int(rows[at])] = kind
    data = np.delete(rows, np.searchsorted(rows, list(found)))
    labels = np.array([bool(header) for header in headers]) & ~numeric
    return dict(sorted((found | _footer(grid, data, labels, numeric)).items()))


def subtotals(grid: Grid, rows: np.ndarray) -> np.ndarray:
    """The rows that are called a total. Only a table of the size of a report can have them."""
    found = np.zeros(len(rows), bool)
    for at in range(min(len(grid.columns), 3) if len(rows) <= _REPORT_ROWS else 0):
        called = pc.match_substring_regex(
            grid.column(at, rows), rf"^\s*{_TOTAL}:?\s*$", ignore_case=True
        )
        found |= called.to_numpy(zero_copy_only=False)
    return rows[found]


def _repeated_headers(
    grid: Grid, rows: np.ndarray, headers: list[str], numeric: np.ndarray
) -> list[int]:
    names = read_cells(np.array(headers, dtype=object))[1]
    if not names.any() or not (numeric.any() or len(headers) > 2):
        return []
    at = int(names.argmax())
    same = pc.equal(grid.columns[at], headers[at]).to_numpy(zero_copy_only=False)
    suspects = rows[same[rows]][:1000]
    return [
        int(row)
        for row, cells in zip(suspects, grid.cells(suspects), strict=True)
        if cells == headers
    ]


def _second_header(sample: np.ndarray, numeric: np.ndarray) -> str | None:
    """What the first row is, if it holds units or a survey tool's questions. It has no numbers."""
    row, filled = sample[0], sample[0] != ""
    if ((sample[1:] == row).any(axis=0) & filled).any():
        return None
    above_numbers = row[filled & numeric]
    if len(above_numbers) and all(_UNIT.fullmatch(cell) for cell in above_numbers):
        # Dashes under a row's own name are that row's gaps.
        return "units" if set(above_numbers) != {"-"} or set(row) <= {"", "-"} else None
    if any(NON_ANSWER.fullmatch(cell) or cell == "NA" for cell in row):
        return None
    if len(above_numbers) > 1 and not filled[~numeric].any():
        return "units"
    asks = np.mean([cell.endswith("?") or cell.startswith('{"') for cell in row]) > 0.5
    describes = len(set(above_numbers)) > 1 and np.mean([" " in cell for cell in row]) > 0.5
    return "descriptions" if filled.all() and (asks or describes) else None


def _footer(
    grid: Grid, rows: np.ndarray, labels: np.ndarray, numeric: np.ndarray
) -> dict[int, str]:
    """A total with all that follows it, and any notes at the very end."""
    tail = rows[max(len(rows) - _TAIL, 2) :]
    cells = np.array(grid.cells(tail), dtype=object).reshape(len(tail), len(labels))
    word, filled = read_cells(cells)[1], cells != ""
    after_blank = np.diff(rows[-len(tail) - 1 :]) > 1
    starts = filled.argmax(axis=1)

    def title(at: int) -> str:
        """A row's first cell, if that is a word which no other row has there."""
        text = cells[at, starts[at]]
        once = (
            word[at, starts[at]] and pc.sum(pc.equal(grid.columns[starts[at]], text)).as_py() <= 1
        )
        return text if once else ""

    def is_total(at: int) -> bool:
        labelled = bool(_SUMMARY.fullmatch(cells[at, starts[at]]) and title(at))
        has_labels = (filled[at] & labels).sum() > (labelled and labels[starts[at]])
        bare = not has_labels and labels.sum() > (labelled and labels[starts[at]])
        called_total = labelled and re.fullmatch(f"(?i){_TOTAL}:?", title(at))
        if called_total and not has_labels and (numeric[starts[at]] or bare):
            return True
        above = rows[rows < tail[at]]
        return (labelled or bare) and _sums_up(grid, above, cells[at], numeric, labelled)

    end = len(tail)
    while end and (text := title(end - 1)):
        start = starts[end - 1]
        lone = filled[end - 1].sum() == 1 < len(labels) and start == (labels | numeric).argmax()
        sentence = lone and " " in text and (after_blank[end - 1] or numeric[start])
        if not (sentence or _NOTE.match(text)):
            break
        end -= 1
    found = dict.fromkeys(tail[end:].tolist(), "note")
    for at in range(end):
        if is_total(at) and all(title(later) for later in range(at + 1, end)) and end - at <= 6:
            under = dict.fromkeys(tail[at + 1 : end].tolist(), "under the total")
            return found | under | {int(tail[at]): "total"}
    return found


def _sums_up(
    grid: Grid, above: np.ndarray, cells: np.ndarray, numeric: np.ndarray, labelled: bool
) -> bool:
    """Whether the row's numbers are the sums, or if labelled the means, of those above them."""
    agree = []
    for column in np.flatnonzero(numeric & ~np.isnan(read_cells(cells)[0]))[:5]:
        texts = pd.concat(
            [pd.Series(grid.column(column, above), dtype="str"), pd.Series([cells[column]])]
        )
        fits = False
        for values in read_numbers(texts.str.strip().reset_index(drop=True)).by_mark.values():
            known, last = values[:-1][np.isfinite(values[:-1])], values[-1]
            if np.count_nonzero(known) >= 2 and last != 0:
                summaries = [known.sum(), known.mean()] if labelled else [known.sum()]
                fits |= bool(np.isclose(summaries, last, rtol=5e-3 if labelled else 1e-9).any())
        agree.append(fits)
    if labelled:
        return 2 * sum(agree) > len(agree) or sum(agree) > 1
    # Without a label, one small sum can be chance.
    return bool(agree) and all(agree) and len(agree) * len(above) >= 8
