"""Times Spikehelm beside NEST on two cores, back to back, and prints the ratios as Markdown."""

import argparse
import functools
import json
import os
import re
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from balancing import balance, executor, move, planning
from checkpoints import checkpoints
from conductances import conductances
from endurance import endurance
from even_ranks import even_ranks
from experiments import edits, rewinds, snapshot_memory
from planted_faults import faults
from plastic import plastic
from programs import BIN, ROOT, live_run, microbenchmarks, output_of, run, run_nest, run_once, show, total
from python_package import closed_loop, pynn
from replay import replay
from soak import soak
from space import space
from versus import versus
from watching_programs import tap
from window import window

LAYOUTS = {"2 threads": ["--ranks", "1", "--threads", "2"], "2 ranks": ["--ranks", "2", "--threads", "1"]}
ONE_THREAD = ["--threads", "1"]
MICROCIRCUIT = ["microcircuit", "--warmup", "100", "--duration", "1000"]
MIB = 2**20

rates = functools.cache(microbenchmarks)


def small_multi_area(options):
    return ["multi-area", "--data", options.data, "--scale", "0.01", "--indegree-scale", "0.01"]


def cases(options, scratch):
    """Each model's words for Spikehelm, and its script and words for NEST."""
    times = ["--warmup", "100", "--duration", str(options.duration)]
    yield ["microcircuit", *times], "microcircuit.py", times
    for model in "balanced", "brunel":
        yield [model, *times], "balanced.py", [model, *times]
    if not options.data.is_dir():
        print(f"multi-area: skipped, as {options.data} is absent; give --data", file=sys.stderr)
        return
    model = small_multi_area(options)
    exported = Path(scratch) / "multi-area.toml"
    output_of([BIN / "spikehelm", "model", "export", *model, "--out", exported])
    yield [*model, *times], "multi_area.py", [exported, *times]


def mean_rate(report):
    populations = report["populations"]
    return statistics.fmean([p["rate_hz"] for p in populations], [p["neurons"] for p in populations])


def floor_row(report):
    """Two cores must update every neuron, and read every event's synapse from memory."""
    update_rate = rates()[
        "update/balanced" if report["model"] in ("balanced", "brunel") else fastest_update()
    ]
    update = report["neurons"] * 1000 / report["dt_ms"] / (2 * update_rate)
    events = total(report, "events") / report["duration_ms"] * 1000
    memory = events * total(report, "synapse_bytes") / report["synapses"] / rates()["read_memory"]
    factor = report["real_time_factor"]
    figures = [f"{x:.2f}" for x in (update, memory, update + memory, factor)]
    return [report["model"], *figures, f"{factor / (update + memory):.1f}"]


def fastest_update():
    return max((name for name in rates() if name.startswith("update/microcircuit")), key=rates().get)


def nest(options):
    rows, floors, phases = [], [], []
    with tempfile.TemporaryDirectory() as scratch:
        for words, script, nest_words in cases(options, scratch):
            reports = {name: run(words + layout) for name, layout in LAYOUTS.items()}
            best = min(reports, key=lambda name: reports[name]["real_time_factor"])
            ours, theirs = reports[best], run_nest(script, nest_words)
            row = [f"{ours['model']}, {best}", f"{mean_rate(ours):.1f} / {mean_rate(theirs):.1f}"]
            for key, unit in ("real_time_factor", 1), ("construction_s", 1), ("peak_rss_bytes", MIB):
                pair = " / ".join(
                    f"{side[key] / unit:.{0 if unit == MIB else 2}f}" for side in (ours, theirs)
                )
                row += [pair, f"{theirs[key] / ours[key]:.0f}"]
            rows.append([*row, f"{ours['peak_rss_bytes'] / ours['synapses']:.1f}"])
            floors.append(floor_row(ours))
            phases.append([ours["model"], *(f"{seconds:.3f}" for seconds in ours["construction"].values())])
    header = "Model | Rate | Real-time factor | Ratio | Construction (s) | Ratio | Peak (MiB) | Ratio"
    header += " | Bytes a synapse"
    show(f"Spikehelm / NEST {theirs['version']}", header, rows)
    show(
        "Floor, as real-time factors", "Model | Update | Memory | Floor | Measured | Times the floor", floors
    )
    show(
        "Construction (s)",
        "Model | Neurons | Local synapses | Remote synapses and maps | Preparation",
        phases,
    )


def micro(_):
    rows = [[name, f"{1e9 / rate:.2f}"] for name, rate in sorted(rates().items()) if name != "read_memory"]
    show(
        f"Microbenchmarks (two threads read {rates()['read_memory'] / 1e9:.0f} GB/s)",
        "Loop | ns an item",
        rows,
    )


def cost_row(name, report):
    updates = report["neurons"] * report["duration_ms"] / report["dt_ms"]
    costs = total(report, "update_s") / updates, total(report, "deliver_s") / total(report, "events")
    return [name, f"{report['real_time_factor']:.2f}", *(f"{cost * 1e9:.2f}" for cost in costs)]


def scaling(_):
    alone = run(MICROCIRCUIT + ONE_THREAD)
    reports = {"1 thread": alone} | {name: run(MICROCIRCUIT + layout) for name, layout in LAYOUTS.items()}
    reports["2 ranks, allgather"] = run(MICROCIRCUIT + LAYOUTS["2 ranks"] + ["--exchange", "allgather"])
    for name in (
        n.split("/")[1] for n in rates() if n.startswith("draw_rows") and not n.endswith(alone["simd"])
    ):
        reports[f"2 threads, {name}"] = run_once(MICROCIRCUIT + LAYOUTS["2 threads"] + ["--simd", name])
    reports["2 threads, procedural"] = run_once(
        MICROCIRCUIT + LAYOUTS["2 threads"] + ["--memory-level", "procedural"]
    )
    rows = [
        [
            *cost_row(name, report),
            f"{alone['real_time_factor'] / report['real_time_factor']:.2f}",
            report["spike_digest"],
        ]
        for name, report in reports.items()
    ]
    show(
        "The microcircuit", "Layout | Real-time factor | ns an update | ns an event | Speed-up | Digest", rows
    )

    rows = []
    for scale in "1", "10":
        report = run(
            ["cortex", "--scale", scale, "--warmup", "100", "--duration", "500", *LAYOUTS["2 threads"]]
        )
        memory = report["peak_rss_bytes"] / report["neurons"], report["peak_rss_bytes"] / report["synapses"]
        rows.append(cost_row(scale, report) + [f"{size:.1f}" for size in memory])
    show(
        "cortex",
        "Scale | Real-time factor | ns an update | ns an event | Bytes a neuron | Bytes a synapse",
        rows,
    )


def watching(options):
    rows = []
    times = ["--warmup", "100", "--duration", "3000"]
    models = [["microcircuit"], ["cortex"], *([small_multi_area(options)] if options.data.is_dir() else [])]
    for words in (model + times for model in models):
        row = [words[0]]
        for record in "none", "spikes":
            report = run([*words, *LAYOUTS["2 threads"], "--record", record])
            share = total(report, "telemetry_s") / (total(report, "update_s") + total(report, "deliver_s"))
            row += [f"{share:.1%}", f"{report['real_time_factor']:.2f}"]
        rows.append(row)
    show(
        "Telemetry and recording",
        "Model | Telemetry | Real-time factor | With spikes.h5 | Real-time factor",
        rows,
    )

    with live_run(["cortex", "--ranks", "4", "--placement", "area"]) as live:
        time.sleep(1)
        busy = live.cpu_during(4)
        command = ["xvfb-run", "-a", "-s", "-screen 0 1920x1080x24", BIN / "spikehelm", "view", live.folder]
        with subprocess.Popen(command, start_new_session=True, stderr=subprocess.DEVNULL) as window:
            time.sleep(6)
            first, start = live.steer("status")["time_ms"], time.monotonic()
            time.sleep(8)
            model_s = (live.steer("status")["time_ms"] - first) / 1000
            factor = (time.monotonic() - start) / model_s
            if window.poll() is not None:
                sys.exit("the window did not stay open")
            os.killpg(window.pid, signal.SIGTERM)
        live.steer("pause")
        paused = live.cpu_during(4)
    rows = [
        [
            "The relay with no viewer, as a share of the ranks' CPU time",
            f"{busy['spikehelm-relay'] / busy['spikehelm']:.1%}",
        ],
        ["Real-time factor with the window open", f"{factor:.2f}"],
        ["A paused rank's share of a core", f"{paused['spikehelm'] / 4 / 4:.1%}"],
    ]
    show("cortex on 4 ranks, listening", "Measure | Result", rows)


def genn(options):
    """The example prints its simulation time in seconds, and must have been built for 1,000 ms."""
    ours = run(["microcircuit", "--duration", "1000", *ONE_THREAD])["real_time_factor"]
    result = subprocess.run(
        [options.genn.resolve(), "t"], cwd=options.genn.parent, capture_output=True, text=True
    )
    seconds = re.search(r"Simulation:\s*([\d.]+)", result.stdout)
    if not seconds:
        sys.exit(f"{options.genn} printed no simulation time:\n{result.stderr}")
    theirs = float(seconds[1])
    show(
        "One thread on the microcircuit",
        "Spikehelm | GeNN | Ratio",
        [[f"{x:.2f}" for x in (ours, theirs, theirs / ours)]],
    )


def full(options):
    words = [
        "multi-area",
        "--data",
        options.data,
        "--memory-level",
        "procedural",
        "--warmup",
        "500",
        "--duration",
        "500",
    ]
    report = run_once(words + LAYOUTS["2 threads"])
    row = cost_row(f"{report['synapses']:,}", report)
    row += [
        f"{report['construction_s']:.0f}",
        f"{report['peak_rss_bytes'] / 2**30:.1f}",
        f"{report['rate_hz']:.2f}",
    ]
    header = "Synapses | Real-time factor | ns an update | ns an event | Construction (s) | Peak (GiB) | Rate"
    show("The whole multi-area model", header, [row])

    areas = {}
    for population in report["populations"]:
        areas.setdefault(population["name"].split("/")[0], []).append(population)
    ours = {area: mean_rate({"populations": members}) for area, members in areas.items()}
    published = json.loads(Path(__file__).with_name("published_area_rates.json").read_text())["rates_hz"]
    rows = [
        [area, f"{ours[area]:.2f}", f"{rate:.2f}", f"{ours[area] / rate - 1:+.1%}"]
        for area, rate in published.items()
    ]
    correlation = statistics.correlation([ours[area] for area in published], list(published.values()))
    show(
        f"Its areas' rates (correlation {correlation:.3f})",
        "Area | Spikehelm | NEST, published | Difference",
        rows,
    )


def main():
    listed = nest, micro, scaling, watching, balance, executor, move, planning, window, replay, genn, full
    listed += checkpoints, edits, rewinds, snapshot_memory, even_ranks, soak, versus, conductances, plastic
    listed += space, closed_loop, pynn, tap, faults, endurance
    parts = {part.__name__: part for part in listed}
    data = Path(os.environ.get("SPIKEHELM_DATA", ROOT.parent / "shared/data")) / "multi-area-model"
    parser = argparse.ArgumentParser(prog="scripts/benchmark", description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(parts)}; by default the first four")
    parser.add_argument("--duration", type=float, default=500, help="ms to time beside NEST (default 500)")
    parser.add_argument("--data", type=Path, default=data, help="a copy of the multi-area model's files")
    parser.add_argument("--genn", type=Path, help="GeNN's PotjansMicrocircuit program, for the part genn")
    parser.add_argument("--other", type=Path, help="another build's spikehelm, for the part versus")
    parser.add_argument("--soak-seconds", type=int, default=150, help="for the part soak (default 150)")
    parser.add_argument(
        "--minutes", type=int, default=60, help="for snapshot_memory and endurance (default 60)"
    )
    parser.add_argument(
        "--rounds", type=int, default=5, help="of ten faults each, for the part faults (default 5)"
    )
    options = parser.parse_args()
    if unknown := set(options.parts) - set(parts):
        parser.error(f"unknown part {unknown.pop()}; choose from {', '.join(parts)}")
    if "genn" in options.parts and not options.genn:
        parser.error("the part genn needs --genn")
    if "versus" in options.parts and not options.other:
        parser.error("the part versus needs --other")
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
    for name in options.parts or list(parts)[:4]:
        parts[name](options)


if __name__ == "__main__":
    main()
