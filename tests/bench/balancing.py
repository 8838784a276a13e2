"""The benchmark's parts on load balancing and on the executor."""

import itertools
import json
import statistics
import tempfile

from programs import BIN, ROOT, output_of, run_once, show

TWO_RANKS = ["--ranks", "2", "--threads", "1", "--record", "none"]
ROUNDS = 5
STRATEGIES = "knapsack", "sfc", "graph"
AREAS = "A", "B", "C", "D"
WARMUP_MS, PHASE_MS = 1000, 3000
HOT_SPOT_MODEL = [ROOT / "tests/bench/four_areas.toml", *TWO_RANKS]


def in_turns(variants, rounds=ROUNDS):
    """Each variant's reports. They take turns, so that the machine's moods touch all alike."""
    turns = [[run_once(words, **settings) for words, settings in variants.values()] for _ in range(rounds)]
    return dict(zip(variants, zip(*turns, strict=True), strict=True))


def median_of(reports, key):
    return statistics.median(report[key] for report in reports)


def gains(references, reports):
    return sorted(
        a["real_time_factor"] / b["real_time_factor"] for a, b in zip(references, reports, strict=True)
    )


def spread(ratios):
    return f"{statistics.median(ratios):.2f} ({ratios[0]:.2f} to {ratios[-1]:.2f})"


def heated(hot_areas):
    """A run in which each of these areas is hot in turn. The first is so during the warm-up too."""
    words = [*HOT_SPOT_MODEL, "--warmup", str(WARMUP_MS), "--duration", str(PHASE_MS * len(hot_areas))]
    ends = [WARMUP_MS + PHASE_MS * (phase + 1) for phase in range(len(hot_areas))]
    for area, begin, end in zip(hot_areas, [0, *ends], ends, strict=False):
        words += ["--at", f"{end - 1}:diagnose"]
        if area:
            words += ["--at", f"{begin}:stimulate {area} current=500 duration={end - begin}"]
    return words


def best_whole_areas(words):
    """Tries every placement of whole areas on the costs that a trial run measured in each phase."""
    outcomes = run_once(words)["commands"]
    phases = [{a["name"]: a["cost_s"] for a in each["all_areas"]} for each in outcomes if "all_areas" in each]

    def time(owners):
        return sum(
            max(
                sum(costs[area] for area, owner in zip(AREAS, owners, strict=True) if owner == r)
                for r in (0, 1)
            )
            for costs in phases
        )

    best = min(itertools.product((0, 1), repeat=len(AREAS)), key=time)
    return [word for area, rank in zip(AREAS, best, strict=True) for word in ("--place", f"{area}={rank}")]


def compare_placements(title, words):
    variants = {
        "no balancing": ["--placement", "area"],
        "best whole areas": best_whole_areas(words),
        "round-robin": ["--placement", "round-robin"],
    } | {f"auto, {name}": ["--placement", "area", "--at", f"0:balance auto {name}"] for name in STRATEGIES}
    results = in_turns({name: (words + more, {}) for name, more in variants.items()})
    unbalanced = [outcome for report in results["no balancing"] for outcome in report["commands"]]
    ceiling = statistics.fmean(1 / each["load_balance"] for each in unbalanced if "all_areas" in each)
    rows = []
    for name, reports in results.items():
        speedups = gains(results["no balancing"], reports)
        moves = statistics.median(sum(c.get("tiles_moved", 0) > 0 for c in r["commands"]) for r in reports)
        figures = median_of(reports, "real_time_factor"), median_of(reports, "load_balance")
        rows.append(
            [
                name,
                *(f"{figure:.2f}" for figure in figures),
                spread(speedups),
                f"{statistics.median(speedups) / ceiling:.0%}",
                spread(gains(results["best whole areas"], reports)),
                f"{moves:.0f}",
                " ".join({report["spike_digest"] for report in reports}),
            ]
        )
    header = "Placement | Real-time factor | Load balance | Speed-up | Of the ceiling | Against whole areas"
    show(f"{title} (ceiling {ceiling:.2f})", header + " | Moves | Digest", rows)


def wandering():
    """The 32 areas of `cortex`, of which a stimulus heats another every second."""
    words = ["cortex", *TWO_RANKS, "--warmup", "100", "--duration", "7900"]
    for second, area in enumerate(["V1", "MT", "46", "V4", "LIP", "TF", "V2", "FEF"]):
        words += ["--at", f"{1000 * second}:stimulate {area} current=500 duration=1000"]
    variants = {
        "no balancing": ["--placement", "area"],
        "round-robin": ["--placement", "round-robin"],
        "auto, knapsack": ["--placement", "area", "--balance", "auto"],
    }
    results = in_turns({name: (words + more, {}) for name, more in variants.items()})
    rows = [
        [
            name,
            f"{median_of(reports, 'load_balance'):.2f}",
            spread(gains(results["no balancing"], reports)),
            " ".join({report["spike_digest"] for report in reports}),
        ]
        for name, reports in results.items()
    ]
    show("A stimulus that wanders over the cortex", "Placement | Load balance | Speed-up | Digest", rows)


def balance(_):
    compare_placements("A lasting hot spot", heated(["A"]))
    compare_placements("A moving hot spot", heated(["A", "C", "B"]))
    wandering()

    calm = heated([None])
    results = in_turns({mode: ([*calm, "--balance", mode], {}) for mode in ("off", "auto")}, rounds=9)
    moves = sum(c.get("tiles_moved", 0) > 0 for report in results["auto"] for c in report["commands"])
    costs = [f"{ratio - 1:+.1%}" for ratio in gains(results["auto"], results["off"])]
    # Checks run on rank 0 as part of its telemetry, whose CPU time is far steadier than the wall time.
    shares = {
        mode: statistics.median(
            r["by_rank"][0]["telemetry_s"] / r["by_rank"][0]["deliver_s"] for r in reports
        )
        for mode, reports in results.items()
    }
    row = [f"{costs[4]} ({costs[0]} to {costs[-1]})", f"{shares['auto'] - shares['off']:+.2%}", str(moves)]
    show(
        "`auto` on a balanced run",
        "Wall time | Rank 0's telemetry, over its time for delivery | Moves",
        [row],
    )

    rows = []
    for source in "counts", "timer":
        outcomes = run_once([*heated(["A", "C"]), "--at", f"0:cost {source}"])["commands"]
        quality = [each for each in outcomes if "cost_sources" in each][-1]["cost_sources"][source]
        rows.append([source, f"{quality['overhead']:.2%}", f"{quality['prediction_error']:.1%}"])
    show("Cost sources", "Source | Overhead | Error in predicting the next frame", rows)


def executor(_):
    rows = []
    for model in ["microcircuit", "--duration", "400"], ["cortex", "--duration", "1500"]:
        for latency_us in 0, 20, 100:
            link = {"SPIKEHELM_LATENCY_US": str(latency_us)}
            if latency_us:
                link["LD_PRELOAD"] = str(BIN.parent / "lib/libspikehelm-slow-link.so")
            words = [*model, "--warmup", "100", *TWO_RANKS, "--executor"]
            results = in_turns({kind: ([*words, kind], link) for kind in ("in-order", "out-of-order")})
            factors = [f"{median_of(reports, 'real_time_factor'):.2f}" for reports in results.values()]
            rows.append([model[0], str(latency_us), *factors, spread(gains(*results.values()))])
    show("Executors", "Model | Added latency, µs | In order | Out of order | Gain", rows)


def move(_):
    """With one rank three times as slow, a rebalance moves about a quarter of the work."""
    script = ["--at", "0:slow-rank 1 3", "--at", "200:rebalance force"]
    rows = []
    for _ in range(3):
        report = run_once(["microcircuit", "--duration", "2500", *TWO_RANKS, *script])
        moved = next(outcome for outcome in report["commands"] if outcome["command"] == "rebalance force")
        share = moved["bytes_to_move"] / sum(rank["synapse_bytes"] for rank in report["by_rank"])
        figures = moved["time_ms"] - 200, moved["stall_s"] * 1000
        rows.append([str(moved["tiles_moved"]), f"{share:.0%}", *(f"{figure:.0f}" for figure in figures)])
    show(
        "Moving part of the microcircuit",
        "Tiles | Of the synapses | Model time meanwhile, ms | Stall, ms",
        rows,
    )


def planning(options):
    """Records the whole multi-area model, and plans for larger machines from that."""
    model = ["multi-area", "--data", options.data, "--memory-level", "procedural"]
    with tempfile.TemporaryDirectory() as folder:
        times = ["--warmup", "100", "--duration", "50"]
        output_of([BIN / "spikehelm", "run", *model, *times, *TWO_RANKS, "--out", folder])
        result = json.loads(output_of([BIN / "spikehelm", "plan", folder, "--data", options.data, "--json"]))
    rows = [
        [
            str(plan["ranks"]),
            f"{plan['efficiency_limit']:.2f}",
            *(
                f"{p['efficiency']:.2f} / {p['cut_spikes_per_s'] / 1e6:.0f}"
                for p in plan["placements"].values()
            ),
            f"{max(p['planning_s'] for p in plan['placements'].values()):.2f}",
        ]
        for plan in result["plans"]
    ]
    names = " | ".join(result["plans"][0]["placements"])
    title = "Modelled efficiency / million spikes a second between ranks"
    title += f" (on 2 ranks, {result['modelled_over_recorded_traffic']:.3f} times the recorded traffic)"
    show(title, f"Ranks | Limit | {names} | Longest planning (s)", rows)
