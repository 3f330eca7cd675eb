"""The same distance and tree in R, where `daisy` and `hclust` have them."""

import json
from typing import Any

import pandas as pd

from gowerlab.datasets.dataset import Dataset
from gowerlab.datasets.writing import csv_texts
from gowerlab.distances.catalogue import Distance, usable
from gowerlab.distances.gower import Gower
from gowerlab.errors import GowerLabError, quote
from gowerlab.variables.types import Asymmetric, Numeric, Ordinal

R_TABLE = "gowerlab-table.csv"

_LINKAGES = {"weighted": "mcquitty", "ward": "ward.D2"}


def r_table(data: Dataset) -> pd.DataFrame:
    """The variables in use, as read: the file that the R script opens."""
    return data.table[list(usable(data.variables, Gower()))]


def r_script(data: Dataset, distance: Distance, linkage: str = "average") -> str:
    if distance != Gower():
        raise GowerLabError(
            f"R's daisy has no equivalent of {quote(distance.label)}. It has “range”, with ordinal"
            " variables by position."
        )
    variables = usable(data.variables, distance)
    if not variables:
        raise GowerLabError("No variable is in use.")
    lines = [
        "library(cluster)",
        "",
        f'x <- read.csv("{R_TABLE}", colClasses = "character", na.strings = "",',
        '              check.names = FALSE, blank.lines.skip = FALSE, encoding = "UTF-8")',
        f"names(x) <- c({', '.join(_string(name) for name in variables)})",
    ]
    for name, variable in variables.items():
        column = f"x[[{_string(name)}]]"
        if isinstance(variable, Numeric):
            value = (
                f'as.numeric(as.POSIXct({column}, tz = "UTC"))'
                if data.table[name].dtype.kind == "M"
                else f"as.numeric({column})"
            )
        elif isinstance(variable, Ordinal):
            value = (
                f"ordered({_labels(data, name, column)}, c({_levels(data, name, variable.levels)}))"
            )
        elif isinstance(variable, Asymmetric):
            value = (
                f"as.integer({_labels(data, name, column)} =="
                f" {_levels(data, name, [variable.present])})"
            )
        else:
            value = f"factor({column})"
        lines.append(f"{column} <- {value}")
    least = min(variable.weight for variable in variables.values())
    asymmetric = [
        str(at) for at, v in enumerate(variables.values(), 1) if isinstance(v, Asymmetric)
    ]
    kinds = f", type = list(asymm = c({', '.join(asymmetric)}))" if asymmetric else ""
    return "\n".join(
        [
            *lines,
            "",
            (
                "# The least weight is made 1: daisy gives NA where a pair's weights add up to"
                " 0.5 or less."
            ),
            f"weights <- c({', '.join(f'{v.weight / least:.15g}' for v in variables.values())})",
            f'd <- daisy(x, metric = "gower", weights = weights{kinds})',
            "print(summary(as.vector(d)), digits = 10)",
            "",
            "# Tied distances can merge in another order than in GowerLab.",
            (
                f"if (!anyNA(d)) tree <- hclust({'sqrt(d)' if linkage == 'ward' else 'd'}, method ="
                f' "{_LINKAGES.get(linkage, linkage)}")'
            ),
            "",
        ]
    )


def _labels(data: Dataset, name: Any, column: str) -> str:
    return f"as.numeric({column})" if data.table[name].dtype.kind in "iuf" else column


def _levels(data: Dataset, name: Any, levels: Any) -> str:
    if data.table[name].dtype.kind in "iuf":
        return ", ".join(
            repr(level) if isinstance(level, int | float) else _string(level) for level in levels
        )
    return ", ".join(map(_string, csv_texts(levels)))


def _string(text: object) -> str:
    return json.dumps(str(text), ensure_ascii=False)
