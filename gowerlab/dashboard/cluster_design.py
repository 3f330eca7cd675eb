"""What the Clustering page's controls ask for, computed in stages so that a new k grows no tree."""

from dataclasses import dataclass
from typing import Any

from gowerlab.clustering.forest import Forest, Treatments, grow_forest, treat_gaps
from gowerlab.dashboard import workspace
from gowerlab.dashboard.computing import compute
from gowerlab.distances.catalogue import Distance


@dataclass(frozen=True)
class Design:
    methods: list[str]
    rate: float | None
    linkage: str
    seed: int
    options: dict[str, Any]  # mechanism, driver, m and sample

    def at_most(self, rows: int) -> dict[str, Any]:
        """The options, for work that is repeated too often to use every row."""
        every = len(workspace.current().data.table)
        return self.options | {
            "sample": (
                min(rows, self.options["sample"] or every)
                if rows < every
                else self.options["sample"]
            )
        }

    def treatments(self, distance: Distance, options: dict[str, Any]) -> Treatments:
        data = workspace.current().data
        return compute(
            "Imputing",
            treat_gaps,
            data.table,
            data.variables,
            distance,
            self.methods,
            rate=self.rate,
            not_applicable=data.not_applicable,
            seed=self.seed,
            **options,
        )

    def forest(self) -> Forest:
        distance = workspace.current().distance
        return compute(
            "Growing the trees",
            grow_forest,
            self.treatments(distance, self.options),
            distance,
            self.linkage,
            seed=self.seed,
        )
