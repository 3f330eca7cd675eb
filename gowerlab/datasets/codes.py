"""Codes that stand for a gap: those declared, and those that look likely."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from gowerlab.datasets.labels import NON_ANSWER, NOT_APPLICABLE
from gowerlab.datasets.options import Decision
from gowerlab.errors import counted, listing

_HIGH = sorted(
    {int(d * n + last) for n in range(1, 8) for d, last in ("99", "98", "97", "88", "77")}
)
_LOW = [-1, -2, -3, -4, -5, -6, -7, -8, -9, *(-code for code in _HIGH)]
_MEANING = {"missing": "missing", "not_applicable": "not applicable, so never imputed"}


def matches(codes: Sequence[Any], texts: pd.Series, numbers: np.ndarray) -> np.ndarray:
    """Which cells are one of the codes, by their text or by their value."""
    if not codes:
        return np.zeros(len(texts), bool)
    words = [str(code) for code in codes]
    values = pd.to_numeric(pd.Series(words), errors="coerce").dropna()
    return texts.isin(words).to_numpy() | np.isin(numbers, values)


def declared(name: str, option: str, codes: Sequence[Any], cells: int) -> list[Decision]:
    message = f"{counted(cells, 'cell')} of {listing(codes)}: {_MEANING[option]}."
    return [Decision(message, option, list(codes), name)] if cells else []


def likely_codes(name: str, values: pd.Series, given: Sequence[Any]) -> list[Decision]:
    """Point out values that may stand for a gap. Labels are given once each."""
    suspects: list[Any] = []
    if values.dtype.kind in "iuf" and _ends_in_code(values.to_numpy()):
        high, low = np.isin(values, _HIGH), np.isin(values, _LOW)
        rest = values[~high & ~low].dropna()
        if len(rest):
            far = max(abs(rest.max()), rest.max() - rest.min()) / 2
            outside = (high & (values > rest.max() + far)) | (low & (rest.min() >= 0))
            outside |= low & (values < rest.min() - 2 * far)
            suspects = sorted({int(code) for code in values[outside]})
    elif values.dtype == "str" and len(values) <= 1000:
        suspects = sorted(
            {v for v in values.dropna() if NON_ANSWER.fullmatch(v) or NOT_APPLICABLE.fullmatch(v)}
        )
    if not suspects:
        return []
    message = (
        f"{listing(suspects)} may stand for a gap, and now counts as a value. If so, declare it "
        "missing or not applicable."
    )
    return [Decision(message, "missing", list(given), name, "check", tuple(suspects))]


def _ends_in_code(numbers: np.ndarray) -> bool:
    return len(numbers) > 0 and (
        np.fmax.reduce(numbers) in _HIGH or np.fmin.reduce(numbers) in _LOW
    )
