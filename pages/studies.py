"""Repeated experiments: on the user's table, and those of the papers."""

from gowerlab.dashboard import controls, show
from gowerlab.dashboard.views import own_study, paper_studies

show.title("Studies", "Hide what is known, impute or predict it, and repeat: which method wins?")
controls.section(
    "studies.view",
    {
        "Which distance suits my data?": own_study.draw,
        "D'Orazio's Gaussian study": paper_studies.imputations,
        "Haron et al.'s regression study": paper_studies.regressions,
    },
)
show.method("studies")
