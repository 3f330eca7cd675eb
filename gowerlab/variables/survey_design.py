"""Whether a column is a survey's weight, its strata or its clusters."""

import re
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from gowerlab.variables.identifiers import Verdict
from gowerlab.variables.names import words_of

SURVEY_WEIGHT, STRATUM, CLUSTER = "survey weight", "survey stratum", "survey cluster"

_WEIGHT = "(weight|wght|wgt|wt)s?"
_ANY_WEIGHT = re.compile(rf"{_WEIGHT}\b|\b(wt|wgt|peso|gewicht|poids)|^pw$")
_SURVEY_WEIGHT = re.compile(
    r"\b(survey|svy|sampling|samp|design|household|hh|per|pers|a?fnl|psp|post ?strat\w*|raking"
    rf"|raked|calibrat\w+|expansion|probability|replicate|asec|llcp|f?stud?|f?sch) ?{_WEIGHT}\b"
    rf"|^(p|d|an)(weight|wght)\b|^rep ?{_WEIGHT}p? \d|^p?wgtp\b"
    r"|^wt ?(mec|int|saf|dr|ss|finl|supp|fa\b)|^pesofit|^ponder|^(fexp|expansion factor)$"
)
# A laboratory weighs its samples, and a feeding trial has final weights.
_LIKELY_WEIGHT = re.compile(rf"\b(sample|person|final|pop|population|case|panel) ?{_WEIGHT}\b")
_BARE_WEIGHT = re.compile(rf"({_WEIGHT}|peso|gewicht|poids|pw)( \d+)?")
_SIZE = re.compile(r"(height|length|width)\b|\b(ht|hgt|bmi|waist|girth|altura|altezza|taille)\b")
_TRIAL = re.compile(rf"\b(diet|dose|feed)\b|\b(initial|start|birth) ?{_WEIGHT}")
_MASS = re.compile(r"body|birth|initial|gain|loss|\b(kg|g|mg|lbs?|oz|grams|pounds)\b")
# For each role, the names that are clear, and those that are so only in a survey.
_GROUPS = {
    STRATUM: (
        re.compile(
            r"sdmvstra|(v|var|st) ?str(at|atum)?|(survey|sampl\w+|design) ?strat(a|um)( id)?"
        ),
        re.compile(r"(strat(a|um|o)?|estrato)( ?(id|no|code))?"),
    ),
    CLUSTER: (
        re.compile(r"(sdmv|v|var)? ?psu( ?(id|no|code))?|primary sampling unit"),
        re.compile(r"(cluster|upm)( ?(id|no|number|code))?"),
    ),
}


def survey_role(column: pd.Series, names: Iterable[Any]) -> tuple[str, Verdict] | None:
    """The role in a survey's design that a column may have, among columns with these names."""
    name = words_of(column.name)
    others = (words_of(other) for other in names if other != column.name)
    for role, (clear, usual) in _GROUPS.items():
        if clear.fullmatch(name):
            return role, Verdict.YES
        if usual.fullmatch(name):
            if any(map(_is_design, others)):
                return role, Verdict.PROBABLY
            # A few clusters are more often the result of an analysis.
            return (role, Verdict.POSSIBLY) if role == STRATUM or column.nunique() > 10 else None
    if column.dtype.kind in "iuf" and (verdict := _is_weight(name, column, others)):
        return SURVEY_WEIGHT, verdict
    return None


def _is_design(name: str) -> bool:
    """Whether a name shows that its table is a survey."""
    groups = [*_GROUPS[STRATUM], _GROUPS[CLUSTER][0]]
    weighs = _SURVEY_WEIGHT.search(name) or _LIKELY_WEIGHT.search(name)
    # A finite population correction goes by this name in R and Stata.
    return bool(weighs) or name == "fpc" or any(pattern.fullmatch(name) for pattern in groups)


def _is_weight(name: str, column: pd.Series, names: Iterable[str]) -> Verdict:
    clear = _SURVEY_WEIGHT.search(name)
    if not (clear or name == "w" or _ANY_WEIGHT.search(name)) or _MASS.search(name):
        return Verdict.NO
    values = column.dropna().to_numpy(dtype=float)
    if values.min() < 0 or not 0 < values.max() < np.inf:
        return Verdict.NO
    if clear:
        return Verdict.YES
    # Survey weights are often scaled to a mean of 1, which a mass seldom has.
    scaled = len(values) >= 30 and abs(values.mean() - 1) < 0.02 and values.std() > 0
    likely, bare = _LIKELY_WEIGHT.search(name), _BARE_WEIGHT.fullmatch(name)
    if scaled:
        return Verdict.PROBABLY if likely or bare else Verdict.POSSIBLY
    if name == "w":
        return Verdict.NO
    others = list(names)
    sized, survey = any(map(_SIZE.search, others)), any(map(_is_design, others))
    if likely:
        weighed = sized or any(map(_TRIAL.search, others))
        return Verdict.POSSIBLY if weighed and not survey else Verdict.PROBABLY
    if any(map(_SURVEY_WEIGHT.search, others)):
        return Verdict.NO
    if sized:
        # In kilograms or in pounds, bodies are this heavy and this alike.
        bodily = 2 < values.mean() < 250 and values.std() < values.mean() / 3
        return Verdict.POSSIBLY if bare and not bodily else Verdict.NO
    if name[-1].isdigit() and any(map(_BARE_WEIGHT.fullmatch, others)):
        return Verdict.NO  # These are the weighings of a series.
    if bare:
        return Verdict.PROBABLY if survey else Verdict.POSSIBLY
    return Verdict.POSSIBLY if survey else Verdict.NO
