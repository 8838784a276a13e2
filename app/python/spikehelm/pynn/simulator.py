"""The state of one setup(): the network that a script has described so far, and its simulation."""

import gc
import os
import re
import sys
import warnings
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
from pyNN import common
from pyNN.errors import InvalidParameterValueError, RoundingWarning

from spikehelm import programs, ranks
from spikehelm.errors import InputError
from spikehelm.options import TAKES_VALUE, run_words
from spikehelm.pynn.translation import Translation, translate
from spikehelm.pynn.values import engine_name, to_ms, to_steps
from spikehelm.simulation import Simulation

if TYPE_CHECKING:
    from spikehelm.pynn.electrodes import CurrentSource
    from spikehelm.pynn.populations import Population
    from spikehelm.pynn.projections import Projection

Shared = TypeVar("Shared")

# The script decides these.
NO_OPTIONS = {
    "duration",
    "warmup",
    "scale",
    "indegree_scale",
    "resume",
    "record",
    "record_voltage",
    "record_variable",
}
SEED_NAMES = ("seed", "rng_seed", "grng_seed")

_has_built = False


def script_name() -> str:
    path = Path(sys.argv[0] if sys.argv else "")
    return path.stem if path.suffix == ".py" and "ipykernel" not in sys.modules else "PyNN"


class ScriptSimulation(Simulation):
    def _tell_notes(self) -> None:
        """They are about the translation, and the back end has its own warnings."""


class Recorders(list[Any]):
    """In place of PyNN's set, whose order would differ between ranks."""

    add = list.append


class State(common.control.BaseState):
    name = "Spikehelm"

    # Every rank holds all cells and gets all results, so PyNN has nothing to gather.
    num_processes = 1

    def __init__(self, dt: float = 0.1, min_delay: float | str = "auto", **given: Any) -> None:
        super().__init__()
        if not 1e-4 <= dt <= 10:
            raise InvalidParameterValueError(f"the timestep is {dt}, and must be from 0.0001 to 10 ms")
        self.dt = float(dt)
        self._min_delay, self._max_delay = min_delay, given.get("max_delay", "auto")
        self.seed = int(next((given[name] for name in SEED_NAMES if given.get(name) is not None), 1))
        self.native_connectors = bool(given.get("native_connectors", True))
        self.view = given.get("view", os.environ.get("SPIKEHELM_VIEW", ""))
        if self.view not in (True, False, None, "", "0", "1", "paused"):
            raise InvalidParameterValueError(f"view is {self.view!r}, and must be True, False or 'paused'")
        if self.has_window:
            programs.find_window()
        self.options = {
            name: value for name, value in given.items() if name in TAKES_VALUE and name not in SEED_NAMES
        }
        if refused := sorted(NO_OPTIONS.intersection(self.options)):
            raise InvalidParameterValueError(
                f"setup() takes no {refused[0]}, which a PyNN script decides by itself"
            )
        run_words(self.options)
        self._keywords = {name: given.get(name) for name in ("comm", "progress")}
        self.label = engine_name(given.get("label", script_name()), set())
        self.ranks = ranks.choose_ranks(given.get("comm"))
        self.mpi_rank = self.ranks.rank

        self.populations: list[Population] = []
        self.projections: list[Projection] = []
        self.current_sources: list[CurrentSource] = []
        self.recorders = Recorders()
        self.cells = 0
        self.segment_counter = 0
        self.simulation: Simulation | None = None
        self.translation: Translation | None = None  # of the model that the simulation has
        self.changed = True
        self._restarts = True  # whether the simulation has yet to go to time 0

    @property
    def state(self) -> "State":
        """An object keeps its State as PyNN's `_simulator`, so that its data outlast the next setup()."""
        return self

    @property
    def has_window(self) -> bool:
        return self.view in (True, "1", "paused")

    @property
    def t(self) -> float:
        return 0.0 if self.simulation is None or self._restarts else self.simulation.time_ms

    @property
    def step(self) -> int:
        return round(self.t / self.dt)

    @property
    def live(self) -> Simulation | None:
        """The simulation, if it has the present segment."""
        return None if self._restarts else self.simulation

    @property
    def default_delay(self) -> float:
        return self.dt if self._min_delay == "auto" else float(self._min_delay)

    def _delays(self) -> list[float]:
        return [delay for projection in self.projections for delay in projection.delay_range()] or [self.dt]

    @property
    def min_delay(self) -> float:
        return min(self._delays()) if self._min_delay == "auto" else float(self._min_delay)

    @property
    def max_delay(self) -> float:
        return max(self._delays()) if self._max_delay == "auto" else float(self._max_delay)

    def share(self, value: Shared) -> Shared:
        """Rank 0's value. A generator without a seed gives each rank other numbers."""
        return ranks.share(self.ranks, value)

    def noise_seed(self, *keys: int) -> np.random.SeedSequence:
        """Each segment has its own noise."""
        return np.random.SeedSequence(self.seed, spawn_key=(self.segment_counter, *keys))

    def reset(self) -> None:
        self.running = False
        self.segment_counter += 1
        self.changed = self._restarts = True
        parts: list[Any] = [*self.populations, *self.projections, *self.current_sources]
        for each in parts:
            each.start_again()

    def run_until(self, time_point: float) -> None:
        if not np.isfinite(time_point):
            raise ValueError(f"cannot run until {time_point} ms")
        last = int(to_steps(time_point, self.dt, "the end of a run is", upwards=True))
        while True:
            simulation, horizon = self.prepare()
            self.running = True
            if (steps := min(last, horizon) - self.step) <= 0:
                return
            for recorder in self.recorders:
                recorder.clear_flag = False  # or else reset() would drop what this run records
            reached = self.step + steps
            simulation.run(to_ms(steps, self.dt))
            if self.step < reached or self.step >= last:
                return

    def prepare(self) -> tuple[Simulation, int]:
        """Brings the simulation up to date, and also gives the step up to which it has its input."""
        if self.simulation and self.translation and not self.changed and self.step < self.translation.horizon:
            return self.simulation, self.translation.horizon
        translation = translate(self, None if self._restarts else self.translation, self.translation)
        for source in self.current_sources:
            source.keep_trace()
        try:
            simulation = self._hand_over(translation)
        except InputError as error:
            raise InvalidParameterValueError(self._in_pynn_names(str(error))) from None
        began = self._restarts
        self.simulation, self.translation, self.changed, self._restarts = (
            simulation,
            translation,
            False,
            False,
        )
        for population in translation.populations:
            population.pending_state.clear()
            population.recorder.tell(simulation, began)
        return simulation, translation.horizon

    def _hand_over(self, translation: Translation) -> Simulation:
        seed = (
            int(self.noise_seed().generate_state(1, np.uint64)[0]) if self.segment_counter > 0 else self.seed
        )
        if self.simulation is not None and self.translation is not None:
            # The spikes of the present step are kept or not as soon as the model arrives.
            for population in self.translation.populations:
                population.recorder.choose_spikes(self.simulation)
            if not self._restarts:
                self.simulation.update(translation.model, translation.state)
                return self.simulation
            try:
                self.simulation.reset(translation.model, translation.state, seed)
                return self.simulation
            except InputError:
                translation.model.check()
            self.close()
            self.simulation = None
        return self._build(translation, seed)

    def _build(self, translation: Translation, seed: int) -> Simulation:
        global _has_built
        if _has_built:
            gc.collect()  # PyNN's objects refer to each other, so only this frees an earlier network
        _has_built = True
        options = dict(self.options)
        if options.get("out") is not None and self.translation is not None:
            options["out"] = f"{os.fspath(options['out']).rstrip('/')}-{self.segment_counter}"
        simulation = ScriptSimulation(translation.model, seed=seed, **self._keywords, **options)
        if translation.state:
            simulation.reset(state=translation.state)
        if self.has_window:
            simulation.view(paused=self.view == "paused")
        return simulation

    def _in_pynn_names(self, message: str) -> str:
        names = {
            name: own
            for population in self.populations
            for table in ("parameters", "variables")
            for own, (name, _) in getattr(population.celltype, table, {}).items()
        }
        found = {
            name: names[name]
            for name in re.findall(r"\w+", message)
            if len(name) > 1 and names.get(name, name) != name
        }
        if not found:
            return message
        return (
            f"{message} ("
            + ", ".join(f"{name} is PyNN's {own}" for name, own in found.items())
            + "; the units are mV, ms, pA, pF and nS)"
        )

    def close(self) -> None:
        if self.simulation is not None:
            self.simulation.close()


def begin(dt: float, min_delay: float | str, **given: Any) -> None:
    global state
    next_state = State(dt, min_delay, **given)
    if given.get("spike_precision") == "off_grid":
        warnings.warn(
            "Spikehelm's spikes lie on the grid of its steps, so 'off_grid' has no effect", RoundingWarning, 3
        )
    state.close()
    state = next_state


state = State(comm="self", view=False)
