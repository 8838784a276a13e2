"""Writes nest_space.json: NEST's positions on grids, and its synapses by distance under spatial rules.

usage: scripts/python nest tests/space/nest_space.py
"""

import json
from pathlib import Path

import nest
import numpy as np

SEEDS, BINS = 12, 10
DISTANCE = nest.spatial.distance

TORUS = {"grid": {"shape": [20, 20], "extent": [1.0, 1.0], "edge_wrap": True}}
STRIP = {"grid": {"shape": [24, 10], "extent": [2.0, 0.7], "center": [0.3, -0.1]}}
COARSE = {"grid": {"shape": [9, 14], "extent": [1.5, 1.0]}}
BLOCK = {
    "grid": {"shape": [8, 6, 7], "extent": [1.0, 0.9, 1.2], "center": [1.0, 2.0, 3.0], "edge_wrap": True}
}
SCATTERED = {"random": {"extent": [1.0, 1.0]}}  # of 400 neurons

BERNOULLI, INDEGREE = {"rule": "pairwise_bernoulli"}, {"rule": "fixed_indegree"}
DISC = {"circular": {"radius": 0.33}}
DELAY = {"linear": {"offset": 0.31, "slope": 4.0}}

# A name, the source, the target if it is another population, the projection, and the width of a bin.
CASES = [
    (
        "gaussian on a torus",
        TORUS,
        None,
        BERNOULLI | {"p": {"gaussian": {"std": 0.1, "amplitude": 0.9}}},
        0.0371,
    ),
    (
        "exponential in a doughnut",
        TORUS,
        None,
        BERNOULLI
        | {
            "p": {"exponential": {"beta": 0.15, "amplitude": 0.7}},
            "mask": {"doughnut": {"inner_radius": 0.12, "outer_radius": 0.42}},
            "weight": {"gaussian": {"std": 0.2, "amplitude": -30.0}},
        },
        0.0437,
    ),
    (
        "linear between two grids",
        STRIP,
        COARSE,
        BERNOULLI | {"p": {"linear": {"offset": 0.8, "slope": -1.5}}, "delay": DELAY},
        0.0571,
    ),
    (
        "everyone in a ball",
        BLOCK,
        None,
        BERNOULLI
        | {
            "p": 1.0,
            "mask": {"spherical": {"radius": 0.33}},
            "allow_autapses": False,
            "weight": {"exponential": {"beta": 0.2, "amplitude": 50.0}},
            "delay": DELAY,
        },
        0.0371,
    ),
    (
        "a ring at random positions",
        SCATTERED,
        None,
        BERNOULLI
        | {"p": {"gaussian": {"mean": 0.2, "std": 0.05, "amplitude": 0.3}}, "allow_autapses": False},
        0.0371,
    ),
    (
        "in-degree with multapses",
        STRIP,
        None,
        INDEGREE | {"indegree": 25, "p": {"gaussian": {"std": 0.15}}, "mask": DISC, "delay": DELAY},
        0.0347,
    ),
    (
        "in-degree without multapses",
        TORUS,
        None,
        INDEGREE
        | {
            "indegree": 30,
            "p": {"exponential": {"beta": 0.04}},
            "allow_multapses": False,
            "allow_autapses": False,
        },
        0.0371,
    ),
    (
        "in-degree in a mask alone",
        STRIP,
        None,
        INDEGREE | {"indegree": 8, "mask": DISC, "allow_multapses": False},
        0.0347,
    ),
]


def toml(value):
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{key} = {toml(item)}" for key, item in value.items()) + " }"
    return json.dumps(value)


def model_text(source, target, projection):
    text = ""
    for name, positions in ("a", source), ("b", target):
        if positions:
            size = "size = 400\n" if "random" in positions else ""
            text += f"[[population]]\nname = '{name}'\n{size}positions = {toml(positions)}\n"
    text += f"[[projection]]\nsource = 'a'\ntarget = '{'b' if target else 'a'}'\n"
    return text + "".join(f"{key} = {toml(value)}\n" for key, value in projection.items())


def create(positions):
    if "grid" in positions:
        return nest.Create("iaf_psc_exp", positions=nest.spatial.grid(**positions["grid"]))
    spread = nest.spatial.free(nest.random.uniform(-0.5, 0.5), **positions["random"])
    return nest.Create("iaf_psc_exp", 400, positions=spread)


def parameter(value):
    if not isinstance(value, dict):
        return value
    ((kind, given),) = value.items()
    if kind == "linear":
        return given["offset"] + given["slope"] * DISTANCE
    shape = {key: item for key, item in given.items() if key != "amplitude"}
    return given.get("amplitude", 1.0) * getattr(nest.spatial_distributions, kind)(DISTANCE, **shape)


def measure(source, target, projection, width, seed):
    """The synapses in each bin of distance, and then the sums of their weights and of their delays."""
    nest.ResetKernel()
    nest.rng_seed = seed
    a = create(source)
    b = create(target) if target else a
    spec = {key: value if key == "mask" else parameter(value) for key, value in projection.items()}
    nest.Connect(a, b, spec, {key: spec.pop(key, 1.0) for key in ("weight", "delay")})
    made = nest.GetConnections().get(["source", "target", "weight", "delay"])
    points = np.array([*nest.GetPosition(a), *(nest.GetPosition(b) if target else [])])
    apart = points[np.array(made["source"]) - 1] - points[np.array(made["target"]) - 1]
    if a.spatial["edge_wrap"]:
        apart -= a.spatial["extent"] * np.round(apart / a.spatial["extent"])
    bins = np.minimum(np.linalg.norm(apart, axis=1) // width, BINS - 1).astype(int)
    return [*np.bincount(bins, minlength=BINS), sum(made["weight"]), sum(made["delay"])]


def describe(name, source, target, projection, width):
    runs = np.array([measure(source, target, projection, width, seed) for seed in range(1, SEEDS + 1)])
    case = {"name": name, "model": model_text(source, target, projection), "bin": width, "seeds": SEEDS}
    case |= {"mean": runs.mean(0).round(6).tolist(), "std": runs.std(0, ddof=1).round(3).tolist()}
    if "grid" in source:
        nest.ResetKernel()
        points = nest.GetPosition(create(source))
        case["positions"] = {neuron: list(points[neuron]) for neuron in (0, 1, 37, 151, len(points) - 1)}
    return case


nest.verbosity = nest.VerbosityLevel.ERROR
lines = ",\n".join(json.dumps(describe(*case)) for case in CASES)
Path(__file__).with_name("nest_space.json").write_text(f"[\n{lines}\n]\n")
