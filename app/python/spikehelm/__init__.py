"""Spikehelm: spiking-network simulations that can be watched and steered while they run."""

from spikehelm._engine import version as __version__
from spikehelm.attached import Engine, Frame, attach
from spikehelm.errors import Error, InputError, MissingProgram, Refused, SimulationError
from spikehelm.model import Model, Synapses, lognormal, normal, uniform
from spikehelm.results import Spikes, Trace, Weights
from spikehelm.simulation import Population, Simulation
from spikehelm.stored import Run, load

__all__ = [
    "Engine",
    "Error",
    "Frame",
    "InputError",
    "MissingProgram",
    "Model",
    "Population",
    "Refused",
    "Run",
    "Simulation",
    "SimulationError",
    "Spikes",
    "Synapses",
    "Trace",
    "Weights",
    "__version__",
    "attach",
    "load",
    "lognormal",
    "normal",
    "uniform",
]
