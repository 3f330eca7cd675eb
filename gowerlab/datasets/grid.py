"""A sheet of cells, before anyone knows where its table begins and ends."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa


@dataclass(frozen=True)
class Grid:
    """
    Attributes:
        columns: Every cell as text; "" where there is none.
        widths: For a text file, how many cells each row really has.
        stored: For a spreadsheet, the cells as it holds them: numbers, dates and text.
        first_row: The number, from 1, of the first row in the file.
    """

    columns: list[pa.Array]
    widths: np.ndarray | None = None
    stored: list[np.ndarray] | None = None
    first_row: int = 1

    def __len__(self) -> int:
        return len(self.columns[0]) if self.columns else 0

    def cells(self, rows: np.ndarray) -> list[list[str]]:
        """Some rows' trimmed cells."""
        by_column = [column.take(rows).to_pylist() for column in self.columns]
        return [[cell.strip() for cell in row] for row in zip(*by_column, strict=True)]
