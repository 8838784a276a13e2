"""Makes a new projection's synapses, by the quickest way that gives what its connector describes."""

from typing import TYPE_CHECKING, Any

import numpy as np
from pyNN import errors
from pyNN.standardmodels import check_weights

from spikehelm import _engine
from spikehelm.model import Section
from spikehelm.pynn.rules import Drawn, alone, as_drawn, as_rule, divides, draw_seed
from spikehelm.pynn.synapse_table import Table, constant_of, evaluate, is_plainly_random, join_columns
from spikehelm.pynn.values import Value, to_ms, to_steps, warn_of_rounding
from spikehelm.pynn.wiring import RuleWiring

if TYPE_CHECKING:
    from spikehelm.pynn.projections import Projection

LONGEST_DELAY_STEPS = 1_000_000
LARGEST_TILE = 4096


def settle_values(projection: "Projection", values: dict[str, Value]) -> dict[str, Value]:
    """Checks values that are about to be taken, and puts the delays on the grid."""
    dt = projection._simulator.dt
    for name, value in values.items():
        if not np.all(np.isfinite(value)):
            raise errors.InvalidParameterValueError(
                f"the {name} of every synapse of {projection.label!r} must be a finite number"
            )
    if "delay" not in values:
        return values
    delays = values["delay"]
    if np.any(delays < dt / 2) or np.any(delays > LONGEST_DELAY_STEPS * dt):
        raise errors.ConnectionError(
            f"the delays of {projection.label!r} run from {np.min(delays):g} to {np.max(delays):g} ms, "
            f"and must be from one step of {dt:g} ms to {LONGEST_DELAY_STEPS} steps"
        )
    on_grid = to_ms(np.maximum(to_steps(delays, dt, "delays are"), 1), dt)
    return {**values, "delay": float(on_grid) if on_grid.ndim == 0 else on_grid}


def drawn_values(projection: "Projection", given: dict[str, Any]) -> dict[str, float | Drawn] | None:
    """None unless each is a constant, or a distribution from which the engine can draw only sound values."""
    constants = {
        name: constant for name, lazy in given.items() if (constant := constant_of(lazy)) is not None
    }
    values: dict[str, Any] = settle_values(projection, dict(constants))
    for name in given.keys() - constants.keys():
        drawn = (
            as_drawn(given[name].base_value)
            if name in ("weight", "delay") and is_plainly_random(given[name])
            else None
        )
        if drawn is None:
            return None
        values[name] = drawn
    dt = projection._simulator.dt
    if isinstance(delay := values["delay"], Drawn) and not (
        delay.low >= dt / 2 and delay.high <= LONGEST_DELAY_STEPS * dt
    ):
        return None
    if isinstance(weight := values["weight"], Drawn):
        is_negative = projection.receptor_type == "inhibitory" and not projection.post.conductance_based
        largest = abs(values.get("w_max", 1e6))
        if not (
            -largest <= weight.low and weight.high <= 0
            if is_negative
            else weight.low >= 0 and weight.high <= largest
        ):
            return None
    if isinstance(delay, Drawn):
        warn_of_rounding("delays are", dt)
    return values


def draw_pairs(projection: "Projection", rule: Section, is_recurrent: bool) -> tuple[Any, Any]:
    sources, targets = projection.sources, projection.targets
    ends = (sources.size, LARGEST_TILE), None if is_recurrent else (targets.size, LARGEST_TILE)
    pre, post, _, _ = _engine.draw_synapses(alone(rule, *ends, 1.0))
    if not rule.get("allow_autapses", True) and not is_recurrent:
        others = sources.ids[pre] != targets.ids[post]
        pre, post = pre[others], post[others]
    return pre, post


def follow_connector(projection: "Projection", connector: Any, given: dict[str, Any]) -> Table:
    state = projection._simulator
    # Every rank makes the whole list, and some connectors would make only the share of their rank.
    rank, state.mpi_rank = state.mpi_rank, 0
    projection.columns = []
    try:
        connector.connect(projection)
    finally:
        state.mpi_rank = rank
    check_list(projection, connector)
    constants = {
        name: constant for name, lazy in given.items() if (constant := constant_of(lazy)) is not None
    }
    table = join_columns(projection.columns, list(given), constants)
    projection.columns = []
    for cells, end, name in (
        (table.pre, projection.sources, "source"),
        (table.post, projection.targets, "target"),
    ):
        if np.any(cells < 0) or np.any(cells >= end.size):
            raise errors.ConnectionError(
                f"a {name} of {projection.label!r} is not among its {end.size} cells"
            )
    return table


def connect(projection: "Projection", connector: Any) -> RuleWiring | Table:
    state, sources, targets = projection._simulator, projection.sources, projection.targets
    given = dict(projection.synapse_type.parameter_space.items())
    is_recurrent = np.array_equal(sources.ids, targets.ids)
    rule = as_rule(connector, sources.size, targets.size, is_recurrent) if state.native_connectors else None
    # Leaving out the autapses afterwards would change the count.
    is_counted = rule is not None and "allow_multapses" in rule
    if (
        rule
        and is_counted
        and not rule["allow_autapses"]
        and not is_recurrent
        and np.isin(sources.ids, targets.ids).any()
    ):
        rule = None
    if rule is None:
        table: Table = state.share(follow_connector(projection, connector, given))
        table.values = settle_values(projection, table.values)
        return table

    is_direct = (
        sources.is_whole and targets.is_whole and divides(rule, len(sources.members), len(targets.members))
    )
    values = drawn_values(projection, given) if is_direct else None
    generators = [connector.rng] if hasattr(connector, "rng") else []
    generators += [given[name].base_value.rng for name in given if values and isinstance(values[name], Drawn)]
    seed = state.share(draw_seed(generators, len(state.projections)))
    wiring: RuleWiring | Table
    if values is not None:
        wiring = RuleWiring(projection, rule, seed, values)
        weights: Any = np.array(wiring.range_of("weight"))
    else:
        pre, post = draw_pairs(projection, {**rule, "seed": seed}, is_recurrent)
        shaped = dict(connector._parameters_from_synapse_type(projection).items())
        # PyNN has copied the generators of those, and each projection would then get the same numbers.
        listed = {
            name: evaluate(given[name] if is_plainly_random(given[name]) else shaped[name], pre, post)
            for name in given
        }
        wiring = Table(pre, post, settle_values(projection, state.share(listed)))
        weights = wiring.values["weight"]
    if connector.safe:
        check_weights(weights, projection)
    if connector.callback:
        connector.callback(1.0)
    return wiring


def check_list(projection: "Projection", connector: Any) -> None:
    """PyNN would pass over a synapse whose target does not exist."""
    listed = getattr(connector, "conn_list", None)
    if listed is None or listed.size == 0:
        return
    cells = listed[:, :2]
    if np.any(cells % 1 != 0) or np.any(cells < 0) or np.any(cells >= projection.shape):
        row = int(
            np.flatnonzero(((cells % 1 != 0) | (cells < 0) | (cells >= projection.shape)).any(axis=1))[0]
        )
        raise errors.ConnectionError(
            f"the list of {projection.label!r} joins {cells[row, 0]:g} to {cells[row, 1]:g}, but its ends "
            f"have {projection.shape[0]} and {projection.shape[1]} cells, counted from 0"
        )
