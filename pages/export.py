"""Settings, a script, a report and the matrix, to repeat and cite the work."""

from gowerlab.dashboard import controls, show, workspace
from gowerlab.dashboard.views import exports
from gowerlab.errors import quote

space = workspace.current()
subject = f"{quote(space.data.name)} under {quote(space.distance.label)}"

show.title("Export", "Take the work with you, to repeat it or cite it.")
show.finding(
    [
        f"Everything here is for {subject}, with your choices on each page.",
        "To save a chart as SVG, use the camera in its top right corner.",
    ]
)
controls.section(
    "export.view",
    {
        "Settings": exports.settings,
        "Python script": exports.script,
        "R equivalent": exports.r_equivalent,
        "HTML report": exports.report,
        "Distance matrix": exports.matrix,
    },
)
show.method("export")
