"""Runs the programs that the benchmark times."""

import contextlib
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BIN = Path(os.environ.get("SPIKEHELM_BIN", ROOT / "build/bin"))
REPEATS = 3


def show(title, header, rows):
    lines = [header, " | ".join(["---"] * len(header.split("|"))), *(" | ".join(row) for row in rows)]
    print(f"\n## {title}\n\n" + "\n".join(f"| {line} |" for line in lines), flush=True)


def output_of(command, **settings):
    print("  " + " ".join(map(str, command)), file=sys.stderr)
    result = subprocess.run(command, capture_output=True, text=True, env=os.environ | settings)
    if result.returncode != 0:
        sys.exit(f"{command[0]} failed:\n{result.stderr}")
    return result.stdout


def run_once(words, program=BIN / "spikehelm", **settings):
    with tempfile.TemporaryDirectory() as folder:
        output_of([program, "run", *words, "--out", folder], **settings)
        return json.loads((Path(folder) / "report.json").read_text())


def run(words):
    """The report of the median of a few runs, with their median construction time."""
    reports = sorted((run_once(words) for _ in range(REPEATS)), key=lambda report: report["real_time_factor"])
    return reports[REPEATS // 2] | {"construction_s": statistics.median(r["construction_s"] for r in reports)}


def total(report, key):
    return sum(rank[key] for rank in report["by_rank"])


def run_nest(script, words):
    """Huge pages are NEST's best configuration."""
    command = [ROOT / "scripts/python", "nest", ROOT / "tests/bench/nest" / script, *words, "--threads", "2"]
    return json.loads(output_of(command, GLIBC_TUNABLES="glibc.malloc.hugetlb=1").splitlines()[-1])


def microbenchmarks():
    """Items per second, by name."""
    rates = {}
    for ranks in "1", "2":
        command = ["mpirun", "--allow-run-as-root", "--oversubscribe", "--bind-to", "none", "-np", ranks]
        text = output_of(
            [*command, BIN / "spikehelm-microbench", "--benchmark_format=json"], HWLOC_COMPONENTS="-gl"
        )
        for entry in json.loads(text)["benchmarks"]:
            rates[entry["name"].split("/iterations")[0]] = entry["items_per_second"]
    return rates


class LiveRun:
    def __init__(self, folder, launcher):
        self.folder, self.launcher = folder, launcher

    def steer(self, command):
        return json.loads(output_of([BIN / "spikehelm", "steer", self.folder, command]))

    def cpu_seconds(self):
        """Of the launcher's descendants, by the name of the program."""
        seconds, pending = {}, [self.launcher]
        while pending:
            process = Path("/proc") / str(pending.pop())
            name = (process / "exe").resolve().name
            for thread in (process / "task").iterdir():
                pending += (thread / "children").read_text().split()
                seconds[name] = (
                    seconds.get(name, 0) + int((thread / "schedstat").read_text().split()[0]) / 1e9
                )
        return seconds

    def cpu_during(self, seconds):
        before = self.cpu_seconds()
        time.sleep(seconds)
        return {name: after - before[name] for name, after in self.cpu_seconds().items()}


@contextlib.contextmanager
def live_run(words, starter=()):
    with tempfile.TemporaryDirectory() as folder:
        command = [*starter, BIN / "spikehelm", "run", *words, "--listen", "--out", folder]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as engine:
            try:
                while not (Path(folder) / "connection.json").exists() and engine.poll() is None:
                    time.sleep(0.1)
                live = LiveRun(folder, engine.pid)
                live.steer("status")
                yield live
            finally:
                engine.terminate()
