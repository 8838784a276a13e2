"""What the NEST runs share: their options, their timing, and the statistics of docs/output.md."""

import argparse
import json
import os
import resource
import time

import numpy as np

os.environ.setdefault("PYNEST_QUIET", "1")
import nest

DT_MS = 0.1
BIN_STEPS = 20
UNIT_WEIGHT_PA = 87.80849352920845  # raises the potential by 0.15 mV at its peak
CORTICAL_NEURON = {
    "C_m": 250.0,
    "tau_m": 10.0,
    "tau_syn_ex": 0.5,
    "tau_syn_in": 0.5,
    "t_ref": 2.0,
    "E_L": -65.0,
    "V_reset": -65.0,
    "V_th": -50.0,
}


def parser(description):
    """The options have the names of `spikehelm run`."""
    options = argparse.ArgumentParser(description=description)
    options.add_argument("--seed", type=int, default=1)
    options.add_argument("--scale", type=float, default=1.0)
    options.add_argument("--warmup", type=float, default=0.0)
    options.add_argument("--duration", type=float, default=1000.0)
    options.add_argument("--threads", type=int, default=1)
    return options


def drawn_synapse(weight, weight_sd, delay, shortest_delay):
    low, high = (0.0, np.inf) if weight > 0 else (-np.inf, 0.0)
    return {
        "weight": nest.math.redraw(nest.random.normal(weight, weight_sd), min=low, max=high),
        "delay": nest.math.redraw(nest.random.normal(delay, 0.5 * delay), min=shortest_delay, max=np.inf),
    }


def drive(cells, rate_hz, weight, delay):
    generator = nest.Create("poisson_generator", params={"rate": float(rate_hz)})
    nest.Connect(generator, cells, syn_spec={"weight": float(weight), "delay": delay})


def population_statistics(neurons, steps, size, duration_ms):
    """Neurons and steps count from 0, within the population and the measured time."""
    counts = np.bincount(neurons, minlength=size)
    result = {
        "neurons": size,
        "rate_hz": counts.mean() / duration_ms * 1e3,
        "cv_isi": None,
        "correlation": None,
    }

    order = np.lexsort((steps, neurons))
    neurons, steps = neurons[order], steps[order]
    same = neurons[1:] == neurons[:-1]
    intervals, owners, enough = np.diff(steps)[same].astype(float), neurons[1:][same], counts >= 3
    if enough.any():
        mean = np.bincount(owners, intervals, size) / np.maximum(counts - 1, 1)
        squares = np.bincount(owners, (intervals - mean[owners]) ** 2, size)
        result["cv_isi"] = np.mean(np.sqrt(squares[enough] / (counts[enough] - 1)) / mean[enough])

    chosen = np.flatnonzero(counts)[:200]
    if len(chosen) > 1:
        binned = np.zeros((len(chosen), -(-round(duration_ms / DT_MS) // BIN_STEPS)))
        theirs = np.isin(neurons, chosen)
        np.add.at(binned, (np.searchsorted(chosen, neurons[theirs]), steps[theirs] // BIN_STEPS), 1)
        result["correlation"] = np.corrcoef(binned)[np.triu_indices(len(chosen), 1)].mean()
    return result


def weight_statistics(weights):
    low, median, high = np.quantile(weights, [0.05, 0.5, 0.95])
    return {"mean": np.mean(weights), "std": np.std(weights), "q05": low, "median": median, "q95": high}


def run(options, build, add_to_report=None):
    """Times build(), which returns the populations by name, and the simulation. Prints a report as JSON."""
    nest.verbosity = nest.VerbosityLevel.ERROR
    nest.set(resolution=DT_MS, local_num_threads=options.threads, rng_seed=options.seed)
    start = time.perf_counter()
    populations = build(options)
    recorder = nest.Create("spike_recorder")
    for cells in populations.values():
        nest.Connect(cells, recorder)
    nest.Prepare()
    built = time.perf_counter()
    if options.warmup > 0:
        nest.Run(options.warmup)
    warm = time.perf_counter()
    nest.Run(options.duration)
    report = {
        "version": nest.__version__,
        "construction_s": built - start,
        "real_time_factor": (time.perf_counter() - warm) / options.duration * 1e3,
        "peak_rss_bytes": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024,
        "populations": [],
    }
    nest.Cleanup()
    if add_to_report:
        report |= add_to_report(populations)

    events = recorder.get("events")
    senders = np.asarray(events["senders"], dtype=np.int64)
    steps = np.rint((np.asarray(events["times"]) - options.warmup) / DT_MS).astype(np.int64) - 1
    for name, cells in populations.items():
        neurons = senders - cells[0].global_id
        own = (neurons >= 0) & (neurons < len(cells)) & (steps >= 0)
        statistics = population_statistics(neurons[own], steps[own], len(cells), options.duration)
        report["populations"].append({"name": name, **statistics})
    print(json.dumps(report))
