"""One visitor's data, choices and results. Nothing here is shared or written to disk."""

import os
from dataclasses import dataclass, field
from typing import Any

import streamlit as st
from cachetools import LRUCache

from gowerlab.datasets.dataset import Dataset
from gowerlab.datasets.reading import read_dataset
from gowerlab.datasets.samples import load_sample
from gowerlab.distances.catalogue import Distance
from gowerlab.distances.gower import Gower

FILE_VARIABLE = "GOWERLAB_FILE"
FIRST_SAMPLE = "penguins"


@dataclass
class Workspace:
    """
    Attributes:
        data: The loaded table and its tags.
        distance: The active distance, chosen in the sidebar.
        choices: What the visitor set on each page, as JSON values under "page.control".
        results: Recent results, kept by `compute`.
    """

    data: Dataset
    distance: Distance = field(default_factory=Gower)
    choices: dict[str, Any] = field(default_factory=dict)
    results: LRUCache = field(default_factory=lambda: LRUCache(64))

    def load(self, data: Dataset) -> None:
        """Replace the table. For a change of tags alone, assign to `data` or its fields."""
        if list(data.table.columns) != list(self.data.table.columns):
            self.choices.clear()
        self.data = data
        self.results.clear()


def current() -> Workspace:
    if "workspace" not in st.session_state:
        path = os.environ.get(FILE_VARIABLE)
        data = read_dataset(path) if path else load_sample(FIRST_SAMPLE)
        st.session_state["workspace"] = Workspace(data)
    return st.session_state["workspace"]
