"""Which row of a grid holds the column names."""

import numpy as np

from gowerlab.datasets.grid import Grid
from gowerlab.datasets.numerals import read_cells
from gowerlab.datasets.options import Decision, ReadOptions
from gowerlab.errors import GowerLabError, counted

_HEAD = 100
_MOST_PREAMBLE = 20


def find_header(grid: Grid, used: np.ndarray, options: ReadOptions) -> tuple[int | None, Decision]:
    """The row, below any title or metadata; None if the data starts at once.

    `used` rows have cells.
    """
    doubtful = False
    if options.header is None:
        head = _Head(grid, used[:_HEAD])
        at = head.first_of_table()
        doubtful = bool(head.has_numbers[at])
        header = int(used[at]) if not doubtful or head.numbers_are_names(at) else None
    else:
        header = options.header - grid.first_row if options.header else None
        if header is not None and not 0 <= header < len(grid):
            raise GowerLabError(
                f"The header cannot be row {options.header}: the file has no such row."
            )
    if header is None:
        message = "The first row is taken as data, so the columns are numbered instead of named."
        return None, Decision(message, "header", 0, status="check" if doubtful else "done")
    row, above = header + grid.first_row, int((used < header).sum())
    message = f"The column names are in row {row}"
    message += f", under {counted(above, 'row')} of title or notes." if above else "."
    message += " Some are numbers; if that row is data, choose 0." if doubtful else ""
    unsure = options.header is None and (above or doubtful)
    return header, Decision(message, "header", row, status="check" if unsure else "done")


class _Head:
    """The first rows that have cells, and what each looks like beside the table below it."""

    def __init__(self, grid: Grid, rows: np.ndarray) -> None:
        self.cells = np.array(grid.cells(rows), dtype=object)
        self.values, word = read_cells(self.cells)
        self.filled, number = self.cells != "", ~np.isnan(self.values)
        self.counts, self.after_blank = self.filled.sum(axis=1), np.diff(rows, prepend=-1) > 1
        body = slice(len(rows) // 2, None)
        usual = None if grid.widths is None else int(np.median(grid.widths[rows][body]))
        in_body = self.filled[body, :usual].any(axis=0)
        self.columns = np.flatnonzero(in_body if in_body.any() else self.filled.any(axis=0))
        self.numeric = number[body].sum(axis=0) > word[body].sum(axis=0)
        numbers, words = number[:, self.numeric].any(axis=1), word[:, self.numeric].any(axis=1)
        self.has_numbers, self.names_numbers = numbers & ~words, words & ~numbers
        same = self.cells[: _MOST_PREAMBLE + 2, None] == self.cells
        # In a wide table, a row that comes again whole may be the header.
        others = ~same.all(axis=2) if len(self.columns) > 2 else np.eye(len(same), len(rows)) == 0
        again = (same & others[:, :, None]).any(axis=1)
        self.recurs = (again & word[: _MOST_PREAMBLE + 2]).any(axis=1)

    def is_data(self, row: int) -> bool:
        if self.numeric.any():
            return not self.names_numbers[row]
        return row < len(self.recurs) and bool(self.recurs[row])

    def first_of_table(self) -> int:
        last = len(self.cells) - 1
        first = next((row for row in range(last) if not self._is_preamble(row)), 0)
        # Metadata can be as wide as the table; then an empty row parts it from the real header.
        for row in range(first + 1, min(last, _MOST_PREAMBLE)):
            if self.after_blank[row] and self._starts_table(row, first):
                return row
        # A short row directly above the data is its header, whatever it lacks.
        if not first or not self.is_data(first) or self.after_blank[first]:
            return first
        names_above = self.filled[first - 1].any() and not self.has_numbers[first - 1]
        return first - 1 if names_above and not self.numbers_are_names(first) else first

    def numbers_are_names(self, row: int) -> bool:
        """Years or doses above values of another size, and pandas' 0, 1, 2..., are names."""
        own = self.numeric & ~np.isnan(self.values[row])
        names, below = self.values[row, own], self.values[row + 1 :, own]
        if not len(names) or not len(below) or (row < len(self.recurs) and self.recurs[row]):
            return False
        if len(names) > 1 and np.array_equal(names, np.arange(len(names))) and own[1:].all():
            return True
        low, high = np.fmin.reduce(below), np.fmax.reduce(below)
        slack = np.maximum(high - low, 0.1 * np.abs(high))
        whole = (names == np.round(names)).all()
        ordered = whole and abs(np.sign(np.diff(names)).sum()) == len(names) - 1
        years = ((names >= 1800) & (names <= 2100)).all()
        beyond = (names < low - slack) | (names > high + slack)
        if years:
            consecutive = len(names) > 1 and np.ptp(names) < len(names)
            return bool(ordered and (beyond.any() or consecutive))
        return bool(ordered and len(names) > 2 and beyond.all())

    def _is_preamble(self, row: int) -> bool:
        count, width = self.counts[row], len(self.columns)
        if self.cells[row, 0].startswith(("# ", "//")):
            return not (count == width and self.is_data(row + 1))
        if count <= max(2, width / 2) and count < width and not self.filled[row, self.columns[-1]]:
            return True
        scattered = count * 2 < width or (count < width and not self.names_numbers[row])
        return bool(scattered and self.names_numbers[row + 1])

    def _starts_table(self, row: int, first: int) -> bool:
        """Whether a row after an empty one names the columns, rather than continuing a table."""
        repeats = (self.cells[row] == self.cells[first]).all()
        if self.counts[row] < len(self.columns) or repeats or self.is_data(row):
            return False
        if self.numeric.any():
            above_is_table = row - first > 2 and self.has_numbers[first + 1 : row].all()
            return not above_is_table and self.is_data(row + 1)
        if all(cell.endswith(":") for cell in self.cells[first:row, 0]):
            return True
        titled = len(self.columns) > 1 or " " in self.cells[first, 0]
        return titled and not self.recurs[first:row].any() and bool(self.recurs[row + 1 :].any())
