"""How far each row's mismatch limit must rise before some candidate qualifies."""

import numpy as np

from gowerlab.distances.groups import Groups, collapse, singletons
from gowerlab.distances.index import FEW_GROUPS, build
from gowerlab.distances.kernels import ROUNDING, Model, Rows, take
from gowerlab.distances.search import list_nearest


def with_limits(model: Model, rows: Rows, candidates: Rows | None = None) -> Rows:
    """`rows` with their limits raised where needed. By default they are each other's candidates."""
    if not model.screening or not len(rows.limit) or model.screening <= rows.limit.min():
        return rows
    screens = model.screens
    first_step = model._replace(
        **{name: getattr(model, name)[screens] for name in ("rule", "weight", "slope", "window")},
        screens=np.zeros(model.screening, bool),
        screening=0,
        either_side=False,
        most_gaps=0,
        undefined=0.0,
    )

    def screened(some: Rows) -> tuple[Rows, Groups]:
        values, n = some.values[screens], len(some.limit)
        groups = collapse(values) if n > FEW_GROUPS else singletons(n)
        return Rows(values, some.extra[:0], some.limit, some.gappy[screens]), groups

    queries, groups = screened(rows)
    offered = (queries, groups) if candidates is None else screened(candidates)
    index = build(first_step, *offered, queries=len(groups.first))
    k = 2 if candidates is None else 1  # among its own table, a row's first is itself
    enough = (rows.limit.min() + ROUNDING) / model.screening
    least = list_nearest(first_step, take(queries, groups.first), index, k, enough)[0][:, -1]
    mismatches = np.ceil(least * model.screening - ROUNDING)
    return rows._replace(limit=np.fmax(rows.limit, mismatches[groups.of_row]))
