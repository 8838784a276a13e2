"""Runs the published models on several seeds, and sets their statistics beside NEST's."""

import argparse
import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
NEST = json.loads(Path(__file__).with_name("nest_statistics.json").read_text())["cases"]
MEASURES = {"rate_hz": "Rate (spikes/s)", "cv_isi": "CV of intervals", "correlation": "Correlation"}
WEIGHTS = "weights"
QUICK = ["microcircuit 0.2", "brunel", "coba"]


@dataclass(frozen=True)
class Comparison:
    case: str
    group: str
    measure: str
    ours: list[float]
    nest: list[float]

    @property
    def allowed(self) -> float:
        """Three of NEST's standard deviations over seeds, or a floor, since few seeds give a rough one."""
        if self.group == WEIGHTS:  # a floor would hide all that the synapses have learnt
            return 3 * statistics.stdev(self.nest)
        floor = 0.01 if self.measure == "correlation" else 0.05 * statistics.mean(self.nest)
        return max(3 * statistics.stdev(self.nest), floor)

    @property
    def difference(self) -> float:
        return statistics.mean(self.ours) - statistics.mean(self.nest)

    @property
    def agrees(self) -> bool:
        return abs(self.difference) <= self.allowed


def spikehelm(*words: str) -> str:
    program = Path(os.environ.get("SPIKEHELM_BIN", ROOT / "build/bin")).resolve() / "spikehelm"
    result = subprocess.run([program, *words], capture_output=True, text=True, cwd=ROOT)
    if result.returncode != 0:
        sys.exit(f"spikehelm {' '.join(words)}: {result.stderr}")
    return result.stdout


def pool(populations: list[dict]) -> dict[str, dict[str, float]]:
    """Joins the populations of one type across areas. The rate is per neuron; the others are plain means."""
    groups: dict[str, list[dict]] = {}
    for population in populations:
        groups.setdefault(population["name"].split("/")[-1], []).append(population)
    return {
        name: {
            measure: statistics.fmean(
                [p[measure] for p in members if p[measure] is not None],
                [p["neurons"] if measure == "rate_hz" else 1 for p in members if p[measure] is not None],
            )
            for measure in MEASURES
        }
        for name, members in groups.items()
    }


def with_scaled_inhibition(model: list[str], factor: float, path: Path) -> list[str]:
    def scale_line(line: re.Match) -> str:
        return re.sub(r"-?\d[\d.]*(e[-+]?\d+)?", lambda number: repr(float(number[0]) * factor), line[0])

    text, count = re.subn(
        r"(?m)^weight = (-|\{.*mean = -).*$", scale_line, spikehelm("model", "export", *model)
    )
    if count == 0:
        sys.exit(f"{model[0]} has no inhibitory weight to scale")
    path.write_text(text)
    return [str(path)]


def compare(case: str, options: argparse.Namespace, scratch: Path) -> list[Comparison]:
    reference = NEST[case]
    model = reference["model"].split() + (
        ["--data", str(options.data.resolve())] if "multi-area" in case else []
    )
    if options.inhibition != 1:
        model = with_scaled_inhibition(model, options.inhibition, scratch / "model.toml")
    runs = []
    for seed in range(1, options.seeds + 1):
        print(f"{case}, seed {seed}", file=sys.stderr)
        times = f"--warmup {reference['warmup_ms']} --duration {reference['duration_ms']} --seed {seed}"
        spikehelm("run", *model, *times.split(), "--record", "none", "--force", "--out", str(scratch / "run"))
        report = json.loads((scratch / "run/report.json").read_text())
        runs.append(pool(report["populations"]) | {WEIGHTS: next(iter(report["weights"]), {})})
    return [
        Comparison(case, group, measure, [run[group][measure] for run in runs], by_seed[measure])
        for group, by_seed in (reference["groups"] | {WEIGHTS: reference.get("weights", {})}).items()
        for measure in by_seed
    ]


def figure(values: list[float], digits: int) -> str:
    return f"{statistics.mean(values):.{digits}f} ± {statistics.stdev(values):.{digits}f}"


def table(comparisons: list[Comparison]) -> str:
    lines = [
        "| Model | Population | Rate | NEST | CV | NEST | Correlation | NEST | Verdict |",
        "|---" * 9 + "|",
    ]
    for first in range(0, len(comparisons), len(MEASURES)):
        row = comparisons[first : first + len(MEASURES)]
        cells = [
            row[0].case if first == 0 or comparisons[first - 1].case != row[0].case else "",
            row[0].group,
        ]
        for each, digits in zip(row, (2, 3, 4), strict=True):
            cells += [figure(each.ours, digits), figure(each.nest, digits)]
        differing = [each.measure for each in row if not each.agrees]
        lines.append(
            "| " + " | ".join([*cells, "DIFFERS: " + ", ".join(differing) if differing else "agrees"]) + " |"
        )
    return "\n".join(lines)


def plot(comparisons: list[Comparison], path: Path) -> None:
    from matplotlib.figure import Figure  # only the plot needs it

    colours = [
        "#0072B2",
        "#56B4E9",
        "#D55E00",
        "#E69F00",
        "#009E73",
        "#CC79A7",
        "#000000",
        "#999999",
        "#882255",
    ]
    picture = Figure(figsize=(12, 4.4), layout="constrained")
    for axes, (measure, title) in zip(picture.subplots(1, len(MEASURES)), MEASURES.items(), strict=True):
        for case, colour, marker in zip(NEST, colours, "osD^vPX<>", strict=False):
            points = [each for each in comparisons if (each.case, each.measure) == (case, measure)]
            axes.errorbar(
                [statistics.mean(each.nest) for each in points],
                [statistics.mean(each.ours) for each in points],
                xerr=[statistics.stdev(each.nest) for each in points],
                yerr=[statistics.stdev(each.ours) for each in points],
                **{"fmt": marker, "color": colour, "markersize": 5, "linewidth": 1, "label": case},
            )
        limits = axes.get_xlim()
        axes.plot(limits, limits, color="0.75", linewidth=1, zorder=0)
        axes.set(title=title, xlabel="NEST 3.10", ylabel="Spikehelm", xlim=limits, ylim=limits)
    picture.legend(
        *picture.axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=6, frameon=False
    )
    picture.savefig(path, dpi=100)


def main() -> int:
    data = Path(os.environ.get("SPIKEHELM_DATA", ROOT.parent / "shared/data")) / "multi-area-model"
    parser = argparse.ArgumentParser(prog="scripts/validate", description=__doc__)
    parser.add_argument("--quick", action="store_true", help="only " + ", ".join(QUICK))
    parser.add_argument("--seeds", type=int, default=5, choices=range(2, 101), metavar="N", help="default 5")
    parser.add_argument("--data", type=Path, default=data, help="a copy of the multi-area model's files")
    parser.add_argument(
        "--inhibition", type=float, default=1, help="factor on inhibitory weights; 0.9 must fail"
    )
    parser.add_argument("--plot", type=Path, help="save a picture of the comparison")
    options = parser.parse_args()

    comparisons = []
    with tempfile.TemporaryDirectory() as scratch:
        for case in QUICK if options.quick else NEST:
            if "multi-area" in case and not options.data.is_dir():
                print(f"{case}: skipped, as {options.data} is absent; give --data", file=sys.stderr)
                continue
            comparisons += compare(case, options, Path(scratch))
    print(table([each for each in comparisons if each.group != WEIGHTS]))
    for each in (each for each in comparisons if each.group == WEIGHTS):
        verdict = "agrees" if each.agrees else "DIFFERS"
        figures = f"{figure(each.ours, 3)}, NEST {figure(each.nest, 3)}"
        print(f"\n{each.case}, {each.measure} of the weights: {figures}, {verdict}")
    if options.plot:
        plot(comparisons, options.plot)
    agreeing = sum(each.agrees for each in comparisons)
    print(f"\n{agreeing} of {len(comparisons)} statistics agree with NEST")
    return 0 if agreeing == len(comparisons) else 1


if __name__ == "__main__":
    sys.exit(main())
