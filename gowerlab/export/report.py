"""One HTML file, which opens without a network, of what the pages showed."""

import html
from importlib.metadata import version
from typing import Any

import pandas as pd
import plotly.graph_objects as go
from plotly.offline import get_plotlyjs

from gowerlab.datasets.dataset import Dataset
from gowerlab.distances.catalogue import Distance, describe
from gowerlab.export.recording import Block
from gowerlab.variables.types import Asymmetric, Ordinal

MOST_ROWS = 60

_STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; color: #222;
  max-width: 62rem; margin: 2rem auto; padding: 0 1rem; }
h2 { margin-top: 3rem; border-bottom: 1px solid #ccc; }
.finding { background: #e8f2fb; padding: .8rem 1rem; border-radius: .4rem; }
.warning, .error { background: #fdf3dc; padding: .8rem 1rem; border-radius: .4rem; }
.note, .choice { color: #555; font-size: .88rem; margin: .3rem 0; }
.table { overflow-x: auto; margin: 1rem 0; }
table { border-collapse: collapse; font-size: .88rem; }
th, td { text-align: left; padding: .2rem .7rem; border: 0; border-bottom: 1px solid #e4e4e4; }
"""

_CONVENTIONS = (
    "Gower's distance is the weighted mean of per-variable distances from 0 to 1 (Gower 1971). A "
    "pair is not compared on a variable that either row lacks, nor on an asymmetric one that is "
    "absent in both; with nothing to compare, its distance is undefined. A constant variable gives "
    "0 and stays in the mean. Unless stated, ordinal levels are compared by position, over the "
    "observed range of positions. Scales, windows, ranks and frequencies come from the observed "
    "values of the whole table, and quantiles are interpolated (R's type 7). Where a scale is 0, "
    "any difference counts as 1. Within a table, a pair is inside a neighbour window, or qualifies "
    "under the conditional distance, if it does from either side (variants: D'Orazio 2021)."
)
_PAGE_CONVENTIONS = {
    "Contributions": (
        "A variable's share is its parts summed over all pairs, over the sum of the distances."
    ),
    "Variants": (
        "Maps are principal coordinates of the square root of the distance. Neighbours tied at the"
        " k-th place share it."
    ),
    "Clustering": (
        "Following Cibulková, Nováková and Horníček, trees are compared by the Rand index and by "
        "its adjusted form: every method on the complete rows, and the imputing methods on all "
        "rows. Multiple imputations are pooled by aligning each partition with the most central "
        "one and taking each row's most frequent cluster."
    ),
    "Hot deck": (
        "Donors are compared on the variables that the recipient has, and a gap in a donor counts "
        "as 1. Donors within 1e-12 of the least distance are tied, and one is drawn by lot. One "
        "donor gives all the targets that a recipient lacks."
    ),
    "Studies": (
        "Each repeat hides known values and imputes them under every distance with the same gaps."
        " Intervals are 95% t intervals of paired differences."
    ),
    "Regression": (
        "Distance-based regression (as in Haron et al. 2019) takes Gower's distance as a squared"
        " distance and regresses on the largest principal coordinates. Negative eigenvalues are"
        " left out, and an undefined pair gets the mean distance. Its p-value permutes the target"
        " and repeats the choice of rank. Scales and rank are refitted inside each fold."
    ),
}
_REFERENCES = (
    (
        "Cibulková, J., Nováková, L. and Horníček, J. Imputation methods for missing categorical"
        " data in cluster analysis."
    ),
    "D'Orazio, M. (2021). Distances with mixed-type variables, some modified Gower's coefficients.",
    (
        "Gower, J. C. (1971). A general coefficient of similarity and some of its properties."
        " Biometrics 27, 857–871."
    ),
    (
        "Haron, N. H., Ahad, N. A. and Mahat, N. I. (2019). Measuring performance of distance-based"
        " regression for skewed data."
    ),
)


def html_report(data: Dataset, distance: Distance, blocks: list[Block]) -> str:
    pages = [block.content for block in blocks if block.kind == "title"]
    methods = " ".join(
        [
            f"The active distance is “{distance.label}”. {describe(distance)}",
            _CONVENTIONS,
            *(_PAGE_CONVENTIONS.get(page, "") for page in pages),
        ]
    )
    about = (
        f"{len(data.table):,} rows. {data.source} Made with GowerLab {version('gowerlab')}. Digest"
        f" of the data: {data.digest[:16]}."
    )
    decisions = [
        Block("note", f"{d.column}: {d.message}" if d.column else d.message) for d in data.decisions
    ]
    body = [
        f"<h1>{html.escape(data.name)}</h1>",
        *map(_html, [Block("note", about), Block("table", (_variables(data), {})), *blocks]),
        *map(
            _html,
            [
                Block("title", "Methods"),
                Block("text", methods),
                Block("heading", "How the file was read"),
                *decisions,
            ],
        ),
        *map(
            _html,
            [
                Block("heading", "References"),
                *(Block("note", reference) for reference in _REFERENCES),
            ],
        ),
    ]
    policy = (
        "default-src 'none'; script-src 'unsafe-inline' 'unsafe-eval'; style-src 'unsafe-inline';"
        " img-src data: blob:"
    )
    return (
        '<!doctype html><html lang="en"><head><meta charset="utf-8"><meta'
        f' http-equiv="Content-Security-Policy" content="{policy}">'
        f"<title>{html.escape(data.name)} ·"
        f" GowerLab</title><style>{_STYLE}</style><script>{get_plotlyjs()}</script></head>"
        f"<body>{''.join(body)}</body></html>"
    )


def _variables(data: Dataset) -> pd.DataFrame:
    rows = [
        (
            name,
            v.kind,
            v.weight,
            (
                " < ".join(map(str, v.levels))
                if isinstance(v, Ordinal)
                else f"present: {v.present}"
                if isinstance(v, Asymmetric)
                else ""
            ),
        )
        for name, v in data.variables.items()
    ]
    return pd.DataFrame(rows, columns=["Variable", "Type", "Weight", "Levels"])


def _html(block: Block) -> str:
    kind, content = block
    if kind == "chart":
        config = {
            "displaylogo": False,
            "toImageButtonOptions": {"format": "svg"},
            "modeBarButtonsToRemove": ["sendChartToCloud"],
        }
        return go.Figure(content).to_html(config, full_html=False, include_plotlyjs=False)
    if kind == "table":
        return _table(*content)
    if kind == "finding":
        headline, *details = map(html.escape, content)
        return f'<p class="finding"><b>{headline}</b> {" ".join(details)}</p>'
    tag = {"title": "h2", "heading": "h3", "label": "h4"}.get(kind, "p")
    return f'<{tag} class="{kind}">{html.escape(content)}</{tag}>'


def _table(frame: pd.DataFrame, formats: dict[str, str]) -> str:
    def text(value: Any, style: str | None) -> str:
        if pd.isna(value):
            return "–"
        if style or isinstance(value, float):
            return f"{value:.1%}" if style == "percent" else (style or "%.6g") % value
        return str(value)

    head = "".join(f"<th>{html.escape(str(name))}</th>" for name in frame.columns)
    rows = [
        "".join(
            f"<td>{html.escape(text(value, formats.get(name)))}</td>"
            for name, value in zip(frame.columns, row, strict=True)
        )
        for row in frame.iloc[:MOST_ROWS].itertuples(index=False)
    ]
    body = "".join(f"<tr>{row}</tr>" for row in rows)
    more = (
        f'<p class="note">The first {MOST_ROWS} of {len(frame):,} rows.</p>'
        if len(frame) > MOST_ROWS
        else ""
    )
    return f'<div class="table"><table><tr>{head}</tr>{body}</table></div>{more}'
