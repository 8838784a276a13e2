"""The part of the benchmark that sets thirty unruly viewers on a run. docs/performance.md has the method."""

import contextlib
import json
import os
import select
import subprocess
import sys
import time
from pathlib import Path

from programs import BIN, live_run, run_once, show

MODEL = ["cortex", "--record", "none"]
# They make frames larger, so that the relay's history is full well before the end.
PROBES = [word for neuron in range(8) for word in ("--at", f"0:probe V1/23E {neuron}")]
ENGINE = [*MODEL, *PROBES, "--threads", "1", "--placement", "area", "--paused"]
# Spikehelm's own launcher gives each run a session, and Linux shares the CPU out by session. A busy relay
# would then cost its ranks some of their share of the other core.
MPIRUN = ["mpirun", "--allow-run-as-root", "--oversubscribe", "--bind-to", "none", "-np", "2"]
NAMES = "30 viewers and steering", "The same steering alone", "Neither"
SEED, ROUND_MS, SAMPLES = 9, 100, 10


def family(process):
    yield process
    for thread in Path(f"/proc/{process}/task").iterdir():
        for child in (thread / "children").read_text().split():
            yield from family(int(child))


def called(name, live):
    return [p for p in family(live.launcher) if Path(f"/proc/{p}/exe").resolve().name == name]


def pin(processes, core):
    for process in processes:
        for thread in Path(f"/proc/{process}/task").iterdir():
            os.sched_setaffinity(int(thread.name), {core})


def stat_fields(processes, *numbers):
    """Their sum over the processes, by the numbers in proc(5)."""
    lines = (Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split() for process in processes)
    return sum(int(fields[number - 3]) for fields in lines for number in numbers)


def cpu_seconds(processes):
    return stat_fields(processes, 14, 15) / os.sysconf("SC_CLK_TCK")


def resident(processes):
    return f"{stat_fields(processes, 24) * os.sysconf('SC_PAGE_SIZE') / 2**20:.0f}"


def next_counts(crowd):
    return json.loads(crowd.stdout.readline() or sys.exit("the crowd failed"))


def soak(options):
    cores = sorted(os.sched_getaffinity(0))
    with contextlib.ExitStack() as stack:
        stack.callback(os.sched_setaffinity, 0, cores)
        os.sched_setaffinity(0, cores[:1])  # before the ranks start, so that they know they share a core
        runs = crowded, twin, quiet = [stack.enter_context(live_run(ENGINE, MPIRUN)) for _ in NAMES]
        os.sched_setaffinity(0, cores[-1:])
        ranks = [called("spikehelm", live) for live in runs]
        relays = [called("spikehelm-relay", live) for live in runs]
        for relay in relays:
            pin(relay, cores[-1])
        words = [BIN / "spikehelm-crowd", crowded.folder, SEED, options.soak_seconds, ROUND_MS]
        crowd = stack.enter_context(subprocess.Popen(map(str, [*words, twin.folder]), stdout=subprocess.PIPE))
        stack.callback(crowd.kill)

        before = [cpu_seconds(own) for own in ranks]
        next_counts(crowd)
        quiet.steer("resume")
        recording = Path(crowded.folder) / "telemetry.rec"
        start, memory = time.monotonic(), []
        while not select.select([crowd.stdout], [], [], options.soak_seconds / SAMPLES)[0]:
            sizes = map(resident, [ranks[0], ranks[1], relays[0], relays[1]])
            frames = f"{recording.stat().st_size / 2**20:.0f}"
            memory.append([f"{time.monotonic() - start:.0f}", frames, *sizes])
        next_counts(crowd)
        ends_ms = [live.steer("pause")["time_ms"] for live in runs]
        spent = [cpu_seconds(own) - earlier for own, earlier in zip(ranks, before, strict=True)]
        digest = crowded.steer("status")["spike_digest"]
        crowded.steer("stop")
        counts = next_counts(crowd)

    dt_ms = run_once([*MODEL, "--duration", "1"])["dt_ms"]
    costs = [seconds / end_ms * dt_ms for seconds, end_ms in zip(spent, ends_ms, strict=True)]
    show("What the crowd did", "Event | Count", [[name, str(count)] for name, count in counts.items()])
    header = "Seconds | Frames so far | Ranks | Ranks, no viewers | Relay | Relay, no viewers"
    show("Resident memory (MiB); the relay keeps 32 MiB of frames", header, memory)
    rows = [
        [name, f"{end_ms:.0f}", f"{cost * 1e6:.1f}", f"{cost / costs[1] - 1:+.1%}"]
        for name, end_ms, cost in zip(NAMES, ends_ms, costs, strict=True)
    ]
    show("The ranks' CPU time", "Run | Model time (ms) | µs a step | Against the same steering alone", rows)
    plain = run_once([*MODEL, "--threads", "1", "--duration", str(ends_ms[0])])
    show("Spike digest", "The soak | An undisturbed run", [[digest, plain["spike_digest"]]])
    if digest != plain["spike_digest"]:
        sys.exit("the digests differ")
