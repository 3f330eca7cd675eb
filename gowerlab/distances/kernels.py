"""The one computation under every distance: from one row to a block of rows.

Every distance is a ratio, Σ top / Σ bottom over the variables. For Gower's, a variable adds
w·d to the top and w to the bottom, or nothing to either where the pair is not compared on it.
Each loop handles one variable and has no branch, so that it vectorises.
"""

from typing import NamedTuple

import numpy as np

from gowerlab.parallel import fusing_kernel, inner_kernel

# How a variable's values are compared. Labels are coded 0, 1, 2..., so MISMATCH is a quicker
# SCALED with a slope of 1, and the index bounds both alike.
SCALED, NEIGHBOUR_WINDOW, PODANI, MISMATCH, ASYMMETRIC, SQUARED, LOOKUP, ARC, JACCARD = range(9)

PACKED = -1
"""MISMATCH for a variable whose sums `add_terms` leaves to `packing`, which begins the top."""

CIRCLE = 2.0
"""The length of the circle that ARC measures on, so that opposite values are 1 apart."""

BLOCK = 1024
LINE = 8
"""How many values a cache line holds."""

TIE = 1e-12
"""Distances this close are equal."""

ROUNDING = 1e-9
"""Slack in a count of mismatches, which gaps turn into a ratio."""


class Model(NamedTuple):
    """A fitted distance. The arrays have an entry per variable."""

    rule: np.ndarray
    weight: np.ndarray
    slope: np.ndarray  # 1 / scale
    window: np.ndarray
    screens: np.ndarray  # whether it belongs to the conditional distance's first step
    table_start: np.ndarray  # for LOOKUP: see `categorical.score_table`
    table_width: np.ndarray
    table_top: np.ndarray
    table_bottom: np.ndarray
    word_start: np.ndarray  # for JACCARD: where its bits start in `Rows.extra`
    screening: int = 0  # how many variables screen
    ceiling: float = 1.0
    stretch: float = 1.0  # turns a mean over the variables into a sum
    root: bool = False
    either_side: bool = False  # windows and mismatch limits count from both rows
    most_gaps: int = 0  # of any row from `as_donors`, among the variables that do not screen
    excluded: float = 1.0  # the distance of a pair that fails the first step
    undefined: float = np.nan


class Rows(NamedTuple):
    """Rows as a model sees them.

    `extra` ends with the answers of any JACCARD variables, as the bits of 64-bit words.
    """

    values: np.ndarray  # (variable, row)
    extra: np.ndarray  # likewise, if a rule needs it: window, half tie size, class or set size
    limit: np.ndarray  # the most mismatches that each row accepts
    gappy: np.ndarray  # whether each variable's weight can differ from pair to pair


def take(rows: Rows, positions: np.ndarray) -> Rows:
    values, extra = rows.values.take(positions, 1), rows.extra.take(positions, 1)
    return Rows(values, extra, rows.limit[positions], rows.gappy)


def as_donors(model: Model, rows: Rows, positions: np.ndarray) -> tuple[Model, Rows]:
    """`take` for a donor search, where a value that only the donor lacks is a full mismatch.

    A gap becomes infinity, which every rule finds as far as can be from any value.
    """
    values, extra, limit, gappy = take(rows, positions)
    if not gappy.any():
        return model, Rows(values, extra, limit, gappy)
    gaps, looked_up = np.isnan(values), model.rule == LOOKUP
    np.copyto(values, np.inf, where=gaps)
    if len(extra):
        worst = model.table_width[:, None] - 1 if looked_up.any() else 0
        np.copyto(extra[: len(values)], worst, where=gaps)
    most_gaps = int(gaps[~model.screens].sum(axis=0, dtype=np.int32).max(initial=0))
    gappy = looked_up | (model.rule == ASYMMETRIC)
    return model._replace(most_gaps=most_gaps), Rows(values, extra, limit, gappy)


def scratch_rows(count: int = 4) -> np.ndarray:
    """Scratch rows, as for `block_distances`, one set per thread."""
    return _aligned(count, BLOCK)


def for_scanning(rows: Rows) -> Rows:
    """A copy that is quicker to pass over many times. Its values run on past the last row."""
    values = _aligned(*rows.values.shape)
    values[:, : len(rows.limit)], values[:, len(rows.limit) :] = rows.values, 0
    return rows._replace(values=values)


def _aligned(count: int, length: int) -> np.ndarray:
    """Rows that each start on a cache line, since a vector that straddles two costs double."""
    return aligned_empty(count * (length + -length % LINE), LINE).reshape(count, -1)


def aligned_empty(size: int, step: int) -> np.ndarray:
    """A view that starts at a multiple of `step` values, and whose last step is also allocated."""
    spare = np.empty(size + 2 * step)
    start = step - spare.ctypes.data // spare.itemsize % step
    return spare[start : start + size]


@inner_kernel
def capped(distance: float) -> float:
    return distance if distance < 1.0 else 1.0


@inner_kernel
def scaled(difference: float, window: float, slope: float) -> float:
    """One variable's distance. A NaN difference fails the comparison, and so gives 0."""
    distance = capped(difference * slope)
    return distance if difference > window else 0.0


@inner_kernel
def count_bits(word: np.uint64) -> np.uint64:
    """The compiler knows this loop, and turns it into one instruction."""
    count = np.uint64(0)
    while word:
        word &= word - np.uint64(1)
        count += np.uint64(1)
    return count


@inner_kernel
def least_of(distances: np.ndarray) -> float:
    """The smallest of some distances, or NaN if none is defined.

    Their bits are in the same order as they are, with NaN last, and that minimum vectorises.
    """
    bits = distances.view(np.uint64)
    least = np.uint64(2**64 - 1)
    for j in range(len(bits)):
        least = min(least, bits[j])
    return np.uint64(least).view(np.float64)


@inner_kernel
def common_weight(model: Model, t: int, a: Rows, i: int, b: Rows) -> float:
    """What variable t adds to the bottom of every pair alike, which spares a loop."""
    return 0.0 if b.gappy[t] or np.isnan(a.values[t, i]) else model.weight[t]


@fusing_kernel
def add_term(
    model: Model, t: int, a: Rows, i: int, b: Rows, start: int, top: np.ndarray, bottom: np.ndarray
) -> None:
    """Add variable t, but for its `common_weight`, for row i of a and b's rows from `start`."""
    x = a.values[t, i]
    if np.isnan(x):
        return
    size = len(top)
    y = b.values[t][start:]
    rule, w, slope, window = model.rule[t], model.weight[t], model.slope[t], model.window[t]
    if rule == LOOKUP:
        classes = b.extra[t][start:]
        width = model.table_width[t]
        row = model.table_start[t] + np.int64(a.extra[t, i]) * width
        tops, bottoms = model.table_top[row:], model.table_bottom[row:]
        for j in range(size):
            cell = np.uint32(0 if y[j] == x else np.int32(classes[j]))
            top[j] += w * tops[cell]
            bottom[j] += w * bottoms[cell]
        return
    if rule == MISMATCH or rule == PACKED or rule == ASYMMETRIC:  # noqa: SIM109
        for j in range(size):
            top[j] += w if (y[j] < x) | (y[j] > x) else 0.0
    elif rule == PODANI:
        own, others = a.extra[t, i], b.extra[t][start:]
        for j in range(size):
            top[j] += w * scaled(abs(x - y[j]) - (own + others[j]), 0.0, slope)
    elif rule == SQUARED:
        for j in range(size):
            distance = scaled(abs(x - y[j]), 0.0, slope)
            top[j] += w * distance * distance
    elif rule == ARC:
        for j in range(size):
            arc = abs(x - y[j])
            top[j] += w * scaled(CIRCLE - arc if (arc > 1) & (arc <= CIRCLE) else arc, 0.0, 1.0)
    elif rule == JACCARD:
        own, others, words = a.extra[t, i], b.extra[t][start:], b.extra.view(np.uint64)
        for j in range(size):
            shared = 0.0
            for at in range(model.word_start[t], model.word_start[t + 1]):
                shared += count_bits(
                    np.float64(a.extra[at, i]).view(np.uint64) & words[at, start + j]
                )
            distance = 1 - shared / (own + others[j] - shared)
            top[j] += w * distance if (y[j] < x) | (y[j] > x) else 0.0
    elif rule == NEIGHBOUR_WINDOW and model.either_side:
        own, others = a.extra[t, i], b.extra[t][start:]
        for j in range(size):
            top[j] += w * scaled(abs(x - y[j]), own if own > others[j] else others[j], slope)
    else:
        if rule == NEIGHBOUR_WINDOW:
            window = a.extra[t, i]
        for j in range(size):
            top[j] += w * scaled(abs(x - y[j]), window, slope)
    if b.gappy[t]:
        # A gap fails any comparison; so does a trait's absence when x lacks it too.
        least = 1.0 if rule == ASYMMETRIC and x == 0 else -np.inf
        for j in range(size):
            bottom[j] += w if y[j] >= least else 0.0


@inner_kernel
def add_terms(
    model: Model, a: Rows, i: int, b: Rows, start: int, size: int, work: np.ndarray, screen: bool
) -> None:
    """The top and bottom in work[0:2], and to `screen`, the conditional first step's in work[2:4].

    Rows that are known to pass that step need not be screened.
    """
    count = len(model.rule)
    for step in range(2 if screen else 1):
        screens, top, bottom = step == 1, work[2 * step][:size], work[2 * step + 1][:size]
        common, known, is_begun, first_turn = 0.0, 0, False, count
        for t in range(count):
            if model.screens[t] == screens and not np.isnan(a.values[t, i]):
                common += common_weight(model, t, a, i, b)
                known += 1
                is_begun |= model.rule[t] == PACKED
                first_turn = 0 if model.rule[t] == MISMATCH else first_turn
        for j in range(0 if is_begun else size):
            top[j] = 0.0
        for j in range(size):
            bottom[j] = common
        # Mismatches come first, so that the sums round alike whether or not some are packed.
        for turn in range(first_turn, 2 * count):
            t = turn if turn < count else turn - count
            is_due = (model.rule[t] == MISMATCH) == (turn < count) and model.rule[t] != PACKED
            if is_due and model.screens[t] == screens:
                add_term(model, t, a, i, b, start, top, bottom)
        # A donor that lacks all that row i has is not compared with it.
        if 0 < known <= model.most_gaps and not screens:
            for j in range(size):
                if not shares_a_value(model, a, i, b, start + j):
                    top[j] = bottom[j] = 0.0


@inner_kernel
def shares_a_value(model: Model, a: Rows, i: int, b: Rows, j: int) -> bool:
    for t in range(len(model.rule)):
        if not model.screens[t] and b.values[t, j] < np.inf and not np.isnan(a.values[t, i]):
            return True
    return False


@inner_kernel
def ratio(top: float, bottom: float, ceiling: float, undefined: float) -> float:
    distance = top / bottom
    distance = ceiling if distance > ceiling else distance
    return undefined if np.isnan(distance) else distance


@inner_kernel
def qualifies(top: float, bottom: float, screening: int, limit: float) -> bool:
    """The conditional distance's first step: at most `limit` mismatches."""
    return top * screening <= (limit + ROUNDING) * bottom


@inner_kernel
def block_distances(
    model: Model, a: Rows, i: int, b: Rows, start: int, work: np.ndarray, out: np.ndarray
) -> None:
    """Fill `out`, of at most BLOCK, with the distances from row i of a to b's rows from `start`.

    The sums of `add_terms` are left in `work`.
    """
    add_terms(model, a, i, b, start, len(out), work, model.screening > 0)
    from_sums(model, a, i, b, start, work, out, model.screening > 0)


@inner_kernel
def from_sums(
    model: Model,
    a: Rows,
    i: int,
    b: Rows,
    start: int,
    work: np.ndarray,
    out: np.ndarray,
    screen: bool,
) -> None:
    """The distances, once `work` has each step's top and bottom."""
    size, top, bottom = len(out), work[0], work[1]
    for j in range(size):
        out[j] = ratio(top[j], bottom[j], model.ceiling, model.undefined)
    if screen:
        top, bottom, own, others = work[2], work[3], a.limit[i], b.limit[start:]
        side = 1.0 if model.either_side else 0.0
        for j in range(size):
            limit = own if own > side * others[j] else others[j] * side
            passes = qualifies(top[j], bottom[j], model.screening, limit)
            out[j] = out[j] if passes else model.excluded
    if model.stretch != 1.0:
        for j in range(size):
            out[j] *= model.stretch
    if model.root:
        for j in range(size):
            out[j] = np.sqrt(out[j])


@inner_kernel
def single_term(
    model: Model, t: int, a: Rows, i: int, b: Rows, start: int, top: np.ndarray, bottom: np.ndarray
) -> None:
    """Variable t's own top and bottom, where `add_term` adds them to the others'."""
    common = common_weight(model, t, a, i, b)
    for j in range(len(top)):
        top[j] = 0.0
        bottom[j] = common
    add_term(model, t, a, i, b, start, top, bottom)


@inner_kernel
def part_factors(
    model: Model,
    work: np.ndarray,
    distances: np.ndarray,
    compared: np.ndarray,
    screened: np.ndarray,
) -> None:
    """What turns a variable's top into its part: `screened` if it screens, else `compared`.

    Follows `block_distances` with an `excluded` above 1, and puts 1 in its place. That 1 is split
    among the variables that mismatch. A pair with no finite distance has no parts.
    """
    top, bottom, screen_top = work[0], work[1], work[2]
    for j in range(len(distances)):
        excluded = model.screening > 0 and distances[j] == model.excluded
        share = distances[j] / top[j] if top[j] > 0 else model.stretch / bottom[j]
        compared[j] = 0.0 if excluded or not distances[j] < np.inf else share
        screened[j] = 1 / screen_top[j] if excluded else 0.0
        distances[j] = 1.0 if excluded else distances[j]
