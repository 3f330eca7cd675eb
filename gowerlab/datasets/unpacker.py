"""The child process that opens binary files. See `binary.py`, which runs it as a script.

It imports nothing of GowerLab's and only the one library that it needs, so it starts quickly.
"""

import io
import pickle
import sys
import zipfile
from typing import Any


class TooLargeError(Exception):
    """Carries the rows, columns and unpacked bytes that were found."""


def check(most: dict[str, int], rows: int = 0, columns: int = 0, unpacked: int = 0) -> None:
    found = {"rows": rows, "columns": columns, "cells": rows * columns, "unpacked": unpacked}
    if any(found[name] > most[name] for name in found):
        raise TooLargeError(rows, columns, unpacked)


def workbook(file: io.BytesIO, suffix: str, sheet: str | None, most: dict[str, int]) -> Any:
    import python_calamine

    if zipfile.is_zipfile(file):
        check(most, unpacked=sum(part.file_size for part in zipfile.ZipFile(file).infolist()))
    file.seek(0)
    book = python_calamine.CalamineWorkbook.from_filelike(file)
    kept = [s for s in book.sheets_metadata if s.typ == python_calamine.SheetTypeEnum.WorkSheet]
    names = [s.name for s in kept]
    if sheet is not None and sheet not in names:
        return names, None, 1, []
    visible = [s.name for s in kept if s.visible == python_calamine.SheetVisibleEnum.Visible]
    chosen = None
    for name in [sheet] if sheet else visible or names:
        cells = book.get_sheet_by_name(name)
        # A cover or a page of notes comes before the data in many workbooks.
        if chosen is None or (cells.width > 1 and cells.height > 2) or not chosen.height:
            chosen = cells
        if cells.width > 1 and cells.height > 2:
            break
    assert chosen is not None
    check(most, max(chosen.height - 1000, 0), chosen.width)
    return names, chosen.name, (chosen.start or (0, 0))[0] + 1, chosen.to_python()


def statistical(file: io.BytesIO, suffix: str, sheet: str | None, most: dict[str, int]) -> Any:
    import pyreadstat

    readers: dict[str, Any] = {
        ".sav": pyreadstat.read_sav,
        ".zsav": pyreadstat.read_sav,
        ".por": pyreadstat.read_por,
        ".dta": pyreadstat.read_dta,
        ".sas7bdat": pyreadstat.read_sas7bdat,
        ".xpt": pyreadstat.read_xport,
    }
    if suffix == ".xpt" and len(file.getbuffer()) % 80:
        raise ValueError("it ends in the middle of a record")
    _, meta = readers[suffix](file, metadataonly=True)
    check(most, meta.number_rows or 0, meta.number_columns)
    file.seek(0)
    table, meta = readers[suffix](file, **({"user_missing": True} if "sav" in suffix else {}))
    lettered = {}
    if suffix in (".dta", ".sas7bdat"):
        lettered = lettered_gaps(readers[suffix], file, table)
    single = [name for name, kind in meta.readstat_variable_types.items() if kind == "float"]
    table = table.astype({name: "float32" for name in single if table[name].dtype.kind == "f"})
    declared = {
        name: {
            "labels": meta.variable_value_labels.get(name, {}),
            "missing": [(r["lo"], r["hi"]) for r in meta.missing_ranges.get(name, [])],
            "measure": meta.variable_measure.get(name, "unknown"),
            "lettered": lettered.get(name, {}),
        }
        for name in table
    }
    return table, declared, meta.column_names_to_labels


def lettered_gaps(reader: Any, file: io.BytesIO, table: Any) -> dict[str, dict[str, Any]]:
    """For each column, the rows that hold each of .a to .z.

    Only the letters of this second reading are used: it turns some plain gaps into numbers.
    """
    if not (gappy := [name for name in table if table[name].hasnans]):
        return {}
    file.seek(0)
    cells, meta = reader(file, usecols=gappy, user_missing=True)
    return {
        name: {letter: (cells[name] == letter).to_numpy().nonzero()[0] for letter in letters}
        for name, letters in meta.missing_user_values.items()
    }


def parquet(file: io.BytesIO, suffix: str, sheet: str | None, most: dict[str, int]) -> Any:
    import pyarrow.parquet

    source = pyarrow.parquet.ParquetFile(file)
    meta = source.metadata
    unpacked = sum(meta.row_group(group).total_byte_size for group in range(meta.num_row_groups))
    check(most, meta.num_rows, meta.num_columns, unpacked)
    table = source.read()
    table.validate(full=True)
    check(most, unpacked=table.nbytes)
    return table.to_pandas(ignore_metadata=True, integer_object_nulls=True), {}, {}


if __name__ == "__main__":
    reader, content, *arguments = pickle.load(sys.stdin.buffer)
    answer: tuple[str, Any]
    try:
        answer = "read", globals()[reader](io.BytesIO(content), *arguments)
    except TooLargeError as error:
        answer = "too large", error.args
    except MemoryError:
        answer = "too large", (0, 0, sys.maxsize)
    except BaseException as error:  # a Rust panic is not an Exception
        answer = "damaged", str(error)
    pickle.dump(answer, sys.stdout.buffer, protocol=5)
