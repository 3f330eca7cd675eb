"""Five short lessons on the samples. They leave the user's own table alone."""

import pandas as pd
import streamlit as st

import gowerlab as gl
from gowerlab.charts import basic
from gowerlab.charts.contributions import by_variable, sex_against_age
from gowerlab.charts.dendrograms import Drawing, dendrogram
from gowerlab.charts.style import distance_colour
from gowerlab.clustering.forest import NAMES, ORIGINAL
from gowerlab.dashboard import controls, show
from gowerlab.dashboard.computing import compute
from gowerlab.distances.scales import difference_curves, numeric_scales
from gowerlab.findings.contributions import break_even
from gowerlab.findings.words import amount
from gowerlab.studies.table2 import table2


def sample(name: str) -> gl.Dataset:
    return compute("Loading the sample", gl.load_sample, name)


def sex_and_age() -> str:
    show.heading("Why does sex outweigh age?")
    show.text(
        "Ten people have a sex and an age from 15 to 100. Who is nearer to a boy of 15: a girl of"
        " 15, or a man of 78?"
    )
    example = table2(
        age_weight=controls.slider("Weight of age", "lessons.weight", 1.0, 10.0, 1.0, step=0.5)
    )
    show.finding(break_even(example))
    show.chart(sex_against_age(example), "lesson")
    show.text(
        "Notice: at equal weights the man is nearer. A different sex counts as a full 1, and age"
        " reaches 1 only for the two extremes. Find the weight at which the girl overtakes him."
    )
    return "contributions"


def outlier() -> str:
    show.heading("What does one outlier do?")
    show.text(
        "One penguin's mass is typed wrongly. How much does body mass still count for the other"
        " 343?"
    )
    data = sample("penguins")
    table = data.table.copy()
    table.loc[0, "body_mass_g"] = controls.slider(
        "The first penguin's mass, in grams", "lessons.mass", 3750, 63750, 3750, step=2500
    )
    shares = {
        scale: gl.contributions(table, data.variables, gl.Gower(scale))
        for scale in ("range", "iqr")
    }
    show.finding(
        [
            f"Body mass makes {shares['range']['share']['body_mass_g']:.1%} of the distance"
            f" under the range, and {shares['iqr']['share']['body_mass_g']:.1%} under the IQR."
        ]
    )
    for place, (scale, found) in zip(st.columns(2), shares.items(), strict=True):
        with place:
            show.chart(
                by_variable(
                    found["share"],
                    found["type"],
                    f"Share of the distance under “{scale}”",
                    ".1%",
                    found["expected"],
                ),
                f"lesson-{scale}",
            )
    show.text(
        "Notice: one cell stretches the range, and mass all but drops out of every other pair. The"
        " interquartile range hardly moves."
    )
    return "contributions"


def windows() -> str:
    show.heading("What do the windows change?")
    show.text(
        "Two labels can be equal, but two wages almost never are. A window lets close values count"
        " as equal."
    )
    table, variables = sample("wages").table, {"wage": gl.Numeric()}
    windowed = gl.Gower(
        "iqr",
        gl.KernelWindow(
            controls.slider("Width of the window, c", "lessons.c", 0.0, 5.0, 1.06, step=0.02)
        ),
    )
    distances = {"iqr": gl.Gower("iqr"), "iqr-kde1": windowed, "iqr-knn": gl.VARIANTS["iqr-knn"]}
    width = numeric_scales(table, variables, windowed)["window"].iloc[0]
    equal = [
        (gl.pdist(table, variables, distances[label]) == 0).mean() for label in ("iqr-kde1", "iqr")
    ]
    show.finding(
        [
            f"Wages within {amount(width)} cents count as equal: {equal[0]:.1%} of the pairs,"
            f" against {equal[1]:.1%} with no window."
        ]
    )
    curves = difference_curves(table, "wage", distances, 1.25).rename(
        columns={"iqr-kde1": windowed.label}
    )
    show.chart(
        basic.lines(
            curves, "Difference from the median wage (cents)", "Distance on wage", distance_colour
        ),
        "lesson",
    )
    show.text(
        "Notice: beyond the window the curve jumps back to where it was, so only near pairs change."
        " Those are the pairs from which donors are picked."
    )
    return "variants"


def imputation() -> str:
    show.heading("How does imputation move a dendrogram?")
    show.text(
        "Values are deleted from 14 days of weather, and filled again. Do the same days end up"
        " together?"
    )
    data, methods = sample("weather"), ["mode", "chained"]
    percent = controls.slider("Percent deleted", "lessons.percent", 0, 40, 15, step=5)
    result = compute(
        "Clustering",
        gl.compare_imputations,
        data.table,
        data.variables,
        "eskin",
        methods,
        k=3,
        rate=percent / 100,
    )
    rows = result.agreement.set_index(["first", "rows", "second"]).sort_index()
    indices = rows["adjusted_rand"][ORIGINAL, "all"]
    show.finding(
        [
            f"The adjusted Rand index with the original clusters is {indices['mode']:.2f} for"
            " the mode,"
            f" and {indices['chained']:.2f} for multiple imputation."
        ]
    )
    model, top = None, max(trees[0].linkage[-1, 2] for trees in result.trees.values())
    for place, (method, at) in zip(st.columns(3), result.central.items(), strict=True):
        drawing = Drawing.like(result.trees[method][at], result.leaf_labels(method, at), model)
        model = model or drawing
        with place:
            show.label(NAMES[method])
            imputed = ~result.forest.treatments.complete & (method != ORIGINAL)
            show.chart(
                dendrogram(drawing, data.row_names(drawing.tree.rows), imputed, 1.1 * top),
                f"lesson-{method}",
            )
    show.text(
        "Notice: days without a gap (no grey mark) move too, because their neighbours did. With so"
        " few rows, one deletion says little; the Clustering page repeats it over many seeds."
    )
    return "clustering"


def poor_donor() -> str:
    show.heading("When is the nearest donor a poor one?")
    show.text(
        "Suppose that the best-schooled men do not report their wage. The hot deck still finds each"
        " of them a nearest donor."
    )
    data = sample("wages")
    least = controls.slider(
        "Wages are hidden from this many years of schooling on", "lessons.schooling", 9, 18, 16
    )
    hidden = data.table["schooling"] >= least
    result = gl.hotdeck(
        data.table.assign(wage=data.table["wage"].mask(hidden)), ["wage"], data.variables
    )
    wages = pd.DataFrame({"True": data.table["wage"], "After the hot deck": result.table["wage"]})
    true, imputed = wages[hidden].mean()
    show.finding(
        [
            (
                f"The {hidden.sum():,} recipients earn {true:.0f} cents an hour on average, and are"
                f" given {imputed:.0f}."
            ),
            f"Their median distance to a donor is only {result.matches['distance'].median():.2f}.",
        ]
    )
    show.chart(
        basic.lines(
            wages.groupby(data.table["schooling"]).mean().loc[6:],
            "Years of schooling",
            "Mean wage (cents an hour)",
        ),
        "lesson",
    )
    show.text(
        "Notice: a small distance is no guarantee. No donor has that much schooling, and the other"
        " variables hide the mismatch. The Hot deck page warns of recipients unlike any donor."
    )
    return "hotdeck"


show.title(
    "Lessons",
    "Five questions, each with one control to move. The address of this page carries your settings,"
    " so it can be shared while a sample is loaded.",
)
lessons = {
    "Sex and age": sex_and_age,
    "One outlier": outlier,
    "Windows": windows,
    "Imputation": imputation,
    "A poor donor": poor_donor,
}
show.method(lessons[controls.section("lessons.view", list(lessons))]())
