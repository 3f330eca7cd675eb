from .deletion import cibulkova as cibulkova
from .gaussian_data import gaussian as gaussian
from .regressions import haron as haron
