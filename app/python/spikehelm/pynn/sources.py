"""The spikes of PyNN's spike sources. Times in this module are in steps."""

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING

import numpy as np
from pyNN.errors import InvalidParameterValueError

from spikehelm.model import Section
from spikehelm.pynn import cells
from spikehelm.pynn.values import TOLERANCE, Indices, Reals, simplest, to_ms, to_steps

if TYPE_CHECKING:
    from spikehelm.pynn.populations import Population
    from spikehelm.pynn.projections import Projection

Rates = list[tuple[int, float]]  # in Hz; each holds for the spikes from its step on

NEVER = 2**62
ENDLESS_MS = 1e10  # PyNN's default duration

# Trains are drawn in blocks that double in length, so that both short and long runs are cheap.
FIRST_BLOCK_SPIKES, LARGEST_BLOCK_SPIKES = 100_000, 2_000_000
BLOCK_AFTER_CHANGE_MS = 100


def spike_table(neurons: Indices, steps: Reals, dt_ms: float) -> Section:
    return {"neuron": "spike_source", "spikes": np.column_stack([neurons, to_ms(steps, dt_ms)])}


class Source(ABC):
    horizon = NEVER  # the last step that section() covers

    def __init__(self, population: "Population") -> None:
        self.population = population
        self.state = population._simulator

    @abstractmethod
    def check(self, name: str, values: Reals) -> None:
        """Raises InvalidParameterValueError before the population takes these values."""

    @abstractmethod
    def change(self, neurons: Indices) -> None:
        """Their parameters have been set."""

    @abstractmethod
    def start_again(self) -> None: ...

    @abstractmethod
    def section(self) -> Section: ...


class ArraySource(Source):
    _section: Section | None = None

    def check(self, name: str, values: Reals) -> None:
        for times in {id(each): np.asarray(each.value, np.float64) for each in values}.values():
            if times.ndim != 1 or not np.all((times >= 0) & (times <= 1e12)) or np.any(np.diff(times) < 0):
                raise InvalidParameterValueError(
                    f"the spike_times of {self.population.label!r} must be a list in ascending order, "
                    "from 0 to 1e12 ms"
                )

    def change(self, neurons: Indices) -> None:
        self._section = None

    def start_again(self) -> None:
        pass

    def section(self) -> Section:
        if self._section is None:
            trains = [each.value for each in self.population.parameters["spike_times"]]
            what = f"spike times of {self.population.label!r} are"
            steps = to_steps(np.concatenate(trains), self.state.dt, what, upwards=True)
            neurons = np.repeat(np.arange(len(trains)), list(map(len, trains)))
            self._section = spike_table(neurons, steps, self.state.dt)
        return self._section


class RenewalSource(Source):
    """Each interval is a dead time and a gamma variate. Dividing a run does not change the draws."""

    def __init__(self, population: "Population") -> None:
        super().__init__(population)
        self.start_again()

    def check(self, name: str, values: Reals) -> None:
        is_sound = values > 0 if name == "alpha" else values >= 0
        if not np.all(is_sound & (np.isfinite(values) | (name == "duration"))):
            lowest = "above 0" if name == "alpha" else "0 or more"
            raise InvalidParameterValueError(f"the {name} of {self.population.label!r} must be {lowest}")

    def start_again(self) -> None:
        self._random: np.random.Generator | None = None
        self._neurons, self._times = np.empty(0, np.int64), np.empty(0)  # of the spikes that have been drawn
        self._drawn_until = np.zeros(self.population.size)
        self._last_sent = np.full(self.population.size, -np.inf)
        self._changed = np.ones(self.population.size, bool)
        self._block = 0
        self.horizon = NEVER

    def change(self, neurons: Indices) -> None:
        self._changed[neurons] = True

    def _intervals(self) -> tuple[Reals, Reals, Reals]:
        """The dead time, and the shape and scale of the rest. The scale is infinite for a silent neuron."""
        given, steps_a_second = self.population.parameters, 1000 / self.state.dt
        none, one = np.zeros(self.population.size), np.ones(self.population.size)
        with np.errstate(divide="ignore", over="ignore"):
            if "alpha" in given:
                return none, given["alpha"], steps_a_second / given["beta"]
            dead = given.get("tau_refrac", none) / self.state.dt
            scale = steps_a_second / given["rate"] - dead
        if np.any(scale < 0):
            raise InvalidParameterValueError(
                f"the rate of {self.population.label!r} is too high for its tau_refrac"
            )
        return dead, one, scale

    def _window(self) -> tuple[Reals, Reals]:
        given = self.population.parameters
        return given["start"] / self.state.dt, (given["start"] + given["duration"]) / self.state.dt

    def _add(self, neurons: Indices, times: Reals) -> None:
        kept = times <= self._window()[1][neurons]
        self._neurons, self._times = (
            np.append(self._neurons, neurons[kept]),
            np.append(self._times, times[kept]),
        )

    def _begin(self, neurons: Indices, now: int, random: np.random.Generator) -> None:
        """A train begins as if it had always been running, so its rate is right from the start."""
        dead, shape, scale = (each[neurons] for each in self._intervals())
        start, next_spike = np.maximum(self._window()[0][neurons], now), self._drawn_until[neurons]
        # One that is running keeps its dead time. Any other gets a last spike that was never sent.
        is_running = (start == now) & (next_spike > now) & np.isfinite(next_spike)
        age = random.random(len(neurons)) * (dead + shape * scale)
        last = np.where(is_running, np.minimum(self._last_sent[neurons], now), start - age)
        self._last_sent[neurons] = last
        first = np.maximum(start, last + dead) + random.random(len(neurons)) * random.gamma(shape + 1) * scale
        self._drawn_until[neurons] = first
        self._add(neurons[np.isfinite(first)], first[np.isfinite(first)])

    def _draw_until(self, last: int, random: np.random.Generator) -> None:
        dead, shape, scale = self._intervals()
        ends = np.minimum(self._window()[1], last)
        while len(behind := np.flatnonzero(self._drawn_until <= ends)) > 0:
            missing = (ends - self._drawn_until)[behind] / (dead + shape * scale)[behind]
            count = int(min(np.median(missing), missing.mean())) + 1
            intervals = dead[behind, None] + random.gamma(
                shape[behind, None], scale[behind, None], (len(behind), count)
            )
            times = self._drawn_until[behind, None] + np.cumsum(intervals, axis=1)
            self._drawn_until[behind] = times[:, -1]
            self._add(np.repeat(behind, count), times.ravel())

    def _choose_block(self, now: int, is_changed: bool) -> None:
        dead, shape, scale = self._intervals()
        per_step = float(np.sum(1 / (dead + shape * scale), where=self._window()[1] > now))
        if per_step > LARGEST_BLOCK_SPIKES:
            raise InvalidParameterValueError(
                f"{self.population.label!r} would send {per_step:.3g} spikes in each step"
            )
        per_step = max(per_step, 1e-9)
        if not is_changed:
            block = min(2.0 * self._block, LARGEST_BLOCK_SPIKES / per_step)
        else:
            block = min(
                FIRST_BLOCK_SPIKES / per_step, BLOCK_AFTER_CHANGE_MS / self.state.dt if now > 0 else np.inf
            )
        self._block = max(int(block), 1)

    def section(self) -> Section:
        now = self.state.step
        self._random = self._random or np.random.default_rng(self.state.noise_seed(self.population.number))
        sent = self._times <= now + TOLERANCE
        np.maximum.at(self._last_sent, self._neurons[sent], self._times[sent])
        kept = ~sent & ~self._changed[self._neurons]
        self._neurons, self._times = self._neurons[kept], self._times[kept]
        if (is_changed := bool(self._changed.any())) or now >= self.horizon:
            self._choose_block(now, is_changed)
            self._begin(np.flatnonzero(self._changed), now, self._random)
            self._changed[:] = False
            self._draw_until(now + self._block, self._random)
            is_over = np.all((self._drawn_until > self._window()[1]) | np.isinf(self._drawn_until))
            self.horizon = NEVER if is_over else now + self._block
        steps = np.maximum(np.ceil(self._times - TOLERANCE), now + 1)
        due = steps <= min(self.horizon, ENDLESS_MS / self.state.dt)
        return spike_table(self._neurons[due], steps[due], self.state.dt)


class PoissonSource(RenewalSource):
    """The engine itself draws the trains of neurons that are all alike.

    They are then parrots with Poisson input. If each only feeds one target and is not recorded, they are
    merged into the target's own Poisson input, and cost no spike at all.
    """

    _is_drawn_here = False

    def start_again(self) -> None:
        super().start_again()
        self._is_drawn_here = (
            self._is_drawn_here and self.state.has_window
        )  # a window needs the same populations
        self.is_merged = False
        self._merged_into: Projection | None = None
        self._rates: Rates = []
        self._merged_rates: Rates = []

    def choose_form(self, projections: list["Projection"], may_merge: bool) -> None:
        given = {name: simplest(values) for name, values in self.population.parameters.items()}
        self._is_drawn_here = self._is_drawn_here or any(np.ndim(value) > 0 for value in given.values())
        self.is_merged = (
            may_merge
            and not self._is_drawn_here
            and not self.population.recorder.records_spikes
            and len(projections) == 1
            and projections[0].feeds_one_to_one
        )
        self._rates = (
            []
            if self._is_drawn_here
            else self._coming_rates(given["rate"], given["start"], given["duration"])
        )
        if self.is_merged:
            self._merged_into = projections[0]
        # Spikes that were sent as merged input still have to arrive.
        past = [change for change in self._merged_rates if change[0] <= self.state.step]
        self._merged_rates = past + (self._rates if self.is_merged else [(self.state.step + 1, 0.0)])

    def _coming_rates(self, rate_hz: float, start_ms: float, duration_ms: float) -> Rates:
        soonest = self.state.step + 1
        first = max(int(min(start_ms, ENDLESS_MS) / self.state.dt + TOLERANCE) + 1, soonest)
        after = (
            NEVER
            if duration_ms >= ENDLESS_MS
            else int((start_ms + duration_ms) / self.state.dt + TOLERANCE) + 1
        )
        if after <= first:
            return [(soonest, 0.0)]
        return [*[(soonest, 0.0)] * (first > soonest), (first, rate_hz), *[(after, 0.0)] * (after < NEVER)]

    def _input(self, rates: Rates, first_due: int, lead: int) -> Section:
        """Spikes from `first_due` on have yet to arrive. The engine sends each `lead` steps early."""
        if len(rates) == 1 and rates[0][0] <= max(first_due, 1):
            return {"rate_hz": rates[0][1]}
        steps, values = zip(*rates, strict=True)
        return {"rate_times": to_ms(np.array(steps) - lead, self.state.dt), "rate_values": values}

    def section(self) -> Section:
        if self._is_drawn_here:
            return super().section()
        drive = {**self._input(self._rates, self.state.step + 1, 1), "delay": self.state.dt}
        return {
            "neuron": "parrot_neuron",
            "poisson": [drive],
            "expected_rate_hz": max(rate for _, rate in self._rates),
        }

    def merged_input(self) -> tuple["Population", Section] | None:
        if self._merged_into is None:
            return None
        if self.is_merged:
            self._merged_synapse = self._merged_into.as_input()
        target, weight, delay_ms = self._merged_synapse
        first_due = self.state.step + 1 - round(delay_ms / self.state.dt)
        rates = self._merged_rates
        rates = rates[max(sum(step <= first_due for step, _ in rates) - 1, 0) :]
        self._merged_rates = [
            change for i, change in enumerate(rates) if i == 0 or change[1] != rates[i - 1][1]
        ]
        return target, {**self._input(self._merged_rates, first_due, 0), "weight": weight, "delay": delay_ms}


def make_source(population: "Population") -> Source | None:
    if isinstance(population.celltype, cells.Neuron):
        return None
    if isinstance(population.celltype, cells.SpikeSourceArray):
        return ArraySource(population)
    return (PoissonSource if isinstance(population.celltype, cells.SpikeSourcePoisson) else RenewalSource)(
        population
    )
