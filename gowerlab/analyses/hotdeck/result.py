"""The spec of the Hot deck page, and its numbers."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from typing import Annotated, Any, Literal

import pandas as pd
from msgspec import Meta

import gowerlab as gl
from gowerlab.analyses.form import one_of, some_of
from gowerlab.analyses.hotdeck.filters import RowFilter, mask_call
from gowerlab.analyses.meanwhile import meanwhile
from gowerlab.analyses.result import Names, Output, Result, RowNumber, Seed
from gowerlab.analyses.shared import check_cells, renumbered
from gowerlab.datasets.dataset import Dataset
from gowerlab.datasets.tags import likely_target
from gowerlab.distances.catalogue import Distance, usable
from gowerlab.distances.learned import LEARNED
from gowerlab.errors import GowerLabError, listing, quote
from gowerlab.imputation.accuracy import HeldOut, held_out
from gowerlab.imputation.hotdeck import HotDeck
from gowerlab.projects.calls import Call
from gowerlab.projects.inputs import Inputs
from gowerlab.projects.project import Spec
from gowerlab.variables.checks import resolve_variables
from gowerlab.variables.tagged import check_table
from gowerlab.variables.types import Variable, Variables

_HOLDING_OUT = "Imputing known values"


class HotDeckSpec(Spec, frozen=True):
    """For `max_uses` and `max_distance`, 0 means no limit."""

    key = "hotdeck"
    view: Literal["matches", "quality", "predictors"] = "matches"
    targets: Names | None = None
    classes: Names = ()
    matching: Names | None = None
    k: Annotated[int, Meta(ge=1, le=100)] = 1
    max_uses: Annotated[int, Meta(ge=0, le=10**6)] = 0
    max_distance: Annotated[float, Meta(ge=0, le=1000)] = 0.0
    seed: Seed = 0
    widen: bool = False
    weighted: bool = False
    recipients: tuple[RowFilter, ...] = ()
    donors: tuple[RowFilter, ...] = ()
    hide: bool | None = None
    percent: Annotated[int, Meta(ge=1, le=90)] = 20
    shown: str | None = None
    by: str | None = None
    recipient: RowNumber | None = None

    def named_targets(self) -> tuple[str, ...]:
        return self.targets or ()


class HotDeckResult(Result[HotDeckSpec]):
    """`source` is the table that the donors are in."""

    spec_type = HotDeckSpec
    question = "Fill each gap with the value of the most similar row that has one."
    conventions = (
        "Donors are compared on the variables that the recipient has, and a gap in a donor counts"
        " as 1. Donors within 1e-12 of the least distance are tied, and one is drawn by lot. One"
        " donor gives all the targets that a recipient lacks."
    )

    def __init__(self, inputs: Inputs, spec: HotDeckSpec) -> None:
        super().__init__(inputs, spec)
        data, self.two_files = self.data, inputs.project.donors is not None
        self.source = data
        self.unweighted = "" if spec.weighted else "The draw among donors"
        if self.two_files:
            # The controls must still be drawn, so that such a file can be removed. `call` refuses.
            with suppress(GowerLabError):
                self.source = inputs.table("donors")
        check_table(data.table, least_rows=1 if self.two_files else 2)
        used = resolve_variables(data.table, data.variables)
        self.shared = {name: used[name] for name in used if name in self.source.table}
        self.targets = self._likely_targets() if spec.targets is None else list(spec.targets)
        self.classes = [name for name in spec.classes if name not in self.targets]
        self.offered = [name for name in self.shared if self.targets != [name]]
        self.matching = some_of(spec.matching, self.offered, self.offered)
        self.may_hide = not self.two_files and bool(self.targets)
        has_gaps = self.gap_counts.filter(self.targets).any()
        self.hides = self.may_hide and (not has_gaps if spec.hide is None else spec.hide)

    @cached_property
    def call(self) -> Call:
        self._check()
        spec, data = self.spec, self.data
        table: Dataset | Call = data
        if self.hides:
            table = Call(
                gl.make_gaps, data, spec.percent / 100, columns=self.targets, seed=spec.seed
            )
        return Call(
            gl.hotdeck,
            table,
            self.targets,
            self.variables,
            self._distance_for(table),
            classes=self.classes,
            max_uses=spec.max_uses or None,
            k=spec.k,
            weights=self.source.survey_weight if spec.weighted else None,
            max_distance=spec.max_distance or None,
            widen=spec.widen,
            recipients=mask_call(data, spec.recipients),
            donors=mask_call(self.source, spec.donors),
            donor_table=self.source if self.two_files else None,
            seed=spec.seed,
        )

    @property
    def variables(self) -> dict[Any, Variable]:
        return {name: self.shared[name] for name in self.matching}

    @property
    def learned_for(self) -> list[Any]:
        """The targets of the active distance, if it is learned."""
        choice = self.inputs.project.distances
        return list(choice.targets or [self.inputs.target]) if choice.label == LEARNED else []

    @property
    def learning_call(self) -> Call:
        return self.inputs.learning(self.targets, self.matching)

    def held_out(self, learned_for: list[Any]) -> HeldOut:
        return self.run(self._held_out_call(learned_for), _HOLDING_OUT)

    def match_and_check(self) -> HotDeck:
        """The hot deck and its held-out check, side by side: each indexes on only one core."""
        self._check()
        if not self.targets:
            return self.hotdeck  # which refuses
        with meanwhile(self.inputs.runner, self._held_out_call(self.learned_for), _HOLDING_OUT):
            return self.hotdeck

    def _held_out_call(self, learned_for: list[Any]) -> Call:
        """The shown target's errors under a distance learned for these, or else the active one."""
        spec, source = self.spec, self.source
        return Call(
            held_out,
            Call(getattr, source, "table"),
            self.shown,
            source.type_of(self.shown),
            self.variables | {name: source.type_of(name) for name in learned_for},
            learned_for or self.inputs.distance,
            mask_call(source, spec.donors),
            spec.seed,
            classes=self.classes,
            k=spec.k,
            widen=spec.widen,
        )

    def _distance_for(self, table: Dataset | Call) -> Distance | Call:
        """A learned one has the matching variables, and has not seen any value that is hidden."""
        if not self.learned_for:
            return self.inputs.distance
        if not self.hides:
            return self.inputs.learning(self.learned_for, self.matching)
        types = {name: self.data.type_of(name) for name in self.learned_for}
        return Call(gl.learn_distance, table, self.learned_for, self.variables | types, seed=0)

    @property
    def hotdeck(self) -> HotDeck:
        return self.run(self.call, "Finding donors")

    @property
    def audit(self) -> pd.DataFrame:
        """The library's, with each donor under its own number."""
        audit = self.hotdeck.audit()
        numbers = pd.array(self.source.row_numbers, dtype="Int64")
        donors = audit["donor_row"].to_numpy(dtype=int, na_value=0) - 1
        return audit.assign(donor_row=numbers.take(donors, allow_fill=True))

    @property
    def shown(self) -> Any:
        """The target that the checks look at."""
        return one_of(self.spec.shown, self.targets)

    @property
    def predictors_call(self) -> Call:
        types = {**self.shared, self.shown: self.source.type_of(self.shown)}
        return Call(gl.rank_predictors, self.source, self.shown, types)

    def outputs(self) -> Iterator[Output]:
        yield Output("deck", self.call, shown=False)
        rows = ["recipient"] if self.two_files else ["recipient", "donor"]
        yield Output("matches", renumbered(self.data, self.call.attribute("matches"), *rows))
        completed = self.call.attribute("table").item(self.targets)
        yield Output("completed", renumbered(self.data, completed))
        yield Output("predictors", self.predictors_call)
        yield Output("learned_weights", self.learning_call.attribute("weights").method("to_frame"))

    def in_effect(self) -> dict[str, Any]:
        return {"targets": self.targets, "hide": self.hides}

    def _likely_targets(self) -> list[Any]:
        """A column that only the donors have, or the one with most gaps, or a likely number."""
        gaps = self.gap_counts[list(self.data.variables)]
        likely = [name for name in self.source.variables if name not in self.data.table]
        likely = likely or [gaps.idxmax() if gaps.any() else likely_target(self.data)]
        return [name for name in likely if name in self.source.table][:1]

    def _check(self) -> None:
        """A choice that a file cannot meet is refused: dropping it would change the result."""
        spec, data, source = (
            self.spec,
            self.data,
            self.inputs.table("donors" if self.two_files else "main"),
        )
        needs = [
            (source, self.targets, "a target"),
            *((table, self.classes, "a class") for table in (data, source)),
            (data, [each.column for each in spec.recipients], "a filter"),
            (source, [each.column for each in spec.donors], "a filter"),
        ]
        for table, names, role in needs:
            if absent := [name for name in names if name not in table.table]:
                raise GowerLabError(
                    f"{quote(table.name)} has no column {listing(absent)}, which is chosen as"
                    f" {role}. Remove that"
                    f" choice{', or pair the column with another' * self.two_files}."
                )
        if not self.matching:
            raise GowerLabError(
                f"There is no variable to match on in {quote(source.name)}. Choose one, or"
                f" {'pair its columns' if self.two_files else 'use another on the Data page'}."
            )
        types = {name: source.type_of(name) for name in self.targets}
        compared = {}
        if self.two_files:  # the search stacks both files, so its own refusal could name neither
            compared = usable({n: self.shared[n] for n in self.matching}, self.inputs.distance)
            types |= {n: data.type_of(n) for n in self.classes if data.type_of(n).is_numeric}
        self.run(Call(_check_donors, data, source, types | compared, list(compared)), "Checking")


def _check_donors(data: Dataset, donors: Dataset, types: Variables, compared: list[Any]) -> None:
    """The donors' cells must fit their types, and the `compared` labels must fit the table's."""
    check_cells(donors, types)
    for name in compared:
        try:
            if not types[name].is_numeric:
                labels = [each.table[name].drop_duplicates() for each in (data, donors)]
                types[name].encode(pd.concat(labels, ignore_index=True))
        except GowerLabError as refusal:
            raise GowerLabError(
                f"The labels in {quote(donors.name)} differ from yours, so pair them. {refusal}"
            ) from refusal
