"""The five types of variable. Each says how two values of a column are compared."""

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

import pandas as pd

from gowerlab.errors import GowerLabError, check_choice, check_number, quote


class _Weighted:
    kind: ClassVar[str]
    weight: float

    def __post_init__(self) -> None:
        check_number("A variable's weight", self.weight, 0)
        object.__setattr__(self, "weight", float(self.weight))


@dataclass(frozen=True)
class Numeric(_Weighted):
    """A measurement, a count or a date: the distance is the scaled difference."""

    kind = "numeric"
    weight: float = 1.0


@dataclass(frozen=True, init=False)
class Ordinal(_Weighted):
    """Ordered labels, given from lowest to highest."""

    kind = "ordinal"
    levels: tuple[Hashable, ...]
    weight: float = 1.0

    def __init__(self, levels: Iterable[Hashable], weight: float = 1.0) -> None:
        if isinstance(levels, str | set | frozenset) or not isinstance(levels, Iterable):
            raise GowerLabError(f"levels must be a list, lowest first; got {levels!r}.")
        index = pd.Index(list(levels), tupleize_cols=False)
        if index.empty or index.hasnans:
            raise GowerLabError("levels must list at least one label, and no missing value.")
        if index.has_duplicates:
            twice = index[index.duplicated()][0]
            raise GowerLabError(f"The level {quote(twice)} is listed twice. List each level once.")
        object.__setattr__(self, "levels", tuple(index.tolist()))
        object.__setattr__(self, "weight", weight)
        self.__post_init__()


@dataclass(frozen=True)
class Nominal(_Weighted):
    """Labels without an order: two values match or they do not."""

    kind = "nominal"
    weight: float = 1.0


@dataclass(frozen=True)
class Binary(_Weighted):
    """Two labels of equal standing."""

    kind = "binary"
    weight: float = 1.0


@dataclass(frozen=True)
class Asymmetric(_Weighted):
    """A trait that is present or absent. Two rows that both lack it are not compared on it."""

    kind = "asymmetric"
    present: Hashable = True
    weight: float = 1.0


Variable = Numeric | Ordinal | Nominal | Binary | Asymmetric
Variables = Mapping[Any, Variable]

KINDS: dict[str, Any] = {tag.kind: tag for tag in (Numeric, Ordinal, Nominal, Binary, Asymmetric)}


def variable_from(fields: Mapping[str, Any]) -> Variable:
    """A type from plain data: its kind under "type", and its arguments."""
    arguments = dict(fields)
    check_choice("A variable's type", kind := arguments.pop("type", None), KINDS)
    return KINDS[kind](**arguments)
