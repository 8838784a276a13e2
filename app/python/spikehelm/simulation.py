"""A simulation in this process, or in the processes of an MPI job."""

import atexit
import json
import operator
import os
import subprocess
import warnings
import weakref
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from spikehelm import _engine, programs, ranks
from spikehelm.errors import Error, InputError, SimulationError, applied, suggest
from spikehelm.model import Model, as_indices, as_reals
from spikehelm.options import run_words, with_keywords
from spikehelm.progress import Callback, Progress, is_seen, log
from spikehelm.results import Results, Spikes, Trace, Weights, in_order, make_trace

# By population and then variable: one value, or one for each neuron.
State = Mapping[str, Mapping[str, ArrayLike]]

RELAY_OPTIONS = ("listen", "catalyst_script", "paraview_live")

# A sweep would repeat the same notes, and most machines have no GPU.
_told = {"running on the CPU, because this machine has no NVIDIA driver"}


class Population(NamedTuple):
    size: int
    neuron: str
    node_population: str
    node_ids: NDArray[np.int64]
    recorded_variables: list[str]


class Simulation(Results):
    """A network that has been built, and that runs whenever run() is called.

    `model` is a Model, or whatever `spikehelm run` takes, and the keywords are that command's options, as in
    Simulation("cortex", scale=0.2, seed=1, threads=2). Files are written only if `out` names a run folder.

    Under mpirun, all ranks hold it together, make the same calls and get the same answers. `comm` chooses
    other ranks: an mpi4py communicator, or "self". `progress` turns the progress line on or off, or is a
    function that gets the model time about 20 times a second.
    """

    def __init__(
        self,
        model: Model | str | os.PathLike[str] | None = None,
        *,
        comm: Any = None,
        progress: bool | Callback | None = None,
        **options: Any,
    ) -> None:
        self._needs_closing = False
        if ranks.is_worker() and options.get("threads") is None:
            options["threads"] = 1  # the other workers have the other cores
        words = run_words(options)
        if isinstance(model, Model):
            words.append("model")
        elif isinstance(model, str | os.PathLike):
            words.append("./" * os.fspath(model).startswith("-") + os.fspath(model))
        elif model is not None or not options.get("resume"):
            raise TypeError(
                f"the model is {model!r}, and must be a Model, a built-in model's name or a file's path"
            )
        needs_relay = any(map(options.get, RELAY_OPTIONS))
        relay = programs.require_program("spikehelm-relay", "Watching a run") if needs_relay else ""

        self._ranks = ranks.choose_ranks(comm)
        shows = is_seen() and not ranks.is_worker() if progress is None else progress is True
        self._progress = Progress(shows and self.rank == 0, progress if callable(progress) else None)
        try:
            document = model.document() if isinstance(model, Model) else None
            self._engine = _engine.Simulation(words, document, self._ranks, relay, self._progress)
        except InputError as error:
            raise InputError(with_keywords(str(error))) from None
        finally:
            self._progress.end([])
        self._report: dict[str, Any] | None = None
        self._description: dict[str, Any] | None = None
        self._windows: list[subprocess.Popen[bytes]] = []
        self._end_ms: float | None = self._describe()["end_ms"]
        self._needs_closing = needs_relay or self.folder is not None
        _open[id(self)] = self
        self._tell_notes()

    def _tell_notes(self) -> None:
        for note in self.notes if self.rank == 0 else []:
            if note not in _told:
                _told.add(note)
                log.warning("note: %s", note)

    def _describe(self) -> dict[str, Any]:
        if self._description is None:
            self._description = self._engine.describe()
            self._populations = {
                name: Population(
                    size, neuron, nodes, np.array(ids, np.int64) if ids else np.arange(size), recorded
                )
                for name, nodes, neuron, size, ids, recorded in self._description.pop("populations")
            }
        return self._description

    def __repr__(self) -> str:
        return f"<spikehelm.Simulation {self._describe()['name']!r} at {self.time_ms:g} ms>"

    def __reduce__(self) -> tuple[Any, ...]:
        raise TypeError(
            "a Simulation cannot be copied or sent to another process; send its Model, or its results"
        )

    @property
    def time_ms(self) -> float:
        return self._engine.time_ms

    @property
    def dt_ms(self) -> float:
        return float(self._describe()["dt_ms"])

    @property
    def spike_digest(self) -> str:
        """A hash of all spikes so far, as `spikehelm run` prints it."""
        return self._engine.digest()

    @property
    def populations(self) -> Mapping[str, Population]:
        self._describe()
        return self._populations

    @property
    def notes(self) -> list[str]:
        """What the model's reader and the back end have ignored or assumed."""
        return list(self._describe()["notes"])

    @property
    def folder(self) -> Path | None:
        """The run folder, if `out` has named one."""
        folder: Path | None = self._describe()["folder"]
        return folder

    @property
    def rank(self) -> int:
        return self._ranks.rank

    @property
    def ranks(self) -> int:
        return self._ranks.size

    def run(self, duration_ms: float | None = None) -> float:
        """Runs for so long, and returns the model time. After Ctrl-C, the simulation can go on where it was.

        Without a duration it runs as long as `spikehelm run` would: until it is stopped, if it listens.
        """
        duration_ms = None if duration_ms is None else float(duration_ms)
        now_ms = self._engine.time_ms
        end_ms = self._end_ms if duration_ms is None else now_ms + duration_ms
        self._progress.begin(now_ms, end_ms)
        try:
            ended_by = self._engine.run(duration_ms)
        finally:
            self._progress.end(self._engine.take_warnings())
        if ended_by in ("fault", "memory"):
            cause = "not enough memory: " * (ended_by == "memory") + self._engine.trouble()
            raise SimulationError(f"{cause}. The results are whole up to {self.time_ms:g} ms")
        if ended_by and duration_ms is not None and self.time_ms < now_ms + duration_ms - self.dt_ms / 2:
            message = f"the run has ended at {self.time_ms:g} ms, before {end_ms:g} ms, by its {ended_by}"
            warnings.warn(message, RuntimeWarning, stacklevel=2)
        return self._engine.time_ms

    def interrupt(self) -> None:
        """Makes a run() return early. Another thread or a `progress` function may call it."""
        self._engine.interrupt()

    def steer(self, command: str) -> dict[str, Any]:
        """Carries out a steering command now, and returns its outcome. Raises Refused if it cannot."""
        return applied(json.loads(self._engine.steer(command)))

    def rewind(self, time_ms: float) -> dict[str, Any]:
        """Returns to an earlier time, and undoes the commands given since."""
        return self.steer(f"rewind {float(time_ms)!r}")

    def update(self, model: Model | None = None, state: State | None = None) -> None:
        """Goes on with a changed model, with other values of state variables, or with both.

        Neurons and plastic synapses keep their state. A NaN in `state` leaves that neuron as it is.
        """
        self._revise(model, None, state, restarts=False)

    def reset(self, model: Model | None = None, state: State | None = None, seed: int | None = None) -> None:
        """Starts again at time 0, with no command in force and nothing recorded."""
        if seed is not None and not 0 <= operator.index(seed) < 2**64:
            raise InputError(f"the seed is {seed}, and must be a whole number from 0 to {2**64 - 1}")
        self._revise(model, seed, state, restarts=True)

    def _revise(self, model: Model | None, seed: int | None, state: State | None, restarts: bool) -> None:
        states = [
            (name, variable, as_reals(values, self._size_of(name, model), f"{variable} of {name!r}"))
            for name, variables in (state or {}).items()
            for variable, values in variables.items()
        ]
        if model is None:
            self._engine.revise_state(seed, states, restarts)
        else:
            self._description = None
            self._engine.revise(model.document(), seed, states, restarts)

    def _size_of(self, population: str, model: Model | None) -> int:
        if population in self.populations:
            return self.populations[population].size
        if model is not None and model.populations.get(population, {}).get("size") is not None:
            return int(model.populations[population]["size"])
        raise InputError(f"unknown population {population!r}; {suggest(population, self.populations)}")

    def spikes(self, population: str, start_ms: float | None = None, stop_ms: float | None = None) -> Spikes:
        return Spikes(*self._engine.spikes(population, start_ms, stop_ms))

    def rate(self, target: str = "all", start_ms: float = 0, stop_ms: float | None = None) -> float:
        """The mean rate in spikes/s of a population, an area or a pattern. NaN for an empty span."""
        return self._engine.rate(target, start_ms, stop_ms)

    def trace(
        self, population: str, variable: str, start_ms: float | None = None, stop_ms: float | None = None
    ) -> Trace:
        parts = [
            make_trace(*columns) for columns in self._engine.traces(population, variable, start_ms, stop_ms)
        ]
        if len(parts) == 1:
            return parts[0]
        if any(not np.array_equal(part.times_ms, parts[0].times_ms) for part in parts):
            raise InputError(f"the parts of {population!r} are recorded at different times; ask for each")
        node_ids = np.concatenate([part.node_ids for part in parts])
        order = np.argsort(node_ids)
        return Trace(
            parts[0].times_ms,
            node_ids[order],
            np.hstack([part.values for part in parts])[:, order],
            parts[0].unit,
        )

    def state(self, population: str, variable: str = "V_m") -> NDArray[np.float64]:
        """The present value of a state variable in every neuron, whether or not it is recorded."""
        return self._engine.state(population, variable)

    def weights(self, source: str, target: str) -> Weights:
        """The present synapses of all projections from one population to another."""
        return in_order(Weights(*self._engine.synapses(self._engine.find_projections(source, target))))

    def keep_spikes(self, target: str, node_ids: ArrayLike | None = None) -> None:
        """From now on, memory holds the spikes of these neurons of the target, or of all of them."""
        self._engine.keep_spikes(target, None if node_ids is None else as_indices(node_ids, "node_ids"))

    def keep_traces(self, target: str, interval_ms: float) -> None:
        """Drops the target's traces so far. From now on, memory holds them at this interval."""
        self._engine.forget(target, interval_ms)

    def forget(self, target: str = "all") -> None:
        """Frees the memory of the spikes and traces so far. A run folder keeps them."""
        self._engine.forget(target, None)

    def _node_ids(self) -> dict[str, NDArray[np.int64]]:
        parts: dict[str, list[NDArray[np.int64]]] = {}
        for each in self.populations.values():
            if each.neuron != "spike_source":
                parts.setdefault(each.node_population, []).append(each.node_ids)
        return {name: np.sort(np.concatenate(ids)) for name, ids in parts.items()}

    def _recorded_variables(self, population: str) -> list[str]:
        parts = [
            each.recorded_variables
            for each in self.populations.values()
            if each.node_population == population
        ]
        return [name for name in max(parts, key=len) if all(name in names for names in parts if names)]

    def listen(self) -> Path:
        """Lets viewers attach, and returns the folder for attach(), `spikehelm view` and `steer`."""
        folder = self._engine.listen(programs.require_program("spikehelm-relay", "Watching a run"))
        self._needs_closing = True
        if self.rank == 0:
            programs.wait_for_relay(folder)
        return folder

    def view(self, paused: bool = False, **options: Any) -> None:
        """Opens the window, with the options of `spikehelm view` as keywords. It stays open after the script.

        If `paused`, the next run() waits until Resume is pressed.
        """
        program = programs.find_window()
        folder = self.listen()
        if paused:
            self.steer("pause")
        problem = ""
        if self.rank == 0:
            try:
                self._windows.append(programs.open_window(program, folder, options))
            except SimulationError as error:
                problem = str(error)
        if problem := ranks.share(self._ranks, problem):
            if paused:
                self.steer("resume")
            raise SimulationError(problem)

    def close(self) -> dict[str, Any]:
        """Ends the run, completes its folder, and returns its report. The results can still be read."""
        self._needs_closing = False
        if self._report is None:
            self._report = json.loads(self._engine.finish())
            del self._report["commands"]  # only a run folder keeps them
        return self._report

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        if kind is None:
            self.close()
        elif self.ranks == 1:  # after an exception, other ranks may be anywhere
            self._close_if_needed()

    def _close_if_needed(self) -> None:
        if self._needs_closing and self._engine.is_of_this_process:
            self.close()

    def __del__(self) -> None:
        self._close_if_needed()


# In the order of their making, which is the same on all ranks.
_open: weakref.WeakValueDictionary[int, Simulation] = weakref.WeakValueDictionary()


@atexit.register
def _close_all() -> None:
    ranks.abort_if_failed()
    for simulation in list(_open.values()):
        simulation.interrupt()
        try:
            simulation._close_if_needed()
        except Error as error:
            programs.say(f"spikehelm: {error}")
    ranks.leave_job()
