"""Spikes, traces and weights as NumPy arrays, and their forms for pandas and Neo."""

import importlib
from abc import ABC, abstractmethod
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from spikehelm import _engine

# Neo's units must be Quantities' own.
NEO_UNITS = {"": "dimensionless", "steps": "dimensionless"}


def optional_module(name: str, extra: str) -> ModuleType:
    try:
        return importlib.import_module(name)
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(
            f"this needs {error.name}; install it with: pip install {extra}", name=name
        ) from None


def data_frame(columns: dict[str, Any]) -> Any:
    return optional_module("pandas", "pandas").DataFrame(columns)


class Spikes(NamedTuple):
    """In order of time, and then of node id."""

    times_ms: NDArray[np.float64]
    node_ids: NDArray[np.int64]

    def to_pandas(self) -> Any:
        return data_frame({"node_id": self.node_ids, "time_ms": self.times_ms})


class Trace(NamedTuple):
    """One variable, with a row of `values` for each time and a column for each neuron."""

    times_ms: NDArray[np.float64]
    node_ids: NDArray[np.int64]
    values: NDArray[np.float32]
    unit: str

    def to_pandas(self) -> Any:
        table = optional_module("pandas", "pandas").DataFrame(self.values, self.times_ms, self.node_ids)
        return table.rename_axis(index="time_ms", columns="node_id")


class Weights(NamedTuple):
    """In order of source, target and delay."""

    sources: NDArray[np.int64]
    targets: NDArray[np.int64]
    weights: NDArray[np.float64]
    delays_ms: NDArray[np.float64]

    def to_pandas(self) -> Any:
        return data_frame(dict(zip(("source", "target", "weight", "delay_ms"), self, strict=True)))


def make_trace(
    times_ms: NDArray[np.float64], ids: NDArray[np.int64], values: NDArray[np.float32], unit: str
) -> Trace:
    return Trace(times_ms, ids, values.reshape(len(times_ms), len(ids)), unit)


def in_order(weights: Weights) -> Weights:
    order = np.lexsort((weights.delays_ms, weights.targets, weights.sources))
    return Weights(
        weights.sources[order], weights.targets[order], weights.weights[order], weights.delays_ms[order]
    )


class Results(ABC):
    """What a live simulation and a run folder have in common."""

    @property
    @abstractmethod
    def time_ms(self) -> float:
        """The model time that has been simulated."""

    @abstractmethod
    def spikes(self, population: str, start_ms: float | None = None, stop_ms: float | None = None) -> Spikes:
        """The spikes after `start_ms`, up to and including `stop_ms`."""

    @abstractmethod
    def trace(
        self, population: str, variable: str, start_ms: float | None = None, stop_ms: float | None = None
    ) -> Trace:
        """A variable of the recorded neurons, in the same span as for spikes()."""

    @abstractmethod
    def _node_ids(self) -> dict[str, NDArray[np.int64]]:
        """Those of each simulated node population."""

    @abstractmethod
    def _recorded_variables(self, population: str) -> list[str]: ...

    def potentials(
        self, population: str, start_ms: float | None = None, stop_ms: float | None = None
    ) -> Trace:
        """The membrane potentials of the recorded neurons, in mV."""
        return self.trace(population, "V_m", start_ms, stop_ms)

    def _select(self, target: str) -> dict[str, NDArray[np.int64]]:
        known = list(self._node_ids().items())
        return dict(
            known[i] for i in _engine.match_targets([name for name, _ in known], [True] * len(known), target)
        )

    def to_pandas(self, target: str = "all") -> Any:
        """The spikes of a population, an area or a pattern, as columns population, node_id and time_ms."""
        names = list(self._select(target))
        spikes = [self.spikes(name) for name in names]
        codes = np.repeat(np.arange(len(names)), [len(each.times_ms) for each in spikes])
        table = data_frame(
            {
                "population": optional_module("pandas", "pandas").Categorical.from_codes(codes, names),
                "node_id": np.concatenate([each.node_ids for each in spikes]),
                "time_ms": np.concatenate([each.times_ms for each in spikes]),
            }
        )
        return table.sort_values("time_ms", kind="stable", ignore_index=True)

    def to_neo(self, target: str = "all") -> Any:
        """A neo.Block of one segment, with a spike train for each neuron and a signal for each variable."""
        neo, ms = optional_module("neo", "neo"), optional_module("quantities", "neo").ms
        segment, trains = neo.Segment(), []
        for name, ids in self._select(target).items():
            times_ms, node_ids = self.spikes(name)
            order = np.argsort(node_ids, kind="stable")
            by_neuron = np.split(times_ms[order], np.searchsorted(node_ids[order], ids[1:]))
            for node_id, times in zip(ids.tolist(), by_neuron, strict=False):
                trains.append(neo.SpikeTrain(times, self.time_ms, "ms", population=name, node_id=node_id))
            for variable in self._recorded_variables(name):
                trace = self.trace(name, variable)
                if len(trace.times_ms) < 2:
                    continue
                period_ms = (trace.times_ms[-1] - trace.times_ms[0]) / (len(trace.times_ms) - 1)
                signal = neo.AnalogSignal(
                    trace.values,
                    NEO_UNITS.get(trace.unit, trace.unit),
                    t_start=trace.times_ms[0] * ms,
                    sampling_period=period_ms * ms,
                    name=variable,
                    population=name,
                    array_annotations={"node_id": trace.node_ids},
                )
                segment.analogsignals.append(signal)
        segment.spiketrains = trains
        block = neo.Block()
        block.segments.append(segment)
        return block
