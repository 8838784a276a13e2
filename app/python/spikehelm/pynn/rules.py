"""PyNN's standard connectors and distributions as the engine's own rules."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from pyNN import connectors, random

from spikehelm.model import Model, Section, lognormal, normal, uniform

REACH = 6.4  # the engine draws nothing further from the mean, in standard deviations
SEEDS = 10**15


@dataclass(frozen=True)
class Drawn:
    """A distribution that the engine can draw, and the range of its values."""

    section: Any
    low: float
    high: float


def as_drawn(given: Any) -> Drawn | None:
    name, p = given.name, given.parameters
    if any(np.ndim(value) > 0 for value in p.values()):
        return None
    if name == "uniform" and p["low"] < p["high"]:
        return Drawn(uniform(p["low"], p["high"]), p["low"], p["high"])
    if name not in ("normal", "normal_clipped", "lognormal") or not p["sigma"] > 0:
        return None
    mean, std = p["mu"], p["sigma"]
    if name == "lognormal":
        return Drawn(lognormal(mean, std), np.exp(mean - REACH * std), np.exp(mean + REACH * std))
    low, high = p.get("low", -np.inf), p.get("high", np.inf)
    if not (low < mean + 2 * std and high > mean - 2 * std and low < high):
        return None
    section = normal(mean, std, min=low if low > -1e9 else None, max=high if high < 1e9 else None)
    return Drawn(section, max(low, mean - (REACH + 1) * std), min(high, mean + (REACH + 1) * std))


def as_rule(connector: Any, sources: int, targets: int, is_recurrent: bool) -> Section | None:
    """None for a connector that only PyNN can follow. `is_recurrent` says that both ends are the same."""
    kind = type(connector)
    autapses = getattr(connector, "allow_self_connections", True)
    if connector.location_selector is not None or not isinstance(autapses, bool):
        return None
    if kind is connectors.OneToOneConnector:
        return {"rule": "one_to_one"} if sources == targets else None
    common = {"allow_autapses": autapses}
    if kind is connectors.AllToAllConnector:
        return {"rule": "all_to_all", **common}
    if kind is connectors.FixedProbabilityConnector:
        return {"rule": "pairwise_bernoulli", "p": min(connector.p_connect, 1), **common}
    excluded = int(is_recurrent and not autapses)
    counted = {
        connectors.FixedNumberPreConnector: ("fixed_indegree", "indegree", sources - excluded),
        connectors.FixedNumberPostConnector: ("fixed_outdegree", "outdegree", targets - excluded),
        connectors.FixedTotalNumberConnector: ("fixed_total_number", "N", sources * (targets - excluded)),
    }
    if kind not in counted or not isinstance(connector.n, int):
        return None
    rule, key, choices = counted[kind]
    if choices == 0 or (connector.n > choices and not connector.with_replacement):
        return None
    return {"rule": rule, key: connector.n, "allow_multapses": bool(connector.with_replacement), **common}


def divides(rule: Section, sources: int, targets: int) -> bool:
    """Whether the rule can be applied to each pair of so many source and target populations by itself."""
    if rule["rule"] in ("all_to_all", "pairwise_bernoulli"):
        return True
    return (sources == 1 or rule["rule"] == "fixed_outdegree") and (
        targets == 1 or rule["rule"] == "fixed_indegree"
    )


def draw_seed(generators: list[Any], number: int) -> int:
    """It follows from the script's generators, and differs between projections even if those do not."""
    words = [
        (each.seed or 0)
        if isinstance(each, random.NativeRNG)
        else int(each.next(1, "uniform_int", {"low": 0, "high": 2**31})[0])
        for each in generators
    ]
    return int(np.random.SeedSequence([number, *words]).generate_state(1, np.uint64)[0]) % (SEEDS - 10**6)


def alone(section: Section, source: tuple[int, int], target: tuple[int, int] | None, dt_ms: float) -> Section:
    """A model of only this projection. An end is a size and a tile size; no target means the source."""
    model = Model(dt_ms=dt_ms)
    for name, end in (("source", source), ("target", target)):
        if end is not None:
            model.add_population(name, end[0], tile_size=end[1])
    kept = {
        key: value for key, value in section.items() if key not in ("source", "target", "synapse", "params")
    }
    model.add_projection("source", "source" if target is None else "target", **kept)
    return model.document()
