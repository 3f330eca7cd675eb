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


def sex_and_age() -> None:
    show.heading("Why does sex outweigh age?")
    show.text(
        "Ten people have a sex and an age from 15 to 100.",
        "Who is nearer to a boy of 15: a girl of 15, or a man of 78?",
    )
    weight = controls.slider("Weight of age", "lessons.weight", 1.0, 10.0, 1.0, step=0.5)
    example = table2(age_weight=weight)
    show.finding(break_even(example))
    show.chart(sex_against_age(example), "lesson")
    show.text(
        "Notice: at equal weights the man is nearer. A different sex counts as a full 1, and age"
        " reaches 1 only for the two extremes. Find the weight at which the girl overtakes him."
    )
    show.method("contributions")


def outlier() -> None:
    show.heading("What does one outlier do?")
    show.text(
        "One penguin's mass, 3,750 g, is typed with an extra 0. How much does mass still count?"
    )
    data, label = _sample("penguins"), "The first penguin's mass, in grams"
    table, mass = data.table.copy(), "body_mass_g"
    table.loc[0, mass] = controls.slider(label, "lessons.mass", 3750, 60000, 37500, step=3750)
    found = {scale: gl.contributions(table, data.variables, scale) for scale in ("range", "iqr")}
    by_range, by_iqr = (f"{shares['share'][mass]:.1%}" for shares in found.values())
    said = f"Mass makes {by_range} of the distance under the range, and {by_iqr} under the IQR."
    show.finding([said])
    for place, (scale, shares) in zip(st.columns(2), found.items(), strict=True):
        axis = f"Share of the distance under “{scale}”"
        figure = by_variable(shares["share"], shares["type"], axis, ".1%", shares["expected"])
        with place:
            show.chart(figure.update_xaxes(range=[0, 0.3]), f"lesson-{scale}")
    show.text(
        "Notice: one cell stretches the range, and mass all but drops out of every other pair.",
        "The interquartile range hardly moves.",
    )
    show.method("contributions")


def windows() -> None:
    show.heading("What do the windows change?")
    show.text(
        "Two labels can be equal, but two wages almost never are.",
        "A window lets close values count as equal.",
    )
    table, variables = _sample("wages").table, {"wage": gl.Numeric()}
    c = controls.slider("Width of the window, c", "lessons.c", 0.0, 5.0, 1.06, step=0.02)
    plain, windowed = gl.Gower("iqr"), gl.Gower("iqr", gl.KernelWindow(c))
    width = numeric_scales(table, variables, windowed)["window"].iloc[0]
    within, without = ((gl.pdist(table, variables, d) == 0).mean() for d in (windowed, plain))
    said = (
        f"Wages within {amount(width)} cents count as equal: {within:.1%} of the pairs, against"
        f" {without:.1%} with no window."
    )
    show.finding([said])
    curves = difference_curves(table, "wage", [plain, windowed, "iqr-knn"], 1.25)
    axes = "Difference from the median wage (cents)", "Distance on wage"
    # The moving curve keeps one colour while its label follows c.
    colours = {windowed.label: distance_colour("iqr-kde1")}
    figure = basic.lines(curves, *axes, lambda label: colours.get(label) or distance_colour(label))
    show.chart(figure, "lesson")
    show.text(
        "Notice: beyond the window the curve jumps back to where it was, so only near pairs change."
        " Those are the pairs from which donors are picked."
    )
    show.method("variants")


def imputation() -> None:
    show.heading("How does imputation move a dendrogram?")
    show.text(
        "Values are deleted from 14 days of weather, and filled again.",
        "Do the same days end up together?",
    )
    data, methods = _sample("weather"), ["mode", "chained"]
    rate = controls.slider("Percent deleted", "lessons.percent", 0, 40, 15, step=5) / 100
    inputs = data.table, data.variables, "eskin", methods
    result = compute("Clustering", gl.compare_imputations, *inputs, k=3, rate=rate)
    indices = result.agreement.set_index(["first", "second", "rows"])["adjusted_rand"]
    mode, chained = (indices[ORIGINAL, method, "all"] for method in methods)
    said = (
        f"The adjusted Rand index with the original clusters is {mode:.2f} for the mode, and"
        f" {chained:.2f} for multiple imputation."
    )
    show.finding([said, "It is 1 for the same clusters, and 0 for no more agreement than chance."])
    model, top = None, max(trees[0].linkage[-1, 2] for trees in result.trees.values())
    for place, (method, at) in zip(st.columns(3), result.central.items(), strict=True):
        drawing = Drawing.like(result.trees[method][at], result.leaf_labels(method, at), model)
        model, names = model or drawing, data.row_names(drawing.tree.rows)
        imputed = ~result.forest.treatments.complete & (method != ORIGINAL)
        with place:
            show.label(NAMES[method])
            show.chart(dendrogram(drawing, names, imputed, 1.1 * top), f"lesson-{method}")
    show.text(
        "Notice: days without a gap (no grey mark) move too, because their neighbours did. With so"
        " few rows, one deletion says little; the Clustering page repeats it over many seeds."
    )
    show.method("clustering")


def poor_donor() -> None:
    show.heading("When is the nearest donor a poor one?")
    show.text(
        "Suppose that the best-schooled men do not report their wage.",
        "The hot deck still finds each of them a nearest donor.",
    )
    data, label = _sample("wages"), "Wages are hidden from this many years of schooling on"
    wage, schooling = data.table["wage"], data.table["schooling"]
    hidden = schooling >= controls.slider(label, "lessons.schooling", 9, 18, 16)
    result = gl.hotdeck(data.table.assign(wage=wage.mask(hidden)), "wage", data.variables)
    wages = pd.DataFrame({"True": wage, "After the hot deck": result.table["wage"]})
    true, imputed = wages[hidden].mean()
    said = (
        f"The {hidden.sum():,} recipients earn {true:.0f} cents an hour on average, and are given"
        f" {imputed:.0f}."
    )
    nearness = result.matches["distance"].median()
    show.finding([said, f"Their median distance to a donor is only {nearness:.2f}."])
    means = wages.groupby(schooling).mean().loc[6:]
    show.chart(basic.lines(means, "Years of schooling", "Mean wage (cents an hour)"), "lesson")
    show.text(
        "Notice: a small distance is no guarantee. No donor has that much schooling, and the other"
        " variables hide the mismatch. The Hot deck page warns of recipients unlike any donor."
    )
    show.method("hotdeck")


def _sample(name: str) -> gl.Dataset:
    return compute("Loading the sample", gl.load_sample, name)
