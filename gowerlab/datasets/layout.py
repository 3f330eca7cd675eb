"""Finding the table in a grid: its header, its rows and its columns."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from gowerlab.datasets import limits
from gowerlab.datasets.extra_rows import extra_rows
from gowerlab.datasets.grid import Grid
from gowerlab.datasets.labels import tidy
from gowerlab.datasets.numerals import NO_VALUE, is_number
from gowerlab.datasets.options import Decision, ReadOptions
from gowerlab.errors import GowerLabError, counted, listing, quote

ROW_NAMES = "row name"
_HEAD = 100


@dataclass(frozen=True)
class Layout:
    """The grid's rows that hold data, and the grid column under each name."""

    rows: np.ndarray
    columns: dict[str, int]
    decisions: list[Decision]


def find_table(grid: Grid, options: ReadOptions) -> Layout:
    has_cells = grid.filled(np.arange(len(grid)), range(len(grid.columns)))
    used = np.flatnonzero(has_cells)
    if not len(used):
        raise GowerLabError("The file is empty.")
    header = _header_row(grid, used[:_HEAD], options)
    start = used[0] if header is None else header + 1
    rows = used[used >= start]
    if not len(rows):
        raise GowerLabError("The file has a header but no rows under it.")
    headers = [""] * len(grid.columns) if header is None else grid.cells(np.array([header]))[0]
    decisions = [_header_decision(grid, header, used)]

    extra = extra_rows(grid, rows, headers)
    if extra:
        kinds = ", ".join(
            f"row {row + grid.first_row:,} ({kind})" for row, kind in list(extra.items())[:6]
        )
        kept = bool(options.keep_extra_rows)
        verb = "Kept, though they do not look like data" if kept else "Left out as not data"
        decisions.append(
            Decision(
                f"{verb}: {kinds}.", "keep_extra_rows", kept, status="done" if kept else "check"
            )
        )
        rows = rows if kept else np.delete(rows, np.searchsorted(rows, list(extra)))
    if grid.widths is not None and header is not None:
        headers, notes = _fit_widths(grid, header, headers, rows)
        decisions += notes

    present = [at for at, name in enumerate(headers) if name or grid.filled(rows, [at]).any()]
    empty = start + np.flatnonzero(~has_cells[start : rows[-1]])
    if len(empty):
        # In a single column, an empty line is how a gap is saved.
        kept = len(present) == 1 if options.keep_empty_rows is None else options.keep_empty_rows
        message = f"{'Kept' if kept else 'Left out'} {counted(len(empty), 'empty row')}."
        decisions.append(Decision(message, "keep_empty_rows", kept))
        rows = np.union1d(rows, empty) if kept else rows
    limits.check_shape(len(rows), len(present))
    if blank := len(headers) - len(present):
        decisions.append(
            Decision(f"Left out {counted(blank, 'column')} with no name and no cells.")
        )
    names, renamed = unique_names([headers[at] for at in present], header is not None)
    return Layout(rows, dict(zip(names, present, strict=True)), decisions + renamed)


def unique_names(headers: list[str], has_header: bool = True) -> tuple[list[str], list[Decision]]:
    """Tidy names, with a made-up one for each that is blank or repeated."""
    headers = (
        tidy(pd.Series(headers, dtype="str")).str.replace(r"\s*\n\s*", " ", regex=True).tolist()
    )
    if has_header and len(headers) > 1 and headers[0] in ("", "Unnamed: 0"):
        headers[0] = ROW_NAMES
    names: dict[str, str] = {}
    given = set(headers)
    for position, header in enumerate(headers, 1):
        name = base = header or f"column {position}"
        copy = 1
        while name in names or (name != header and name in given):
            copy += 1
            name = f"{base} ({copy})"
        names[name] = header
    made_up = [name for name, header in names.items() if name != header]
    message = f"Blank or repeated column names became {listing(made_up)}."
    return list(names), [Decision(message, status="check")] if made_up and has_header else []


def _header_row(grid: Grid, head: np.ndarray, options: ReadOptions) -> int | None:
    """The row of column names, below any title or metadata; None if the data starts at once."""
    if options.header is not None:
        if options.header and not 0 <= options.header - grid.first_row < len(grid):
            raise GowerLabError(
                f"The header cannot be row {options.header}: the file has no such row."
            )
        return options.header - grid.first_row if options.header else None
    cells = np.array(grid.cells(head), dtype=object)
    filled = cells != ""
    number = is_number(cells.ravel().tolist()).reshape(cells.shape)
    word = filled & ~number & ~np.isin(np.char.lower(cells.astype("U12")), list(NO_VALUE))
    body = slice(len(head) // 2, None)
    in_table = filled[body].any(axis=0)
    numeric = number[body].sum(axis=0) > word[body].sum(axis=0)
    names_numbers = word[:, numeric].any(axis=1) & ~number[:, numeric].any(axis=1)
    width, counts = in_table.sum(), filled.sum(axis=1)
    last = np.flatnonzero(in_table)[-1]

    def is_preamble(row: int) -> bool:
        comment = cells[row, 0].startswith(("# ", "//")) and not (
            counts[row] == width and names_numbers[row]
        )
        narrow = counts[row] < width and (
            counts[row] <= max(2, width / 2) and not filled[row, last]
        )
        return (
            comment
            or narrow
            or (counts[row] * 2 < width and names_numbers[row + 1 : row + 2].any())
        )

    first = next((row for row in range(len(head) - 1) if not is_preamble(row)), 0)
    # Metadata can be as wide as the table; then an empty row parts it from the real header.
    for row in range(first + 1, min(len(head) - 1, 20)):
        if (
            head[row] > head[row - 1] + 1
            and counts[row] >= width
            and _starts_table(row, first, names_numbers, numeric, cells)
        ):
            return int(head[row])
    if (
        first
        and not names_numbers[first]
        and numeric.any()
        and names_numbers[first - 1]
        and counts[first - 1] > 1
    ):
        first -= 1
    values = number[first] & numeric
    if values.any() and not word[first, numeric].any() and not _counts_up(cells[first, values]):
        return None
    return int(head[first])


def _starts_table(
    row: int, first: int, names_numbers: np.ndarray, numeric: np.ndarray, cells: np.ndarray
) -> bool:
    """Whether a row after an empty one names the columns, rather than continuing a table."""
    if not numeric.any():
        return all(cell.endswith(":") for cell in cells[first:row, 0])
    repeats = (cells[row] == cells[first]).all()
    above_is_table = row - first > 2 and not names_numbers[first + 1 : row].any()
    return bool(
        names_numbers[row] and not repeats and not above_is_table and not names_numbers[row + 1]
    )


def _counts_up(cells: np.ndarray) -> bool:
    """Years, or 0, 1, 2..., are names although they are numbers."""
    if not all(cell.isascii() and cell.isdigit() and len(cell) < 5 for cell in cells):
        return False
    values = cells.astype(int)
    years = ((values >= 1800) & (values <= 2100)).all() and (np.diff(values) > 0).all()
    return bool(years or (len(values) > 1 and values[0] <= 1 and (np.diff(values) == 1).all()))


def _header_decision(grid: Grid, header: int | None, used: np.ndarray) -> Decision:
    if header is None:
        message = "The first row looks like data, so the columns are numbered instead of named."
        return Decision(message, "header", 0, status="check")
    row, above = header + grid.first_row, int((used < header).sum())
    message = f"The column names are in row {row}"
    message += f", under {counted(above, 'row')} of title or notes." if above else "."
    return Decision(message, "header", row, status="check" if above else "done")


def _fit_widths(
    grid: Grid, header: int, headers: list[str], rows: np.ndarray
) -> tuple[list[str], list[Decision]]:
    """Deal with rows of a text file that have more or fewer cells than its header."""
    assert grid.widths is not None
    width, widths = grid.widths[header], grid.widths[rows]
    beyond = grid.filled(rows, range(width, len(grid.columns)))
    if beyond.any():
        first_cells = grid.column(0, rows)
        # R's write.table gives its row names no header cell.
        if width > 1 and (widths == width + 1).all() and len(first_cells.unique()) == len(rows) > 1:
            return ["", *headers[:-1]], []
        row = rows[beyond.argmax()]
        raise GowerLabError(
            f"Row {row + grid.first_row:,}, which starts with {quote(grid.cells(np.array([row]))[0][0])}, "
            f"has {grid.widths[row]} cells but the header has {width}. Put quotation marks around "
            "a cell that holds the separator, or choose the separator or the header row."
        )
    named = max((at + 1 for at, name in enumerate(headers) if name), default=0)
    short = rows[widths < named]
    if not len(short):
        return headers, []
    message = (
        f"Fewer cells than the header in {counted(len(short), 'row')}, first row "
        f"{short[0] + grid.first_row:,}. The last columns are read as gaps there; check that "
        "the file was not cut short."
    )
    return headers, [Decision(message, status="check")]
