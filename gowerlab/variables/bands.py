"""Labels that stand for a range of numbers, such as "18-24", "55+" or "(0,10]"."""

import math
import re
from collections.abc import Hashable, Mapping, Sequence
from itertools import pairwise

MOST_BANDS, MOST_POINTS, _LONGEST = 100, 12, 200

Band = tuple[float, float]

_END = r"\s*([-+]?(?:inf|\d*\.?\d+(?:e[-+]?\d+)?))\s*"
_INTERVAL = re.compile(rf"[(\[\]]{_END}[,;]{_END}[)\]\[]")
_NUMBER = re.compile(
    r"((?<![^\s(<>=≤≥])-)?"  # A hyphen that follows something else is no minus sign.
    r"(\d+(?:[,. ]\d{3}(?!\d))*)(?:[.,](\d+))?[+\s]*([^\W\d]*)"
)
_RANGE = re.compile(r"\d\D*([-–—<≤]|to|through|and|\bor\b|but|bis|\b[aà]\b)\D*\d")
_YEARS = re.compile(r"(19|20)(\d\d)[-–/](\d\d)")
_WORD = re.compile(r"[^\W\d]+")
_BELOW = re.compile(r"[<≤]|\b(under|below|less|fewer|younger|lower|up ?to|at most|lt)\b")
_ABOVE = re.compile(
    r"[>≥+]|-$|\b(over|above|more|older|higher|greater|plus|up(?! ?to)|at least|gt)\b"
)
_SPANS = _RANGE, _INTERVAL, _BELOW, _ABOVE, _YEARS
_LINKS = re.compile(r"\b(to|and|or|than|but|from|between|through|of|age[ds]?|old)\b")
_ZERO = ("none", "never", "zero")
_MULTIPLES = {"k": 1e3, "thousand": 1e3, "million": 1e6}
_DAYS = {"min": 1 / 1440, "minute": 1 / 1440, "hr": 1 / 24, "hour": 1 / 24, "day": 1, "week": 7}
_DAYS |= {"month": 365 / 12, "yr": 365, "year": 365}


def band_order(labels: Sequence[Hashable]) -> list[Hashable]:
    """Those of the labels that are bands, from low to high. None are if any two overlap."""
    if len(labels) > MOST_BANDS:
        return []
    texts = {
        label: str(label).casefold().replace("_", " ").replace("−", "-").strip() for label in labels
    }
    # The patterns would backtrack for a long time on a paragraph.
    texts = {label: text for label, text in texts.items() if len(text) <= _LONGEST}
    if not any(pattern.search(text) for text in texts.values() for pattern in _SPANS):
        return []
    numbered = " ".join(text for text in texts.values() if _NUMBER.search(text))
    words = {word.removesuffix("s") for word in _WORD.findall(numbered)}
    several_times = len({_DAYS[word] for word in words if word in _DAYS}) > 1
    factors = _MULTIPLES | (_DAYS if several_times else {})
    read = {label: _band(text, factors) for label, text in texts.items()}
    bands = {label: band for label, band in read.items() if band and band[0] <= band[1]}
    points = [low for low, high in bands.values() if low == high]
    if len(bands) < 2 or len(points) == len(bands):
        return []
    # Metres cannot be put in order among kilometres.
    if len({_unit(texts[label]) for label in bands} - {""}) > 1:
        return []
    # Measurements with a limit of detection, such as "<0.1", are no bands.
    if len(points) > MOST_POINTS or any(point % 1 for point in points if not several_times):
        return []
    apart = all(a[1] <= b[0] and a != b for a, b in pairwise(sorted(bands.values())))
    return sorted(bands, key=bands.__getitem__) if apart else []


def is_capped_count(labels: Sequence[Hashable]) -> bool:
    """Whether the labels are bands whose plain numbers skip none, such as 0, 1, 2 and "3+"."""
    if not labels or len(band_order(labels)) < len(labels):
        return False
    counts = sorted(int(str(label)) for label in labels if str(label).isdecimal())
    return len(counts) > 1 and all(b == a + 1 for a, b in pairwise(counts))


def _band(text: str, factors: Mapping[str, float]) -> Band | None:
    if interval := _INTERVAL.fullmatch(text):
        return float(interval[1]), float(interval[2])
    if text in _ZERO:
        return 0, 0
    if years := _YEARS.fullmatch(text):
        return float(years[1] + years[2]), float(years[1] + years[3])
    found = _NUMBER.findall(re.sub(r"(?<=\d) -", "-", text))
    scales = [factors.get(parts[3].removesuffix("s")) for parts in found]
    ends = [_value(*parts[:3]) * (scale or 1) for parts, scale in zip(found, scales, strict=True)]
    if len(ends) == 2 and _RANGE.search(text):
        # In "10-20k" the unit is that of both ends, but in "500-1k" it is not.
        shared = ends[0] * (scales[1] or 1)
        return shared if not scales[0] and shared <= ends[1] else ends[0], ends[1]
    if len(ends) != 1 or re.search(r"\S-\d", text):
        return None
    low = -math.inf if _BELOW.search(text) else ends[0]
    return low, math.inf if _ABOVE.search(text) else ends[0]


def _value(sign: str, whole: str, fraction: str) -> float:
    """A mark before three digits groups thousands, unless the number starts with 0."""
    digits = whole.replace(",", ".") if re.fullmatch(r"0[.,]\d+", whole) else None
    return float(sign + (digits or f"{re.sub('[,. ]', '', whole)}.{fraction}"))


def _unit(text: str) -> str:
    """A label's words, but for those that make it a band and the units that can be converted."""
    if text in _ZERO or _INTERVAL.fullmatch(text):
        return ""
    for pattern in _BELOW, _ABOVE, _LINKS:
        text = pattern.sub(" ", re.sub(r"\d", " ", text))
    words = [word.removesuffix("s") for word in _WORD.findall(text)]
    return " ".join(dict.fromkeys(word for word in words if word not in _MULTIPLES | _DAYS))
