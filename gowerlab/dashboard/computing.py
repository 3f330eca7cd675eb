"""Library calls from a page: remembered, and with a progress bar when they take long."""

import hashlib
import inspect
import time
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from gowerlab.dashboard import show, workspace
from gowerlab.datasets.dataset import Dataset
from gowerlab.export.python_script import loading
from gowerlab.export.recording import Call

T = TypeVar("T")


def compute(label: str, function: Callable[..., T], /, *args: Any, **kwargs: Any) -> T:
    """`function(*args, **kwargs)`, or its earlier result for the same arguments.

    `label` says what is being done. A function with a `progress` parameter gets a bar, and any
    click cancels it. Callers must not change the result.
    """
    space = workspace.current()
    key = (function, _key([args, kwargs], space.data))
    place = st.empty()
    if key not in space.results:
        takes = {} if inspect.isbuiltin(function) else inspect.signature(function).parameters
        reports = "progress" in takes
        with place.container(), st.spinner(label):
            result = function(*args, **kwargs, **({"progress": _progress_bar()} if reports else {}))
        # Holding the arguments keeps any that is known by its id from being replaced by another.
        space.results[key] = (result, args, kwargs)
        place.empty()
    result = space.results[key][0]
    record(function, args, kwargs, result)
    return result


def study(
    label: str,
    draw: Callable[[T], go.Figure],
    function: Callable[..., T],
    /,
    *args: Any,
    **kwargs: Any,
) -> T:
    """`compute` for a study: its chart fills in as repeats end, and Cancel keeps what is done."""
    space = workspace.current()
    key = (function, _key([args, kwargs], space.data))
    cancelled, interim = ("cancelled", key), ("interim", key)
    place = st.empty()
    if key not in space.results and cancelled in space.results and interim in space.results:
        with place.container(horizontal=True, vertical_alignment="center"):
            show.warning("Cancelled: these are the repeats that had ended.")
            st.button("Run again", on_click=space.results.pop, args=(cancelled, None))
        return space.results[interim][0]
    if key not in space.results:
        with place.container():
            with st.container(horizontal=True, vertical_alignment="center"):
                bar = st.progress(0.0, label)
                st.button("Cancel", on_click=space.results.__setitem__, args=(cancelled, True))
            chart = st.empty()
        due = time.monotonic() + 0.5

        def watch(done: float, so_far: Callable[[], T]) -> None:
            nonlocal due
            if time.monotonic() >= due or interim not in space.results:
                space.results[interim] = (result := so_far(), args, kwargs)
                if time.monotonic() >= due and space.recording is None:
                    with chart:
                        show.chart(draw(result), f"interim-{done}")
                    due = time.monotonic() + 0.8
            bar.progress(done, label)

        space.results[key] = (function(*args, **kwargs, watch=watch), args, kwargs)
        place.empty()
    record(function, args, kwargs)
    return space.results[key][0]


def record(
    function: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any], result: Any = None
) -> None:
    """Put a call in the exported script. For a page that makes a public call in stages."""
    if recording := workspace.current().recording:
        recording.calls.append(Call(function, args, kwargs, result))


def written_as(code: str, value: T) -> T:
    """Tell the exported script how to make a value that it cannot spell out."""
    if recording := workspace.current().recording:
        recording.code[id(value)] = value, code
    return value


def table_of(data: Dataset) -> pd.DataFrame:
    """The loaded table, or a second file's, which the exported script then reads too."""
    return data.table if data is workspace.current().data else written_as(code_of(data), data.table)


def code_of(data: Dataset) -> str:
    """What the exported script calls a dataset's table."""
    return "table" if data is workspace.current().data else f"{loading(data)}.table"


def _progress_bar() -> Callable[[float], None]:
    """A bar that appears only once the work has lasted long enough to notice."""
    place = st.empty()
    due = time.monotonic() + 0.4

    def report(done: float) -> None:
        nonlocal due
        if time.monotonic() >= due:
            place.progress(min(done, 1.0))
            due = time.monotonic() + 0.1

    return report


def _key(value: Any, data: Dataset) -> Any:
    """Stands for the whole value, where `st.cache_data` would look at a sample of a big one."""
    if value is data.table:
        return data.digest
    if isinstance(value, Dataset):
        tags = [value.variables, value.identifier, value.survey_weight, value.not_applicable]
        return value.digest, _key(tags, data)
    if isinstance(value, np.ndarray) and value.dtype != object:
        return value.shape, value.dtype.str, hashlib.sha256(value.tobytes()).digest()
    if isinstance(value, Mapping):
        return tuple((name, _key(item, data)) for name, item in value.items())
    if isinstance(value, list | tuple):
        return tuple(_key(item, data) for item in value)
    if isinstance(value, pd.DataFrame | pd.Series):
        return id(value)
    if hasattr(value, "get_params"):  # an estimator: unfitted by its settings, fitted by its id
        fitted = hasattr(value, "rank_")
        return id(value) if fitted else (type(value), _key(value.get_params(), data))
    try:
        hash(value)
    except TypeError:  # an earlier result, which is the same object on every run
        return id(value)
    return type(value), value
