"""The library against R and against plain NumPy, timed from the DataFrame."""

import resource
import tempfile
import tracemalloc
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from scipy.spatial.distance import squareform

import gowerlab as gl
from benchmarks import coverage, plain_numpy
from benchmarks.measure import alone, in_r, once, report, seconds
from benchmarks.tables import make_table, with_target
from gowerlab.parallel import THREADS
from gowerlab.studies.gaussian_data import PUBLISHED


def matrix() -> None:
    table, gappy = make_table(5000), make_table(5000, "gappy")
    code = (
        'cat(best(cluster::daisy(x, "gower")), best(cluster::daisy(g, "gower")),'
        ' best(fastcluster::hclust(cluster::daisy(x, "gower"), "average")))'
    )
    daisy, daisy_gappy, tree = in_r(code, x=table, g=gappy)
    ours = seconds(lambda: gl.pdist(table), 20)
    report("`pdist`, 5,000 rows", ours, "`daisy`", daisy)
    freed = seconds(lambda: len(gl.pdist(table)), 20)
    report("The same, and freeing the matrix", freed, "`daisy`", daisy)
    report(
        "The same, against the memory limit",
        ours,
        "filling an array of that size",
        seconds(lambda: np.ones(12_497_500), 20),
    )
    times = {label: seconds(partial(gl.pdist, gappy, None, label), 10) for label in gl.VARIANTS}
    slowest = max(times, key=times.__getitem__)
    report(
        f"`pdist`, 5% gaps, the slowest variant (`{slowest}`)",
        times[slowest],
        "`daisy`",
        daisy_gappy,
    )
    report(
        "`cluster`, 5,000 rows", seconds(lambda: gl.cluster(table)), "`daisy` and fastcluster", tree
    )


def hotdeck() -> None:
    table = with_target(make_table(30_000))
    gaps = table.pop("y").isna()
    code = (
        f"cat(min(sapply(1:{THREADS}, function(t) best(gower::gower_topn(r, d, n = 1, nthread = t),"
        " 1))))"
    )
    (topn,) = in_r(code, r=table[gaps], d=table[~gaps])
    table = with_target(table)
    report(
        "`hotdeck`, 10,000 x 20,000", seconds(lambda: gl.hotdeck(table, "y")), "`gower_topn`", topn
    )
    large = with_target(make_table(1_000_000))
    plain = seconds(lambda: gl.hotdeck(large, "y"), 1)
    alone("`hotdeck`, 1,000,000 rows, a third missing", plain)
    for name, rows in ("no gaps", large), ("5% gaps", with_target(make_table(1_000_000, "gappy"))):
        times = {d: seconds(partial(gl.hotdeck, rows, "y", None, d), 1) for d in gl.VARIANTS}
        slowest = max(times, key=times.__getitem__)
        alone(f"The same, {name}, the slowest variant (`{slowest}`)", times[slowest])
    print(
        "Peak memory of the whole process so far:"
        f" {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6:.2f} GB"
    )
    alone("The same, with `max_uses=1`", once(lambda: gl.hotdeck(large, "y", max_uses=1)))
    x = make_table(100_000)
    fit = partial(gl.DistanceRegressor(rank=50).fit, x, x["x0"] ** 2)
    alone("`DistanceRegressor(rank=50).fit`, 100,000 rows", seconds(fit, 1))


def imputation() -> None:
    truth, gappy = make_table(5000), make_table(5000, "gappy")
    code = """
    seconds <- best(done <- mice::mice(g, m = 5, printFlag = FALSE, seed = 1), 1)
    each <- sapply(1:5, function(m) {
      x <- mice::complete(done, m)
      c(mean((as.matrix(x[1:5]) - as.matrix(t[1:5]))[is.na(g[1:5])]^2),
        mean((x[6:10] == t[6:10])[is.na(g[6:10])]))
    })
    cat(seconds, sqrt(mean(each[1, ])), mean(each[2, ]))"""
    mice, *theirs = in_r(code, g=gappy, t=truth)
    report(
        "`impute`, chained, m = 5, 5,000 rows", seconds(lambda: gl.impute(gappy), 3), "`mice`", mice
    )
    hidden, completed = gappy.isna().to_numpy(), gl.impute(gappy)
    errors = [(one.iloc[:, :5] - truth.iloc[:, :5]).to_numpy()[hidden[:, :5]] for one in completed]
    right = [(one == truth).to_numpy()[:, 5:][hidden[:, 5:]] for one in completed]
    print(
        f"On hidden cells, RMSE {np.sqrt(np.mean(np.square(errors))):.3f} and accuracy"
        f" {np.mean(right):.3f}; mice: {theirs[0]:.3f} and {theirs[1]:.3f}"
    )


def properness() -> None:
    samples = 1000
    for method in "chained", "normal":
        print(
            "{}: bias {:.4f}, coverage {:.3f}; complete cases: bias {:.3f}".format(
                method, *coverage.rubin_intervals(method, samples)
            )
        )
    stacked = pd.concat([coverage.mar_sample(seed).assign(sample=seed) for seed in range(samples)])
    code = """for (s in split(x[1:3], x$sample)) {
      done <- mice::mice(s, m = 5, maxit = 1, printFlag = FALSE)
      y <- sapply(mice::complete(done, "all"), `[[`, "y")
      cat(colMeans(y), apply(y, 2, var) / nrow(y), "")
    }"""
    means, variances = np.hsplit(
        np.reshape(in_r(f"set.seed(1); {code}", x=stacked), (samples, -1)), 2
    )
    print("mice: bias {:.4f}, coverage {:.3f}".format(*coverage.pooled(means, variances)))


def studies() -> None:
    found = {}

    def table_3() -> None:
        found.update({case: gl.studies.gaussian(*case).summary["rho"] for case in PUBLISHED})

    ours = seconds(table_3, 1)
    report(
        "Table 3: 40,000 imputations",
        ours,
        "plain NumPy",
        seconds(lambda: [plain_numpy.gaussian(count, wild, 1000) for count, wild in PUBLISHED], 1),
    )
    print(
        "Largest difference from the 40 published correlations:"
        f" {(pd.DataFrame(found) - PUBLISHED).abs().max(axis=None):.4f}"
    )


def regression() -> None:
    x = make_table(2000)
    y = x["x0"].abs().to_numpy()
    theirs = seconds(lambda: plain_numpy.regression(squareform(gl.pdist(x)), y, 50), 2)
    report(
        "`DistanceRegressor(rank=50).fit`, 2,000 rows",
        seconds(lambda: gl.DistanceRegressor(rank=50).fit(x, y)),
        "dense `eigh`",
        theirs,
    )


def reading() -> None:
    with tempfile.TemporaryDirectory() as folder:
        for n in 250_000, 500_000, 1_000_000:
            path = Path(folder) / "table.csv"
            make_table(n, "gappy").to_csv(path, index=False)
            report(
                f"`read_dataset`, {n:,} x 10 CSV",
                seconds(partial(gl.read_dataset, path)),
                "`pandas.read_csv`",
                seconds(partial(pd.read_csv, path)),
            )
            arrow = pa.total_allocated_bytes()
            tracemalloc.start()
            data = gl.read_dataset(path)
            used = tracemalloc.get_traced_memory()[1] + pa.total_allocated_bytes() - arrow
            tracemalloc.stop()
            print(
                f"Memory for {len(data.table):,} rows: {used / path.stat().st_size:.1f} times the"
                " file"
            )
            del data
