"""Library calls from a page: remembered, and with a progress bar when they take long."""

import hashlib
import inspect
import time
from collections.abc import Callable, Hashable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, TypeVar

import numpy as np
import pandas as pd
import streamlit as st

from gowerlab.dashboard import workspace
from gowerlab.datasets.dataset import Dataset

T = TypeVar("T")


def compute(label: str, function: Callable[..., T], /, *args: Any, **kwargs: Any) -> T:
    """`function(*args, **kwargs)`, or its earlier result for the same arguments.

    `label` says what is being done. A function with a `progress` parameter gets a bar, and any
    click cancels it. Callers must not change the result.
    """
    space = workspace.current()
    key = (function, _key([args, kwargs], space.data))
    if key not in space.results:
        if "progress" in inspect.signature(function).parameters:
            with progress_bar(label) as progress:
                result = function(*args, **kwargs, progress=progress)
        else:
            with st.spinner(label):
                result = function(*args, **kwargs)
        # Holding the arguments keeps any that is known by its id from being replaced by another.
        space.results[key] = (result, args, kwargs)
    else:
        # A spinner or bar took this place when the result was made; the page must not shift.
        st.empty()
    return space.results[key][0]


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[float], None]]:
    """A bar that appears only once the work has lasted long enough to notice."""
    place = st.empty()
    due = time.monotonic() + 0.4

    def report(done: float) -> None:
        nonlocal due
        if time.monotonic() >= due:
            place.progress(min(done, 1.0), label)
            due = time.monotonic() + 0.1

    try:
        yield report
    finally:
        place.empty()


def _key(value: Any, data: Dataset) -> Hashable:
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
    try:
        hash(value)
    except TypeError:  # an earlier result, which is the same object on every run
        return id(value)
    return type(value), value
