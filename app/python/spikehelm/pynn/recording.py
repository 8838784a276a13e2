"""Takes spikes and traces from the simulation, for PyNN to put into Neo."""

from typing import Any

import numpy as np
from pyNN import errors, recording

from spikehelm.pynn.values import TOLERANCE, Indices, Reals
from spikehelm.simulation import Simulation

SPIKES = recording.Variable("spikes", None, None)


class Variables(list[Any]):
    """PyNN looks for a signal's name among them, and would otherwise drop the signals of earlier segments."""

    def __contains__(self, wanted: object) -> bool:
        return any(wanted in (each, each.name) for each in self)


class Recorder(recording.Recorder):
    def __init__(self, population: Any, file: Any = None) -> None:
        self._simulator = population._simulator
        super().__init__(population, file)
        self._chosen: dict[str, Indices] | None = None
        self._engine_stride = 1
        self._fetched: dict[str, Any] = {}

    def _record(self, variable: Any, new_ids: Any, sampling_interval: float | None = None) -> None:
        if sampling_interval is not None and variable != SPIKES:
            self.sampling_interval = sampling_interval
        if new_ids:
            self._reset()

    def _check_sampling_interval(self, sampling_interval: float | None) -> None:
        super()._check_sampling_interval(sampling_interval)
        steps = 1 if sampling_interval is None else sampling_interval / self._simulator.dt
        if not (steps > 0.5 and abs(steps - round(steps)) < TOLERANCE):
            raise errors.InvalidParameterValueError(
                f"the sampling_interval is {sampling_interval} ms, and must be a multiple of the timestep"
            )

    def _localize_variables(self, variables: Any, locations: Any) -> Any:
        names = self.population.celltype.recordable if variables == "all" else variables
        return Variables(super()._localize_variables(names, locations))

    def _reset(self) -> None:
        self._chosen = None
        self._simulator.changed = True

    def _indices(self, ids: Any) -> Indices:
        return np.fromiter(ids, np.int64, len(ids)) - int(self.population.first_id)

    def _by_variable(self) -> dict[str, Indices]:
        if self._chosen is None:
            self._chosen = {
                variable.name: self._indices(ids) for variable, ids in self.recorded.items() if ids
            }
        return self._chosen

    @property
    def records_spikes(self) -> bool:
        return "spikes" in self._by_variable()

    def traced(self) -> tuple[Indices, list[str]]:
        """The engine records the potential and the same other variables of every chosen neuron."""
        chosen = {name: neurons for name, neurons in self._by_variable().items() if name != "spikes"}
        names = [self.population.celltype.variables[name][0] for name in sorted(chosen) if name != "v"]
        return np.unique(np.concatenate([np.empty(0, np.int64), *chosen.values()])), names

    def choose_spikes(self, simulation: Simulation) -> None:
        simulation.keep_spikes(self.population.name, self._by_variable().get("spikes", np.empty(0, np.int64)))

    def _grid(self) -> tuple[int, int]:
        """The step of the first sample, and the steps between two."""
        dt = self._simulator.dt
        return round(float(self._recording_start_time) / dt), round(self.sampling_interval / dt)

    def tell(self, simulation: Simulation, begins: bool) -> None:
        """Call it whenever the simulation has taken a model."""
        self.choose_spikes(simulation)
        first, stride = self._grid()
        # A recording that begins between two samples is thinned out only when it is read.
        if (begins or stride != self._engine_stride) and (self._simulator.step - first) % stride == 0:
            if stride > 1 or self._engine_stride > 1:
                simulation.keep_traces(self.population.name, self.sampling_interval)
            self._engine_stride = stride

    def _live(self) -> Simulation | None:
        simulation: Simulation | None = self._simulator.live
        return (
            simulation
            if simulation is not None and self.population in self._simulator.translation.positions
            else None
        )

    def _fetch(self, variable: str) -> Any:
        """The engine's spikes or trace, or None if it has none."""
        if variable in self._fetched:
            return self._fetched[variable]
        if (simulation := self._live()) is None:
            return None
        if variable == "spikes":
            return simulation.spikes(self.population.name)
        name, _ = self.population.celltype.variables[variable]
        is_recorded = name in simulation.populations[self.population.name].recorded_variables
        return simulation.trace(self.population.name, name) if is_recorded else None

    def _get_current_segment(
        self, filter_ids: Any = None, variables: Any = "all", clear: bool = False
    ) -> Any:
        """All ranks must read in one order, and PyNN's is that of a set."""
        names = sorted(each.name for each in self.recorded if variables == "all" or each in variables)
        self._fetched = {name: self._fetch(name) for name in names}
        try:
            return super()._get_current_segment(filter_ids, variables, clear)
        finally:
            self._fetched = {}

    def _spikes(self, ids: Any) -> tuple[Indices, Reals]:
        if not ids or (spikes := self._fetch("spikes")) is None:
            return np.empty(0, np.int64), np.empty(0)
        times_ms, neurons = spikes
        wanted = np.zeros(self.population.size, bool)
        wanted[self._indices(ids)] = True
        return neurons[wanted[neurons]], times_ms[wanted[neurons]]

    def _get_spiketimes(self, ids: Any, clear: bool = False) -> tuple[Indices, Reals]:
        neurons, times_ms = self._spikes(ids)
        return neurons + int(self.population.first_id), times_ms

    def _local_count(self, variable: Any, filter_ids: Any = None) -> dict[int, int]:
        ids = sorted(self.filter_recorded(variable, filter_ids))
        counts = np.bincount(self._spikes(ids)[0], minlength=self.population.size)
        return dict(zip(map(int, ids), counts[self._indices(ids)].tolist(), strict=True))

    def _get_all_signals(self, variable: Any, ids: Any, clear: bool = False) -> tuple[Reals, None]:
        """A sample from before a cell was chosen is NaN."""
        first, stride = self._grid()
        signals = np.full((max(self._simulator.step - first, 0) // stride + 1, len(ids)), np.nan)
        if not ids or (trace := self._fetch(variable.name)) is None:
            return signals, None
        rows, between = np.divmod(
            np.rint(trace.times_ms / self._simulator.dt).astype(np.int64) - first, stride
        )
        on_grid = (between == 0) & (rows >= 0)
        _, wanted, found = np.intersect1d(
            self._indices(ids), trace.node_ids, assume_unique=True, return_indices=True
        )
        signals[np.ix_(rows[on_grid], wanted)] = trace.values[np.ix_(on_grid, found)]
        signals /= self.population.celltype.variables[variable.name][1]
        return signals, None

    def _clear_simulator(self) -> None:
        if (simulation := self._live()) is not None:
            simulation.forget(self.population.name)

    def get(self, *arguments: Any, **keywords: Any) -> Any:
        if not self._simulator.running and not list(self.cache):
            raise errors.NothingToWriteError(f"{self.population.label!r} has no data before run()")
        return super().get(*arguments, **keywords)

    def write(
        self, variables: Any, file: Any = None, gather: bool = False, *rest: Any, **keywords: Any
    ) -> None:
        super().write(variables, file, True, *rest, **keywords)  # every rank has all, so only one may write

    @property
    def metadata(self) -> dict[str, Any]:
        return {**super().metadata, "mpi_processes": self._simulator.ranks.size}
