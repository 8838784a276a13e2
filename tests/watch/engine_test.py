"""What the engine's diagnosis and trace share with a watched program's."""

import json
import os
import subprocess
from pathlib import Path

import pytest
from watch_test import SPIKEHELM, call, children, process_of_rank, steer, stop_for_three_quarters, wait_until

CORTEX = [SPIKEHELM, "run", "cortex", "--scale", 0.1, "--threads", 1, "--record", "none", "--out", "run"]


@pytest.fixture
def engine():
    words = [*CORTEX, "--backend", "cpu", "--ranks", 2, "--listen"]
    with subprocess.Popen(list(map(str, words)), stdout=subprocess.DEVNULL) as process:
        try:
            wait_until(lambda: steer("status")["time_ms"] > 100)
            yield process
        finally:
            process.terminate()


def test_a_recent_moment_can_be_traced_afterwards(engine):
    now = steer("pause")["time_ms"]
    steer("trace", f"at={now - 50:.1f}")
    assert "not in its past" in steer("trace", f"at={now + 50}", status=2)["reason"]
    steer("step", 1)
    steer("stop")
    assert engine.wait(60) == 0
    events = json.loads(call(SPIKEHELM, "export", "run", "--format", "trace").stdout)["traceEvents"]
    assert {"update", "await-send"} < {event.get("name") for event in events}
    assert steer("diagnose", "from=0", "to=50")["time_ms"] == 50


def test_finds_a_rank_that_is_stopped(engine):
    (launcher,) = children(engine.pid, "mpirun")
    stop_for_three_quarters(process_of_rank(launcher, "spikehelm", 1), 15)
    found = steer("diagnose")
    assert (found["cause"], found["slowest_rank"]) == ("descheduled", 1), found["diagnosis"]


def test_promises_no_gain_where_ranks_outnumber_cores():
    script = ["--at", "0:slow-rank 2 8", "--at", "40:diagnose", "--at", "40:rebalance preview"]
    call("taskset", "-c", min(os.sched_getaffinity(0)), *CORTEX, "--ranks", 3, "--duration", 50, *script)
    _, found, preview = json.loads(Path("run/report.json").read_text())["commands"]
    assert (found["cause"], found["slowest_rank"], found["rebalancing_helps"]) == ("slow-rank", 2, True)
    assert "oversubscribed, with 3 ranks on 1 core" in found["diagnosis"]
    assert found["speedup_predicted"] is preview["speedup_predicted"] is None
