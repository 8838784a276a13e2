"""The networks of conductance-based neurons, beside NEST and beside Brian 2's C++ standalone mode."""

import json
import statistics

from programs import ROOT, output_of, run, run_nest, show

EXAMPLES = "coba", "adex-network"
LAYOUTS = {
    "1 thread": ["--threads", "1"],
    "2 threads": ["--ranks", "1", "--threads", "2"],
    "2 ranks": ["--ranks", "2", "--threads", "1"],
}
TIMES = ["--warmup", "200", "--duration", "2000"]


def run_brian(words, threads):
    script = ROOT / "tests/bench/brian/example.py"
    output = output_of([ROOT / "scripts/python", "brian", script, *words, "--threads", str(threads)])
    return json.loads(output.splitlines()[-1])


def fastest(reports):
    return min(reports.items(), key=lambda entry: entry[1]["real_time_factor"])


def conductances(_):
    rows = []
    for name in EXAMPLES:
        words = [ROOT / f"examples/{name}.toml", *TIMES]
        ours = {layout: run(words + options) for layout, options in LAYOUTS.items()}
        best = fastest(ours)[1]["real_time_factor"]
        nest = run_nest("example.py", words)
        nest["rate_hz"] = statistics.fmean(
            *([p[key] for p in nest["populations"]] for key in ("rate_hz", "neurons"))
        )
        reports = {f"Spikehelm, {layout}": report for layout, report in ours.items()}
        reports[f"NEST {nest['version']}, 2 threads"] = nest
        for threads, layout in (1, "1 thread"), (2, "2 threads"):
            brian = run_brian(words, threads)
            reports[f"Brian {brian['version']}, {layout}"] = brian
        for simulator, report in reports.items():
            factor = report["real_time_factor"]
            rows.append(
                [name, simulator, f"{report['rate_hz']:.1f}", f"{factor:.3f}", f"{factor / best:.1f}"]
            )
    show("Neurons with conductances", "Model | Simulator | Rate | Real-time factor | Times our fastest", rows)
