"""One visitor's data, choices and results. Nothing here is shared or written to disk."""

from dataclasses import dataclass, field, replace
from typing import Any

import streamlit as st
from cachetools import LRUCache

from gowerlab.datasets.dataset import Dataset
from gowerlab.datasets.options import Decision, ReadOptions
from gowerlab.datasets.reading import read_bytes
from gowerlab.datasets.samples import SAMPLES, load_sample
from gowerlab.datasets.tags import apply_tags, changed_tags, likely_target, tags_of
from gowerlab.distances.catalogue import NAMED, Distance
from gowerlab.distances.gower import ORDINAL_RULES, Gower
from gowerlab.errors import GowerLabError, quote
from gowerlab.export.recording import Recording
from gowerlab.export.settings import Settings
from gowerlab.variables.types import Numeric

ACTIVE, ORDINAL_RULE = "distance.active", "distance.ordinal"
CONFIRMED = "data.confirmed"


@dataclass
class Upload:
    name: str
    content: bytes = field(repr=False)

    def read(self, options: ReadOptions) -> Dataset:
        return read_bytes(self.content, self.name, options)


@dataclass
class Workspace:
    """
    Attributes:
        data: The loaded table and its tags.
        as_read: The same with the tags that it came with.
        source: The sample's name, or the file.
        refused: A file that could not be read, kept so that other options can be tried.
        donors: A second table, for the hot deck to take donors from.
        new_rows: A table for the regression to predict.
        custom: The visitor's own distances.
        choices: What the visitor set on each page, as JSON values under "page.control".
        visited: The titles of the pages that were opened on this table.
        results: Recent results, kept by `compute`.
        messages: What the last action has to say: "success", "warning" or "error", with the text.
        edition: Counts changes that the table of variables must start afresh after.
        recording: Set while pages run for a report or script, not for the screen.
    """

    data: Dataset
    as_read: Dataset
    source: str | Upload
    refused: tuple[Upload, ReadOptions] | None = None
    donors: Dataset | None = None
    new_rows: Dataset | None = None
    custom: list[Gower] = field(default_factory=list)
    choices: dict[str, Any] = field(default_factory=dict)
    visited: set[str] = field(default_factory=set)
    results: LRUCache = field(default_factory=lambda: LRUCache(48))
    messages: list[tuple[str, str]] = field(default_factory=list)
    edition: int = 0
    recording: Recording | None = None

    @property
    def sample(self) -> str | None:
        return self.source if isinstance(self.source, str) else None

    @property
    def distances(self) -> dict[str, Distance]:
        """Every distance on offer, by label, with the chosen rule for ordinal variables."""
        rule = self.choices.get(ORDINAL_RULE)
        offered = {**NAMED, **{distance.label: distance for distance in self.custom}}
        return {
            label: replace(d, ordinal=rule) if isinstance(d, Gower) and rule in ORDINAL_RULES else d
            for label, d in offered.items()
        }

    @property
    def label(self) -> str:
        """Of the active distance."""
        label = self.choices.get(ACTIVE)
        return label if isinstance(label, str) and label in self.distances else "range"

    @property
    def distance(self) -> Distance:
        return self.distances[self.label]

    @property
    def target(self) -> Any:
        """The number that the visitor last set out to impute, or else a likely one."""
        chosen = self.choices.get("hotdeck.targets")
        names = [*(chosen if isinstance(chosen, list) else []), self.choices.get("studies.target")]
        numeric = [name for name, v in self.data.variables.items() if isinstance(v, Numeric)]
        return next((name for name in names if name in numeric), likely_target(self.data))

    @property
    def confirmed(self) -> list[str]:
        """The doubts about the file that the visitor has looked at and accepted."""
        kept = self.choices.get(CONFIRMED)
        return kept if isinstance(kept, list) else []

    def confirm(self, doubts: list[str]) -> None:
        self.choices[CONFIRMED] = [*self.confirmed, *doubts]

    @property
    def doubts(self) -> list[Decision]:
        """The reader's questions, which leave a column unused, and then what deserves a look."""
        found = [d for d in self.data.decisions if d.option or not d.column]
        unsure = [d for d in found if d.status == "check" and str(d) not in self.confirmed]
        return [d for d in found if d.status == "open"] + unsure

    def open_sample(self, name: str) -> None:
        self._replace(load_sample(name), name, related=False)

    def open_file(self, upload: Upload, options: ReadOptions | None = None) -> None:
        """A file with mostly the same columns keeps the tags. A refusal changes nothing."""
        try:
            if options or self.sample:
                data = upload.read(options or ReadOptions())
            else:
                data = self._read_like_last(upload)
        except GowerLabError:
            self.refused = upload, options or ReadOptions()
            raise
        self._replace(data, upload, self._is_related(data))

    def reread(self, options: ReadOptions) -> None:
        assert isinstance(self.source, Upload)
        self._replace(self.source.read(options), self.source, related=True)

    def settings(self, changes_only: bool = False) -> Settings:
        tags = changed_tags(self.data, self.as_read) if changes_only else tags_of(self.data)
        return Settings(
            self.data.name,
            self.data.digest,
            self.sample,
            self.data.options,
            tags,
            self.custom,
            self.choices,
            self.donors.name if self.donors else None,
        )

    def restore(self, settings: Settings) -> list[str]:
        """Apply saved settings, and return what does not fit the data."""
        misfits, source, data = [], self.source, self.as_read
        if settings.sample in SAMPLES and self.sample:
            source, data = settings.sample, load_sample(settings.sample)
        elif isinstance(source, Upload):
            try:
                data = source.read(settings.reading)
            except GowerLabError as refusal:
                misfits.append(f"Its reading options do not fit: {refusal}")
        if data.digest != settings.digest:
            said = f"The settings were saved with other data, {quote(settings.name)}"
            misfits.insert(0, f"{said}, so results will differ.")
        self.donors = self.donors if settings.donors else None
        if settings.donors and not (self.donors and self.donors.name == settings.donors):
            file = quote(settings.donors)
            misfits.append(f"The hot deck took its donors from {file}. Upload it on that page.")
        self.as_read, self.source = data, source
        self.data, unfit = apply_tags(data, settings.tags)
        self.custom, self.choices = list(settings.custom), dict(settings.choices)
        self.results.clear()
        self.edition += 1
        return misfits + unfit

    def _is_related(self, data: Dataset) -> bool:
        own = self.data.table.columns
        return 2 * len(own.intersection(data.table.columns)) > len(own)

    def _read_like_last(self, upload: Upload) -> Dataset:
        """What was said of the cells' meaning holds for a corrected file; its layout may not."""
        fresh, last = upload.read(ReadOptions()), self.data.options
        lasting = last.meanings()
        if any(last.sheet in d.choices for d in fresh.decisions if d.option == "sheet"):
            lasting["sheet"] = last.sheet
        alike = upload.read(ReadOptions(**lasting)) if lasting else fresh
        return alike if self._is_related(alike) else fresh

    def _replace(self, data: Dataset, source: str | Upload, related: bool) -> None:
        tags = changed_tags(self.data, self.as_read) if related else {}
        self.as_read, self.source, self.refused = data, source, None
        self.data, misfits = apply_tags(data, tags)
        if misfits:
            said = ["Some of your tags no longer fit, and were reset.", *misfits[:5]]
            self.messages.append(("warning", " ".join(said)))
        if not related:
            general = "distance.", "data.view"
            self.choices = {key: v for key, v in self.choices.items() if key.startswith(general)}
            self.donors = self.new_rows = None
            self.visited.clear()
            if not isinstance(self.distance, Gower):  # it might leave the new table's numbers out
                del self.choices[ACTIVE]
        self.results.clear()
        self.edition += 1


def current() -> Workspace:
    return st.session_state["workspace"]
