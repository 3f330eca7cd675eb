"""The Hot deck page, from top to bottom."""

from collections.abc import Iterator
from functools import partial

from xxhash import xxh3_128_digest

from gowerlab.analyses import blocks as show
from gowerlab.analyses.blocks import Blocks, Button, Method, SecondFile
from gowerlab.analyses.hotdeck import checks, findings, learning, matches
from gowerlab.analyses.hotdeck.filters import excluding, filter_controls
from gowerlab.analyses.hotdeck.result import HotDeckResult
from gowerlab.analyses.result import left_out
from gowerlab.analyses.shared import dataset_downloads
from gowerlab.errors import listing, quote
from gowerlab.imputation.diagnostics import unlike_donors
from gowerlab.projects.calls import Call, key_of

_CAP = "The most that one donor may give. With a cap, the total distance is minimised."


class HotDeckPage(HotDeckResult):
    def blocks(self) -> Blocks:
        yield from self._controls()
        result = self.match_and_check()
        yield show.lead(
            *learning.accuracy(self),
            show.warning(*self._unused()),
            *self._unlike_recipients(),
        )
        yield from dataset_downloads(
            "the completed table",
            self.inputs,
            "preview-hotdeck" if self.hides else "hotdeck",
            donated=result.donated(),
            added=self.audit,
            donors=self.source if self.two_files else None,
        )
        about = show.note(
            "It holds your cells as they came, with the gaps filled, a flag for each target, and"
            " each recipient's donor and distance.",
            "While values are hidden it is a preview: imputed values replace the hidden ones."
            * self.hides,
        )
        yield show.aside([about])
        yield self.form.views(
            matches=("Matches", self._matches),
            quality=("Quality of the matches", partial(checks.quality, self)),
            predictors=("Which variables to match on", self._predictors),
        )
        yield Method(self.spec.key)

    def _controls(self) -> Blocks:
        form, data, source = self.form, self.data, self.source
        # A choice that a file lacks stays on offer, so that it can be taken back.
        targets = list(dict.fromkeys([*source.table, *self.targets]))
        classes = [name for name in data.table if name in source.table and name not in self.targets]
        yield show.row(
            form.several("targets", "Targets: the columns to fill", targets, self.targets),
            form.several(
                "classes",
                "Classes: the donor must have the same",
                list(dict.fromkeys([*classes, *self.classes])),
                placeholder="None",
            ),
        )
        yield form.several("matching", "Matching variables", self.offered, self.matching)
        weighted = form.toggle("weighted", "Draw in proportion to the survey weight")
        yield show.expander(
            "Rules for donors, filters and a second file",
            show.row(
                form.number("k", "Draw among the nearest"),
                form.number("max_uses", "Uses of a donor (0: any)", help=_CAP),
                form.number("max_distance", "Greatest distance (0: any)", step=0.05, format="%g"),
                form.seed(),
            ),
            form.toggle("widen", "Where a class has no donor, drop class variables, last first"),
            *[weighted] * (source.survey_weight is not None),
            show.columns(
                filter_controls(form, "recipients", "Filter who receives, by", data),
                filter_controls(form, "donors", "Filter who donates, by", source),
            ),
            *[SecondFile("donors", "Take donors from a second file (statistical matching)")]
            * (not self.two_files),
        )
        if self.two_files:
            yield SecondFile("donors", "Donors")
        if self.may_hide:
            hide = form.toggle(
                "hide", "Hide some known values, to see imputed against true", self.hides
            )
            yield show.row(
                hide, *[form.number("percent", "Percent hidden", width=150)] * self.hides
            )

    def _unused(self) -> Iterator[str]:
        """The variables that are not matched on, although the user may think so."""
        wanted = self.data.variables if self.spec.matching is None else self.spec.matching
        absent = [n for n in wanted if n in self.data.variables and n not in self.source.table]
        if absent:
            yield f"{quote(self.source.name)} has no {listing(absent)} to match on."
        yield left_out(self.spec.matching, self.data.variables, "a matching variable")

    def _unlike_recipients(self) -> Blocks:
        """The distance decides only who is filled, so others that fill the same reuse this."""
        call = Call(unlike_donors, self.call, self.data.variables)
        filled = xxh3_128_digest(self.hotdeck.matches["recipient"].to_numpy().tobytes())
        arguments = *self.call.args[:3], self.call.kwargs, self.data.variables
        found = self.inputs.runner.results.get(
            (call.function, key_of(arguments), filled),
            lambda: self.run(call, "Comparing recipients with donors"),
        )
        for at, finding in enumerate(found[:3]):
            edit = self.form.update("recipients", partial(excluding, finding=finding))
            button = Button("Exclude them", edit, "Exclude recipients", key=f"exclude.{at}")
            yield show.columns([show.warning(findings.unlike(finding))], [button], widths=[6, 1])

    def _predictors(self) -> Blocks:
        yield from learning.weights(self)
        yield show.heading("Each variable alone")
        yield from checks.predictors(self)

    def _matches(self) -> Blocks:
        if len(self.hotdeck.matches):
            yield from checks.values(self)
            yield from matches.side_by_side(self)
            yield from matches.why(self)
        if len(self.hotdeck.unfilled):
            yield from matches.unfilled(self)
