"""Writes nest_plastic.json: what NEST's plastic synapses do with given spike trains, and in small networks.

usage: scripts/python nest tests/validation/nest_plastic.py
"""

import json
import random
from pathlib import Path

import nest

SOURCES, TARGETS, DURATION_MS = 6, 4, 6000
DELAYS = [1, 1, 15, 15, 15, 40]  # in steps
TAU_MINUS = [20.0, 30.0, 7.5, 45.0]

# Each has a synapse model, its parameters and the range of its first weights.
LEARNING = [
    ("stdp_synapse", {}, (1, 99)),
    ("stdp_synapse", {"mu_plus": 0, "mu_minus": 0, "lambda": 0.05, "alpha": 1.05, "Wmax": 0.3}, (0, 0.3)),
    ("stdp_synapse", {"mu_plus": 0.4, "mu_minus": 1.7, "lambda": 0.2, "tau_plus": 9, "Kplus": 2}, (1, 99)),
    ("stdp_synapse", {"mu_plus": 0, "lambda": 0.03, "Wmax": -40}, (-39, -1)),
    ("stdp_pl_synapse_hom", {"alpha": 0.0513, "tau_plus": 15}, (20, 70)),
    ("stdp_pl_synapse_hom", {}, (0.001, 5)),
]
SHORT_TERM = [
    ("tsodyks_synapse", {}, (-3, 9)),
    ("tsodyks_synapse", {"U": 0.03, "tau_fac": 530, "tau_rec": 130, "tau_psc": 1.5}, (1, 9)),
    ("tsodyks_synapse", {"x": 0.3, "y": 0.5, "u": 0.6, "tau_fac": 40, "tau_rec": 31, "tau_psc": 30}, (1, 9)),
    ("tsodyks2_synapse", {"U": 0.2}, (-3, 9)),
    ("tsodyks2_synapse", {"U": 0.1, "u": 0.2, "x": 0.7, "tau_fac": 400, "tau_rec": 90}, (1, 9)),
]
IN_NETWORKS = [
    ("stdp_synapse", {"lambda": 0.1, "Wmax": 300}, (20, 200)),
    ("stdp_pl_synapse_hom", {"alpha": 0.03, "lambda": 0.5}, (20, 200)),
    ("tsodyks_synapse", {"tau_fac": 50, "tau_rec": 60}, (-500, 500)),
    ("tsodyks2_synapse", {"tau_fac": 50, "tau_rec": 60}, (-500, 500)),
]


def make_trains(draw):
    """In steps. One source stays silent for longer than any trace lasts, and some fire twice in a step."""
    pre = [draw.sample(range(20, 55000), 60) for _ in range(SOURCES)]
    pre[0] = [step for step in pre[0] if not 9000 < step < 48000]
    pre[1] += pre[1][:5]
    post = [draw.sample(range(20, 59000), 90) for _ in range(TARGETS)]
    for train in post:
        for steps in pre:  # these meet the source's spike exactly, or just before or after it
            for delay in {0, *DELAYS}:
                train += [draw.choice(steps) - delay + shift for shift in (-1, 0, 0, 1)]
        train += train[:3]
    return [sorted(train) for train in pre], [sorted(step for step in train if step > 10) for train in post]


def parrots(trains, params=None):
    cells = nest.Create("parrot_neuron", len(trains), params)
    for cell, steps in zip(cells, trains, strict=True):
        generator = nest.Create(
            "spike_generator", params={"spike_times": [(step - 1) / 10 for step in steps]}
        )
        nest.Connect(generator, cell, syn_spec={"delay": 0.1})
    return cells


def connect(case, sources, targets, count, draw, **more):
    """Returns the case with its synapses, which are in the order of NEST's connections."""
    model, params, (low, high) = case
    nest.SetDefaults(model, {name: float(value) for name, value in (params | {"weight": high}).items()})
    for _ in range(count):
        spec = {"weight": float(f"{draw.uniform(low, high):.4g}"), "delay": draw.choice(DELAYS) / 10, **more}
        source, target = sources[draw.randrange(len(sources))], targets[draw.randrange(len(targets))]
        nest.Connect(source, target, syn_spec={"synapse_model": model, **spec})
    return {"synapse": model, "params": params, "synapses": listed(model, sources, targets)}


def listed(model, sources, targets):
    found = nest.GetConnections(synapse_model=model).get(["source", "target", "weight", "delay"])
    return [
        [
            int(source - sources[0].global_id),
            int(target - targets[0].global_id),
            float(f"{weight:.9g}"),
            round(delay, 1),
        ]
        for source, target, weight, delay in zip(
            *(found[key] for key in ("source", "target", "weight", "delay")), strict=True
        )
    ]


def learning(case, pre, post, draw):
    nest.ResetKernel()
    sources, targets = parrots(pre), parrots(post, {"tau_minus": TAU_MINUS})
    result = connect(case, sources, targets, 60, draw, receptor_type=1)
    nest.Simulate(DURATION_MS)
    return result | {"learnt": listed(case[0], sources, targets)}


def short_term(case, pre, draw):
    """Each jump of a target's potential is what one event has transmitted."""
    nest.ResetKernel()
    params = {"E_L": 0.0, "V_m": 0.0, "V_th": 1e6, "V_reset": 0.0, "tau_m": 50.0}
    sources, targets = parrots(pre), nest.Create("iaf_psc_delta", 1, params)
    result = connect(case, sources, targets, 12, draw)
    meter = nest.Create("voltmeter", params={"interval": 50.0})
    nest.Connect(meter, targets)
    nest.Simulate(DURATION_MS)
    return result | {"neuron": params, "potentials": [float(f"{mv:.7g}") for mv in meter.events["V_m"]]}


def network(case, draw):
    nest.ResetKernel()
    currents = [round(draw.uniform(380, 480), 1) for _ in range(10)]
    cells = nest.Create("iaf_psc_exp", len(currents), {"I_e": currents})
    result = connect(case, cells, cells, 50, draw)
    recorder = nest.Create("spike_recorder")
    nest.Connect(cells, recorder)
    nest.Simulate(600)
    spikes = zip(recorder.events["senders"], recorder.events["times"], strict=True)
    return result | {"I_e": currents, "spikes": sorted([int(i) - 1, round(ms * 10)] for i, ms in spikes)}


def main():
    nest.verbosity = nest.VerbosityLevel.ERROR
    draw = random.Random(16)
    pre, post = make_trains(draw)
    parts = {
        "source": [f"Measured with NEST {nest.__version__} by nest_plastic.py."],
        "pre": pre,
        "post": post,
        "tau_minus": TAU_MINUS,
        "learning": [learning(case, pre, post, draw) for case in LEARNING],
        "short_term": [short_term(case, pre, draw) for case in SHORT_TERM],
        "networks": [network(case, draw) for case in IN_NETWORKS],
    }
    text = ",\n".join(
        f'"{name}": [\n' + ",\n".join(json.dumps(item, separators=(",", ":")) for item in items) + "]"
        for name, items in parts.items()
    )
    Path(__file__).with_suffix(".json").write_text("{" + text + "}\n")


if __name__ == "__main__":
    main()
