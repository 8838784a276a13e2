"""The two forms of a projection's synapses: a rule that the engine draws, or a list."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from pyNN import errors

from spikehelm import _engine
from spikehelm.model import Section, Synapses
from spikehelm.pynn.rules import Drawn, alone
from spikehelm.pynn.synapse_table import Part, Table, pick, split_rows
from spikehelm.pynn.unsupported import Unsupported
from spikehelm.pynn.values import Reals, Value

if TYPE_CHECKING:
    from spikehelm.pynn.populations import Population
    from spikehelm.pynn.projections import Projection

# The engine's synapses have one set of parameters for each of its projections.
MOST_PARAMETER_SETS = 10_000


def weight_factor(projection: "Projection", target: "Population") -> float:
    """The engine knows an inhibitory synapse by its negative weight."""
    is_negated = projection.receptor_type == "inhibitory" and target.conductance_based
    return float(target.celltype.weight_factor * (-1 if is_negated else 1))


def check_signs(projection: "Projection", target: "Population", low: float, high: float) -> None:
    """Where both receptors of a cell act alike, a weight may have either sign."""
    wants_negative = projection.receptor_type == "inhibitory" and not target.conductance_based
    if high <= 0 if wants_negative else low >= 0:
        return
    taus = [target.parameters.get(name, 0) for name in ("tau_syn_E", "tau_syn_I")]
    if target.conductance_based or np.any(taus[0] != taus[1]):
        raise errors.ConnectionError(
            f"the weights of {projection.label!r} must not be "
            f"{'positive' if wants_negative else 'negative'}, "
            f"because they go to the {projection.receptor_type} receptors of {type(target.celltype).__name__}"
        )


class RuleWiring:
    """Between whole populations. The engine draws the same synapses whatever else the model holds."""

    def __init__(
        self, projection: "Projection", rule: Section, seed: int, values: dict[str, float | Drawn]
    ) -> None:
        self.projection, self.rule, self.seed, self.values = projection, rule, seed, values
        self._count: int | None = None

    @property
    def is_random(self) -> bool:
        has_drawn_values = any(isinstance(value, Drawn) for value in self.values.values())
        return has_drawn_values or self.rule["rule"] not in ("all_to_all", "one_to_one")

    def range_of(self, name: str) -> tuple[float, float]:
        value = self.values[name]
        return (value.low, value.high) if isinstance(value, Drawn) else (value, value)

    def _pairs(self) -> Iterator[tuple["Population", int, "Population", int, Section]]:
        """Each pair of populations, with their offsets in the projection's ends."""
        weight, delay = self.values["weight"], self.values["delay"]
        seed = self.seed
        for source, first_pre in self.projection.sources.with_offsets():
            for target, first_post in self.projection.targets.with_offsets():
                section = {
                    **self.rule,
                    "source": source.name,
                    "target": target.name,
                    "seed": seed,
                    "weight": weight.section if isinstance(weight, Drawn) else weight,
                    "weight_scale": weight_factor(self.projection, target),
                    "delay": delay.section if isinstance(delay, Drawn) else delay,
                }
                yield source, first_pre, target, first_post, section
                seed += 1

    def _alone(self, source: "Population", target: "Population", section: Section) -> Section:
        ends = (source.size, source.tile_size), None if target is source else (target.size, target.tile_size)
        return alone(section, *ends, source._simulator.dt)

    def __len__(self) -> int:
        if self._count is None:
            self._count = sum(
                _engine.count_synapses(self._alone(source, target, section))
                for source, _, target, _, section in self._pairs()
            )
        return self._count

    def table(self) -> Table:
        """In the order of parts(), and within each in the engine's own on one rank."""
        drawn = []
        for source, first_pre, target, first_post, section in self._pairs():
            pre, post, weights, delays = _engine.draw_synapses(self._alone(source, target, section))
            drawn.append((pre + first_pre, post + first_post, weights / section["weight_scale"], delays))
        pre, post, weights, delays = map(np.concatenate, zip(*drawn, strict=True))
        columns = {"weight": weights, "delay": delays}
        return Table(
            pre,
            post,
            {
                name: columns[name] if isinstance(value, Drawn) else value
                for name, value in self.values.items()
            },
        )

    def parts(self, tau_syn: float | None) -> list[Part]:
        synapse, parts = self.projection.synapse_type, []
        for _, _, target, _, section in self._pairs():
            check_signs(self.projection, target, *self.range_of("weight"))
            params = synapse.to_engine(self.values, section["weight_scale"], tau_syn)
            parts.append(
                Part(
                    {
                        **section,
                        "synapse": synapse.model,
                        "params": {name: float(value) for name, value in params.items()},
                    }
                )
            )
        return parts


def list_parts(projection: "Projection", table: Table, weights: Value, tau_syn: Value | None) -> list[Part]:
    """A part for each pair of populations and each set of parameters."""
    sources, targets, synapse = projection.sources, projection.targets, projection.synapse_type
    places: list[Any] = [
        0 if len(end.populations) == 1 else end.places[cells]
        for end, cells in ((sources, table.pre), (targets, table.post))
    ]
    pre, post = sources.neurons[table.pre], targets.neurons[table.post]
    tau_syn = None if tau_syn is None else pick(tau_syn, table.post)
    params: Mapping[str, Any] = synapse.to_engine(table.values, 1.0, tau_syn)
    groups = split_rows([*places, *params.values()], len(table))
    if len(groups) > max(MOST_PARAMETER_SETS, len(sources.populations) * len(targets.populations)):
        raise Unsupported(
            f"the synapses of {projection.label!r} have {len(groups)} different sets of parameters beside "
            f"weight and delay, and the limit is {MOST_PARAMETER_SETS}; round the values to fewer"
        )
    parts = []
    for rows in groups:
        source, target = (
            end.populations[int(pick(place, rows[0]))]
            for end, place in zip((sources, targets), places, strict=True)
        )
        factor, own = weight_factor(projection, target), pick(weights, rows)
        check_signs(projection, target, float(np.min(own)), float(np.max(own)))
        first = {name: pick(value, rows[0]) for name, value in table.values.items()}
        params = synapse.to_engine(first, factor, None if tau_syn is None else pick(tau_syn, rows[0]))
        section = {
            "source": source.name,
            "target": target.name,
            "synapse": synapse.model,
            "params": {name: float(value) for name, value in params.items()},
            "rule": Synapses(pre[rows], post[rows], own * factor, pick(table.values["delay"], rows)),
        }
        parts.append(Part(section, rows))
    return parts


def read_weights(projection: "Projection", table: Table, parts: list[tuple[int, Part]], engine: Any) -> Reals:
    """The engine's present weights, in the order of the table and in PyNN's units."""
    weights = np.empty(len(table))
    by_name = {each.name: each for each in projection.targets.populations}
    done = 0
    for index, part in parts:
        sources, targets, present, delays = engine.synapses([index])
        rows = np.arange(done, done + len(present)) if part.rows is None else part.rows
        done += len(present)
        if isinstance(listed := part.section["rule"], Synapses):
            # The engine has the synapses of one pair and delay in order of their first weights.
            rows = rows[np.lexsort((listed.weights, listed.delays_ms, listed.targets, listed.sources))]
        else:
            rows = rows[np.lexsort((table.column("delay")[rows], table.post[rows], table.pre[rows]))]
        weights[rows] = present[np.lexsort((delays, targets, sources))] / weight_factor(
            projection, by_name[part.section["target"]]
        )
    return weights + 0.0
