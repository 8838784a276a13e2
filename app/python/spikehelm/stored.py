"""Reads a run folder."""

import json
import os
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from spikehelm import _engine
from spikehelm.errors import InputError, suggest
from spikehelm.results import Results, Spikes, Trace, Weights, in_order, make_trace

ROUNDING_MS = 1e-7  # of a sum of times; a step is at least 1e-4 ms


def span(times_ms: NDArray[np.float64], start_ms: float | None, stop_ms: float | None) -> slice:
    first, last = (
        None if ms is None else int(np.searchsorted(times_ms, ms + ROUNDING_MS)) for ms in (start_ms, stop_ms)
    )
    return slice(first, last)


class Run(Results):
    """The results in a run folder. Each file is read whole, and checked, when it is first needed."""

    def __init__(self, folder: str | os.PathLike[str]) -> None:
        self.folder = _engine.open_run(folder).absolute()
        self._traces: dict[str, dict[str, Trace]] = {}

    def __repr__(self) -> str:
        return f"<spikehelm.Run {str(self.folder)!r}>"

    @cached_property
    def report(self) -> dict[str, Any]:
        """The run's report.json."""
        path = self.folder / "report.json"
        if not path.exists():
            raise InputError(f"{self.folder}: this run has no report.json, because it has not finished")
        report: dict[str, Any] = json.loads(path.read_bytes())
        return report

    @property
    def time_ms(self) -> float:
        return round(float(self.report["warmup_ms"] + self.report["duration_ms"]), 9)

    @property
    def spike_digest(self) -> str:
        return str(self.report["spike_digest"])

    @cached_property
    def _spikes(self) -> dict[str, tuple[tuple[NDArray[np.float64], NDArray[np.int64]], NDArray[np.int64]]]:
        return _engine.read_spikes(self.folder)

    def spikes(self, population: str, start_ms: float | None = None, stop_ms: float | None = None) -> Spikes:
        if population not in self._spikes:
            raise InputError(
                f"{self.folder}: unknown population {population!r}; {suggest(population, self._spikes)}"
            )
        times_ms, node_ids = self._spikes[population][0]
        chosen = span(times_ms, start_ms, stop_ms)
        return Spikes(times_ms[chosen].copy(), node_ids[chosen].copy())

    def rate(self, target: str = "all", start_ms: float = 0, stop_ms: float | None = None) -> float:
        """The mean rate in spikes/s of a population, an area or a pattern. NaN for an empty span."""
        start_ms, stop_ms = max(start_ms, 0), self.time_ms if stop_ms is None else min(stop_ms, self.time_ms)
        chosen = self._select(target)
        spikes = sum(len(self.spikes(name, start_ms, stop_ms).times_ms) for name in chosen)
        neuron_ms = sum(map(len, chosen.values())) * (stop_ms - start_ms)
        return 1000 * spikes / neuron_ms if neuron_ms > 0 else float("nan")

    def _traces_of(self, variable: str) -> dict[str, Trace]:
        if variable not in self._traces:
            if variable not in (known := _engine.list_variables(self.folder)):
                raise InputError(
                    f"{self.folder}: this run has no file of {variable!r}; {suggest(variable, known)}"
                )
            found = _engine.read_traces(self.folder, variable)
            self._traces[variable] = {name: make_trace(*columns) for name, columns in found.items()}
        return self._traces[variable]

    def trace(
        self, population: str, variable: str, start_ms: float | None = None, stop_ms: float | None = None
    ) -> Trace:
        if population not in (traces := self._traces_of(variable)):
            raise InputError(
                f"{self.folder}: {variable} of {population!r} was not recorded; {suggest(population, traces)}"
            )
        whole = traces[population]
        rows = span(whole.times_ms, start_ms, stop_ms)
        return Trace(
            whole.times_ms[rows].copy(), whole.node_ids.copy(), whole.values[rows].copy(), whole.unit
        )

    def weights(self, source: str, target: str) -> Weights:
        """The weights from one population to another, if the run has saved them."""
        return in_order(Weights(*_engine.read_weights(self.folder, source, target)))

    def _node_ids(self) -> dict[str, NDArray[np.int64]]:
        return {name: ids for name, (_, ids) in self._spikes.items()}

    def _recorded_variables(self, population: str) -> list[str]:
        return [name for name in _engine.list_variables(self.folder) if population in self._traces_of(name)]


def load(folder: str | os.PathLike[str]) -> Run:
    """Opens a run folder, or one of its branches."""
    return Run(folder)
