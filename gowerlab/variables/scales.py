"""Rating scales, bands and periods that are familiar enough to put in order without asking."""

import re
from collections.abc import Hashable, Sequence

from gowerlab.variables.bands import band_order

# Steps from low to high; a slash joins wordings of the same step.
_SCALES = [
    "none, very low, low/lower, medium/mid/middle/moderate/average, high/higher, very high",
    (
        "strongly disagree/disagree strongly/completely disagree/totally disagree, disagree, "
        "somewhat disagree/slightly disagree/tend to disagree, "
        "neutral/neither/neither agree nor disagree/neither disagree nor agree/undecided, "
        "somewhat agree/slightly agree/tend to agree, agree, "
        "strongly agree/agree strongly/completely agree/totally agree"
    ),
    (
        "very dissatisfied/very unsatisfied, dissatisfied/unsatisfied, somewhat dissatisfied, "
        "neutral/neither/neither satisfied nor dissatisfied, somewhat satisfied, satisfied, "
        "very satisfied"
    ),
    (
        "very unlikely, unlikely, somewhat unlikely, neutral/neither, somewhat likely, likely, "
        "very likely"
    ),
    (
        "never, very rarely/almost never, rarely/seldom, occasionally, sometimes, "
        "often/frequently, very often/usually, almost always, always"
    ),
    "never, yearly, monthly, weekly, daily",
    "very poor/very bad, poor/bad, fair/average/ok, good, very good, excellent",
    "not at all, slightly/a little, somewhat/moderately, very/a lot, extremely",
    "none, mild, moderate, severe, very severe",
    "very small, small, medium, large/big, very large",
    "xs, s, m, l, xl, xxl",
    "cold, cool, mild, warm, hot",
    "none, primary, lower secondary, secondary, upper secondary, tertiary",
]
_STEPS = [
    {word: step for step, words in enumerate(scale.split(", ")) for word in words.split("/")}
    for scale in _SCALES
]
MOST_PERIODS = 1000
_MONTHS = "january february march april may june july august september october november december"
_PARTS_OF_A_YEAR = {f"q{quarter + 1}": 3 * quarter for quarter in range(4)} | {
    word: at for at, month in enumerate(_MONTHS.split()) for word in (month, month[:3])
}


def familiar_order(labels: Sequence[Hashable]) -> list[Hashable] | None:
    """Three or more labels from low to high, if all are bands, periods or steps of a scale."""
    if len(labels) >= 3:
        for order in band_order(labels), _in_time(labels):
            if len(order) == len(labels):
                return order
    if not 3 <= len(labels) <= 12:
        return None
    words = {label: re.sub(r"[\s_-]+", " ", str(label).casefold()).strip() for label in labels}
    for steps in (steps for steps in _STEPS if words[labels[0]] in steps):
        found = {label: steps[word] for label, word in words.items() if word in steps}
        if len(set(found.values())) == len(labels):
            return sorted(labels, key=found.__getitem__)
    return None


def _in_time(labels: Sequence[Hashable]) -> list[Hashable]:
    """Quarters or months of different years, such as "1970 Q1", in order. Else none."""
    times = {}
    for label in labels if len(labels) <= MOST_PERIODS else ():
        text = str(label).casefold()
        year = re.search(r"(?<!\d)(1[6-9]|20)\d\d(?!\d)", text)
        part = re.sub(r"[\W_]", "", text.replace(year[0], "", 1)) if year else ""
        if not (year and part in _PARTS_OF_A_YEAR):
            return []
        times[label] = year[0], _PARTS_OF_A_YEAR[part]
    return sorted(times, key=times.__getitem__)


def natural_order(labels: Sequence[Hashable]) -> list[Hashable]:
    """A starting order for any labels: a known scale, bands first, or with "9" before "10"."""

    def key(label: Hashable) -> list[tuple[float, str]]:
        if isinstance(label, int | float):
            return [(label, "")]
        pieces = re.findall(r"(\d[\d,]*)|(\D+)", str(label).casefold())
        return [(float(n.replace(",", "")), "") if n else (float("inf"), s) for n, s in pieces]

    bands = band_order(labels)
    rest = [label for label in labels if label not in bands]
    return familiar_order(labels) or [*bands, *sorted(rest, key=key)]


def is_alphabetical(levels: Sequence[Hashable]) -> bool:
    """Whether three or more words stand as `natural_order` leaves them for want of a clue."""
    words = all(isinstance(level, str) and not level[:1].isdigit() for level in levels)
    unknown = len(levels) > 2 and words and not (familiar_order(levels) or band_order(levels))
    return unknown and list(levels) == natural_order(levels)
