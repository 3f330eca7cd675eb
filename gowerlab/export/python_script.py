"""A Python script that repeats the pages' calls to public functions."""

import dataclasses
import datetime
import inspect
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

import gowerlab
from gowerlab.datasets.dataset import Dataset
from gowerlab.distances.catalogue import NAMED, Distance
from gowerlab.export.recording import Recording

# By function: its name in the script, what to call its result, and what to print of that.
_PUBLIC = {
    "contributions": ("gl.contributions", "shares", ["{}"]),
    "explain_pair": ("gl.explain_pair", "pair", ["{}"]),
    "compare_variants": ("gl.compare_variants", "variants", ["{}.rank_correlations()"]),
    "compare_imputations": ("gl.compare_imputations", "clusters", ["{}.sizes", "{}.agreement"]),
    "make_gaps": ("gl.make_gaps", "with_gaps", []),
    "hotdeck": ("gl.hotdeck", "deck", ["{}.matches.head(20)", "{}.matches.describe()"]),
    "rank_predictors": ("gl.rank_predictors", "predictors", ["{}"]),
    "compare_distances": ("gl.compare_distances", "study", ["{}.summary"]),
    "gaussian": ("gl.studies.gaussian", "gaussian", ["{}.summary"]),
    "cibulkova": ("gl.studies.cibulkova", "over_seeds", ["{}"]),
    "haron": ("gl.studies.haron", "regressions", ["{}"]),
    "cross_validate": ("gl.cross_validate", "held_out", ["{}.summary"]),
}
_SAVING = '# To save it: {0}.table.join({0}.audit()).to_csv("completed.csv", index=False)'
_WIDTH = 96


def python_script(
    data: Dataset, sample: str | None, distance: Distance, recording: Recording
) -> str:
    writer = _Writer(
        data.variables, {id(data.table): "table", id(data.not_applicable): "data.not_applicable"}
    )
    writer.names.pop(id(None), None)
    writer.names |= {key: code for key, (_, code) in recording.code.items()}
    lines = [
        '"""An analysis from GowerLab. Rows are positions from 0; its pages count from 1."""',
        "",
        "import pandas as pd",
        "",
        "import gowerlab as gl",
        "",
        f"data = {loading(data, sample)}",
        "table = data.table",
        f"variables = {_Writer({}, {}).code(data.variables, 12)}",
        f"distance = {writer.code(distance)}",
    ]
    writer.distance = distance
    seen: dict[str, str] = {}
    for call in recording.calls:
        if call.function.__name__ not in _PUBLIC:
            continue
        function, name, shown = _PUBLIC[call.function.__name__]
        code = writer.call(function, call.function, call.args, call.kwargs, len(name) + 3)
        if code not in seen:
            copies = sum(known.rstrip("0123456789") == name for known in seen.values())
            seen[code] = name + (str(copies + 1) if copies else "")
            lines += [
                "",
                f"{seen[code]} = {code}",
                *(f"print({what.format(seen[code])}.round(4).to_string())" for what in shown),
                *([_SAVING.format(seen[code])] if name == "deck" else []),
            ]
        if call.result is not None:
            writer.names[id(call.result)] = seen[code]
    text = "\n".join(lines) + "\n"
    return text if "pd." in text else text.replace("import pandas as pd\n\n", "", 1)


def loading(data: Dataset, sample: str | None = None) -> str:
    if sample:
        return f"gl.load_sample({sample!r})"
    return _Writer({}, {}).call(
        "gl.read_dataset", gowerlab.read_dataset, (data.name,), data.options.given(), 7
    )


def literal(value: Any) -> str:
    """Python for a value. Text is always a string literal, whatever it holds."""
    return _Writer({}, {}).code(value)


class _Writer:
    def __init__(self, variables: Mapping[Any, Any], names: dict[int, str]) -> None:
        self.variables, self.names = variables, names
        self.distance: Distance | None = None

    def call(
        self,
        name: str,
        function: Any,
        args: tuple[Any, ...],
        kwargs: Mapping[str, Any],
        used: int = 0,
    ) -> str:
        """A call without the keyword arguments that are at their defaults."""
        defaults = {p.name: p.default for p in inspect.signature(function).parameters.values()}
        given = [self.code(value, 4) for value in args]
        for key, value in kwargs.items():
            default = defaults.get(key, inspect.Parameter.empty)
            plain = isinstance(value, str | int | float | list | None)
            is_default = plain and (value == default or (value == [] and default is None))
            if key == "seed" or not is_default:
                given.append(f"{key}={self.code(value, 5 + len(key))}")
        return _bracketed(f"{name}(", given, ")", used)

    def code(self, value: Any, used: int = 0) -> str:
        if id(value) in self.names:
            return self.names[id(value)]
        if isinstance(value, Mapping):
            return self._mapping(value, used)
        if isinstance(value, list | tuple):
            return _bracketed("[", [self.code(item) for item in value], "]", used)
        if isinstance(value, Distance) and value == self.distance:
            return "distance"
        if dataclasses.is_dataclass(value) or hasattr(value, "get_params"):
            fields = value.get_params() if hasattr(value, "get_params") else vars(value)
            return self.call(f"gl.{type(value).__name__}", type(value), (), fields, used)
        if isinstance(value, datetime.date):
            return f"pd.Timestamp({value.isoformat()!r})"
        if isinstance(value, pd.Timedelta):
            return f"pd.Timedelta({str(value)!r})"
        return repr(value.item() if isinstance(value, np.generic) else value)

    def _mapping(self, value: Mapping[Any, Any], used: int) -> str:
        names = list(value)
        if names and all(self.variables.get(name) == item for name, item in value.items()):
            if names == list(self.variables):
                return "variables"
            return f"{{name: variables[name] for name in {self.code(names, used + 36)}}}"
        if names and all(isinstance(d, Distance) and NAMED.get(n) == d for n, d in value.items()):
            return "gl.VARIANTS" if names == list(gowerlab.VARIANTS) else self.code(names, used)
        items = [f"{self.code(k)}: {self.code(v, 8 + len(str(k)))}" for k, v in value.items()]
        return _bracketed("{", items, "}", used)


def _bracketed(opening: str, items: list[str], closing: str, used: int) -> str:
    line = opening + ", ".join(items) + closing
    if used + len(line) <= _WIDTH and "\n" not in line:
        return line
    inside = "".join(f"\n{item}," for item in items).replace("\n", "\n    ")
    return f"{opening}{inside}\n{closing}"
