"""Controls whose values live in the workspace, so that they survive a page switch.

A key reads "page.control". Only what the visitor sets is kept, and a kept value that no longer
fits gives way to the default. To set a control from a button, update `choices` in its callback.
Labels are Markdown: pass users' text through `show.literal`.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

import streamlit as st

from gowerlab.dashboard import show, workspace
from gowerlab.errors import GowerLabError

T = TypeVar("T")
N = TypeVar("N", int, float)


def select(label: str, key: str, options: Sequence[T], default: T | None = None, **kw: Any) -> T:
    value = _kept(key, options[0] if default is None else default, options.__contains__)
    return _bound(st.selectbox, label, key, value, options=options, **kw)


def optional(
    label: str, key: str, options: Sequence[T], none: str, default: T | None = None, **kw: Any
) -> T | None:
    """One of the options, or None, which goes by the name `none`."""
    value = _kept(key, default, lambda value: value is None or value in options)
    if show.recorded("choice", f"{label}: {none if value is None else value}"):
        return value
    return _bound(
        st.selectbox, label, key, value, options=options, index=None, placeholder=none, **kw
    )


def buttons(label: str, key: str, options: Sequence[T], default: T | None = None, **kw: Any) -> T:
    """One of a few short options, side by side. Their names are Markdown."""
    value = _kept(key, options[0] if default is None else default, options.__contains__)
    return _bound(st.segmented_control, label, key, value, options=options, required=True, **kw)


def several(
    label: str, key: str, options: Sequence[T], default: Sequence[T] = (), **kw: Any
) -> list[T]:
    kept = _kept(key, list(default), lambda value: isinstance(value, list))
    value = [item for item in kept if item in options]
    value = value if value or not kept else list(default)
    return _bound(st.multiselect, label, key, value, options=options, wrap=True, **kw)


def slider(label: str, key: str, least: N, most: N, default: N, **kw: Any) -> N:
    value = _kept_number(key, least, most, default)
    return _bound(st.slider, label, key, value, min_value=least, max_value=most, **kw)


def number(label: str, key: str, least: N, most: N, default: N, **kw: Any) -> N:
    value = _kept_number(key, least, most, default)
    return _bound(st.number_input, label, key, value, min_value=least, max_value=most, **kw)


def interval(label: str, key: str, least: float, most: float) -> tuple[float, float]:
    with st.container(horizontal=True):
        return (
            number(f"{label} from", f"{key}.from", least, most, least, format="%g"),
            number("up to", f"{key}.to", least, most, most, format="%g"),
        )


def toggle(label: str, key: str, default: bool = False, **kw: Any) -> bool:
    value = _kept(key, default, lambda value: isinstance(value, bool))
    return _bound(st.toggle, label, key, value, **kw)


def seed(key: str) -> int:
    return number("Seed", key, 0, 2**31 - 1, 0, help="The same seed gives the same result.")


def row(label: str, key: str, rows: int, default: int) -> int:
    """A row's position. Pages count rows from 1."""
    return number(label, key, 1, rows, min(default + 1, rows), width=170) - 1


def section(key: str, views: Mapping[str, Callable[[], None]]) -> None:
    """Draw one of a page's views.

    Unlike tabs, the others cost nothing. A report takes each in turn.
    """
    if recording := workspace.current().recording:
        recording.views, name = len(views), list(views)[recording.view]
        show.heading(name)
    else:
        name = buttons("View", key, list(views), label_visibility="collapsed")
    with show.refusals():
        views[name]()


def button(label: str, action: Callable[..., Any], *args: Any, **kw: Any) -> None:
    if not workspace.current().recording:
        st.button(label, on_click=guarded, args=(action, *args), **kw)


def guarded(action: Callable[..., Any], *args: Any) -> None:
    """Run a callback, and keep a refusal to show at the top of the page."""
    try:
        action(*args)
    except GowerLabError as refusal:
        workspace.current().messages.append(("error", str(refusal)))


def choose(choices: dict[str, Any]) -> None:
    """Set controls, from a callback."""
    workspace.current().choices.update(choices)


def _kept(key: str, default: Any, fits: Callable[[Any], bool]) -> Any:
    choices = workspace.current().choices
    return choices[key] if key in choices and fits(choices[key]) else default


def _kept_number(key: str, least: N, most: N, default: N) -> N:
    kept = _kept(key, default, lambda v: isinstance(v, int | float) and least <= v <= most)
    return type(default)(kept)


def _bound(widget: Callable[..., Any], label: str, key: str, value: Any, **kw: Any) -> Any:
    named = map(kw.get("format_func", str), value if isinstance(value, list) else [value])
    if show.recorded("choice", f"{label}: {', '.join(named) or 'none'}".replace("`", "")):
        return value

    def keep() -> None:
        workspace.current().choices[key] = st.session_state[key]

    if key not in st.session_state or st.session_state[key] != value:
        st.session_state[key] = value
    return widget(label, key=key, on_change=keep, **kw)
