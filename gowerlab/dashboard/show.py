"""What a page puts on screen. Every text here is shown literally, so it may hold users' text."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from gowerlab.charts.style import TOOLBAR
from gowerlab.dashboard import workspace
from gowerlab.datasets.writing import free_name
from gowerlab.errors import GowerLabError
from gowerlab.export.recording import Block
from gowerlab.findings.words import cell

# Markdown is off inside a code span, so `literal` makes one and this makes it look like prose.
STYLE = """<style>
[data-testid="stMarkdownContainer"] :not(pre) > code,
[data-testid="stCaptionContainer"] :not(pre) > code {
  font: inherit; color: inherit; background: none; padding: 0; white-space: normal;
}
[data-testid="stMainBlockContainer"] { padding: 3.5rem 2.5rem 4rem; max-width: 1400px; }
[data-testid="stMain"] h1 { font-size: 1.9rem; padding: 0; }
[data-testid="stMain"] h3 { font-size: 1.3rem; }
[data-testid="stCaptionContainer"] { opacity: 0.8; }
.st-key-offstage { display: none; }
</style>"""


def literal(text: object) -> str:
    """Markdown that shows exactly this text. For users' text in a label, option or tab."""
    line = " ".join(str(text).splitlines())
    fence = "`" * (1 + max(map(len, re.findall("`+", line)), default=0))
    return f"{fence} {line} {fence}" if line.strip() else ""


def recorded(kind: str, content: Any) -> bool:
    """Whether a report is being made, in which case this goes there and not on screen."""
    if recording := workspace.current().recording:
        recording.blocks.append(Block(kind, content))
    return recording is not None


def title(name: str, question: str) -> None:
    if not recorded("title", name):
        st.title(name, anchor=False)
        st.caption(question)


def heading(words: str) -> None:
    if not recorded("heading", words):
        st.subheader(literal(words), anchor=False)


def label(words: str) -> None:
    """The name of the chart or table below it."""
    if not recorded("label", words):
        st.markdown(f"**{literal(words)}**")


def finding(sentences: Sequence[str]) -> None:
    """What the data says, as a headline and its details. A page or section leads with one."""
    if not recorded("finding", sentences):
        st.info(f"**{literal(sentences[0])}** {literal(' '.join(sentences[1:]).strip())}")


def text(*sentences: str) -> None:
    _write("text", st.markdown, sentences)


def note(*sentences: str) -> None:
    """Small print: what a term means, or how a figure was sampled."""
    _write("note", st.caption, sentences)


def warning(*sentences: str) -> None:
    _write("warning", st.warning, sentences)


def error(*sentences: str) -> None:
    _write("error", st.error, sentences)


def _write(kind: str, element: Callable[[str], Any], sentences: Sequence[str]) -> None:
    words = " ".join(filter(None, sentences))
    if words and not recorded(kind, words):
        element(literal(words))


@contextmanager
def refusals() -> Iterator[None]:
    """Show a refusal of input as a message, and go on with the rest of the page."""
    try:
        yield
    except GowerLabError as refusal:
        error(str(refusal))


def chart(figure: go.Figure, key: str, **options: Any) -> None:
    config = TOOLBAR | {"toImageButtonOptions": {"format": "svg", "filename": key}}
    if not recorded("chart", figure):
        st.plotly_chart(figure, key=f"chart.{key}", config=config, **options)


def table(
    frame: pd.DataFrame,
    formats: Mapping[str, str] | None = None,
    index: str | None = None,
    **options: Any,
) -> None:
    """`formats` maps a column to "percent" or a printf format. The index shows if given a title."""
    if index is not None:
        frame = frame.rename_axis(free_name(index, frame)).reset_index()
    if "Note" in frame and frame["Note"].eq("").all():
        frame = frame.drop(columns="Note")
    formats = {name: style for name, style in (formats or {}).items() if name in frame}
    if recorded("table", (frame, formats)):
        return
    shown = frame.copy(deep=False)
    for name, column in frame.items():
        if formats.get(name) == "percent":
            shown[name] = 100 * column
        elif column.dtype == object:  # Arrow wants one type a column
            shown[name] = column.map(cell, na_action="ignore").astype("str")
    columns = {
        name: st.column_config.NumberColumn(format="%.1f%%" if style == "percent" else style)
        for name, style in formats.items()
    }
    columns |= {"Note": st.column_config.TextColumn(width=240)}
    options.setdefault("height", min(35 * len(frame) + 38, 425))
    st.dataframe(shown, hide_index=True, column_config=columns, placeholder="–", **options)


def cells(count: int, across: int) -> list[Any]:
    """Places for this many things, in rows."""
    return [place for _ in range(0, count, across) for place in st.columns(across)][:count]


def formula(latex: str) -> None:
    if not workspace.current().recording:
        st.latex(latex)


def method(topic: str) -> None:
    """The folded formulas at the foot of a page, from `methods/TOPIC.md`."""
    if not workspace.current().recording:
        with st.expander("How this is computed"):
            st.markdown((Path(__file__).parent / "methods" / f"{topic}.md").read_text("utf-8"))
