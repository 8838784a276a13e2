"""Plants seeded faults in the engine and in watched programs, and scores the diagnosis and its promises."""

import collections
import contextlib
import json
import os
import random
import signal
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path

from balancing import AREAS, HOT_SPOT_MODEL
from programs import BIN, live_run, show
from watching_programs import MPIRUN, WATCHED, watched

CORTEX = ["cortex", "--scale", "0.3", "--threads", "1", "--record", "none"]
Verdict = collections.namedtuple("Verdict", "kind is_right promise_error", defaults=[None])


def find_rank(launcher, rank):
    for _ in range(500):
        pending = [launcher]
        while pending:
            process = Path("/proc") / str(pending.pop())
            with contextlib.suppress(OSError):
                if f"\0OMPI_COMM_WORLD_RANK={rank}\0".encode() in (process / "environ").read_bytes():
                    return int(process.name)
                pending += (process / "task" / process.name / "children").read_text().split()
        time.sleep(0.01)
    raise TimeoutError(f"rank {rank} has not started")


@contextlib.contextmanager
def stopping(pid, period_s):
    """Stops a process for three quarters of the time."""
    done = threading.Event()

    def keep_stopping():
        with contextlib.suppress(ProcessLookupError):
            while not done.wait(period_s / 4):
                os.kill(pid, signal.SIGSTOP)
                time.sleep(0.75 * period_s)
                os.kill(pid, signal.SIGCONT)

    thread = threading.Thread(target=keep_stopping)
    thread.start()
    yield
    done.set()
    thread.join()


@contextlib.contextmanager
def competing(pid):
    """Runs another program on the core to which a process is bound."""
    (core,) = os.sched_getaffinity(pid)
    with subprocess.Popen(["taskset", "-c", str(core), "sh", "-c", "while :; do :; done"]) as other:
        yield
        other.kill()


def judge(kind, found, cause, rank=None, measured=None):
    is_right = found["cause"] == cause and rank in (None, found["slowest_rank"])
    promised = found.get("speedup_predicted")
    error = promised / measured - 1 if promised and measured else None
    print(
        f"{kind}: {is_right}, promised {promised}, measured {measured}: {found['diagnosis']}", file=sys.stderr
    )
    return Verdict(kind, is_right, error)


def program(ranks, name, *words):
    """More ranks than cores sleep through their work."""
    asleep = ["-x", "WORK_ASLEEP=1"] if ranks > 2 else []
    return [*MPIRUN, *asleep, "-n", str(ranks), WATCHED / name, *map(str, words)]


def disturbed(command, disturb):
    with tempfile.TemporaryDirectory() as folder:
        words = [BIN / "spikehelm", "watch", "--out", folder, "--", *command]
        with subprocess.Popen(words, stderr=subprocess.DEVNULL) as job:
            while not Path(folder, "telemetry.rec").exists():
                time.sleep(0.01)
            disturb(job)
        return json.loads(Path(folder, "report.json").read_text())


def faults_of_programs(draw):
    ranks = draw.choice([2, 3, 4, 6, 8])
    rank = draw.randrange(ranks)
    healthy = watched(program(ranks, "imbalance", 40, 0, 1))[1]
    yield judge("Program: healthy", healthy, "none")
    uneven = watched(program(ranks, "imbalance", 40, rank, draw.uniform(1.6, 3)))[1]
    yield judge("Program: uneven load", uneven, "imbalance", rank, uneven["wall_s"] / healthy["wall_s"])
    yield judge("Program: pipeline", watched(program(ranks, "pipeline", 80 // ranks))[1], "alternating")
    traffic = draw.choice([(100, 20_000, 8), (100, 8, 4_000_000)])
    yield judge("Program: too many messages", watched(program(2, "chatty", *traffic))[1], "communication")
    many = max(ranks, 4)
    late = draw.randrange(many)
    yield judge(
        "Program: late sender", watched(program(many, "late_sender", 25, late))[1], "late-sender", late
    )

    def while_it_runs(disturbance):
        def disturb(job):
            with disturbance(job.pid):
                job.wait()

        return disturb

    period_s = draw.uniform(0.04, 0.4)
    stop = while_it_runs(lambda job: stopping(find_rank(job, rank), period_s))
    yield judge(
        "Program: stopped rank", disturbed(program(ranks, "imbalance", 20, 0, 1), stop), "descheduled", rank
    )
    compete = while_it_runs(lambda job: competing(find_rank(job, rank % 2)))
    yield judge(
        "Program: shared core", disturbed(program(2, "imbalance", 30, 0, 1), compete), "descheduled", rank % 2
    )

    def end_soon(job):
        time.sleep(2.5)
        job.terminate()

    yield judge("Program: deadlock", disturbed(program(ranks, "deadlock"), end_soon), "deadlock")


def pace(live, seconds=1.5):
    """Model ms in a wall second."""
    begin_ms, begin = live.steer("status")["time_ms"], time.monotonic()
    time.sleep(seconds)
    return (live.steer("status")["time_ms"] - begin_ms) / (time.monotonic() - begin)


def judge_and_mend(kind, live, cause, rank):
    time.sleep(1)
    before = pace(live)
    found = live.steer("diagnose")
    move = live.steer("rebalance")
    after = pace(live)
    balance = live.steer("diagnose")["load_balance"]
    print(f"  balance: predicted {move['efficiency_predicted']:.3f}, measured {balance:.3f}", file=sys.stderr)
    return judge(kind, found, cause, rank, after / before)


def faults_of_engine(draw):
    rank = draw.randrange(2)
    words = [*CORTEX, "--seed", str(draw.randrange(1, 1000)), "--ranks", "2"]
    with live_run(words) as live:
        time.sleep(1)
        yield judge("Engine: healthy", live.steer("diagnose"), "none")
        with stopping(find_rank(live.launcher, rank), draw.uniform(0.04, 0.4)):
            time.sleep(1.5)
            found = live.steer("diagnose")
        yield judge("Engine: stopped rank", found, "descheduled", rank)
    with live_run(words) as live:
        live.steer(f"slow-rank {rank} {draw.uniform(2, 4):.1f}")
        yield judge_and_mend("Engine: slow rank", live, "slow-rank", rank)
    with live_run([*HOT_SPOT_MODEL, "--placement", "area"]) as live:
        area = AREAS[2 * rank + draw.randrange(2)]
        live.steer(f"stimulate {area} current={draw.uniform(400, 600):.0f} duration=1e6")
        yield judge_and_mend("Engine: hot area", live, "hot-area", rank)


def faults(options):
    verdicts = []
    for seed in range(1, options.rounds + 1):
        draw = random.Random(seed)
        verdicts += [*faults_of_programs(draw), *faults_of_engine(draw)]
    rows = []
    for kind in dict.fromkeys(each.kind for each in verdicts):
        own = [each for each in verdicts if each.kind == kind]
        errors = [each.promise_error for each in own if each.promise_error is not None]
        promise = (
            f"{statistics.median(errors):+.0%} ({min(errors):+.0%} to {max(errors):+.0%})" if errors else ""
        )
        rows.append([kind, f"{sum(each.is_right for each in own)} of {len(own)}", promise])
    show("Planted faults", "Fault | Right cause and rank | Promised gain against the measured one", rows)
