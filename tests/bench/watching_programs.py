"""What `spikehelm watch` costs a program, and how far the window is behind it."""

import itertools
import json
import re
import statistics
import subprocess
import tempfile
from pathlib import Path

from programs import BIN, ROOT, output_of, show

WATCHED = BIN.parent / "watched"
MPIRUN = ["mpirun", "--allow-run-as-root", "--oversubscribe"]
SLAB = ["lmp", "-in", ROOT / "examples/mpi/slab.lammps", "-log", "none", "-var", "steps", "300"]
TURNS = 21


def watched(command, **settings):
    """The program's output and the report."""
    with tempfile.TemporaryDirectory() as folder:
        output = output_of([BIN / "spikehelm", "watch", "--out", folder, "--", *command], **settings)
        return output, json.loads(Path(folder, "report.json").read_text())


def loop_seconds(output):
    return float(re.search(r"Loop time of (\S+)", output)[1])


def delays_ms():
    """The age of each picture when the next replaces it. The program prints the clock as it begins."""
    with tempfile.TemporaryDirectory() as folder:
        words = [BIN / "spikehelm", "watch", "--listen", "--out", folder, "--", *MPIRUN, "-n", "2"]
        with subprocess.Popen(
            [*words, WATCHED / "troubles", "timed"], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
        ) as job:
            begin_s = float(job.stdout.readline())
            output_of([BIN / "spikehelm", "steer", "--wait", "60", folder, "status"])
            lines = output_of([BIN / "spikehelm-window-bench", "--paintings", folder]).splitlines()
    paintings = itertools.pairwise(map(json.loads, lines))
    return [1000 * (new["clock_s"] - begin_s) - old["shown_ms"] for old, new in paintings]


def tap(_):
    turns = [
        list(map(float, line.split()))
        for line in watched([*MPIRUN, "-n", "2", WATCHED / "ping_pong"])[0].splitlines()
    ]
    plain, tapped = (statistics.median(column) for column in zip(*turns, strict=True))
    more = statistics.median(with_tap - without for without, with_tap in turns)
    rows = [["Ping-pong of 4 bytes (ns a call)", f"{plain:.0f}", f"{tapped:.0f}", f"{more:.0f} ns"]]

    command = [*MPIRUN, "-n", "2", *SLAB, "-var", "balanced", "yes"]
    pairs = [(loop_seconds(output_of(command)), loop_seconds(watched(command)[0])) for _ in range(TURNS)]
    plain, tapped = (statistics.median(column) for column in zip(*pairs, strict=True))
    ratios = sorted(with_tap / without - 1 for without, with_tap in pairs)
    spread = f"{statistics.median(ratios):+.1%} ({ratios[0]:+.1%} to {ratios[-1]:+.1%})"
    rows.append(["LAMMPS, balanced slab (s)", f"{plain:.3f}", f"{tapped:.3f}", spread])
    show("The tap's overhead", "Program | Plain | Watched | Median of the turns' differences", rows)

    delays = delays_ms()
    show(
        "The window's delay (ms)",
        "Median | Longest",
        [[f"{statistics.median(delays):.0f}", f"{max(delays):.0f}"]],
    )
