"""This build beside another one, such as a release. They take turns, since the machine's speed drifts."""

import statistics

from programs import BIN, run_once, show

TURNS = 7


def cases(options):
    two_threads = ["--threads", "2", "--warmup", "100"]
    yield "microcircuit", ["microcircuit", *two_threads, "--duration", "2000"]
    yield "balanced", ["balanced", *two_threads, "--duration", "2000"]
    yield "brunel, 2 ranks", ["brunel", "--ranks", "2", "--warmup", "100", "--duration", "4000"]
    yield "cortex, 2 ranks", ["cortex", "--ranks", "2", "--warmup", "100", "--duration", "3000"]
    if options.data.is_dir():
        scaled = ["--data", options.data, "--scale", "0.01", "--indegree-scale", "0.01"]
        yield "multi-area, 2 ranks", ["multi-area", *scaled, "--ranks", "2", "--duration", "2000"]


def versus(options):
    rows = []
    for name, words in cases(options):
        ours, theirs = [], []
        for turn in range(TURNS):
            for program, reports in [(BIN / "spikehelm", ours), (options.other, theirs)][:: (-1) ** turn]:
                reports.append(run_once(words, program))
        row = [name, "same" if len({r["spike_digest"] for r in ours + theirs}) == 1 else "DIFFERENT"]
        for key in "real_time_factor", "construction_s":
            ratios = [a[key] / b[key] for a, b in zip(ours, theirs, strict=True)]
            row.append(
                " / ".join(f"{statistics.median(r[key] for r in each):.2f}" for each in (ours, theirs))
            )
            row.append(f"{statistics.median(ratios):.3f} ({min(ratios):.2f} to {max(ratios):.2f})")
        rows.append(row)
    show(
        "This build / the other", "Model | Digest | Real-time factor | Ratio | Construction (s) | Ratio", rows
    )
