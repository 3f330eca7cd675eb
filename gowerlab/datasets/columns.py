"""A column of cells as numbers, dates or labels. The work is done once per distinct cell."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from gowerlab.datasets import codes as gap_codes
from gowerlab.datasets.dates import (
    DAY_0,
    LAST_SHORT_YEAR,
    are_school_years,
    has_short_year,
    is_serial,
    looks_like_date,
    read_dates,
)
from gowerlab.datasets.labels import NON_ANSWER, read_labels, tidy
from gowerlab.datasets.numerals import CLOCK_UNITS, NO_VALUE, read_numbers
from gowerlab.datasets.options import Decision, ReadOptions, Status
from gowerlab.errors import counted, listing, quote
from gowerlab.variables.types import Variable

ORDER_NAMES = {"dmy": "day first", "mdy": "month first", "ymd": "year first"}
MARK_NAMES = {".": "point", ",": "comma"}
NUMBERING = r"[0-9]+(?:\.(?:0|[1-9][0-9]{0,2}))?"


@dataclass
class Column:
    """A column as read. `variable` and `order` are what the file says of its type and levels."""

    values: pd.Series
    decisions: list[Decision] = field(default_factory=list)
    not_applicable: np.ndarray | None = None
    variable: Variable | None = None
    order: list[Any] | None = None
    labels: list[Any] | None = None
    codes: dict[Any, Any] = field(default_factory=dict)  # by label, in a file with value labels


def whole_if_possible(values: np.ndarray) -> np.ndarray:
    whole = values.dtype.kind == "f" and all(
        ((some == np.round(some)) & (np.abs(some) < 2**53)).all() for some in (values[:100], values)
    )
    return values.astype(np.int64) if whole else values


def with_gaps(cells: pa.ChunkedArray, gaps: np.ndarray) -> pa.ChunkedArray:
    """The cells, null at the gaps. Only the validity bits are new: the text is not copied."""
    chunks, done = [], 0
    for chunk in cells.chunks:
        known = np.append(np.ones(chunk.offset, bool), ~gaps[done : done + len(chunk)])
        buffers = [pa.py_buffer(np.packbits(known, bitorder="little")), *chunk.buffers()[1:]]
        chunks.append(pa.Array.from_buffers(chunk.type, len(chunk), buffers, offset=chunk.offset))
        done += len(chunk)
    return pa.chunked_array(chunks, cells.type)


class TextColumn:
    """A column of text on its way to a type.

    Args:
        cells: The cells as they came.
        file_rows: Each cell's row in the file, for messages.
        stored: Which cells a spreadsheet holds as numbers, whose decimal mark is not in doubt.
    """

    def __init__(
        self,
        name: str,
        cells: pd.Series,
        file_rows: np.ndarray,
        options: ReadOptions,
        stored: np.ndarray | None = None,
    ) -> None:
        self.name, self.file_rows, self.options = name, file_rows, options
        self.cells = pa.chunked_array(pa.array(cells), pa.large_string()).fill_null("")
        encoded = self.cells.dictionary_encode().combine_chunks()
        self.codes, distinct = encoded.indices.to_numpy(), encoded.dictionary
        self.counts = np.bincount(self.codes)
        self.raw = pd.Series(distinct, dtype="str")
        self.texts = tidy(self.raw)
        self.readings = read_numbers(self.texts)
        if stored is not None:
            exact = np.unique(self.codes[stored])
            self.readings.by_mark[","][exact] = self.readings.by_mark["."][exact]
        self.decisions: list[Decision] = []
        self._find_gaps(None)

    def _find_gaps(self, mark: str | None) -> None:
        """`mark` decides whether 99,000 is the code 99."""
        self.declared = {
            option: gap_codes.matches(
                self.options.of(option, self.name, ()), self.texts, self.readings.under(mark)
            )
            for option in ("missing", "not_applicable")
        }
        self.gap = (self.texts == "").to_numpy() | np.logical_or(*self.declared.values())
        self.no_value = np.zeros(len(self.texts), bool)
        words = ~self.readings.is_number & ~self.gap
        self.no_value[words] = self.texts[words].str.lower().isin(NO_VALUE).to_numpy()
        self.answered = ~self.gap & ~self.no_value

    def settled_mark(self) -> str | None:
        """The decimal mark that this column's own numbers prove, if any."""
        point, comma = (self._cells(self.readings.only(mark)) for mark in ".,")
        mostly_numbers = 2 * self._cells(self.readings.is_number) > self._cells(self.answered)
        return None if not mostly_numbers or point + comma == 0 else "." if point >= comma else ","

    def read(self, file_mark: str | None = None, kind: str | None = None) -> Column:
        """`file_mark` is the decimal mark that the rest of the file suggests."""
        kind = self.options.of("read_as", self.name, kind)
        if (self.options.of("decimal", self.name) or self.settled_mark() or file_mark) == ",":
            self._find_gaps(",")
        values = None
        if kind == "number" or (kind is None and self._is_numeric()):
            values = self._numbers(file_mark, forced=kind is not None)
        elif kind == "date" or (kind is None and self._is_dates()):
            values = self._dates(forced=kind is not None)
        elif self.options.of("read_as", self.name):
            self._note("Read as text.", "read_as", "text")
        if values is None:
            values = self._labels()
        elif self.no_value.any():
            words = listing(self.texts[self.no_value].unique())
            cells = counted(self.counts[self.no_value].sum(), "cell")
            kind = "date" if values.dtype.kind == "M" else "number"
            self._note(f"{cells} of {words}: read as gaps.", "read_as", kind)
        for option, found in self.declared.items():
            given = self.options.of(option, self.name, ())
            self.decisions += gap_codes.declared(self.name, option, given, self.counts[found].sum())
        self.decisions += gap_codes.likely_codes(
            self.name, values, self.options.of("missing", self.name, ())
        )
        skipped = self.declared["not_applicable"]
        column = self._every_cell(values)
        labels = values.dropna().unique().tolist() if values.dtype == "str" else None
        return Column(
            column, self.decisions, skipped[self.codes] if skipped.any() else None, labels=labels
        )

    def _every_cell(self, values: pd.Series) -> pd.Series:
        """The whole column, from the value of each distinct cell."""
        gap = values.isna().to_numpy()
        if values.dtype == "str" and ((values == self.raw) | gap).all():
            cells = with_gaps(self.cells, gap[self.codes]) if gap.any() else self.cells
            return pd.Series(cells, dtype="str", name=self.name)
        return pd.Series(values.array.take(self.codes), name=self.name, copy=False)

    def _is_numeric(self) -> bool:
        numbers = self.readings.is_number & self.answered
        if not self.answered.any():
            return not self.no_value.any() or self.texts[self.no_value].nunique() == 1
        if 2 * self._cells(numbers) <= self._cells(self.answered):
            return False
        whole = self.texts[numbers & ~self.readings.only(".")]
        # A long number after a plus sign is a telephone number, unless others have a minus.
        signed = (self.readings.under(".")[numbers] < 0).any()
        is_code = whole.str.fullmatch(
            r"'?0[0-9]+|[0-9]{16,}" + ("" if signed else r"|\+( ?[0-9]){8,}")
        )
        if is_code.any():
            example = quote(whole[is_code].iloc[0])
            self._note(f"Read as text, so that {example} keeps every digit.", "read_as", "text")
            return False
        # Accountants write a loss as (5) or 5-, but a column of nothing else is labels.
        if self.texts[numbers].iloc[:1000].str.fullmatch(r"\([0-9]+\)|[0-9]+-").all():
            return False
        strays = self.answered & ~numbers
        if numbers.sum() <= 10 and self._are_labels(strays):
            message = f"Read as labels, since not all are numbers: {self._name_cells(strays)}."
            self._note(message, "read_as", "text", "check")
            return False
        return True

    def _are_labels(self, strays: np.ndarray) -> bool:
        """Whether text among a few codes is common, or recurs as an answer such as "other" does."""
        if self._cells(strays) > max(2, 0.2 * self._cells(self.answered)):
            return True
        recurs = strays.any() and self.counts[strays].min() > 2
        return bool(recurs) and not any(map(NON_ANSWER.fullmatch, self.texts[strays]))

    def _numbers(self, file_mark: str | None, forced: bool) -> pd.Series | None:
        chosen, own = self.options.of("decimal", self.name), self.settled_mark()
        mark = chosen or own or file_mark
        twofold = self.readings.twofold & self.answered
        example = self.texts[twofold].iloc[0] if twofold.any() else ""
        if example and not chosen and (mark is None or (mark == "plain" and "," in example)):
            both = " or ".join(f"{v[twofold][0]:g}" for v in self.readings.by_mark.values())
            message = f"{self._name_cells(twofold, 1)} can be {both}. Choose the decimal mark."
            return self._ask(message, "decimal", (".", ","))
        mark = "," if mark == "," else "."
        # A mark that the column's own numbers prove needs no look where it is used as such.
        if example and not chosen and not (own and own in example):
            message = (
                f"{quote(example)} is read as {self.readings.under(mark)[twofold][0]:g}, as the"
                f" file's other numbers or its separator suggest a decimal {MARK_NAMES[mark]}."
            )
            self._note(message, "decimal", mark, "check")
        elif chosen or own == ",":
            self._note(f"The decimal mark is a {MARK_NAMES[mark]}.", "decimal", mark)
        values = np.where(self.answered, self.readings.by_mark[mark], np.nan)
        units = self.readings.units
        dressed = ~np.isnan(values) & (units != "")
        if dressed.any():
            unit = pd.Series(self.counts[dressed]).groupby(units[dressed]).sum().idxmax()
            if unit in CLOCK_UNITS:
                message = f"Read as times ({unit}), and counted in seconds."
                self._note(message, "read_as", "number", "check" if unit == "h:mm" else "done")
            else:
                self._note(f"Read as numbers, without their {quote(unit)}.", "read_as", "number")
            # Beside 12% or 1:30, a bare 0.5 could be on either scale.
            other = (units != unit) & ((units != "") | (unit in ("%", *CLOCK_UNITS)))
            values[other & (values != 0)] = np.nan
        if not forced and (twins := self._numbered_alike(values)).any():
            message = f"{listing(self.texts[twins], 2)} are one number, but may be two codes."
            return self._ask(
                f"{message} Read it as numbers or as text.", "read_as", ("number", "text")
            )
        if not self._accepts_strays(np.isnan(values), "number", forced):
            return None
        return pd.Series(whole_if_possible(values))

    def _numbered_alike(self, values: np.ndarray) -> np.ndarray:
        """Which texts are equal as 1.1 and 1.10 are, if all could number sections or items."""
        texts, twins = self.texts[self.answered], np.zeros(len(values), bool)
        if texts.iloc[:200].str.fullmatch(NUMBERING).all() and texts.str.fullmatch(NUMBERING).all():
            first = self.answered & ~self.texts.duplicated().to_numpy() & (values % 1 > 0)
            twins[first] = pd.Series(values[first]).duplicated(keep=False)
        return twins & (values == values[twins].min(initial=np.inf))

    def _is_dates(self) -> bool:
        first = np.flatnonzero(self.answered)[:200]
        if are_school_years(self.texts.iloc[first]):
            return False
        shaped = first[looks_like_date(self.texts.iloc[first])]
        if 2 * self.counts[shaped].sum() <= self.counts[first].sum():
            return False
        readings = read_dates(self.texts.iloc[shaped]).values()
        return (
            2 * max(self.counts[shaped][~np.isnat(r)].sum() for r in readings)
            > self.counts[first].sum()
        )

    def _dates(self, forced: bool) -> pd.Series | None:
        readings = read_dates(self.texts.where(self.answered, ""))
        if forced and (serial := is_serial(days := self.readings.under(".")) & self.answered).any():
            for dates in readings.values():
                dates[serial] = pd.to_datetime(days[serial], unit="D", origin=DAY_0).round("s")
        order = self.options.of("date_order", self.name)
        parsed = {name: self._cells(~np.isnat(dates)) for name, dates in readings.items()}
        best = [name for name in readings if parsed[name] == max(parsed.values())]
        if order is None:
            order = best[0]
            differ = np.logical_or.reduce(
                [readings[name].view(int) != readings[order].view(int) for name in best]
            )
            # With dots, the day comes first wherever people write dates so.
            if differ.any() and not (
                order == "dmy" and self.texts[differ].str.match(r"\d+\. ?\d").all()
            ):
                ways = " or ".join(ORDER_NAMES[name] for name in best)
                return self._ask(
                    f"{self._name_cells(differ, 1)} can be read {ways}. Choose the order.",
                    "date_order",
                    tuple(best),
                )
        if len(set(parsed.values())) > 1 or self.options.of("date_order", self.name):
            self._note(f"Read as dates, {ORDER_NAMES[order]}.", "date_order", order)
        else:
            self._note("Read as dates.", "read_as", "date")
        if has_short_year(self.texts):
            years = f"{LAST_SHORT_YEAR - 99} to {LAST_SHORT_YEAR}"
            self._note(
                f"Two-digit years are taken to lie from {years}.", "read_as", "date", "check"
            )
        dates = readings[order]
        return pd.Series(dates) if self._accepts_strays(np.isnat(dates), "date", forced) else None

    def _labels(self) -> pd.Series:
        texts = self.texts
        changed = (self.raw != texts).to_numpy() & self.answered
        if changed.any():
            tidied = self.options.of("tidy", self.name, True)
            cells = counted(self.counts[changed].sum(), "cell")
            verb = "tidied" if tidied else "kept as they are"
            self._note(
                f"Stray spaces, split accents or wide letters in {cells}: {verb}.", "tidy", tidied
            )
            texts = texts if tidied else self.raw
        labels, decisions = read_labels(self.name, texts.mask(self.gap), self.counts, self.options)
        self.decisions += decisions
        return labels

    def _accepts_strays(self, unread: np.ndarray, kind: str, forced: bool) -> bool:
        strays = unread & self.answered
        if not strays.any():
            if forced:
                self._note(f"Read as {kind}s.", "read_as", kind)
            return True
        found = (
            f"{counted(self._cells(strays), 'cell')} of other text among the {kind}s:"
            f" {self._name_cells(strays)}."
        )
        if forced:
            self._note(f"{found} They are read as gaps.", "read_as", kind)
        else:
            self._ask(
                f"{found} Read it as {kind}s, with these as gaps, or as text.",
                "read_as",
                (kind, "text"),
            )
        return forced

    def _cells(self, which: np.ndarray) -> int:
        return int(self.counts[which & self.answered].sum())

    def _name_cells(self, which: np.ndarray, most: int = 5) -> str:
        at = np.flatnonzero(which[self.codes])
        named = [
            f"{quote(self.texts[self.codes[i]])} in file row {self.file_rows[i]:,}"
            for i in at[:most]
        ]
        return ", ".join(named) + (f" and {len(at) - most:,} more" if len(at) > most > 1 else "")

    def _note(self, message: str, option: str, value: Any, status: Status = "done") -> None:
        self.decisions.append(Decision(message, option, value, self.name, status))

    def _ask(self, message: str, option: str, choices: tuple[str, ...]) -> Any:
        self.decisions.append(Decision(message, option, None, self.name, "open", choices))
