"""Five short lessons on the samples."""

from gowerlab.dashboard import controls, show
from gowerlab.dashboard.views import lessons

show.title(
    "Lessons",
    "Five questions, each with one control to move. While a sample is loaded, the address of this"
    " page carries your settings, so it can be shared.",
)
controls.section(
    "lessons.view",
    {
        "Sex and age": lessons.sex_and_age,
        "One outlier": lessons.outlier,
        "Windows": lessons.windows,
        "Imputation": lessons.imputation,
        "A poor donor": lessons.poor_donor,
    },
)
