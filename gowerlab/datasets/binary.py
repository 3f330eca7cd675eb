"""Workbooks, statistical packages' files and Parquet.

Their readers are compiled code that a damaged file can crash, and that a small file can make
allocate gigabytes. So they run in a child process, watched for memory and time, and the file
passes through a pipe and never touches the disk.
"""

import datetime
import pickle
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import psutil
import pyarrow as pa

from gowerlab.datasets import limits
from gowerlab.datasets.grid import Grid
from gowerlab.datasets.options import Decision, ReadOptions
from gowerlab.datasets.typed_columns import Declared
from gowerlab.errors import GowerLabError, listing, quote

WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".xlsb", ".ods")
TYPED = (".sav", ".zsav", ".por", ".dta", ".sas7bdat", ".xpt", ".parquet")

_ADVICE = "Save the part that you need as its own file, or as CSV."


def read_workbook(content: bytes, suffix: str, options: ReadOptions) -> tuple[Grid, list[Decision]]:
    sheets, sheet, first_row, rows = _unpack("workbook", content, suffix, options.sheet)
    if sheet is None:
        raise GowerLabError(
            f"There is no sheet {quote(options.sheet)}, only {listing(sheets, 12)}."
        )
    stored = [np.array(cells, dtype=object) for cells in zip(*rows, strict=True)]
    columns = [
        pa.array([_cell_text(cell) for cell in cells], pa.large_string()) for cells in stored
    ]
    among = f", one of {len(sheets)}" if len(sheets) > 1 else ""
    message = f"Read the sheet {quote(sheet)}{among}."
    unsure = len(sheets) > 1 and options.sheet is None
    decision = Decision(
        message, "sheet", sheet, status="check" if unsure else "done", choices=tuple(sheets)
    )
    return Grid(columns, stored=stored, first_row=first_row), [decision]


def read_typed_file(
    content: bytes, suffix: str
) -> tuple[pd.DataFrame, list[Declared], list[str | None]]:
    """The cells, and for each column what the file declares of it and its description."""
    reader = "parquet" if suffix == ".parquet" else "statistical"
    table, declared, descriptions = _unpack(reader, content, suffix, None)
    limits.check_shape(*table.shape)
    said = [Declared(**declared.get(name, {})) for name in table]
    return table, said, [descriptions.get(name) for name in table]


def _cell_text(cell: Any) -> str:
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0")
    return cell.isoformat() if isinstance(cell, datetime.date) else str(cell)


def _unpack(reader: str, content: bytes, suffix: str, sheet: str | None) -> Any:
    most = {
        "rows": limits.ROWS,
        "columns": limits.COLUMNS,
        "cells": limits.CELLS,
        "unpacked": limits.UNPACKED_BYTES,
    }
    request = pickle.dumps((reader, content, suffix, sheet, most), protocol=5)
    command = [sys.executable, "-P", str(Path(__file__).with_name("unpacker.py"))]
    pipe = subprocess.PIPE
    with (
        subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe) as child,
        ThreadPoolExecutor(1) as pool,
    ):
        talk = pool.submit(child.communicate, request)
        try:
            _watch(child, talk)
        finally:
            child.kill()
        output, complaints = talk.result()
    outcome = "damaged"
    result: Any = "its reader crashed"
    if child.returncode == 0:
        outcome, result = pickle.loads(output)
    elif b"memory allocation" in complaints:
        outcome, result = "too large", (0, 0, 0)
    if outcome == "too large":
        limits.check_shape(*result[:2])
        size = f"{limits.UNPACKED_BYTES / 2**30:g} GB"
        raise GowerLabError(f"The file unpacks to more than the limit of {size}. {_ADVICE}")
    if outcome == "damaged":
        raise GowerLabError(
            f"The file cannot be read as {suffix} ({result[:150]}). It may be damaged, protected "
            "by a password, or of another format than its name says."
        )
    return result


def _watch(child: subprocess.Popen[bytes], talk: Any) -> None:
    deadline = time.monotonic() + limits.READER_SECONDS
    while not wait([talk], timeout=0.02).done:
        with suppress(psutil.Error):
            process = psutil.Process(child.pid)
            # On Windows, an environment's python.exe starts the real one as its own child.
            family = [process, *process.children()]
            if sum(member.memory_info().rss for member in family) > limits.READER_MEMORY:
                size = f"{limits.READER_MEMORY / 2**30:g} GB"
                raise GowerLabError(
                    f"Reading the file takes more than the limit of {size} of memory. {_ADVICE}"
                )
        if time.monotonic() > deadline:
            raise GowerLabError(
                f"Reading the file takes more than the limit of {limits.READER_SECONDS} seconds."
                f" {_ADVICE}"
            )
