"""A shorter route to Gower's distance without gaps or windows, where all pairs have one bottom.

It adds the same terms in the same order as `kernels`, and so gives the same distances to the bit.
"""

import numpy as np

from gowerlab.distances.kernels import MISMATCH, PACKED, SCALED, Model, Rows, capped, ratio
from gowerlab.distances.packing import Words, add_bits
from gowerlab.parallel import fusing_kernel

NO_VARIABLES = np.empty(0, np.intp)


def summing_order(model: Model, a: Rows, b: Rows) -> np.ndarray:
    """The variables that are not packed, mismatches first; none if this route does not apply."""
    mismatches, numbers = (np.flatnonzero(model.rule == rule) for rule in (MISMATCH, SCALED))
    others = len(model.rule) - len(mismatches) - len(numbers) - (model.rule == PACKED).sum()
    is_mean = not (others or model.screening or model.root or model.stretch != 1)
    has_gaps = model.most_gaps or a.gappy.any() or b.gappy.any()
    is_plain = not model.window.any() and np.isfinite(model.slope).all()
    return np.append(mismatches, numbers) if is_mean and is_plain and not has_gaps else NO_VARIABLES


@fusing_kernel
def complete_distances(
    model: Model,
    words: Words,
    order: np.ndarray,
    a: Rows,
    i: int,
    b: Rows,
    start: int,
    work: np.ndarray,
    out: np.ndarray,
) -> None:
    """`packed_distances`, for the variables of `summing_order`. It leaves no sums in `work`."""
    top, bottom = work[0][: len(out)], 0.0
    for weight in model.weight:
        bottom += weight
    if not len(words.weight):
        top.fill(0.0)
    add_bits(words, words.unlike, i, start, top, False)
    for t in order:
        x, y, w, slope = a.values[t, i], b.values[t][start:], model.weight[t], model.slope[t]
        if t != order[-1]:
            for j in range(len(out)):
                top[j] += w * capped(abs(x - y[j]) * slope)
        else:  # The processor divides while it works on the last variable.
            for j in range(len(out)):
                whole = top[j] + w * capped(abs(x - y[j]) * slope)
                out[j] = ratio(whole, bottom, model.ceiling, model.undefined)
