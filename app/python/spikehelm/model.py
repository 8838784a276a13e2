"""A model as plain dicts, with the keys of a model file. Names, units and defaults are NEST's."""

import os
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from spikehelm import _engine
from spikehelm.errors import InputError

Section = dict[str, Any]


def normal(mean: float = 0, std: float = 1, *, min: float | None = None, max: float | None = None) -> Section:
    """A value outside the bounds is drawn again."""
    return {"normal": {"mean": mean, "std": std, "min": min, "max": max}}


def lognormal(
    mean: float = 0, std: float = 1, *, min: float | None = None, max: float | None = None
) -> Section:
    """The mean and the deviation are those of the logarithm."""
    return {"lognormal": {"mean": mean, "std": std, "min": min, "max": max}}


def uniform(min: float = 0, max: float = 1) -> Section:
    return {"uniform": {"min": min, "max": max}}


def as_indices(values: ArrayLike, what: str) -> NDArray[np.int64]:
    given = np.atleast_1d(np.asarray(values))
    is_whole = given.dtype.kind in "iu" or (
        given.dtype.kind == "f" and np.all((given % 1 == 0) & (abs(given) < 2**53))
    )
    if given.ndim != 1 or not is_whole:
        raise InputError(f"{what} must be a list of whole numbers")
    return np.ascontiguousarray(given, dtype=np.int64)


def as_reals(values: ArrayLike, count: int, what: str) -> NDArray[np.float64]:
    if hasattr(values, "units"):
        raise InputError(f"{what} has a unit of its own; give plain numbers, in ms, mV, pA, pF and nS")
    try:
        return np.array(np.broadcast_to(np.asarray(values, dtype=np.float64), (count,)))
    except (TypeError, ValueError):
        raise InputError(f"{what} must be one number, or a list of {count}") from None


class Synapses:
    """Synapses one by one. Neurons count from 0, and a weight or delay may be one number for all."""

    def __init__(
        self, sources: ArrayLike, targets: ArrayLike, weight: ArrayLike = 1.0, delay: ArrayLike = 1.0
    ) -> None:
        self.sources, self.targets = (
            as_indices(sources, "sources").copy(),
            as_indices(targets, "targets").copy(),
        )
        if len(self.sources) != len(self.targets):
            raise InputError(f"there are {len(self.sources)} sources and {len(self.targets)} targets")
        self.weights = as_reals(weight, len(self), "weight")
        self.delays_ms = as_reals(delay, len(self), "delay")
        # The engine has a copy, which a change in place would not reach.
        for column in self._columns():
            column.flags.writeable = False
        self._list = _engine.SynapseList(*self._columns())

    def __len__(self) -> int:
        return len(self.sources)

    def __reduce__(self) -> tuple[Any, ...]:
        return Synapses, self._columns()

    def __deepcopy__(self, memo: dict[int, Any]) -> "Synapses":
        return self

    def _columns(
        self,
    ) -> tuple[NDArray[np.int64], NDArray[np.int64], NDArray[np.float64], NDArray[np.float64]]:
        return self.sources, self.targets, self.weights, self.delays_ms


@dataclass
class Model:
    """Populations and projections. Their dicts may be changed at any time, for Simulation.update()."""

    name: str = "model"
    dt_ms: float = 0.1
    description: str | None = None
    duration_ms: float | None = None
    populations: dict[str, Section] = field(default_factory=dict, repr=False)
    projections: list[Section] = field(default_factory=list, repr=False)
    areas: dict[str, tuple[float, float, float]] = field(default_factory=dict, repr=False)  # positions in mm

    def add_population(
        self, name: str, size: int | None = None, neuron: str = "iaf_psc_exp", **keys: Any
    ) -> Section:
        """The keywords are those of a [[population]]: params, poisson, current, record_V_m and so on."""
        if name in self.populations:
            raise InputError(f"the model has a population {name!r} already")
        self.populations[name] = {"size": size, "neuron": neuron, **keys}
        return self.populations[name]

    def add_projection(
        self, source: str, target: str, rule: str | Synapses = "all_to_all", **keys: Any
    ) -> Section:
        """The keywords are those of a [[projection]]: indegree, weight, delay, synapse and so on."""
        self.projections.append({"source": source, "target": target, "rule": rule, **keys})
        return self.projections[-1]

    def check(self) -> None:
        """Raises the InputError that a Simulation of this model would."""
        _engine.check_model(self.document())

    def save(self, path: str | os.PathLike[str], force: bool = False) -> None:
        """Writes a .toml file for `spikehelm run`, with any tables beside it."""
        _engine.save_model(self.document(), path, force)

    def document(self) -> Section:
        """What a model file would hold."""
        return {
            "name": self.name,
            "description": self.description,
            "dt_ms": self.dt_ms,
            "duration_ms": self.duration_ms,
            "population": [{**keys, "name": name} for name, keys in self.populations.items()],
            "projection": [with_list(keys) for keys in self.projections],
            "area": [{"name": name, "position": position} for name, position in self.areas.items()],
        }


def with_list(projection: Section) -> Section:
    if isinstance(listed := projection.get("rule"), Synapses):
        return {**projection, "rule": "from_file", "file": listed._list}
    return projection
