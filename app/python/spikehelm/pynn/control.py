"""The functions that set a simulation up, run it and end it."""

from typing import Any

from pyNN import common, random
from pyNN.connectors import FixedProbabilityConnector
from pyNN.recording import get_io

from spikehelm.pynn import simulator
from spikehelm.pynn.populations import Population
from spikehelm.pynn.projections import Projection
from spikehelm.pynn.synapses import StaticSynapse
from spikehelm.simulation import Simulation

__all__ = [
    "NativeRNG",
    "connect",
    "create",
    "end",
    "get_current_time",
    "get_max_delay",
    "get_min_delay",
    "get_simulation",
    "get_time_step",
    "initialize",
    "num_processes",
    "rank",
    "record",
    "record_gsyn",
    "record_v",
    "reset",
    "run",
    "run_for",
    "run_until",
    "set",
    "setup",
    "simulator",
]


class NativeRNG(random.NumpyRNG):
    """The engine draws the standard connectors for any generator, so this one is NumPy's."""


def setup(timestep: float = 0.1, min_delay: float | str = "auto", **extra_params: Any) -> int:
    """Begins a new network, and returns this process's rank.

    Beside PyNN's own, it takes the keywords of spikehelm.Simulation, `rng_seed`, `view` (True or "paused")
    and `native_connectors`. It passes over those of other simulators.
    """
    common.setup(timestep, min_delay, **extra_params)
    simulator.begin(timestep, min_delay, **extra_params)
    return rank()


def end(compatible_output: bool = True) -> None:
    """Writes the files that record() has named, and ends the run. The recorded data can still be read."""
    state = simulator.state
    files, state.write_on_end = state.write_on_end, []
    for population, variables, filename in files:
        population.write_data(get_io(filename), variables)
    state.close()


def get_simulation() -> Simulation:
    """Builds the network as it stands, and returns its simulation, which can be steered and watched."""
    return simulator.state.prepare()[0]


def num_processes() -> int:
    return simulator.state.ranks.size


def rank() -> int:
    return simulator.state.ranks.rank


def record_v(source: Any, filename: str) -> None:
    record(["v"], source, filename)


def record_gsyn(source: Any, filename: str) -> None:
    record(["gsyn_exc", "gsyn_inh"], source, filename)


run, run_until = common.build_run(simulator)
run_for = run
reset = common.build_reset(simulator)
get_current_time, get_time_step, get_min_delay, get_max_delay, _, _ = common.build_state_queries(simulator)
create = common.build_create(Population)
connect = common.build_connect(Projection, FixedProbabilityConnector, StaticSynapse)
record = common.build_record(simulator)
initialize = common.initialize
set = common.set
