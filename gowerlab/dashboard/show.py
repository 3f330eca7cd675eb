"""What a page puts on screen. Every text here is shown literally, so it may hold users' text."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from gowerlab.errors import GowerLabError

# Markdown is off inside a code span, so `literal` makes one and this makes it look like prose.
STYLE = """<style>
[data-testid="stMarkdownContainer"] :not(pre) > code,
[data-testid="stCaptionContainer"] :not(pre) > code {
  font: inherit; color: inherit; background: none; padding: 0; white-space: normal;
}
[data-testid="stMainBlockContainer"] { padding: 3rem 2.5rem 4rem; max-width: 1400px; }
[data-testid="stMain"] h1 { font-size: 1.9rem; padding: 0.4rem 0; }
[data-testid="stMain"] h3 { font-size: 1.3rem; }
[data-testid="stCaptionContainer"] { opacity: 0.8; }
</style>"""


def literal(text: object) -> str:
    """Markdown that shows exactly this text. For users' text in a label, option or tab."""
    line = " ".join(str(text).splitlines())
    fence = "`" * (1 + max(map(len, re.findall("`+", line)), default=0))
    return f"{fence} {line} {fence}" if line.strip() else ""


def title(name: str, question: str) -> None:
    st.title(name, anchor=False)
    st.caption(question)


def heading(text: str) -> None:
    st.subheader(literal(text), anchor=False)


def finding(headline: str, *details: str) -> None:
    """What the data says, in plain words. A page or section leads with one."""
    st.info(f"**{literal(headline)}** {literal(' '.join(details))}")


def text(words: str) -> None:
    st.markdown(literal(words))


def note(words: str) -> None:
    """Small print: what a term means, or how a figure was sampled."""
    st.caption(literal(words))


def warning(words: str) -> None:
    st.warning(literal(words))


def error(words: str) -> None:
    st.error(literal(words))


@contextmanager
def refusals() -> Iterator[None]:
    """Show a refusal of input as a message, and go on with the rest of the page."""
    try:
        yield
    except GowerLabError as refusal:
        error(str(refusal))


def chart(figure: go.Figure, key: str, **options: Any) -> Any:
    config = {
        "displaylogo": False,
        "toImageButtonOptions": {"format": "svg", "filename": key},
        "modeBarButtonsToRemove": ["lasso2d", "select2d", "sendChartToCloud"],
    }
    return st.plotly_chart(figure, key=f"chart.{key}", config=config, **options)


def table(frame: pd.DataFrame, formats: Mapping[str, str] | None = None, **options: Any) -> Any:
    """A table without its index. `formats` maps a column to "percent" or a printf format."""
    columns = {
        name: st.column_config.NumberColumn(format=style) for name, style in (formats or {}).items()
    }
    columns |= options.pop("column_config", {})
    return st.dataframe(frame, hide_index=True, column_config=columns, placeholder="–", **options)


def method(markdown: str) -> None:
    """The folded formulas at the foot of a page. Markdown and LaTeX, so no users' text."""
    with st.expander("How this is computed"):
        st.markdown(markdown)
