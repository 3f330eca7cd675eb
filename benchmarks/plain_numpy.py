"""What a careful user would write in vectorised NumPy, as a peer where R has none."""

import numpy as np

from gowerlab.studies.gaussian_data import CLASSES, ROWS, draw_sample
from gowerlab.variables.types import Nominal, Numeric, Variable


def gaussian(continuous: int, outliers: bool, repeats: int) -> np.ndarray:
    """The ten variants' mean correlations.

    It shares what it can between them, and scores nothing else.
    """
    rng, cut = np.random.default_rng(0), ROWS // 3
    variables: dict[str, Variable] = {
        name: Numeric() if at < continuous else Nominal() for at, name in enumerate(CLASSES)
    }
    rhos = np.empty((repeats, 2, 5))
    for rho in rhos:
        y, encoded = draw_sample(variables, outliers, rng)
        columns = [column.values for column in encoded.values()]
        mismatches = np.sum([x[:cut, None] != x[cut:] for x in columns[continuous:]], axis=0)
        qualifies = mismatches <= np.maximum(mismatches.min(axis=1, keepdims=True), 1)
        sums = np.zeros((2, 4, cut, ROWS - cut))
        for x in columns[:continuous]:
            all_gaps = np.abs(x[:cut, None] - x)
            gaps, iqr = all_gaps[:, cut:], np.subtract(*np.percentile(x, [75, 25]))
            width, k = ROWS**-0.2 * min(x.std(ddof=1), iqr / 1.34), round(ROWS**0.5)
            windows = 0, 1.06 * width, 0.9 * width, np.partition(all_gaps, k)[:, k : k + 1]
            for by_window, scale in zip(sums, (np.ptp(x), iqr), strict=True):
                scaled = np.minimum(gaps / scale, 1)
                for total, window in zip(by_window, windows, strict=True):
                    total += np.where(gaps > window, scaled, 0)
        for by_window, row in zip(sums, rho, strict=True):
            matrices = [
                *(by_window + mismatches) / 5,
                np.where(qualifies, by_window[0] / continuous, 2),
            ]
            for at, matrix in enumerate(matrices):
                tied = matrix <= matrix.min(axis=1, keepdims=True) + 1e-12
                donors = (tied * rng.random(tied.shape)).argmax(axis=1)
                row[at] = np.corrcoef(y[:cut], y[cut:][donors])[0, 1]
    return rhos.mean(axis=0).ravel()


def regression(square: np.ndarray, y: np.ndarray, rank: int) -> np.ndarray:
    means = square.mean(axis=0)
    vectors = np.linalg.eigh((means + means[:, None] - square - means.mean()) / 2)[1][:, -rank:]
    return y.mean() + vectors @ (y @ vectors)
