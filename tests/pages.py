"""Running one page without a browser."""

from streamlit.testing.v1 import AppTest

from gowerlab.dashboard.workspace import Upload, Workspace
from gowerlab.datasets.samples import load_sample

# AppTest cannot run an st.App, so this stands in for app.py's navigation.
SCRIPT = """
import runpy, types
from gowerlab.dashboard import frame
from gowerlab.resources import APP_FOLDER
path = str(APP_FOLDER / "pages" / "{}.py")
frame.run(types.SimpleNamespace(title="Test", run=lambda: runpy.run_path(path)))
"""


def workspace(source="penguins", **choices):
    """With a sample's name, a table, or a file's text. A choice's key has __ for its dot."""
    is_sample = isinstance(source, str) and "\n" not in source
    data = load_sample(source if is_sample else "people")
    space = Workspace(data, data, source if is_sample else "people")
    if not is_sample:
        text = source if isinstance(source, str) else source.to_csv(index=False)
        space.open_file(Upload("table.csv", text.encode()))
    space.choices |= {key.replace("__", "."): value for key, value in choices.items()}
    return space


def run(page, space):
    app = AppTest.from_string(SCRIPT.format(page), default_timeout=120)
    app.session_state["workspace"] = space
    return checked(app.run())


def checked(app):
    assert not app.exception, app.exception[0].stack_trace
    return app


def each_view(page, space):
    app = run(page, space)
    yield app
    for group in app.get("button_group"):
        for view in group.options[1:] if group.key == f"{page}.view" else ():
            space.choices[group.key] = view
            yield checked(app.run())


def press(app, label):
    return checked(next(button for button in app.button if label in button.label).click().run())


def said(app):
    """Every message and line of text on the page."""
    kinds = app.info, app.warning, app.error, app.success, app.caption, app.markdown
    return " ".join(element.value for kind in kinds for element in kind)
