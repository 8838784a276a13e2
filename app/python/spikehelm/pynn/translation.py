"""Makes a Model of the network that a PyNN script has described."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from spikehelm.model import Model, Section
from spikehelm.pynn.sources import NEVER, PoissonSource
from spikehelm.pynn.unsupported import Unsupported
from spikehelm.pynn.values import Reals, simplest

if TYPE_CHECKING:
    from spikehelm.pynn.populations import Population
    from spikehelm.pynn.projections import Projection
    from spikehelm.pynn.simulator import State

MOST_POSITIONS = 100_000  # they are read again with every change of the model


@dataclass
class Translation:
    model: Model
    state: dict[str, dict[str, Reals]] = field(default_factory=dict)
    populations: list["Population"] = field(default_factory=list)  # those of the model, in its order
    positions: dict["Population", Section | None] = field(default_factory=dict)
    horizon: int = NEVER  # the last step for which the spike sources have been drawn
    projections: dict["Projection", list[tuple[int, Any]]] = field(
        default_factory=dict
    )  # indices, with their parts
    currents: dict[Any, list[tuple[str, int, int]]] = field(
        default_factory=dict
    )  # population, index and neurons


def choose_positions(population: "Population", state: "State") -> Section | None:
    """Positions let the window show a sheet, but they would change the draws of the engine's rules."""
    if not population.has_layout or population.size > MOST_POSITIONS:
        return None
    if any(projection.is_drawn_for(population) for projection in state.projections):
        return None
    points = state.share(population.positions)
    varied = points[np.ptp(points, axis=1) > 0]
    if len(varied) < 2:
        return None
    # Each neuron of a grid then lies in the middle of its cell.
    counts = [len(np.unique(axis)) for axis in varied]
    extent = np.ptp(varied, axis=1) * [count / (count - 1) for count in counts]
    return {"free": {"pos": varied.T.tolist(), "extent": extent.tolist()}}


def neuron_section(population: "Population", begins: bool, translation: Translation) -> Section:
    celltype = population.celltype
    params = celltype.to_engine({name: simplest(values) for name, values in population.parameters.items()})
    state = {}
    for own, (name, factor) in celltype.variables.items():
        first = population.first_state[own] * factor
        # A synaptic current has no parameter for its start.
        if not name.startswith("I_syn"):
            params[name] = simplest(first)
        elif begins and np.any(first != 0):
            state[name] = first
        if not begins and own in population.pending_state:
            state[name] = population.pending_state[own] * factor
    if state:
        translation.state[population.name] = state
    neurons, variables = population.recorder.traced()
    return {
        "neuron": celltype.neuron,
        "params": params,
        "poisson": [],
        "current": [],
        "record_V_m": neurons,
        "record_variables": variables,
    }


def add_currents(state: "State", translation: Translation) -> None:
    for source in state.current_sources:
        places = translation.currents[source] = []
        for population, neurons in source.targets():
            currents = translation.model.populations[population.name]["current"]
            places.append((population.name, len(currents), len(neurons)))
            currents.append(
                {**source.section(), "neurons": None if len(neurons) == population.size else neurons}
            )


def add_trace_times(state: "State", translation: Translation) -> None:
    """PyNN gives tau_minus to a synapse, and the engine to its target."""
    times: dict[Population, Reals] = {}
    for projection in state.projections:
        for population, neurons, tau_minus in projection.trace_times():
            given = times.setdefault(population, np.full(population.size, np.nan))
            before = given[neurons]
            given[neurons] = tau_minus
            if np.any(given[neurons] != tau_minus) or np.any(~np.isnan(before) & (before != tau_minus)):
                raise Unsupported(
                    f"all learning synapses onto one cell of {population.label!r} must have one tau_minus"
                )
    for population, given in times.items():
        filled = np.where(np.isnan(given), np.nanmax(given), given)
        translation.model.populations[population.name]["params"]["tau_minus"] = simplest(filled)


def translate(state: "State", running: Translation | None, last: Translation | None) -> Translation:
    """`running` is the translation of this segment so far, and `last` the latest of any segment."""
    translation = Translation(Model(state.label, state.dt, "A network from a PyNN script."))
    earlier = last.populations if last else []
    outgoing: dict[Population, list[Projection]] = {population: [] for population in state.populations}
    for projection in state.projections:
        for population in projection.source_populations:
            outgoing[population].append(projection)
    for population in state.populations:
        if isinstance(population.source, PoissonSource):
            population.source.choose_form(outgoing[population], may_merge=population not in earlier)

    # The engine knows a population by its place, so a new one comes last.
    for population in dict.fromkeys([*earlier, *state.populations]):
        source = population.source
        if isinstance(source, PoissonSource) and source.is_merged:
            continue
        is_running = running is not None and population in running.positions
        if source is None:
            section = neuron_section(population, not is_running, translation)
        else:
            section = source.section()
            translation.horizon = min(translation.horizon, source.horizon)
        positions = (
            running.positions[population] if running and is_running else choose_positions(population, state)
        )
        translation.positions[population] = positions
        translation.populations.append(population)
        translation.model.add_population(
            population.name, population.size, tile_size=population.tile_size, positions=positions, **section
        )
    if not translation.populations:
        translation.model.add_population("nothing", 0)  # time passes all the same
    if translation.horizon < NEVER:
        translation.model.duration_ms = translation.horizon * state.dt  # for a resumed checkpoint

    for population in state.populations:
        if isinstance(population.source, PoissonSource) and (merged := population.source.merged_input()):
            translation.model.populations[merged[0].name]["poisson"].append(merged[1])
    for projection in state.projections:
        parts = translation.projections[projection] = []
        for part in projection.parts_for(translation):
            parts.append((len(translation.model.projections), part))
            translation.model.projections.append(part.section)
    add_currents(state, translation)
    add_trace_times(state, translation)
    return translation
