"""Controls for how values are hidden, which three pages share."""

from collections.abc import Sequence
from typing import Any

from gowerlab.dashboard import controls, workspace
from gowerlab.imputation.gaps import MECHANISMS, default_driver

_HELP = (
    "MCAR hides uniformly. MAR hides in proportion to a driver column, and MNAR in proportion to"
    " the value itself. For labels, the chosen or most frequent one is three times as likely."
)


def mechanism(page: str, drivers: Sequence[Any]) -> dict[str, Any]:
    """The `mechanism` and `driver` arguments."""
    offered = [name for name in MECHANISMS if drivers or name != "mar"]
    chosen = controls.buttons(
        "If values are hidden, how", f"{page}.mechanism", offered, format_func=str.upper, help=_HELP
    )
    if chosen != "mar":
        return {"mechanism": chosen}
    data = workspace.current().data
    first = default_driver(data.table, list(drivers), data.variables)
    return {
        "mechanism": chosen,
        "driver": controls.select("Driver", f"{page}.driver", drivers, first),
    }
