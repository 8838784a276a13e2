"""Writes nest_fine.json: NEST's results for times off the grid and for fine steps.

usage: scripts/python nest tests/validation/nest_fine.py
"""

import json
import random
from pathlib import Path

import nest

NEURONS = ("iaf_psc_exp", "iaf_psc_alpha", "iaf_psc_delta")


def start(dt):
    nest.ResetKernel()
    nest.resolution = dt


def spike_steps(recorder, dt):
    return [round(time / dt) for time in recorder.events["times"]]


def grid(dt, draw):
    """Where NEST puts times that lie on, near and halfway between the points of the grid."""
    start(dt)
    offsets = (0, 0.0004, 0.0006, -0.0004, dt / 2, dt / 2, dt / 2, dt * 0.3, dt * 0.9)
    times = [round(draw.randint(1, 60) * dt + offset, 7) for offset in offsets * 5]
    cells = nest.Create("iaf_psc_delta", len(times), {"I_e": 1e9})
    cells.t_ref = times
    recorders = nest.Create("spike_recorder", len(times))
    nest.Connect(cells, recorders, "one_to_one")
    rows = []
    for cell, time in zip(cells, times, strict=True):
        nest.Connect(cell, cell, syn_spec={"weight": 0.0, "delay": time})
        current = nest.Create("step_current_generator")
        current.set(allow_offgrid_times=True, amplitude_times=[time], amplitude_values=[1.0])
        delay = nest.GetConnections(cell, cell).delay
        rows.append(
            {"ms": time, "delay": round(delay / dt), "current": round(current.amplitude_times[0] / dt)}
        )
    nest.Simulate(200 * dt)
    for row, recorder in zip(rows, recorders, strict=True):
        first, second = spike_steps(recorder, dt)[:2]
        row["t_ref"] = second - first - 1
    return {"dt_ms": dt, "times": rows}


def fine(neuron, dt, draw):
    """A slow neuron that a step current holds near its threshold, and that small inputs push across."""
    start(dt)
    params = {"tau_m": 44.9, "C_m": 239.0, "t_ref": 3.0, "I_e": 41.3}
    if neuron != "iaf_psc_delta":
        params |= {"tau_syn_ex": 5.5, "tau_syn_in": 8.5}
    cell = nest.Create(neuron, params=params)
    size = {"iaf_psc_exp": 3, "iaf_psc_alpha": 1, "iaf_psc_delta": 0.05}[neuron]
    inputs = [[draw.randint(1, 19_000) / 10, round(draw.uniform(-size, size), 6)] for _ in range(60)]
    for time, weight in inputs:
        source = nest.Create("spike_generator", params={"spike_times": [time]})
        nest.Connect(source, cell, syn_spec={"weight": weight, "delay": 1.0})
    current = {"amplitude": 38.7, "start": 5.0}
    generator = nest.Create("dc_generator", params=current | {"start": current["start"] - 1})
    nest.Connect(generator, cell, syn_spec={"delay": 1.0})
    recorder = nest.Create("spike_recorder")
    nest.Connect(cell, recorder)
    nest.Simulate(2000)
    return {
        "neuron": neuron,
        "dt_ms": dt,
        "params": params,
        "current": current,
        "inputs": inputs,
        "spike_steps": spike_steps(recorder, dt),
    }


def main():
    nest.verbosity = nest.VerbosityLevel.ERROR
    draw = random.Random(1)
    parts = {
        "grids": [grid(dt, draw) for dt in (1.0, 0.25, 0.1, 0.05, 0.01)],
        "neurons": [fine(neuron, dt, draw) for neuron in NEURONS for dt in (0.01, 0.001)],
    }
    text = f'{{"source":"Computed with NEST {nest.__version__} by nest_fine.py."'
    for name, rows in parts.items():
        text += f',\n"{name}":[\n' + ",\n".join(json.dumps(row, separators=(",", ":")) for row in rows) + "]"
    Path(__file__).with_suffix(".json").write_text(text + "}\n")


if __name__ == "__main__":
    main()
