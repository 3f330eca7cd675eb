"""Experiments: those of the three papers, repeated over seeds, and distances side by side."""

from gowerlab.studies.deletion import cibulkova
from gowerlab.studies.gaussian_data import gaussian
from gowerlab.studies.regressions import haron

__all__ = ["cibulkova", "gaussian", "haron"]
