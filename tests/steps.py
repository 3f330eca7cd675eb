"""A small survey, and the steps that a user takes on a page."""

import io

import numpy as np
import pandas as pd

from gowerlab.analyses.blocks import Button, Control, Download, flattened
from gowerlab.datasets.tags import Tag
from gowerlab.export.contents import result_of
from gowerlab.projects import edits

LEVELS = ("school", "college", "bachelor", "master")


def survey(n=40):
    rng = np.random.default_rng(0)
    return pd.DataFrame(
        {
            "age": rng.integers(20, 70, n),
            "rent": rng.integers(40, 120, n) * 10,
            "edu": np.resize(["master", "bachelor", "master", "college", "school"], n),
            "region": rng.choice(["north", "south", "west"], n),
            "q1": rng.integers(1, 6, n),
            "q2": rng.integers(1, 6, n),
        }
    )


def with_cells(table, **by_column):
    """The table with some cells replaced, given by column and row."""
    table = table.astype(dict.fromkeys(by_column, object))
    for name, cells in by_column.items():
        table.loc[list(cells), name] = list(cells.values())
    return table


def edit(space, change, *arguments):
    space.change("Edit", change, *arguments)
    assert space.notice is None, space.notice


def order_edu(space, weight=None):
    edit(space, edits.retag, {"edu": Tag(None, "ordinal", weight, {"ordinal": LEVELS})})


def widget(widgets, label):
    return next(each for each in widgets if each.label.strip("` ") == label)


def shown(space, page, kind):
    """The blocks of one kind in the view that is open."""
    blocks = flattened(result_of(space.inputs, page).blocks(), every_view=False)
    return [block for block in blocks if isinstance(block, kind)]


def keyed(space, page, kind, key):
    return next(block for block in shown(space, page, kind) if block.key == key)


def click(space, page, label):
    button = next(button for button in shown(space, page, Button) if label in button.label)
    space.apply(button.step, button.edit)


def set_control(space, page, key, value):
    space.apply("Change", keyed(space, page, Control, key).edit(value))


def download(space, page="hotdeck", kind="csv"):
    return next(b for b in shown(space, page, Download) if b.name == f"{page}.{kind}").content()


def saved(space, page="hotdeck"):
    return pd.read_csv(io.BytesIO(download(space, page)))
