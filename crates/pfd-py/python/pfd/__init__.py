"""Multi-agent performative prediction: agents learn one model while their users react to it.

>>> import pfd
>>> pfd.analyze("gaussian").theta.round(6)
array([100.])
"""

from importlib.metadata import version

from pfd._analysis import Analysis
from pfd._dataset import Dataset, dataset
from pfd._experiment import analyze, load, run
from pfd._model import Model
from pfd._native import Round
from pfd._result import Result
from pfd._run import Run
from pfd._sensitivity import SensitivityEstimate, estimate_sensitivity
from pfd._world import Stepwise
from pfd.errors import Error, ExperimentWarning, InputError, OutputWarning

__version__ = version("pfd")

__all__ = [
    "Analysis",
    "Dataset",
    "Error",
    "ExperimentWarning",
    "InputError",
    "Model",
    "OutputWarning",
    "Result",
    "Round",
    "Run",
    "SensitivityEstimate",
    "Stepwise",
    "analyze",
    "dataset",
    "estimate_sensitivity",
    "load",
    "run",
]
