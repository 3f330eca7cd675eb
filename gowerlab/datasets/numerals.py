"""Numbers as people write them, and the words they write where there is none."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

NO_VALUE = frozenset(
    {
        "na",
        "n/a",
        "n.a.",
        "n.a",
        "<na>",
        "nan",
        "nat",
        "null",
        ".",
        "..",
        "-",
        "--",
        "–",
        "—",
        "?",
        "\\n",
    }
    | {
        "#n/a",
        "#div/0!",
        "#value!",
        "#ref!",
        "#name?",
        "#num!",
        "#null!",
        "#spill!",
        "#calc!",
        "#nv",
        "#wert!",
    }
)

_EXPONENT = r"(?:[eE][+-]?[0-9]+)?"
_PLAIN = rf"[+-]?(?:(?:[0-9]+\.?[0-9]*|\.[0-9]+){_EXPONENT}|[Ii]nf)"
_PLAIN_CELL, _TWOFOLD = re.compile(_PLAIN), re.compile(r"[+-]?[1-9][0-9]{0,2}\.[0-9]{3}")
_UNIT = r"[$€£¥₹%]|USD|EUR|GBP|CHF"
_NUMBER_START = r"^[^0-9a-z]*[0-9]"


def _grammar(decimal: str) -> str:
    point, group = re.escape(decimal), re.escape("," if decimal == "." else ".")
    whole = rf"[0-9]+|[1-9][0-9]{{0,2}}(?:{group}[0-9]{{3}})+|[1-9][0-9]{{0,2}}(?:[ '’][0-9]{{3}})+"
    if decimal == ".":
        whole += r"|[1-9][0-9]?(?:,[0-9]{2})+,[0-9]{3}"  # lakhs and crores
    return rf"[+-]?(?:(?:(?:{whole})(?:{point}[0-9]*)?|{point}[0-9]+){_EXPONENT}|[Ii]nf)"


@dataclass(frozen=True)
class Readings:
    """Texts as numbers under each decimal mark; NaN where a text is not one."""

    by_mark: dict[str, np.ndarray]
    units: np.ndarray  # a currency or percent sign, or ""

    @property
    def is_number(self) -> np.ndarray:
        return ~(np.isnan(self.by_mark["."]) & np.isnan(self.by_mark[","]))

    def under(self, mark: str | None) -> np.ndarray:
        """The values under this mark, or where that gives none, under the other."""
        first, second = (self.by_mark[m] for m in (",." if mark == "," else ".,"))
        return np.where(np.isnan(first), second, first)

    def only(self, mark: str) -> np.ndarray:
        """The texts that are a number under this mark and no other."""
        return ~np.isnan(self.by_mark[mark]) & np.isnan(self.by_mark["," if mark == "." else "."])

    @property
    def twofold(self) -> np.ndarray:
        point, comma = self.by_mark.values()
        return (point < comma) | (point > comma)


def read_numbers(texts: pd.Series) -> Readings:
    """Read trimmed texts under both decimal marks."""
    point, comma = np.full((2, len(texts)), np.nan)
    units = np.full(len(texts), "", "U3")
    # Nearly all cells are plain, and only one like 1.234 can mean something else.
    plain = texts.str.fullmatch(_PLAIN).to_numpy()
    point[plain] = _floats(texts[plain])
    dot = texts.str.find(".").to_numpy() if plain.any() else np.full(len(texts), -1)
    comma[dot < 0] = point[dot < 0]
    rest = ~plain | ((dot > 0) & (texts.str.len().to_numpy() - dot == 4))
    rest[rest] = texts[rest].str.contains(_NUMBER_START).to_numpy()
    if rest.any():
        bare, units[rest] = _without_dress(texts[rest])
        for mark, values in (".", point), (",", comma):
            fits = bare.str.fullmatch(_grammar(mark)).to_numpy()
            digits = bare[fits].str.replace(r"[ '’,]" if mark == "." else r"[ '’.]", "", regex=True)
            values[np.flatnonzero(rest)[fits]] = _floats(digits.str.replace(",", "."))
    return Readings({".": point, ",": comma}, units)


def read_cells(cells: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A few trimmed cells' values under either decimal mark, and which of the cells are words."""
    texts = pd.Series(cells.ravel(), dtype="str").str.replace("[\xa0\u202f]", " ", regex=True)
    values = read_numbers(texts).under(".").reshape(cells.shape)
    no_value = texts.str.lower().isin(["", *NO_VALUE]).to_numpy().reshape(cells.shape)
    return values, np.isnan(values) & ~no_value


def _floats(texts: pd.Series) -> np.ndarray:
    return texts.astype("float64[pyarrow]").to_numpy(dtype=float)


def _without_dress(texts: pd.Series) -> tuple[pd.Series, np.ndarray]:
    """Take off a currency or percent sign, and write every kind of minus as a leading hyphen."""
    units = np.full(len(texts), "", "U3")
    dressed = texts.str.contains(_UNIT).to_numpy()
    if dressed.any():
        units[dressed] = texts[dressed].str.extract(f"({_UNIT})", expand=False).to_numpy()
        texts = texts.str.replace(
            rf"^([-−(]?)(?:{_UNIT}) ?| ?(?:{_UNIT})(\)?)$", r"\1\2", regex=True
        )
    texts = texts.str.replace(r"^[−–]", "-", regex=True).str.replace(r"^'", "", regex=True)
    return texts.str.replace(r"^\(([0-9.,' ]+)\)$|^([0-9.,' ]+)-$", r"-\1\2", regex=True), units


def plain_numbers(cells: pd.Series) -> np.ndarray | None:
    """A column that holds only gaps (empty or NA) and numbers with one reading; else None.

    Most of a large file is such columns, and they need none of the work on each distinct cell.
    """
    first = [cell for cell in cells.iloc[:200].tolist() if cell not in ("", "NA")]
    if not first or not all(map(_PLAIN_CELL.fullmatch, first)):
        return None
    decimals = any("." in cell and not _TWOFOLD.fullmatch(cell) for cell in first)
    texts = pa.array(cells)
    chunks = texts.chunks if isinstance(texts, pa.ChunkedArray) else [texts]
    texts = pa.chunked_array(map(_with_gaps_null, chunks), texts.type)
    try:
        values = pc.cast(texts, pa.float64() if decimals else pa.int64())
    except pa.ArrowInvalid:
        return None
    if decimals:
        doubtful = pc.is_nan(values)
    else:  # 007, and more digits than a number keeps
        lengths = pc.binary_length(texts)
        doubtful = pc.or_(
            pc.and_(pc.starts_with(texts, "0"), pc.greater(lengths, 1)), pc.greater(lengths, 15)
        )
    return None if pc.any(doubtful).as_py() else np.asarray(values, dtype=float)


def _with_gaps_null(texts: pa.Array) -> pa.Array:
    known = pc.and_(pc.not_equal(texts, ""), pc.not_equal(texts, "NA"))
    # Only the validity bits are new: copying the text would take as long as parsing it.
    bits = pa.concat_arrays([pa.repeat(True, texts.offset), known]).buffers()[1]
    return pa.Array.from_buffers(
        texts.type, len(texts), [bits, *texts.buffers()[1:]], offset=texts.offset
    )
