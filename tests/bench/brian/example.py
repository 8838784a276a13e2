"""Times examples/coba.toml or examples/adex-network.toml in Brian 2's C++ standalone mode.

It has Brian's default compiler options and precision, and forward Euler, which is its fastest method. All
parameters are constants, and populations that share them are one group. The warm-up is not timed.
"""

import argparse
import json
import statistics
import tempfile
import tomllib
from pathlib import Path

import brian2 as b2
import numpy as np

REPEATS = 3
UNITS = {"C_m": b2.pF, "a": b2.nS, "b": b2.pA, "Delta_T": b2.mV}
UNITS_BY_PREFIX = {"g": b2.nS, "E": b2.mV, "V": b2.mV, "t": b2.ms}
SYNAPSES = """
dg_ex/dt = -g_ex / tau_syn_ex : siemens
dg_in/dt = -g_in / tau_syn_in : siemens
"""
CURRENT = "g_L * (E_L - V_m) + g_ex * (E_ex - V_m) + g_in * (E_in - V_m)"
LEAKY = f"dV_m/dt = ({CURRENT}) / C_m : volt (unless refractory)"
ADAPTIVE = f"""
dV_m/dt = ({CURRENT} + g_L * Delta_T * exp((V_m - V_th) / Delta_T) - w) / C_m : volt (unless refractory)
dw/dt = (a * (V_m - E_L) - w) / tau_w : amp
"""


def unit_of(name):
    return UNITS[name] if name in UNITS else UNITS_BY_PREFIX[name[0]]


def make_group(population, size, random):
    params, adaptive = population["params"], population["neuron"] == "aeif_cond_exp"
    constants = {name: value * unit_of(name) for name, value in params.items() if not isinstance(value, dict)}
    group = b2.NeuronGroup(
        size,
        (ADAPTIVE if adaptive else LEAKY) + SYNAPSES,
        threshold="V_m >= V_peak" if adaptive else "V_m >= V_th",
        reset="V_m = V_reset; w += b" if adaptive else "V_m = V_reset",
        refractory=constants["t_ref"],
        method="euler",
        namespace=constants,
    )
    for name in sorted(params.keys() - constants.keys()):
        bounds = params[name]["uniform"]
        setattr(group, name, random.uniform(bounds["min"], bounds["max"], size) * unit_of(name))
    return group


def build(model):
    """Gives the network and its monitors, and the inputs that stop, each with its time."""
    stopping = []
    random, alike, cells, parts, monitors = np.random.default_rng(1), {}, {}, [], []
    for each in model["population"]:
        alike.setdefault(repr((each["params"], each.get("poisson"))), []).append(each)
    for members in alike.values():
        group = make_group(members[0], sum(each["size"] for each in members), random)
        monitors.append(b2.SpikeMonitor(group))
        parts.append(group)
        for train in members[0].get("poisson", []):  # as 400 sources, each of which fires at most once a step
            parts.append(
                b2.PoissonInput(group, "g_ex", 400, train["rate_hz"] / 400 * b2.Hz, train["weight"] * b2.nS)
            )
            if "stop" in train:
                stopping.append((train["stop"], parts[-1]))
        first = 0
        for each in members:
            cells[each["name"]] = group[first : first + each["size"]] if len(members) > 1 else group
            first += each["size"]
    for each in model["projection"]:
        effect = f"{'g_ex' if each['weight'] > 0 else 'g_in'}_post += {abs(each['weight'])} * nS"
        synapses = b2.Synapses(
            cells[each["source"]], cells[each["target"]], on_pre=effect, delay=each["delay"] * b2.ms
        )
        synapses.connect(p=each["p"])
        parts.append(synapses)
    return b2.Network(*parts, *monitors), monitors, stopping


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--warmup", type=float, default=100)
    parser.add_argument("--duration", type=float, default=1000)
    parser.add_argument("--threads", type=int, default=1)
    options = parser.parse_args()
    b2.set_device("cpp_standalone", build_on_run=False)
    b2.prefs.devices.cpp_standalone.openmp_threads = options.threads if options.threads > 1 else 0
    b2.prefs.devices.cpp_standalone.extra_make_args_unix = [f"-j{options.threads}"]
    b2.seed(1)
    network, monitors, stopping = build(tomllib.loads(options.file.read_text()))
    now = 0
    for stop, source in sorted(stopping, key=lambda each: each[0]):
        network.run((stop - now) * b2.ms)
        now, source.active = stop, False
    network.run((options.warmup - now) * b2.ms)
    network.run(options.duration * b2.ms)
    with tempfile.TemporaryDirectory() as folder:
        b2.device.build(directory=folder, run=False, with_output=False)
        seconds = []
        for _ in range(REPEATS):
            b2.device.run(with_output=False)
            seconds.append(b2.device._last_run_time)  # by Brian's own clock, around its loop over the steps
        spikes = sum(int(np.sum(monitor.t[:] >= options.warmup * b2.ms)) for monitor in monitors)
    report = {
        "version": b2.__version__,
        "real_time_factor": statistics.median(seconds) / options.duration * 1e3,
        "rate_hz": spikes / sum(len(monitor.source) for monitor in monitors) / options.duration * 1e3,
    }
    print(json.dumps(report))


if __name__ == "__main__":
    main()
