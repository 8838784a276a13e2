"""PyNN's Projection, and its connections."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np
from pyNN import common, errors
from pyNN.parameters import ParameterSpace
from pyNN.space import Space

from spikehelm.pynn import simulator
from spikehelm.pynn.connecting import connect, settle_values
from spikehelm.pynn.sources import PoissonSource
from spikehelm.pynn.synapse_table import End, Part, Table, as_matrix, constant_of, evaluate, pick, spread_list
from spikehelm.pynn.synapses import StaticSynapse, Synapse, TsodyksMarkramSynapse
from spikehelm.pynn.unsupported import Unsupported
from spikehelm.pynn.values import Indices, Reals, Value, to_ms
from spikehelm.pynn.wiring import RuleWiring, check_signs, list_parts, read_weights, weight_factor

if TYPE_CHECKING:
    from spikehelm.pynn.populations import Population
    from spikehelm.pynn.translation import Translation

ADDRESSES = ("presynaptic_index", "postsynaptic_index")


class Connection(common.Connection):
    """One synapse. Its parameters are attributes that can be read and set."""

    def __init__(self, projection: "Projection", row: int) -> None:
        self.__dict__.update(parent=projection, index=row)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or (name not in ADDRESSES and name not in self.parent._names):
            raise AttributeError(f"a connection has no {name}")
        return self.parent._column(name)[self.index].item()

    def __setattr__(self, name: str, value: float) -> None:
        self.parent._set_one(self.index, name, value)

    def as_tuple(self, *names: str) -> tuple[Any, ...]:
        return tuple(getattr(self, name) for name in names)


class Projection(common.Projection):
    _static_synapse_class = StaticSynapse

    def __init__(
        self,
        presynaptic_neurons: Any,
        postsynaptic_neurons: Any,
        connector: Any,
        synapse_type: Any = None,
        source: Any = None,
        receptor_type: str | None = None,
        space: Any = None,
        label: str | None = None,
    ) -> None:
        state = self._simulator = simulator.state
        if getattr(postsynaptic_neurons, "receptor_types", None) in ((), []):
            raise errors.ConnectionError(
                f"{postsynaptic_neurons.label!r} has spike sources, which take no synapse"
            )
        super().__init__(
            presynaptic_neurons,
            postsynaptic_neurons,
            connector,
            synapse_type,
            source,
            receptor_type,
            space or Space(),
            label,
        )
        self._names: list[str] = self.synapse_type.get_parameter_names()
        if not isinstance(self.synapse_type, Synapse):
            raise Unsupported(f"{type(self.synapse_type).__name__} is no synapse type of spikehelm.pynn")
        if source is not None or connector.location_selector is not None:
            raise Unsupported(
                "Spikehelm's neurons are points, so a synapse has no source or location within one"
            )
        self.sources, self.targets = End(self.pre), End(self.post)
        if any(each._simulator is not state for each in self.source_populations + self.targets.populations):
            raise errors.ConnectionError("this projection would join cells from before the last setup()")
        self.columns: list[tuple[Indices, int, dict[str, Any]]] = []  # while a connector of PyNN's works

        wiring = connect(self, connector)
        self.synapse_type.check(wiring.values)
        # A rule's table is drawn only if the script asks for it.
        self._rule = wiring if isinstance(wiring, RuleWiring) else None
        self._drawn_table = wiring if isinstance(wiring, Table) else None
        self._learned: Reals | None = None  # the weights at the step `_learned_at`
        self._learned_at = 0
        self._parts: list[Part] | None = None  # None once the engine's are out of date
        self._parts_are_learned = False
        self._taus: Any = None  # of the targets, when the parts were made
        state.projections.append(self)
        state.changed = True

    def _convergent_connect(
        self, presynaptic_indices: Any, postsynaptic_index: int, location_selector: Any = None, **values: Any
    ) -> None:
        self.columns.append((np.asarray(presynaptic_indices, np.int64), int(postsynaptic_index), values))

    def __len__(self) -> int:
        return len(self._rule if self._rule is not None else self._table)

    def __bool__(self) -> bool:
        return True

    def __getitem__(self, index: int | slice) -> Any:
        rows = range(len(self))[index]
        return Connection(self, rows) if isinstance(rows, int) else [Connection(self, row) for row in rows]

    @property
    def connections(self) -> Iterator[Connection]:
        return (Connection(self, row) for row in range(len(self)))

    @property
    def _table(self) -> Table:
        if self._drawn_table is None:
            assert self._rule is not None
            self._drawn_table = self._rule.table()
        return self._drawn_table

    def _learned_weights(self) -> Reals | None:
        """None while the weights are those that the script gave."""
        state = self._simulator
        if not self.synapse_type.learns or state.live is None or state.translation is None or state.step == 0:
            return None
        if self not in state.translation.projections:
            return None
        if self._learned is None or (self._learned_at != state.step and self._parts is not None):
            self._learned = read_weights(
                self, self._table, state.translation.projections[self], state.live._engine
            )
            self._learned_at = state.step
        return self._learned

    def _column(self, name: str) -> Any:
        if name in ADDRESSES:
            return self._table.pre if name == ADDRESSES[0] else self._table.post
        learned = self._learned_weights() if name == "weight" else None
        return self._table.column(name) if learned is None else learned

    def _check_names(self, names: Any) -> None:
        for name in set(names) - set(self._names):
            raise errors.NonExistentParameterError(name, type(self.synapse_type).__name__, self._names)

    def get(self, attribute_names: Any, *arguments: Any, **keywords: Any) -> Any:
        """The values of every synapse, as in PyNN. Weights that learn are the present ones."""
        self._check_names([attribute_names] if isinstance(attribute_names, str) else attribute_names)
        return super().get(attribute_names, *arguments, **keywords)

    def _get_attributes_as_list(self, names: list[str]) -> list[tuple[Any, ...]]:
        return list(zip(*(self._column(name).tolist() for name in names), strict=True))

    def _get_attributes_as_arrays(self, names: list[str], multiple_synapses: str = "sum") -> list[Reals]:
        return [as_matrix(self._table, self._column(name), self.shape, multiple_synapses) for name in names]

    def set(self, **attributes: Any) -> None:
        """Gives the synapses new values. A new weight also acts on the spikes that are still on their way."""
        self._check_names(attributes)
        lists = {
            name: given
            for name, given in attributes.items()
            if isinstance(given, list | np.ndarray) and np.ndim(given) == 1
        }
        others = {name: given for name, given in attributes.items() if name not in lists}
        lazy = dict(
            self._handle_distance_expressions(
                ParameterSpace(others, self.synapse_type.get_schema(), self.shape)
            ).items()
        )
        values: dict[str, Value] = {
            name: spread_list(given, self._table, name) for name, given in lists.items()
        }
        for name, given in lazy.items():
            constant = constant_of(given)
            values[name] = (
                evaluate(given, self._table.pre, self._table.post) if constant is None else constant
            )
        values = settle_values(self, self._simulator.share(values))
        self.synapse_type.check({**(self._table if self._rule is None else self._rule).values, **values})

        # The engine keeps what a rule's synapses have learned, so only a list can give them other weights.
        is_learning = self.synapse_type.learns and self._simulator.step > 0
        if (
            self._rule is not None
            and all(np.ndim(value) == 0 for value in values.values())
            and not (is_learning and "weight" in values)
        ):
            self._rule.values.update({name: float(value) for name, value in values.items()})
            self._drawn_table = self._learned = self._parts = None
            self._simulator.changed = True
            return
        self._become_list()
        self._table.values.update(values)
        if self._learned is not None and "weight" in values:
            self._learned = np.array(self._table.column("weight"))

    def _set_one(self, row: int, name: str, value: float) -> None:
        self._check_names([name])
        settled = settle_values(self, {name: float(value)})
        self.synapse_type.check(
            {**{key: pick(each, row) for key, each in self._table.values.items()}, **settled}
        )
        self._become_list()
        if np.ndim(self._table.values[name]) == 0:
            self._table.values[name] = np.array(self._table.column(name))
        np.asarray(self._table.values[name])[row] = settled[name]
        if self._learned is not None and name == "weight":
            self._learned[row] = value

    def _become_list(self) -> None:
        """Call it before the table changes."""
        self._learned = self._learned_weights()
        self._drawn_table, self._rule, self._parts = self._table, None, None
        self._simulator.changed = True

    def initialize(self, **initial_values: Any) -> None:
        if any(np.any(value != 0) or name != "u" for name, value in initial_values.items()):
            raise Unsupported("the synapses of a projection always begin at rest")

    # The rest is for the back end's other parts.

    @property
    def source_populations(self) -> list["Population"]:
        return self.sources.populations

    def start_again(self) -> None:
        self._learned = None
        if self._parts_are_learned:
            self._parts = None

    def delay_range(self) -> list[float]:
        if self._rule is None:
            return [
                float(extreme(self._table.values["delay"])) for extreme in (np.min, np.max) if len(self) > 0
            ]
        return [
            float(to_ms(np.floor(ms / self._simulator.dt + 0.5), self._simulator.dt))
            for ms in self._rule.range_of("delay")
        ]

    def is_drawn_for(self, population: "Population") -> bool:
        return (
            self._rule is not None
            and self._rule.is_random
            and population in self.source_populations + self.targets.populations
        )

    @property
    def feeds_one_to_one(self) -> bool:
        rule = self._rule
        return (
            rule is not None
            and rule.rule["rule"] == "one_to_one"
            and not rule.is_random
            and isinstance(self.synapse_type, StaticSynapse)
        )

    def as_input(self) -> tuple["Population", float, float]:
        """The target, the engine's weight and the delay of a projection that feeds one to one."""
        assert self._rule is not None
        target, (weight, _), (delay, _) = (
            self.targets.populations[0],
            self._rule.range_of("weight"),
            self._rule.range_of("delay"),
        )
        check_signs(self, target, weight, weight)
        return target, weight * weight_factor(self, target), delay

    def trace_times(self) -> Iterator[tuple["Population", Any, Value]]:
        """The cells that have learning synapses, each with its tau_minus."""
        if not self.synapse_type.learns:
            return
        for place, population in enumerate(self.targets.populations):
            if self._rule is not None:
                yield population, slice(None), self._rule.range_of("tau_minus")[0]
            elif np.any(rows := self.targets.places[self._table.post] == place):
                yield (
                    population,
                    self.targets.neurons[self._table.post[rows]],
                    pick(self._table.values["tau_minus"], rows),
                )

    def parts_for(self, translation: "Translation") -> list[Part]:
        source = self.source_populations[0].source
        if isinstance(source, PoissonSource) and source.is_merged:
            return []
        taus = [self.targets.parameter(name) for name in ("tau_syn_E", "tau_syn_I")]
        if self._taus is None or not all(map(np.array_equal, taus, self._taus)):  # type: ignore[arg-type]
            if self.synapse_type.learns and self._parts is not None:
                self._learned_weights()
            self._parts, self._taus = None, taus
        tau_syn = (
            taus[self.receptor_type == "inhibitory"]
            if isinstance(self.synapse_type, TsodyksMarkramSynapse)
            else None
        )
        has_positions = any(
            translation.positions[each] and self.is_drawn_for(each)
            for each in self.source_populations + self.targets.populations
        )
        if self._rule is not None and (has_positions or np.ndim(tau_syn) > 0):  # type: ignore[arg-type]
            self._become_list()
        if self._parts is None and self._rule is not None:
            self._parts = self._rule.parts(None if tau_syn is None else float(tau_syn))
        elif self._parts is None:
            self._parts_are_learned = self._learned is not None
            self._parts = list_parts(
                self,
                self._table,
                self._table.values["weight"] if self._learned is None else self._learned,
                tau_syn,
            )
        return self._parts
