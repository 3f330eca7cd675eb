"""CSV, TSV and other delimited text as a grid of cells."""

import csv
import io
import re
from collections import Counter
from itertools import islice, zip_longest
from typing import Any

import chardet
import clevercsv
import numpy as np
import pyarrow as pa
import pyarrow.csv

from gowerlab.datasets import limits
from gowerlab.datasets.grid import Grid
from gowerlab.datasets.options import ENCODINGS, Decision, ReadOptions
from gowerlab.errors import GowerLabError, quote

SEPARATOR_NAMES = {
    ",": "commas",
    ";": "semicolons",
    "\t": "tabs",
    "|": "bars",
    " ": "spaces",
    "": "nothing (one column)",
}

csv.field_size_limit(limits.FILE_BYTES)


def read_delimited(
    content: bytes, suffix: str, options: ReadOptions
) -> tuple[Grid, list[Decision]]:
    text, encoding = _decode(content, options.encoding)
    if "\r" in text:
        text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    lines = text.count("\n") + (not text.endswith("\n"))
    # Only a cell in quotes can span lines, so the lines bound the rows before any is parsed.
    limits.check_shape((lines - 1000) // (3 if '"' in text else 1), 1)
    separator, first_row = options.separator, 1
    if declared := re.match(r'"?sep=([,;\t| ])"?[,;\t]*\n', text, re.IGNORECASE):
        text, lines, first_row = text[declared.end() :], lines - 1, 2
        separator = declared[1] if separator is None else separator
    if not text or text.isspace():
        raise GowerLabError("The file is empty.")
    if separator is None:
        separator = _separator(text, suffix)
    grid = _split(text, separator or "\x1f", lines, first_row)
    return grid, [
        Decision(f"The text is read as {encoding}.", "encoding", encoding, choices=ENCODINGS),
        Decision(f"Cells are separated by {SEPARATOR_NAMES[separator]}.", "separator", separator),
    ]


def _decode(content: bytes, encoding: str | None) -> tuple[str, str]:
    encoding = (
        encoding
        or chardet.detect(
            content, include_encodings=ENCODINGS, max_bytes=max(len(content), 1), compat_names=False
        )["encoding"]
    )
    if encoding is None:
        raise GowerLabError("The file is not text. Check that its name has the right ending.")
    try:
        text = content.decode(encoding)
    except (UnicodeError, LookupError) as error:
        raise GowerLabError(
            f"The file cannot be read as {encoding} ({error}). Save it as UTF-8, or give its "
            "encoding."
        ) from error
    if "\0" in text:
        raise GowerLabError("The file holds zero bytes, so it is damaged or is not text.")
    # MS-DOS programs end a file with Ctrl-Z.
    return text.removeprefix("\ufeff").removesuffix("\x1a"), encoding


def _separator(text: str, suffix: str) -> str:
    sample = text[:8000]
    sample = sample[: sample.rfind("\n") + 1] if len(text) > 8000 and "\n" in sample else sample
    # R's write.table parts cells with spaces; in a .csv file a space is part of a label.
    candidates = [",", ";", "\t", "|", ""] + ([" "] if suffix in (".txt", ".dat") else [])
    dialect = clevercsv.Detector().detect(sample, delimiters=candidates)
    if dialect is None:
        raise GowerLabError(
            "The separator is unclear: the first lines can be split in more than one way. "
            "Choose it (separator=)."
        )
    return dialect.delimiter or ""


def _split(text: str, separator: str, lines: int, first_row: int) -> Grid:
    start = text[: 2**20]
    counts = Counter(
        map(len, islice(filter(None, csv.reader(io.StringIO(start), delimiter=separator)), 100))
    )
    width = max(counts, key=lambda count: (counts[count], count), default=1)
    limits.check_shape(0, max(counts, default=1))
    limits.check_shape(min(lines - 1000, limits.ROWS), width)
    ragged: dict[int, list[str]] = {}

    def set_aside(row: Any) -> str:
        if row.actual_columns > limits.COLUMNS:
            return "error"
        ragged[row.number - 1] = next(csv.reader([row.text], delimiter=separator), [])
        return "skip"

    names = [str(position) for position in range(width)]
    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(text.encode() + (b"\n" if not text.endswith("\n") else b"")),
            # Only one thread can number the rows that it sets aside.
            pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=2**24),
            pyarrow.csv.ParseOptions(
                delimiter=separator,
                newlines_in_values=True,
                ignore_empty_lines=False,
                invalid_row_handler=set_aside,
            ),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.large_string()), check_utf8=False
            ),
        )
    except pa.ArrowInvalid as error:
        _check_quotes(text, separator, first_row)
        raise GowerLabError(
            f"A row is longer than 16 MB or has more than {limits.COLUMNS:,} cells."
        ) from error
    rows = len(table) + len(ragged)
    if rows != lines or '"' in text[text.rfind("\n", 0, -1) + 1 :]:
        _check_quotes(
            text if rows != lines else text[text.rfind("\n", 0, -1) + 1 :],
            separator,
            first_row if rows != lines else first_row + rows - 1,
        )
    columns = [column.combine_chunks() for column in table.columns]
    widths = np.full(rows, width)
    if ragged:
        widths[list(ragged)] = [len(cells) for cells in ragged.values()]
        limits.check_shape(min(rows, limits.ROWS), widths.max())
        columns = _with_ragged_rows(columns, ragged)
    return Grid(columns, widths, first_row=first_row)


def _with_ragged_rows(columns: list[pa.Array], ragged: dict[int, list[str]]) -> list[pa.Array]:
    """Put the rows that have more or fewer cells back in their places, padded."""
    regular = len(columns[0])
    is_ragged = np.zeros(regular + len(ragged), bool)
    is_ragged[list(ragged)] = True
    order = np.argsort(np.argsort(is_ragged, kind="stable"))
    blank = pa.repeat(pa.scalar("", pa.large_string()), regular)
    extra = zip_longest(*ragged.values(), fillvalue="")
    return [
        pa.concat_arrays(
            [blank if column is None else column, pa.array(cells or [""] * len(ragged), blank.type)]
        ).take(order)
        for column, cells in zip_longest(columns, extra)
    ]


def _check_quotes(text: str, separator: str, first_row: int) -> None:
    """Refuse an unclosed quotation mark, which would swallow the rows after it."""
    reader = csv.reader(io.StringIO(text), delimiter=separator, strict=True)
    done = 0
    try:
        for _ in reader:
            done = reader.line_num
    except csv.Error as error:
        line = next(islice(io.StringIO(text), done, None), "").strip()
        raise GowerLabError(
            f"A quotation mark on line {done + first_row:,} is not closed where its cell ends: "
            f"{quote(line)}. Close it, or double the marks inside a cell."
        ) from error
