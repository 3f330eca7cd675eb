"""A first guess at each column's type, and at the columns that suit no distance."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from gowerlab.docstrings import documented
from gowerlab.variables.circular import named_steps
from gowerlab.variables.encoding import Encoded, factorize, is_time, unpacked
from gowerlab.variables.identifiers import (
    Verdict,
    holds_codes,
    is_identifier,
    is_plain_id,
    is_row_names,
    names_a_category,
)
from gowerlab.variables.scales import familiar_order
from gowerlab.variables.survey_design import SURVEY_WEIGHT, survey_role
from gowerlab.variables.tagged import Table, Tagged, frame_of
from gowerlab.variables.types import Binary, Nominal, Numeric, Ordinal, Variable

IDENTIFIER, FREE_TEXT = "identifier", "free text"
_NUMBER_TYPES = ("integer", "floating", "mixed-integer-float", "decimal")


class Guess(NamedTuple):
    """
    Attributes:
        variable: The column's likeliest type.
        reason: Why it stays out of the distance, if it does: it is "empty", "free text", an
            "identifier", or has a role in a survey's design.
        doubt: The role that is in doubt. If it is not the reason, the column may yet have it.
    """

    variable: Variable
    reason: str | None = None
    doubt: str | None = None


@documented
def infer_variables(table: Table) -> dict[Any, Variable]:
    """Each column's likeliest type, from its values and its name.

    Args:
        $table

    Returns:
        A dict of types by column, without empty columns, identifiers, free text, and a survey's
        weights, strata and clusters.

    >>> infer_variables(pd.DataFrame({"id": [7, 8, 9], "age": [20, 30, 40]}))
    {'age': Numeric(weight=1.0)}
    """
    return infer_with_codes(frame_of(table, 0))[0]


def infer_with_codes(frame: pd.DataFrame) -> tuple[dict[Any, Variable], dict[Any, Encoded]]:
    """`infer_variables`, and the nominal and binary text that it has encoded to find the labels."""
    names, variables, encoded = frame.columns.tolist(), {}, {}
    for name, column in frame.items():
        codes = Nominal().encode(column) if isinstance(column.dtype, pd.StringDtype) else None
        found = guess(column, list(codes.labels) if codes else None, names)
        if found.reason is None:
            variables[name] = found.variable
            if codes and found.variable.is_matched:
                encoded[name] = codes
    return variables, encoded


def guess(column: pd.Series, labels: list[Any] | None = None, names: Sequence[Any] = ()) -> Guess:
    """A column's likeliest type and role.

    `labels` are its distinct values, if they are known already. `names` are its table's columns.
    """
    column = unpacked(column)
    if not (count := column.count()):
        return Guess(Numeric(), "empty")
    if is_row_names(column.name):
        return Guess(Nominal(), IDENTIFIER)
    is_first = column.name in names[:2] and (column.name == names[0] or is_row_names(names[0]))
    found = _by_itself(column, labels, count, is_first)
    if design := survey_role(column, names):
        role, verdict = design
        if verdict >= Verdict.PROBABLY or found.reason is None:
            return _judged(Numeric() if role == SURVEY_WEIGHT else Nominal(), role, verdict)
    return found


def type_in(table: Table, name: Any) -> Variable:
    """A column's type as a Dataset has it tagged, in use or not, or else its likeliest."""
    tagged = table.variables | table.unused if isinstance(table, Tagged) else {}
    return tagged.get(name) or guess(frame_of(table, 0)[name]).variable


def looks_coded(column: pd.Series) -> bool:
    """Whether a column of numbers has so few small whole values that they may be labels."""
    if column.dtype.kind not in "iuf" or column.iloc[:1000].nunique() > 10:
        return False
    values = column.dropna().unique()
    small = all(value == np.round(value) and abs(value) < 100 for value in values)
    return small and 3 <= len(values) <= min(10, column.count() / 2)


def _by_itself(column: pd.Series, labels: list[Any] | None, count: int, is_first: bool) -> Guess:
    if isinstance(column.dtype, pd.CategoricalDtype) and column.dtype.ordered:
        return Guess(Ordinal(column.dtype.categories))
    if is_time(column):
        return Guess(Numeric())
    if column.dtype.kind in "iuf" or pd.api.types.infer_dtype(column) in _NUMBER_TYPES:
        return _guess_numbers(column, count, is_first)
    return _guess_labels(
        column, factorize(column)[1] if labels is None else labels, count, is_first
    )


def _guess_numbers(column: pd.Series, count: int, is_first: bool) -> Guess:
    if column.dtype.kind not in "iu" and _has_fractions(column):
        # Some studies number their parts 1.1 and 1.2, but an "ID" may also be an inner diameter.
        verdict = Verdict.PROBABLY if is_plain_id(column.name) else Verdict.NO
        return _judged(Numeric(), IDENTIFIER, verdict)
    verdict = is_identifier(column, None, is_first)
    if verdict is Verdict.YES:
        return Guess(Nominal(), IDENTIFIER)
    if verdict is Verdict.PROBABLY:
        # Should it be a variable after all, labels that never match would say nothing.
        return _judged(Numeric() if column.is_unique else Nominal(), IDENTIFIER, verdict)
    low = column.min()
    if count >= 10 and low in (0, 1) and column.max() == low + 1:
        return Guess(Binary())
    return _judged(Nominal() if holds_codes(column.name) else Numeric(), IDENTIFIER, verdict)


def _guess_labels(column: pd.Series, labels: list[Any], count: int, is_first: bool) -> Guess:
    if levels := familiar_order(labels):
        return Guess(Ordinal(levels))
    if len(labels) > 2 and named_steps(labels[:100]):
        return Guess(Nominal())
    verdict = is_identifier(column, labels, is_first)
    if verdict >= Verdict.PROBABLY:
        return _judged(Nominal(), IDENTIFIER, verdict)
    if len(labels) > 10 and _mostly_numbers(labels[:1000]):
        return Guess(Numeric())
    if count >= 10 and len(labels) > (count / 2 if count >= 30 else 0.9 * count):
        if np.mean([str(label).count(" ") for label in labels[:1000]]) >= 2.5:
            return Guess(Nominal(), FREE_TEXT)
        mostly = is_first or len(labels) > min(0.75 * count, 100)
        named = mostly and not names_a_category(column.name)
        verdict = Verdict.PROBABLY if named else Verdict.POSSIBLY
        return _judged(Nominal(), IDENTIFIER, Verdict.YES if len(labels) == count else verdict)
    return _judged(Binary() if len(labels) == 2 else Nominal(), IDENTIFIER, verdict)


def _judged(variable: Variable, role: str, verdict: Verdict) -> Guess:
    reason = role if verdict >= Verdict.PROBABLY else None
    return Guess(variable, reason, role if Verdict.NO < verdict < Verdict.YES else None)


def _has_fractions(column: pd.Series) -> bool:
    values = column.to_numpy(dtype=float, na_value=np.nan)
    return any(
        ((some < np.round(some)) | (some > np.round(some))).any() for some in (values[:100], values)
    )


def _mostly_numbers(labels: list[Any]) -> bool:
    """Numbers held as text. Tagged numeric, a stray cell is named where nominal would hide it."""
    texts = pd.Series([str(label) for label in labels])
    is_code = texts.str.fullmatch(r"0\d+|\d{16,}").any()
    return not is_code and pd.to_numeric(texts, errors="coerce").notna().mean() >= 0.8
