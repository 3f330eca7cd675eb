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
from gowerlab.datasets.reading import read_dataset, read_table
from gowerlab.datasets.samples import load_sample
from gowerlab.distances.balance import balance_weights
from gowerlab.distances.contributions import contributions
from gowerlab.distances.parts import explain_pair
from gowerlab.imputation.gaps import make_gaps
from gowerlab.imputation.hotdeck import hotdeck
from gowerlab.imputation.methods import impute
