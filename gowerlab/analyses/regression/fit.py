"""The Fit view: each model's held-out error, and one model's predictions beside the truth."""

import numpy as np
import pandas as pd

from gowerlab.analyses import blocks as show
from gowerlab.analyses.blocks import Blocks, Chart
from gowerlab.analyses.regression import class_findings, findings
from gowerlab.analyses.regression.controls import class_control, model_control
from gowerlab.analyses.regression.result import BASED, KERNEL, Regression
from gowerlab.charts import basic
from gowerlab.charts import classes as charts
from gowerlab.distances.learned import LearnedDistance
from gowerlab.errors import counted, level_text
from gowerlab.randomness import sample_rows
from gowerlab.regression.axes import LANDMARKS

MOST_POINTS = 500

# By column of the summary, its title and its format.
_HELD_OUT = {
    "rmse": ("Held-out RMSE", "%.5g"),
    "log_loss": ("Held-out log loss", "%.4f"),
    "rmse_error": ("Standard error", "%.3g"),
    "log_loss_error": ("Standard error", "%.4f"),
    "r2": ("Held-out R²", "%.3f"),
    "accuracy": ("Accuracy", "percent"),
    "auc": ("AUC", "%.3f"),
}
_MEASURES = ["Rank", "R²", "Adjusted R²", "AIC", "BIC", "p"]
_FORMATS = {"AIC": "%.1f", "BIC": "%.1f"} | dict.fromkeys(["R²", "Adjusted R²", "p"], "%.3f")
_OF_NUMBERS = "RMSE is the size of a typical error, and R² the share of the variance explained."
_OF_CLASSES = (
    "Log loss is lower the more probability the true class got, and R² is the share of it that the"
    " predictors save (McFadden's). Accuracy is how often the likeliest class is right. AUC is the"
    " chance that a row of a class gets more of its probability than another row does."
)


def view(page: Regression) -> Blocks:
    yield from _comparison(page)
    yield show.row(model_control(page), *class_control(page))
    name = page.names[page.drawn]
    if page.is_class:
        yield from _classes(page, name)
    else:
        yield from _numbers(page, name)
        yield from _tests(page)


def _comparison(page: Regression) -> Blocks:
    result = page.validation
    summary, titles = result.summary, {c: t for c, t in _HELD_OUT.items() if c in result.summary}
    table = summary[list(titles)].set_axis([title for title, _ in titles.values()], axis=1)
    verdicts = np.where(summary["tied"], "Cannot be told apart", "Clearly worse")
    is_best = summary.index == summary["behind"].idxmin()
    table.insert(0, "Against the best", np.where(is_best, "The best", verdicts))
    yield show.grid(table, dict(titles.values()), index="Model")
    yield show.note(
        f"Each row is predicted by a fit to the other {counted(page.spec.folds - 1, 'fold')}, which"
        " are the same for every model.",
        _OF_CLASSES if page.is_class else _OF_NUMBERS,
        "A model is clearly worse if a paired t test of the rows' errors says so at 5%. The same"
        " rows are hard for all models, so that test can find a gap below one standard error.",
    )
    yield show.note(
        "“Distance-based” is the paper's model, on a few axes of the distances. “Kernel” predicts"
        " from similar rows, under weights that it learns. “Gradient boosting” adds up small"
        " decision trees, at scikit-learn's defaults.",
        "The kernel model starts from plain Gower, not from the learned distance."
        * isinstance(page.inputs.distance, LearnedDistance),
        findings.fold_landmarks(result),
        findings.kernel_rows(result.fits.get(KERNEL, [None])[0]),
    )


def _numbers(page: Regression, name: str) -> Blocks:
    result = page.validation
    drawn = sample_rows(len(result.observed), MOST_POINTS, page.spec.seed)
    observed, predicted = result.observed.iloc[drawn], result.predictions[name].iloc[drawn]
    names, axis = page.data.row_names(observed.index), f"Predicted {page.quantity}, held out"
    truth = basic.scatter(predicted, observed, axis, f"Observed {page.quantity}", names, "diagonal")
    residuals = basic.scatter(predicted, observed - predicted, axis, "Residual", names, "zero")
    yield show.columns([Chart(truth, "observed")], [Chart(residuals, "residuals")])
    yield show.note(
        f"These charts draw {len(drawn):,} random rows." * (len(drawn) < len(result.observed))
    )


def _tests(page: Regression) -> Blocks:
    words = "Test the distance-based and linear fits on all the rows"
    yield (wanted := page.form.toggle("tests", words, page.known <= LANDMARKS))
    if not wanted.value:
        return
    based = page.final(BASED)
    measures = page.run(page.call.method("measures"), "Testing the fit")
    yield show.grid(measures.set_axis(_MEASURES, axis=1), _FORMATS, index="Model")
    undefined = based.undefined_pairs_ if based else 0
    yield show.note(
        f"These come from the fit on all {page.known:,} rows, so they flatter a model. Rank counts"
        f" axes or terms. The least possible p is {1 / (page.repeats + 1):g}.",
        findings.landmarks(based, page.known),
        f"The mean distance stands in for {counted(undefined, 'undefined pair')}."
        * bool(undefined),
    )


def _classes(page: Regression, name: str) -> Blocks:
    label, weighted = page.label, page.data.survey_weight is not None
    bins = page.run(page.call.method("calibration", label)).loc[name]
    curves = page.run(page.call.method("roc", label))
    yield show.columns(
        [
            show.label("Can the probabilities be taken at their word?"),
            show.text(*class_findings.calibration(bins, label)),
            Chart(charts.calibration(bins, label), "calibration"),
            show.note(
                "This is calibration. Each point is a group of rows with similar probabilities,"
                " with a 95% interval. Points on the diagonal are right."
            ),
        ],
        [
            show.label("How well is the class told from the rest?"),
            show.text(*class_findings.roc(curves.loc[name], label)),
            Chart(charts.roc(curves, label, name), "roc"),
            show.note(
                "These are ROC curves. Calling more rows that class finds more of it, and raises"
                " more false alarms. The diagonal is guessing, and the top left is perfect."
            ),
        ],
    )
    counts = page.run(page.call.method("confusion", name))
    yield show.label("Which classes are confused?")
    yield show.text(*class_findings.confusion(counts))
    table = counts.rename(columns=level_text, index=level_text).rename_axis(columns=None)
    table = table.add_prefix("Predicted ")
    formats = dict.fromkeys(table, "%.1f" if weighted else "%d") | {"Share right": "percent"}
    table["Share right"] = pd.Series(np.diag(counts), table.index) / table.sum(axis=1)
    yield show.grid(table, formats, index="Observed")
    yield show.note(
        "Each held-out row is counted under its likeliest class.",
        "A row counts in proportion to its weight." * weighted,
    )
