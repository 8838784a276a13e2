"""What edits, rewinds and their snapshots cost on the full microcircuit."""

import json
import random
import statistics
import time

from programs import BIN, live_run, output_of, show

MODEL = ["microcircuit", "--threads", "2"]
MIB = 2**20


def median_and_most(milliseconds):
    return [f"{statistics.median(milliseconds):.0f}", f"{max(milliseconds):.0f}"]


def edits(_options):
    lines = output_of([BIN / "spikehelm-window-bench", "--edits", *MODEL]).splitlines()
    rows = [[found["command"], *median_and_most(found["shown_ms"])] for found in map(json.loads, lines)]
    show(
        "From the window's request until it paints the edited run", "Command | Median (ms) | Most (ms)", rows
    )


def rewinds(_options):
    draw, rows = random.Random(1), []
    with live_run(MODEL) as live:
        for from_ms in 3000, 60_000:
            while live.steer("status")["time_ms"] < from_ms:
                time.sleep(1)
            stalls = []
            for _ in range(9):
                time.sleep(draw.uniform(1.5, 2.5))
                now_ms = live.steer("pause")["time_ms"]
                stalls.append(1000 * live.steer(f"rewind {now_ms - 1000}")["stall_s"])
                live.steer("resume")
            rows.append([f"{now_ms / 1000:.0f}", *median_and_most(stalls)])
        before, began = live.steer("status"), time.monotonic()
        time.sleep(30)
        share = (live.steer("status")["snapshot_s"] - before["snapshot_s"]) / (time.monotonic() - began)
    show("Rewinding 1 s", "Length of the run (s) | Median (ms) | Most (ms)", rows)
    show(
        "Snapshots",
        "Share of the wall time | MiB",
        [[f"{share:.2%}", f"{before['snapshot_bytes'] / MIB:.0f}"]],
    )


def snapshot_memory(options):
    """Snapshots follow the wall clock, so a slowed run takes as many, and needs less disk."""
    rows = []
    with live_run([*MODEL, "--record", "none", "--at", "0:speed 0.02"]) as live:
        for minute in range(1, options.minutes + 1):
            time.sleep(60)
            live.steer(f"scale L4I all {1 + minute % 2 / 10}")
            status = live.steer("status")
            if minute % 5 == 0:
                live.steer(f"rewind {status['time_ms'] - 100}")
            if minute in (1, 2, 5) or minute % 10 == 0:
                sizes = (f"{status[key] / MIB:.0f}" for key in ("snapshot_bytes", "rss_bytes"))
                rows.append([str(minute), str(status["snapshots"]), *sizes])
    show("Memory of a steered run", "Minute | Snapshots | Their MiB | Resident MiB", rows)
