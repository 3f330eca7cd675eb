"""Text on screen. It is shown literally, so it may be the user's own."""

import re
from collections.abc import Callable

import streamlit as st

from gowerlab.analyses.blocks import Text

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
[data-testid="stSidebarHeader"] { margin-bottom: 0; }
[data-testid="stSidebarNavLink"] { line-height: 1.6; }
[data-testid="stSidebarNavLinkContainer"] a { margin-top: 0; margin-bottom: 0; }
[data-testid="stNavSectionHeader"] { line-height: 1.6; margin-top: 0.4rem; }
[data-testid="stPageLink"] a span, [data-testid="stPageLink"] a p { white-space: normal; }
.katex-display { overflow-x: auto; overflow-y: hidden; }
/* The toolbar goes above a chart, where it cannot cover the legend. */
[data-testid="stElementContainer"]:has(.js-plotly-plot), .js-plotly-plot {
  overflow: visible !important;
}
.js-plotly-plot .plotly .modebar { top: -22px; }
@media (max-width: 640px) {
  [data-testid="stMainBlockContainer"] { padding: 3.5rem 0.8rem 3rem; }
  [data-testid="stButtonGroup"] > div { flex-wrap: wrap; }
  [data-testid="stElementContainer"]:has(.stMultiSelect, .stSelectbox) { min-width: 100%; }
}
/* What moves during a computation moves in steps, since each frame takes the processor from it. */
[data-stale="true"], [data-testid="stExpander"] :is(details, summary),
[data-testid="stProgressBarTrack"] * { transition-duration: 0s !important; }
[data-testid="stSpinnerIcon"] { animation-timing-function: steps(4) !important; }
.st-key-tab_token { display: none; }
</style>"""

_NO_MARKUP = re.compile(r"[A-Za-z](?:[A-Za-z0-9 ,'?()%√]|: |(?<=[a-z])-(?=[a-z])|\.(?= |'))*")


def literal(text: object) -> str:
    """Markdown that shows exactly this text."""
    line = " ".join(str(text).splitlines())
    fence = "`" * (1 + max(map(len, re.findall("`+", line)), default=0))
    return f"{fence} {line} {fence}" if line.strip() else ""


def label(text: object) -> str:
    """`literal` for a widget, whose plain name a screen reader should get if it can."""
    return str(text) if _NO_MARKUP.fullmatch(str(text)) else literal(text)


def write(text: Text) -> None:
    if not text.sentences:
        return
    if text.kind == "finding":
        claim, evidence, rest = text.parted()
        st.info(f"**{literal(claim)}** {literal(evidence)}")
        write(rest)
    elif text.kind == "heading":
        st.subheader(literal(text), anchor=False)
    elif text.kind == "label":
        st.markdown(f"**{literal(text)}**")
    else:
        elements: dict[str, Callable[[str], object]] = {
            "text": st.markdown,
            "note": st.caption,
            "warning": st.warning,
            "error": st.error,
        }
        elements[text.kind](literal(text))
