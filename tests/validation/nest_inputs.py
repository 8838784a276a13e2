"""Writes nest_inputs.json: NEST's spikes under step and sine currents, its potentials under noise, and the
values of its multimeter.

usage: scripts/python nest tests/validation/nest_inputs.py
"""

import json
import random
from pathlib import Path

import nest
import numpy as np

DT = 0.1
SHAPED_MS, NOISE_MS, TRACED_MS = 400, 1100, 20
NOISE_NEURONS, SETTLING_MS = 400, 100

# Our times say when a current acts, and NEST's when it is sent, which is one delay earlier.
SHAPED = {
    "steps": {
        "amplitude_times": [5.0, 60.3, 61.0, 150.0, 230.7, 300.0],
        "amplitude_values": [600.0, -200.0, 900.0, 0.0, 450.0, 1500.0],
        "start": 20.0,
        "stop": 340.5,
    },
    "sine": {
        "amplitude": 700.0,
        "offset": 450.0,
        "frequency": 23.0,
        "phase": -70.0,
        "start": 13.3,
        "stop": 380.0,
    },
}
NOISES = [{"mean": 100.0, "std": 200.0}, {"mean": -50.0, "std": 400.0, "dt": 0.1}, {"std": 100.0, "dt": 5.0}]

# For each neuron: its parameters, the size of a weight, and the variables to record.
TRACED = {
    "iaf_psc_exp": ({"I_e": 900.0}, 300.0, ["I_syn_ex", "I_syn_in"]),
    "iaf_psc_alpha": ({"I_e": 900.0, "tau_syn_in": 5.0}, 100.0, ["I_syn_ex", "I_syn_in"]),
    "iaf_cond_exp": ({"I_e": 900.0}, 8.0, ["g_ex", "g_in"]),
    "iaf_cond_alpha": ({"I_e": 900.0}, 4.0, ["g_ex", "g_in"]),
    "aeif_cond_exp": ({"I_e": 2000.0}, 8.0, ["g_ex", "g_in", "w"]),
    "aeif_cond_alpha": ({"I_e": 2000.0}, 4.0, ["g_ex", "g_in", "w"]),
    "izhikevich": ({"I_e": 12.0}, 2.0, ["U_m"]),
    "glif_psc": (
        {
            "tau_syn": [4.0, 0.5],
            "spike_dependent_threshold": True,
            "after_spike_currents": True,
            "adapting_threshold": True,
        },
        120.0,
        ["I_syn", "ASCurrents_sum", "threshold", "threshold_spike", "threshold_voltage"],
    ),
}


def shaped_spikes(kind, given):
    nest.ResetKernel()
    sent = given | {"start": round(given["start"] - DT, 3), "stop": round(given["stop"] - DT, 3)}
    if kind == "steps":
        sent["amplitude_times"] = [round(ms - DT, 3) for ms in given["amplitude_times"]]
    else:
        sent["phase"] += 360 * given["frequency"] * DT / 1000
    generator = nest.Create("step_current_generator" if kind == "steps" else "ac_generator", params=sent)
    cell, recorder = nest.Create("iaf_psc_exp"), nest.Create("spike_recorder")
    meter = nest.Create("multimeter", params={"record_from": ["V_m"], "interval": 10.0})
    nest.Connect(generator, cell, syn_spec={"delay": DT})
    nest.Connect(cell, recorder)
    nest.Connect(meter, cell)
    nest.Simulate(SHAPED_MS)
    return {
        "current": given,
        "spike_steps": [round(ms / DT) for ms in recorder.events["times"]],
        "V_m_every_10_ms": [round(float(mv), 5) for mv in meter.events["V_m"]],
    }


def noise_figures(given):
    nest.ResetKernel()
    cells = nest.Create("iaf_psc_exp", NOISE_NEURONS, {"V_th": 1000.0})
    meter = nest.Create("multimeter", params={"record_from": ["V_m"], "interval": 0.7, "start": SETTLING_MS})
    nest.Connect(nest.Create("noise_generator", params=given), cells)
    nest.Connect(meter, cells)
    nest.Simulate(NOISE_MS)
    values = meter.events["V_m"]
    return {
        "current": given,
        "mean": round(float(np.mean(values)), 4),
        "std": round(float(np.std(values)), 4),
    }


def traces(neuron, parameters, weight, variables, draw):
    nest.ResetKernel()
    cell = nest.Create(neuron, params=parameters)
    has_ports = "tau_syn" in parameters
    inputs = []
    for number, sign in enumerate((1, -1), start=1):
        times = sorted(round(step * DT, 1) for step in draw.sample(range(1, TRACED_MS * 10 - 5), 12))
        synapse = {"weight": sign * weight, "delay": DT} | ({"receptor_type": number} if has_ports else {})
        nest.Connect(nest.Create("spike_generator", params={"spike_times": times}), cell, syn_spec=synapse)
        inputs.append({"times": times, "synapse": synapse})
    meter = nest.Create("multimeter", params={"record_from": ["V_m", *variables], "interval": DT})
    nest.Connect(meter, cell, syn_spec={"delay": DT})
    nest.Simulate(TRACED_MS)
    values = {name: [float(f"{value:.6g}") for value in meter.events[name]] for name in ["V_m", *variables]}
    return {"neuron": neuron, "params": parameters, "inputs": inputs, "values": values}


def main():
    nest.verbosity = nest.VerbosityLevel.ERROR
    draw = random.Random(1)
    parts = {
        "shaped": [shaped_spikes(kind, given) for kind, given in SHAPED.items()],
        "noise": [noise_figures(given) for given in NOISES],
        "traces": [traces(neuron, *rest, draw) for neuron, rest in TRACED.items()],
    }
    lists = [
        f'"{name}": [\n' + ",\n".join(json.dumps(each, separators=(",", ":")) for each in entries) + "]"
        for name, entries in parts.items()
    ]
    head = f'{{"nest": "{nest.__version__}", "shaped_ms": {SHAPED_MS}, "traced_ms": {TRACED_MS},\n'
    Path(__file__).with_suffix(".json").write_text(head + ",\n".join(lists) + "}\n")


if __name__ == "__main__":
    main()
