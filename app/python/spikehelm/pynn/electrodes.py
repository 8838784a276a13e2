"""PyNN's current sources."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from pyNN import common, errors
from pyNN.parameters import ParameterSpace
from pyNN.standardmodels import electrodes

from spikehelm.model import Section
from spikehelm.pynn import simulator
from spikehelm.pynn.populations import Population, members
from spikehelm.pynn.unsupported import Unsupported
from spikehelm.pynn.values import THOUSAND, Indices, Reals, to_ms, to_steps

LAST_MS = 1e12


class CurrentSource:
    """Its values are plain numbers and arrays, in nA and ms."""

    default_parameters: dict[str, Any]

    def __init__(self, **parameters: Any) -> None:
        self._state = simulator.state
        self._values: dict[str, Any] = {}
        self._targets: dict[Population, list[Indices]] = {}
        self._is_recorded = False
        self._stretches: list[tuple[int, Reals]] = []  # of the record, each with its first step
        self.set_parameters(**{**self.default_parameters, **parameters})

    def get_parameters(self) -> dict[str, Any]:
        return dict(self.__dict__.get("_values", {}))

    @property
    def parameter_space(self) -> Any:
        return ParameterSpace(
            self._values, {name: type(value) for name, value in self.default_parameters.items()}
        )

    def set_parameters(self, copy: bool = True, **parameters: Any) -> None:
        """Takes effect from the next step on."""
        for name in parameters.keys() - self.default_parameters.keys():
            raise errors.NonExistentParameterError(name, type(self).__name__, self.default_parameters)
        schema = {name: type(value) for name, value in self.default_parameters.items()}
        given = ParameterSpace(parameters, schema, (1,), type(self)).evaluate(simplify=True).as_dict()
        values = dict(self._values)
        for name, value in given.items():
            one = value.flat[0] if isinstance(value, np.ndarray) else value
            values[name] = np.array(one.value, np.float64) if hasattr(one, "value") else float(one)
            if np.any(np.isnan(values[name])):
                raise errors.InvalidParameterValueError(
                    f"the {name} of a {type(self).__name__} cannot be NaN"
                )
        self._values = self._settle(self._state.share(values))
        self._state.changed = self._state.changed or bool(self._targets)

    def _settle(self, values: dict[str, Any]) -> dict[str, Any]:
        """Checks new values, and puts their times on the grid."""
        for name in ("start", "stop"):
            steps = to_steps(
                min(max(values[name], 0), LAST_MS), self._state.dt, f"the {name} of a current is"
            )
            values[name] = min(float(to_ms(steps, self._state.dt)), LAST_MS)
        return values

    def _window(self) -> Section:
        return {"start": self._values["start"], "stop": max(self._values["start"], self._values["stop"])}

    def section(self) -> Section:
        raise NotImplementedError

    def inject_into(self, cells: Any, location: Any = None) -> None:
        if location is not None:
            raise Unsupported("Spikehelm's neurons are points, so a current has no location")
        if isinstance(cells, common.BasePopulation | common.Assembly):
            chosen = [(each.whole, each.indices) for each in members(cells)]
        else:
            chosen = [(cell.parent, np.array([cell.parent.id_to_index(cell)])) for cell in cells]
        for population, _ in chosen:
            if not population.injectable:
                raise TypeError(f"{population.label!r} is a spike source, which takes no current")
            if population._simulator is not self._state:
                raise errors.ConnectionError(
                    "this current source and its cells are of different calls of setup()"
                )
        if chosen and not self._targets:
            self._state.current_sources.append(self)
        for population, indices in chosen:
            self._targets.setdefault(population, []).append(indices)
        self._state.changed = True

    def targets(self) -> Iterator[tuple[Population, Indices]]:
        """A cell that was given the current twice comes twice."""
        for population, parts in self._targets.items():
            neurons, times = np.unique(np.concatenate(parts), return_counts=True)
            for repeat in range(times.max()):
                yield population, neurons[times > repeat]

    def record(self) -> None:
        """Records the current, or the mean over its cells of a noisy one."""
        if not self._is_recorded:
            self._is_recorded = True
            self._stretches = [(0, np.full(self._state.step + 1, np.nan))]

    def keep_trace(self) -> None:
        """Call it before the simulation takes another model. The last sample is of the coming step."""
        state = self._state
        if not self._is_recorded or state.live is None or state.translation is None:
            return
        first = min(self._stretches[-1][0] + len(self._stretches[-1][1]) - 1, state.step)
        total, neurons = np.zeros(state.step - first + 1), 0
        for name, index, count in state.translation.currents.get(self, []):
            total += count * state.live._engine.current(name, index, first * state.dt, state.t)
            neurons += count
        self._stretches.append((first, total / max(neurons, 1) / THOUSAND))

    def _get_data(self) -> tuple[Reals, Reals]:
        if not self._is_recorded:
            raise errors.NothingToWriteError(
                f"this {type(self).__name__} is not recorded; call its record() before run()"
            )
        self.keep_trace()
        values = np.empty(self._state.step + 1)
        for first, stretch in self._stretches:
            values[first : first + len(stretch)] = stretch[: len(values[first:])]
        self._stretches = [(0, values.copy())]
        return to_ms(np.arange(len(values)), self._state.dt), values

    def start_again(self) -> None:
        self._stretches = [(0, np.full(1, np.nan))]


class DCSource(CurrentSource, electrodes.DCSource):
    def section(self) -> Section:
        return {"amplitude": self._values["amplitude"] * THOUSAND, **self._window()}


class ACSource(CurrentSource, electrodes.ACSource):
    def section(self) -> Section:
        frequency, phase = self._values["frequency"], self._values["phase"]
        amplitude, offset = self._values["amplitude"] * THOUSAND, self._values["offset"] * THOUSAND
        if frequency == 0:
            return {"amplitude": offset + amplitude * np.sin(np.radians(phase)), **self._window()}
        # PyNN's phase is that of the start, and the engine's that of time 0.
        phase -= 360 * (frequency * self._values["start"] / 1000 % 1)
        return {
            "amplitude": amplitude,
            "offset": offset,
            "frequency": frequency,
            "phase": phase,
            **self._window(),
        }


class NoisyCurrentSource(CurrentSource, electrodes.NoisyCurrentSource):
    def _settle(self, values: dict[str, Any]) -> dict[str, Any]:
        if not (values["dt"] > 0 and values["stdev"] >= 0):
            raise errors.InvalidParameterValueError(
                "a NoisyCurrentSource needs a dt above 0 and a stdev of 0 or more"
            )
        steps = max(float(to_steps(values["dt"], self._state.dt, "the dt of a noisy current is")), 1)
        return {**super()._settle(values), "dt": float(to_ms(steps, self._state.dt))}

    def section(self) -> Section:
        mean, stdev = self._values["mean"] * THOUSAND, self._values["stdev"] * THOUSAND
        noise = {"mean": mean, "std": stdev, "dt": self._values["dt"]} if stdev > 0 else {"amplitude": mean}
        return {**noise, **self._window()}


class StepCurrentSource(CurrentSource, electrodes.StepCurrentSource):
    _held = 0.0  # before the first of the times, which is what it gave when they were set

    def _settle(self, values: dict[str, Any]) -> dict[str, Any]:
        times = values["times"]
        if np.any(times < 0) or np.any(times > LAST_MS) or np.any(np.diff(times) <= 0):
            raise errors.InvalidParameterValueError(
                "the times of a StepCurrentSource must rise, and lie from 0 to 1e12 ms"
            )
        if (
            self._values
            and self._state.step > 0
            and len(self._values["times"]) == len(self._values["amplitudes"])
        ):
            passed = self._values["amplitudes"][self._values["times"] < self._state.t - self._state.dt / 2]
            self._held = float(passed[-1]) if len(passed) > 0 else self._held
        # A script may set the two lists one after the other.
        if len(times) != len(values["amplitudes"]):
            return values
        steps = to_steps(times, self._state.dt, "times of a step current are")
        is_last = np.diff(steps, append=np.inf) > 0
        return {"times": to_ms(steps[is_last], self._state.dt), "amplitudes": values["amplitudes"][is_last]}

    def section(self) -> Section:
        times, amplitudes = self._values["times"], self._values["amplitudes"]
        if len(times) != len(amplitudes):
            raise errors.InvalidDimensionsError(
                f"a StepCurrentSource has {len(times)} times and {len(amplitudes)} amplitudes"
            )
        if len(times) == 0 or times[0] > 0:
            times, amplitudes = np.append(0, times), np.append(self._held, amplitudes)
        return {"amplitude_times": times, "amplitude_values": amplitudes * THOUSAND}

    def start_again(self) -> None:
        super().start_again()
        self._held = 0.0
