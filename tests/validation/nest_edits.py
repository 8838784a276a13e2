"""Writes nest_edits.json: NEST's spikes in small networks whose neurons are set between calls of Simulate.

usage: scripts/python nest tests/validation/nest_edits.py
"""

import json
import random
from pathlib import Path

import nest

SIZE, DURATION_MS = 12, 700
WEIGHTS = {"iaf_psc_exp": 160, "iaf_psc_alpha": 60, "iaf_psc_delta": 1.0}
SINE = {"amplitude": 90.0, "frequency": 37.0, "start": 20.0, "stop": 130.0}
FACTOR = 0.37  # on the weights from a to b, from the start

EDITS = [
    (40.0, "a", {"I_e": 520.0}),
    (81.3, "b", {"V_m": -57.5}),
    (120.0, "all", {"V_th": -56.0, "V_reset": -66.0}),
    (170.1, "b", {"E_L": -66.0}),
    (210.0, "a", {"tau_m": 14.0, "C_m": 200.0}),
    (250.0, "all", {"t_ref": 4.5}),
    (250.0, "a", {"E_L": -72.0, "V_m": -60.0}),
    (480.0, "b", {"tau_m": 60.0}),  # which needs double precision
    (560.7, "b", {"tau_m": 9.0}),
]
# The first keeps the two currents merged, and each of the next two has to part them.
SYNAPTIC_EDITS = [
    (300.0, "a", {"tau_syn_ex": 1.5, "tau_syn_in": 1.5}),
    (320.4, "a", {"tau_syn_in": 6.0}),
    (331.0, "b", {"tau_syn_ex": 4.0}),
    *((400 + 3.1 * k, "all", {"tau_syn_ex": 1.0 + k % 3}) for k in range(12)),
]


def network(neuron, draw):
    nest.ResetKernel()
    currents = {name: [round(draw.uniform(380, 520), 1) for _ in range(SIZE)] for name in "ab"}
    cells = {name: nest.Create(neuron, SIZE, {"I_e": values}) for name, values in currents.items()}
    synapses = {}
    for source in "ab":
        for target in "ab":
            synapses[source + target] = rows = [
                [
                    draw.randrange(SIZE),
                    draw.randrange(SIZE),
                    round(draw.uniform(-1, 1) * WEIGHTS[neuron], 4),
                    draw.randint(1, 40) / 10,
                ]
                for _ in range(70)
            ]
            factor = FACTOR if source + target == "ab" else 1
            for i, j, weight, delay in rows:
                spec = {"weight": weight * factor, "delay": delay}
                nest.Connect(cells[source][i], cells[target][j], syn_spec=spec)

    # A generator's current takes its delay to arrive, and its phase counts from time 0.
    start, stop = SINE["start"] - 1, SINE["stop"] - 1
    phase = -360 * SINE["frequency"] * start / 1000
    sine = nest.Create("ac_generator", params=SINE | {"start": start, "stop": stop, "phase": phase})
    nest.Connect(sine, cells["b"], syn_spec={"delay": 1.0})
    commands = [
        f"0:scale a b {FACTOR}",
        f"{SINE['start']}:stimulate b current={SINE['amplitude']} frequency={SINE['frequency']} "
        f"duration={stop - start}",
    ]

    cells["all"] = cells["a"] + cells["b"]
    recorder = nest.Create("spike_recorder")
    nest.Connect(cells["all"], recorder)
    edits = EDITS + (SYNAPTIC_EDITS if neuron != "iaf_psc_delta" else [])
    for time_ms, target, values in sorted(edits, key=lambda edit: edit[0]):
        nest.Simulate(round(time_ms - nest.biological_time, 1))
        cells[target].set(values)
        assignments = " ".join(f"{name}={value}" for name, value in values.items())
        commands.append(f"{time_ms:.1f}:set {target} {assignments}")
    nest.Simulate(round(DURATION_MS - nest.biological_time, 1))
    events = zip(recorder.events["senders"], recorder.events["times"], strict=True)
    spikes = sorted(
        ["ab"[(node - 1) // SIZE], int(node - 1) % SIZE, round(time * 10)] for node, time in events
    )
    return {"neuron": neuron, "I_e": currents, "synapses": synapses, "commands": commands, "spikes": spikes}


def main():
    nest.verbosity = nest.VerbosityLevel.ERROR
    draw = random.Random(1)
    rows = ",\n".join(json.dumps(network(neuron, draw), separators=(",", ":")) for neuron in WEIGHTS)
    source = f"Computed with NEST {nest.__version__} by nest_edits.py."
    text = f'{{"source":"{source}","duration_ms":{DURATION_MS},\n"networks":[\n{rows}]}}\n'
    Path(__file__).with_suffix(".json").write_text(text)


if __name__ == "__main__":
    main()
