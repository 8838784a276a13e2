"""Spikehelm as a back end of PyNN 0.13. It also answers to the name pyNN.spikehelm."""

from spikehelm.results import optional_module

optional_module("pyNN", '"PyNN>=0.13,<0.14"')

# ruff: noqa: E402, F401, F403
from pyNN import errors, random, space
from pyNN.connectors import (
    AllToAllConnector,
    ArrayConnector,
    CloneConnector,
    CSAConnector,
    DisplacementDependentProbabilityConnector,
    DistanceDependentProbabilityConnector,
    FixedNumberPostConnector,
    FixedNumberPreConnector,
    FixedProbabilityConnector,
    FixedTotalNumberConnector,
    FromFileConnector,
    FromListConnector,
    IndexBasedProbabilityConnector,
    OneToOneConnector,
    SmallWorldConnector,
)
from pyNN.network import Network
from pyNN.random import GSLRNG, NumpyRNG, RandomDistribution
from pyNN.space import Space

from spikehelm.pynn.cells import *
from spikehelm.pynn.control import *
from spikehelm.pynn.electrodes import ACSource, DCSource, NoisyCurrentSource, StepCurrentSource
from spikehelm.pynn.populations import Assembly, Population, PopulationView
from spikehelm.pynn.projections import Projection
from spikehelm.pynn.synapses import *
from spikehelm.pynn.unsupported import *

__all__ = [
    name
    for name, value in list(globals().items())
    if not name.startswith("_")
    and name != "optional_module"
    and not getattr(value, "__name__", "").startswith(__name__)
]
