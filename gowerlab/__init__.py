"""Distances on mixed-type data. `docs/library.md` describes every name here."""

from gowerlab.datasets.dataset import Dataset
from gowerlab.distances.categorical import CategoricalMeasure
from gowerlab.distances.dummy_coding import DummyCoding
from gowerlab.distances.gower import VARIANTS, Gower, KernelWindow, NeighbourWindow
from gowerlab.distances.matrices import cdist, pdist
from gowerlab.distances.neighbours import nearest
from gowerlab.errors import GowerLabError, GowerLabWarning
from gowerlab.variables.inference import infer_variables
from gowerlab.variables.types import Asymmetric, Binary, Nominal, Numeric, Ordinal
