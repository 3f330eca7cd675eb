"""One HTML file, which opens without a network, of what the pages showed."""

import html
from importlib.metadata import version
from typing import Any

import pandas as pd
import plotly.graph_objects as go
from plotly.offline import get_plotlyjs

from gowerlab.charts.style import TOOLBAR
from gowerlab.datasets.dataset import Dataset
from gowerlab.distances.catalogue import Distance, describe
from gowerlab.export.conventions import CONVENTIONS, PAGE_CONVENTIONS, REFERENCES
from gowerlab.export.recording import Block
from gowerlab.findings.data import levels_in_words
from gowerlab.findings.words import first_of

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


_POLICY = (
    "default-src 'none'; script-src 'unsafe-inline' 'unsafe-eval'; style-src 'unsafe-inline';"
    " img-src data: blob:"
)


def html_report(data: Dataset, distance: Distance, blocks: list[Block]) -> str:
    pages = [block.content for block in blocks if block.kind == "title"]
    methods = [f"The active distance is “{distance.label}”.", describe(distance), CONVENTIONS]
    methods += [PAGE_CONVENTIONS.get(page, "") for page in pages]
    about = (
        f"{len(data.table):,} rows. {data.source} Made with GowerLab {version('gowerlab')}."
        f" Digest of the data: {data.digest[:16]}."
    )
    decisions = [str(d) for d in data.decisions if d.option or not d.column]  # the rest are on tags
    every = [
        Block("note", about),
        Block("table", (_variables(data), {})),
        *blocks,
        Block("title", "Methods"),
        Block("text", " ".join(methods)),
        *[Block("heading", "How the file was read")] * bool(decisions),
        *(Block("note", decision) for decision in decisions),
        Block("heading", "References"),
        *(Block("note", reference) for reference in REFERENCES),
    ]
    name = html.escape(data.name)
    links = (f'<a href="#{html.escape(t)}">{html.escape(t)}</a>' for t in [*pages, "Methods"])
    return (
        '<!doctype html><html lang="en"><head><meta charset="utf-8">'
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">'
        f"<title>{name} · GowerLab</title>"
        f"<style>{_STYLE}</style><script>{get_plotlyjs()}</script></head>"
        f"<body><h1>{name}</h1><nav>{' · '.join(links)}</nav>"
        f"{''.join(map(_html, every))}</body></html>"
    )


def _variables(data: Dataset) -> pd.DataFrame:
    rows = [(name, v.kind, v.weight, levels_in_words(v)) for name, v in data.variables.items()]
    return pd.DataFrame(rows, columns=["Variable", "Type", "Weight", "Levels"])


def _html(block: Block) -> str:
    kind, content = block
    if kind == "chart":
        return go.Figure(content).to_html(TOOLBAR, full_html=False, include_plotlyjs=False)
    if kind == "table":
        return _table(*content)
    if kind == "finding":
        headline, *details = map(html.escape, content)
        return f'<p class="finding"><b>{headline}</b> {" ".join(details)}</p>'
    if kind == "title":
        return f'<h2 id="{html.escape(content)}">{html.escape(content)}</h2>'
    tag = {"heading": "h3", "label": "h4"}.get(kind, "p")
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
    more = _html(Block("note", first_of(MOST_ROWS, len(frame), "rows")))
    return f'<div class="table"><table><tr>{head}</tr>{body}</table></div>{more}'
