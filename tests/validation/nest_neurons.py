"""Writes nest_neurons.json: NEST's spikes of single nonlinear neurons, driven by currents and by spikes.

usage: scripts/python nest tests/validation/nest_neurons.py
"""

import json
from pathlib import Path

import nest

DURATION_MS = 1000

# The firing patterns of Naud et al. (2008), as in examples/adex-patterns.toml, without the chaotic one.
PATTERN_KEYS = "C_m", "g_L", "E_L", "a", "tau_w", "b", "V_reset", "I_e"
PATTERNS = {
    "tonic": (200, 10, -70, 2, 30, 0, -58, 500),
    "adapting": (200, 12, -70, 2, 300, 60, -58, 500),
    "initial burst": (130, 18, -58, 4, 150, 120, -50, 400),
    "regular bursts": (200, 10, -58, 2, 120, 100, -46, 210),
    "delayed accelerating": (200, 12, -70, -10, 300, 0, -58, 300),
    "delayed bursts": (100, 10, -65, -10, 90, 30, -47, 110),
    "transient": (100, 10, -65, 10, 90, 100, -47, 180),
}
IZHIKEVICH = {
    "regular": (0.02, 0.2, -65, 8),
    "intrinsic bursts": (0.02, 0.2, -55, 4),
    "chattering": (0.02, 0.2, -50, 2),
    "fast": (0.1, 0.2, -65, 2),
    "low threshold": (0.02, 0.25, -65, 2),
    "thalamic": (0.02, 0.25, -65, 0.05),
    "resonator": (0.1, 0.26, -65, 2),
}
SLOW = {"tau_syn_ex": 5, "tau_syn_in": 10}


def train(seed, one_in, steps):
    """The steps of a spike train. neurons_test.cpp has the same generator, to keep the reference small."""
    state, found = seed, []
    for step in range(1, steps):
        state = state * 48271 % 2147483647
        if state % one_in == 0:
            found.append(step)
    return found


def case(name, neuron, params, trains=(), dt=0.1, current=0):
    """Each train is a weight and its mean interval in steps. The current is on for the middle of the run."""
    return {"name": name, "neuron": neuron, "dt": dt, "params": params, "trains": trains, "current": current}


def leaky_cases(neuron):
    k = 1 if neuron.endswith("exp") else 0.375  # an alpha function carries e times the charge
    yield case("constant", neuron, {"I_e": 400})
    yield case("near rheobase", neuron, {"I_e": 250.5, "t_ref": 0})
    yield case("step", neuron, {"I_e": 100, "V_m": -54, "g_ex": 30, "g_in": 5}, current=420)
    yield case("no leak", neuron, {"I_e": 60, "g_L": 0}, [(8 * k, 50), (-2 * k, 80)])
    yield case("spikes", neuron, {}, [(28 * k, 6), (-5 * k, 20)])
    yield case("slow synapses", neuron, SLOW, [(6 * k, 8), (-67 * k, 300)])
    yield case("high conductance", neuron, SLOW, [(40 * k, 3), (-90 * k, 6)])
    yield case("stiff conductance", neuron, {}, [(20000 * k, 40), (-30000 * k, 30)])
    yield case("stiff membrane", neuron, {"C_m": 0.5}, [(10 * k, 90), (-5 * k, 50)])
    yield case(
        "brief synapses", neuron, {"tau_syn_ex": 0.01, "tau_syn_in": 0.03}, [(700 * k, 6), (-400 * k, 20)]
    )
    yield case("fine step", neuron, {}, [(28 * k, 60), (-5 * k, 200)], dt=0.01)
    yield case("coarse step", neuron, SLOW, [(6 * k, 2), (-20 * k, 30)], dt=1)


def adaptive_cases(neuron):
    k = 1 if neuron.endswith("exp") else 0.375
    for name, values in PATTERNS.items():
        params = dict(zip(PATTERN_KEYS, values, strict=True)) | {"V_th": -50, "V_m": values[2]}
        # With a refractory period the delayed bursts are chaotic too: NEST's change with its own tolerance.
        yield case(name, neuron, params | {"t_ref": 0 if k == 1 or name == "delayed bursts" else 2})
        if name in ("adapting", "initial burst", "regular bursts"):
            yield case(f"{name}, spikes", neuron, params | SLOW | {"I_e": 0}, [(2 * k, 10), (-3 * k, 100)])
            yield case(f"{name}, other step", neuron, params, dt=0.5 if k == 1 else 0.01)
    yield case("step", neuron, {"w": 50, "V_m": -45, "g_ex": 30, "g_in": 5}, current=1000)
    yield case("spikes", neuron, {}, [(70 * k, 6), (-5 * k, 20)])
    yield case("spikes, refractory", neuron, {"t_ref": 2}, [(70 * k, 6), (-5 * k, 20)])
    yield case("no upswing", neuron, {"Delta_T": 0, "I_e": 1000})
    yield case("no upswing, spikes", neuron, {"Delta_T": 0, "t_ref": 1}, [(70 * k, 6), (-5 * k, 20)])
    yield case("sharp upswing", neuron, {"Delta_T": 0.1, "I_e": 1000})
    yield case("low peak", neuron, {"V_peak": -40, "I_e": 1000})
    # At its default tolerance NEST finds a low peak a little late, which adds up over many spikes.
    yield case("low peak, fast", neuron, {"V_peak": -40, "I_e": 1300, "b": 10, "gsl_error_tol": 1e-11})
    yield case("high conductance", neuron, SLOW | {"t_ref": 1}, [(65 * k, 3), (-80 * k, 6)])
    yield case("stiff conductance", neuron, {"t_ref": 2}, [(20000 * k, 40), (-30000 * k, 30)])
    yield case("stiff adaptation", neuron, {"tau_w": 0.01, "a": 10, "I_e": 900})


def izhikevich_cases():
    for euler in True, False:
        scheme = {"consistent_integration": euler}
        for name, values in IZHIKEVICH.items():
            params = dict(zip("abcd", values, strict=True)) | scheme
            yield case(f"{name}, {euler}", "izhikevich", params | {"I_e": 10})
        yield case(f"spikes, {euler}", "izhikevich", scheme, [(3 if euler else 30, 4), (-4, 60)])
        odd = {"a": 0.093, "b": 0.213, "c": -64.3, "d": 2.1, "V_m": -67.7, "U_m": -14.1, "I_e": 10.7}
        yield case(f"odd values, {euler}", "izhikevich", scheme | odd)
        yield case(f"coarse step, {euler}", "izhikevich", scheme | {"U_m": -10}, [(6, 3)], dt=1, current=4)
        yield case(f"floor, {euler}", "izhikevich", scheme | {"V_min": -70, "I_e": 12}, [(-60, 200)])


def simulate(given, seed):
    dt = given["dt"]
    nest.ResetKernel()
    nest.resolution = dt
    params = {
        key: value if isinstance(value, bool) else float(value) for key, value in given["params"].items()
    }
    cell, recorder = nest.Create(given["neuron"], params=params), nest.Create("spike_recorder")
    nest.Connect(cell, recorder)
    for number, (weight, one_in) in enumerate(given["trains"]):
        times = [round(step * dt, 3) for step in train(seed + number, one_in, round(DURATION_MS / dt))]
        source = nest.Create("spike_generator", params={"spike_times": times})
        nest.Connect(source, cell, syn_spec={"weight": float(weight), "delay": 1.0})
    if given["current"]:  # it takes its delay to arrive
        pulse = {"amplitude": float(given["current"]), "start": 199.0, "stop": 799.0}
        nest.Connect(nest.Create("dc_generator", params=pulse), cell, syn_spec={"delay": 1.0})
    nest.Simulate(DURATION_MS)
    return given | {"seed": seed, "steps": [round(time / dt) for time in recorder.events["times"]]}


def all_cases():
    for shape in "exp", "alpha":
        yield from leaky_cases(f"iaf_cond_{shape}")
        yield from adaptive_cases(f"aeif_cond_{shape}")
    yield from izhikevich_cases()


def main():
    nest.verbosity = nest.VerbosityLevel.ERROR
    results = [simulate(given, 1000 + 10 * number) for number, given in enumerate(all_cases())]
    rows = ",\n".join(json.dumps(result, separators=(",", ":")) for result in results)
    source = f"Computed with NEST {nest.__version__} by nest_neurons.py."
    text = f'{{"source":"{source}","duration_ms":{DURATION_MS},\n"cases":[\n{rows}]}}\n'
    Path(__file__).with_suffix(".json").write_text(text)


if __name__ == "__main__":
    main()
