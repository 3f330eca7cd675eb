"""A freshly read column's type and role, from its values and what its file declares."""

import re
from dataclasses import replace

from gowerlab.datasets.columns import Column
from gowerlab.datasets.dataset import Dataset
from gowerlab.datasets.options import Decision
from gowerlab.variables.inference import guess, looks_coded
from gowerlab.variables.types import Binary, Nominal, Numeric

_WHY_UNUSED = {
    "empty": "is empty",
    "identifier": "looks like an identifier",
    "free text": "looks like free text",
}
_WEIGHT_NAME = re.compile(
    r"(?i)(survey|sampl(e|ing)|design|person|household|final)[ _.]?(weight|wgt|wt)s?|pweight"
)


def tag_column(data: Dataset, name: str, column: Column) -> None:
    variable, reason = guess(column.values, column.labels)
    decisions = column.decisions
    if column.variable and reason != "empty":
        variable = column.variable
    elif isinstance(variable, Numeric) and column.values.dtype == "str":
        variable = Nominal()  # the reader has already said why these are not numbers
    elif column.order and isinstance(variable, Binary | Nominal) and len(column.order) > 2:
        variable = Nominal()
    elif isinstance(variable, Numeric) and looks_coded(column.values):
        message = "Holds a few small whole numbers, tagged numeric. If they are codes, retag it."
        decisions.append(Decision(message, column=name, status="check"))
    if column.order:
        data.level_order[name] = column.order
    if reason in ("identifier", "free text"):
        decisions = [replace(d, status="done") if d.status == "check" else d for d in decisions]
    if any(decision.status == "open" for decision in decisions):
        data.unused[name] = variable
    elif reason:
        data.unused[name] = variable
        if reason == "identifier" and data.identifier is None:
            data.identifier = name
        decisions.append(Decision(f"Not used, as it {_WHY_UNUSED[reason]}.", column=name))
    elif data.survey_weight is None and _is_survey_weight(name, column):
        data.unused[name], data.survey_weight = variable, name
        decisions.append(Decision("Taken to be the survey weight.", column=name, status="check"))
    else:
        data.variables[name] = variable
    data.decisions += decisions


def _is_survey_weight(name: str, column: Column) -> bool:
    named = _WEIGHT_NAME.fullmatch(name)
    return bool(named and column.values.dtype.kind in "if" and (column.values > 0).all())
