"""A regression's sums and predictions on a bootstrap sample, without a copy of its rows.

The design has the shape (column, row). A sample lists its rows in order, with their repeats.
"""

import numpy as np

from gowerlab.parallel import each_of, inner_kernel, kernel, over_rows, summing_kernel

NOISE = 1e-9

# Rows whose columns stay in the cache while every pair of them is multiplied.
_BLOCK = 4096
# The sums are taken in parts of a fixed size, so that no thread count changes their rounding.
_PART = 32 * _BLOCK


def cross_products(design: np.ndarray, columns: np.ndarray, sample: np.ndarray) -> np.ndarray:
    """X'X for some columns of the sampled rows."""

    def part(start: int) -> np.ndarray:
        sums = np.zeros((len(columns) + 2, len(columns) + 2))
        times = np.empty(_BLOCK, design.dtype)
        _add_products(design, columns, sample[start : start + _PART], times, sums)
        return sums[:-2, :-2]

    work = min(len(sample), _PART) * len(columns) ** 2 / 8
    upper = np.triu(np.sum(each_of(part, range(0, len(sample), _PART), work), axis=0))
    return upper + np.triu(upper, 1).T


def predictions(design: np.ndarray, columns: np.ndarray, slopes: np.ndarray) -> np.ndarray:
    """Of shape (outcome, row), from slopes of shape (column, outcome)."""
    out = np.empty((slopes.shape[1], design.shape[1]), design.dtype)
    # The columns are taken three at a time, and any beyond the last have no slope.
    slopes = np.ascontiguousarray(np.pad(slopes.T, ((0, 0), (0, 2))), design.dtype)

    def task(start: int, stop: int) -> None:
        _predict(design, columns, slopes, start, stop, out)

    over_rows(task, design.shape[1], len(columns))
    return out


def with_noise(predicted: np.ndarray, rows: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Some rows' predictions. Tiny noise keeps equal ones from all getting the same donors."""
    out = np.empty((len(predicted), len(rows)))
    for start in range(0, len(rows), 4 * _BLOCK):
        some = rows[start : start + 4 * _BLOCK]
        _add_noise(predicted, some, rng.random((len(some), len(out))), start, out)
    return out


@kernel
def _add_noise(
    predicted: np.ndarray, rows: np.ndarray, uniforms: np.ndarray, start: int, out: np.ndarray
) -> None:
    for outcome in range(len(out)):
        values, noisy = predicted[outcome], out[outcome][start:]
        for j in range(len(rows)):
            noisy[j] = values[np.uint64(rows[j])] + NOISE * uniforms[j, outcome]


@kernel
def _add_products(
    design: np.ndarray, columns: np.ndarray, sample: np.ndarray, times: np.ndarray, out: np.ndarray
) -> None:
    """Fill the upper triangle three columns by three, to save reads. `out` has two spare."""
    at = 0
    while at < len(sample):
        start = sample[at]
        counts = times[: min(_BLOCK, design.shape[1] - start)]
        for j in range(len(counts)):
            counts[j] = 0.0
        while at < len(sample) and sample[at] < start + _BLOCK:
            counts[np.uint64(sample[at] - start)] += 1.0
            at += 1
        for i in range(0, len(columns), 3):
            first = _three(design, columns, i, start)
            for j in range(i, len(columns), 3):
                products = _nine_products(counts, first, _three(design, columns, j, start))
                for cell in range(9):
                    out[i + cell // 3, j + cell % 3] += products[cell]


@inner_kernel
def _three(design: np.ndarray, columns: np.ndarray, at: int, start: int) -> tuple[np.ndarray, ...]:
    """The last column stands in for any beyond it."""
    second, third = min(at + 1, len(columns) - 1), min(at + 2, len(columns) - 1)
    return (
        design[columns[at]][start:],
        design[columns[second]][start:],
        design[columns[third]][start:],
    )


@summing_kernel
def _nine_products(
    counts: np.ndarray, first: tuple[np.ndarray, ...], second: tuple[np.ndarray, ...]
) -> tuple[float, ...]:
    (a, b, c), (d, e, f) = first, second
    ad = ae = af = bd = be = bf = cd = ce = cf = counts.dtype.type(0)
    for j in range(len(counts)):
        x, y, z = counts[j] * a[j], counts[j] * b[j], counts[j] * c[j]
        ad, ae, af = ad + x * d[j], ae + x * e[j], af + x * f[j]
        bd, be, bf = bd + y * d[j], be + y * e[j], bf + y * f[j]
        cd, ce, cf = cd + z * d[j], ce + z * e[j], cf + z * f[j]
    return ad, ae, af, bd, be, bf, cd, ce, cf


@kernel
def _predict(
    design: np.ndarray,
    columns: np.ndarray,
    slopes: np.ndarray,
    first: int,
    end: int,
    out: np.ndarray,
) -> None:
    for start in range(first, end, _BLOCK):
        for outcome in range(len(out)):
            block = out[outcome][start : min(start + _BLOCK, end)]
            for j in range(len(block)):
                block[j] = 0.0
            for i in range(0, len(columns), 3):
                a, b, c = _three(design, columns, i, start)
                x, y, z = slopes[outcome, i], slopes[outcome, i + 1], slopes[outcome, i + 2]
                for j in range(len(block)):
                    block[j] = block[j] + x * a[j] + y * b[j] + z * c[j]
