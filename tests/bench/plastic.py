"""`balanced --plastic` beside NEST's hpc_benchmark."""

import statistics

from programs import run_nest, run_once, show

SEEDS = 1, 2, 3
TIMES = ["--warmup", "50", "--duration", "250"]  # as published
LAYOUTS = {"2 threads": ["--ranks", "1", "--threads", "2"], "2 ranks": ["--ranks", "2", "--threads", "1"]}
PLASTIC_SYNAPSES = 9000 * 9000


def plastic(_):
    """The two draw different networks, whose rates differ much, so each runs three seeds."""
    reports = {name: [] for name in [*LAYOUTS, "NEST, 2 threads"]}
    for seed in SEEDS:
        words = ["balanced", "--plastic", *TIMES, "--seed", str(seed)]
        for name, layout in LAYOUTS.items():
            reports[name].append(run_once(words + layout))
        reports["NEST, 2 threads"].append(run_nest("balanced.py", words))

    def mean(name, value):
        return statistics.fmean(map(value, reports[name]))

    def factor(name):
        return mean(name, lambda report: report["real_time_factor"])

    rows = [
        [
            name,
            f"{mean(name, lambda report: report['populations'][0]['rate_hz']):.1f}",
            f"{factor(name):.2f}",
            f"{factor('NEST, 2 threads') / factor(name):.1f}",
            f"{mean(name, lambda report: report['construction_s']):.1f}",
            f"{mean(name, lambda report: report['peak_rss_bytes']) / 2**20:.0f}",
            f"{mean(name, lambda report: report['peak_rss_bytes']) / PLASTIC_SYNAPSES:.1f}",
        ]
        for name in reports
    ]
    header = "Simulator | Rate of E | Real-time factor | Ratio | Construction (s) | Peak (MiB)"
    show("balanced --plastic", header + " | Peak, in bytes a plastic synapse", rows)
