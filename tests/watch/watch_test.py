"""`spikehelm watch` on real programs, with real ranks."""

import json
import os
import re
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest

HERE = Path(__file__).parent
SPIKEHELM = Path(os.environ["SPIKEHELM_BIN"]) / "spikehelm"
PROGRAMS = SPIKEHELM.parents[1] / "watched"
FIXTURE = HERE.parent / "fixtures/watched-1"


def mpirun(ranks, program, *words):
    path = PROGRAMS / program if (PROGRAMS / program).exists() else program
    return [
        "mpirun",
        "--allow-run-as-root",
        "--oversubscribe",
        "--bind-to",
        "none",
        "-n",
        ranks,
        path,
        *words,
    ]


def call(*words, status=0, **options):
    done = subprocess.run(list(map(str, words)), capture_output=True, text=True, timeout=60, **options)
    assert done.returncode == status, done.stderr
    return done


def report():
    return json.loads(Path("run/report.json").read_text())


def watch(command, *options, status=0):
    return call(SPIKEHELM, "watch", "--out", "run", "--force", *options, "--", *command, status=status)


def steer(*words, status=0, folder="run"):
    return json.loads(call(SPIKEHELM, "steer", "--wait", 60, folder, *words, status=status).stdout)


def same_output(command):
    lines = sorted(call(*command).stdout.splitlines())
    assert sorted(watch(command).stdout.splitlines()) == lines != []
    return lines


def counts():
    return {name.removeprefix("MPI_"): each["count"] for name, each in report()["calls"].items()}


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return result


@pytest.fixture
def start():
    started = []

    def begin(command, *options):
        words = [SPIKEHELM, "watch", "--out", "run", *options, "--", *command]
        with open("output", "w") as output:
            started.append(
                subprocess.Popen(
                    list(map(str, words)), stdout=output, stderr=output, stdin=subprocess.DEVNULL
                )
            )
        return started[-1]

    yield begin
    Path("go").touch()
    for process in started:
        process.send_signal(signal.SIGCONT)
        process.terminate()
        process.wait()


def children(pid, name):
    listed = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
    return [int(child) for child in listed if Path(f"/proc/{child}/comm").read_text().strip() == name]


def process_of_rank(launcher, name, rank):
    entry = f"\0OMPI_COMM_WORLD_RANK={rank}\0".encode()
    (found,) = [pid for pid in children(launcher, name) if entry in Path(f"/proc/{pid}/environ").read_bytes()]
    return found


def stop_for_three_quarters(pid, turns):
    for _ in range(turns):
        os.kill(pid, signal.SIGSTOP)
        time.sleep(0.15)
        os.kill(pid, signal.SIGCONT)
        time.sleep(0.05)


def test_counts_every_kind_of_message_and_collective_exactly():
    rows = [list(map(int, line.split())) for line in same_output(mpirun(4, "known_traffic"))]
    found = report()
    assert [row[2] for row in rows] == [0] * 4
    assert found["sent_bytes"] == [row[3::2] for row in rows]
    assert found["sent_messages"] == [row[4::2] for row in rows]
    assert sum(each["count"] for each in found["message_sizes"]) == sum(map(sum, found["sent_messages"]))
    each_rank = {
        "Init_thread": 1,
        "Finalize": 1,
        "Send": 4,
        "Sendrecv": 2,
        "Startall": 10,
        "Issend": 900,
        "Waitall": 901,
    }
    each_rank |= {"Comm_rank": 3, "Barrier": 2, "Pcontrol": 6, "Put": 1, "Win_fence": 2}
    assert {name: counts()[name] for name in each_rank} == {
        name: 4 * count for name, count in each_rank.items()
    }
    numbers_given = {
        2: "Bcast Ibcast",
        8: "Gather Gatherv Scatter Scatterv Allgather Allgatherv "
        "Reduce Allreduce Iallreduce Scan Exscan Neighbor_allgather",
        16: "Neighbor_alltoall",
        32: "Alltoall Alltoallv Alltoallw Reduce_scatter Reduce_scatter_block",
    }
    for numbers, names in numbers_given.items():
        for name in names.split():
            assert (counts()[name], found["calls"][f"MPI_{name}"]["bytes"]) == (4, 4 * numbers), name
    assert {"MPI_Put", "MPI_Win_fence"} < {
        name for name, each in found["calls"].items() if not each["broken_down"]
    }
    assert found["calls"]["MPI_Waitall"]["broken_down"] and found["complete"] and "library_bytes" not in found
    assert set(found["phases"]) == {"outer <&>", "inner", "level 1"}


def test_fortran():
    same_output(mpirun(3, "ring"))
    assert report()["sent_bytes"] == [[0, 200, 240], [240, 0, 200], [200, 240, 0]]
    once, often = (
        "Init Comm_rank Comm_size Pcontrol Allreduce Finalize",
        "Irecv Send Wait Allgatherv Sendrecv_replace",
    )
    assert counts() == dict.fromkeys(once.split(), 3) | dict.fromkeys(often.split(), 30)
    places = {site["function"]: site["place"] for site in report()["sites"]}
    assert places["MPI_Send"] == "with_module_ (ring.f90:7)"
    assert re.search(r"ring.f90:(28|29)", places["MPI_Sendrecv_replace"])
    assert list(report()["phases"]) == ["level 2"]


def test_mpi4py():
    (line,) = same_output(mpirun(3, sys.executable, HERE / "ring.py"))
    back = 10 * int(line.split()[1])
    assert report()["sent_bytes"] == [[0, 8000, back], [back, 0, 8000], [8000, back, 0]]
    assert (counts()["Allreduce"], counts()["Isend"], list(report()["phases"])) == (3, 30, ["level 1"])


def test_lammps():
    command = mpirun(
        2, "lmp", "-in", HERE.parents[1] / "examples/mpi/slab.lammps", "-var", "steps", 60, "-log", "none"
    )
    plain, watched = (
        re.search(r"(?s)Step Temp.*?Loop", each.stdout)[0] for each in (call(*command), watch(command))
    )
    assert plain == watched
    found = report()
    assert found["slowest_rank"] == 0 and found["load_balance"] < 0.8
    # A busy machine may really keep a rank off its core, which then matters more.
    assert found["cause"] == "imbalance" or found["off_cpu"][0]["queued"] > 0.2
    assert any(site["place"].startswith("LAMMPS_NS::CommBrick::") for site in report()["sites"][:2])


def test_hpcc():
    # A matrix of 200 rows on a grid of 1 by 2, in the places where HPL's input file has them.
    lines = [
        "",
        "",
        "out",
        "8",
        "1",
        "200",
        "1",
        "40",
        "0",
        "1",
        "1",
        "2",
        "16.0",
        "1",
        "2",
        "1",
        "4",
        "1",
        "2",
        "1",
        "1",
    ]
    lines += ["1", "1", "1", "1", "2", "64", "0", "0", "1", "8", "", "0", "1200", "0", "40"]
    Path("hpccinf.txt").write_text("\n".join(lines) + "\n")
    results = []
    for run in (lambda command: call(*command), watch):
        run(mpirun(2, "hpcc"))
        text = Path("hpccoutf.txt").read_text()
        Path("hpccoutf.txt").unlink()
        results.append(re.findall(r"(?m)^(Success|\w*(?:norm\w+|_residual|maxErr|Errors|_N))=(.*)$", text))
    assert results[0] == results[1]
    assert ("Success", "1") in results[0] and len(results[0]) > 10
    assert report()["complete"] and counts()["Alltoall"] > 0


def test_totals_stay_exact_when_detail_is_dropped_and_the_exports_agree():
    watch(mpirun(2, "troubles", "none", 100_000))
    assert report()["sent_bytes"] == [[0, 400_000], [400_000, 0]]
    assert counts()["Send"] == counts()["Recv"] == 200_000
    call(SPIKEHELM, "export", "run", "--format", "trace", "--out", "trace.json")
    events = json.loads(Path("trace.json").read_text())["traceEvents"]
    traced = [event for event in events if event.get("name") in ("MPI_Send", "MPI_Recv")]
    assert 10_000 < len(traced) == 400_000 - report()["dropped_calls"] < 400_000
    messages = sum(event["ph"] == "s" for event in events)
    call(SPIKEHELM, "export", "run", "--format", "otf2", "--out", "otf2")
    listing = call("otf2-print", "otf2/traces.otf2").stdout
    assert listing.count("\nMPI_SEND ") == listing.count("\nMPI_RECV ") >= messages > 5000
    assert "no neurons" in call(SPIKEHELM, "export", "run", "--format", "csv", status=2).stderr


def test_finds_an_uneven_load_in_any_span_and_the_messages_inside_collectives(monkeypatch):
    monkeypatch.setenv("WORK_ASLEEP", "1")
    monkeypatch.delenv("OMPI_MCA_pml")
    watch(mpirun(4, "imbalance", 20, 2, 4), "--library-messages")
    found, whole, span = report(), steer("diagnose"), steer("diagnose", "from=200", "to=600")
    for each in found, whole, span:
        assert (each["cause"], each["slowest_rank"], each["late_senders"][0]["rank"]) == ("imbalance", 2, 2)
    assert (whole["diagnosis"], span["time_ms"]) == (found["diagnosis"], 600)
    assert found["parallel_efficiency"] == pytest.approx(
        found["load_balance"] * found["communication_efficiency"]
    )
    assert found["phases"]["solve"]["load_balance"] < 0.7 < found["phases"]["update"]["load_balance"]
    assert re.fullmatch(r"main \(imbalance.c:\d+\)", found["sites"][0]["place"])
    # Recursive doubling takes two rounds on four ranks.
    assert found["library_bytes"] == [[160 * (a ^ b in (1, 2)) for b in range(4)] for a in range(4)]
    assert steer("diagnose", "from=1e9")["cause"] == "unknown"


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ((3, "deadlock"), "The cycle is 0 → 1 → 2 → 0."),
        (
            (2, "troubles", "forgotten"),
            "rank 1 waits in MPI_Barrier for rank 0, which has called MPI_Finalize.",
        ),
    ],
)
def test_names_a_deadlock_and_keeps_it_after_the_job_is_ended(start, command, words):
    job = start(mpirun(*command), "--listen")
    assert steer("pause", status=2)["reason"].startswith("a watched program is never changed")
    wait_until(lambda: words in Path("output").read_text())
    assert steer("diagnose")["cause"] == "deadlock"
    assert steer("trace", "at=0")["status"] == "applied"
    job.terminate()
    assert job.wait(60) != 0
    assert report()["diagnosis"].endswith(words) and not report()["complete"]


def test_finds_a_rank_that_is_stopped(start, monkeypatch):
    monkeypatch.setenv("WORK_ASLEEP", "1")
    job = start(mpirun(3, "imbalance", 25, 0, 1))
    wait_until(Path("run/telemetry.rec").exists)
    (launcher,) = children(job.pid, "mpirun")
    stop_for_three_quarters(process_of_rank(launcher, "imbalance", 1), 5)
    assert job.wait(60) == 0
    assert (report()["cause"], report()["slowest_rank"]) == ("descheduled", 1)


def test_the_recording_survives_a_crash_and_an_abort(start):
    job = start(mpirun(2, "troubles", "crash"), "--listen")
    wait_until(Path("ready").exists)
    ready_ms = steer("status")["time_ms"]
    wait_until(lambda: steer("status")["time_ms"] > ready_ms + 300)
    Path("go").touch()
    assert job.wait(60) == report()["exit_status"] == 128 + signal.SIGKILL
    assert report()["sent_bytes"] == [[0, 400], [400, 0]] and not report()["complete"]
    assert steer("diagnose")["time_ms"] > 300
    watch(mpirun(2, "troubles", "abort"), status=42)
    assert (report()["sent_bytes"][1], counts()["Abort"]) == ([400, 0], 1)


@pytest.mark.parametrize("victim", ["relay", "collector"])
def test_the_program_goes_on_without_us(start, victim):
    job = start(["sh", "-c", '"$@" && touch finished', "sh", *mpirun(2, "troubles", "held")], "--listen")
    steer("status")
    if victim == "relay":
        os.kill(children(job.pid, "spikehelm-relay")[0], signal.SIGKILL)
    job.send_signal(signal.SIGSTOP if victim == "relay" else signal.SIGKILL)
    Path("go").touch()
    wait_until(Path("finished").exists)
    if victim == "relay":
        job.send_signal(signal.SIGCONT)
        assert job.wait(60) == 0
        assert report()["sent_messages"] == [[0, 5100], [5100, 0]]
    else:
        assert json.loads(call(SPIKEHELM, "steer", "run", "diagnose").stdout)["status"] == "applied"


def test_takes_reports_only_on_loopback_and_with_the_token(start):
    job = start(
        [
            "sh",
            "-c",
            'echo "$OMPI_SPIKEHELM_TAP" >new; mv new contact; exec "$@"',
            "sh",
            *mpirun(2, "troubles", "held"),
        ]
    )
    wait_until(Path("contact").exists)
    port, greeting, _, *addresses = Path("contact").read_text().strip().split(",")
    assert addresses == ["127.0.0.1"]
    with socket.create_connection(("127.0.0.1", int(port)), 60) as stranger:
        stranger.sendall(b"0" * 32 + bytes([0, 0, 0, 0, 7]) + bytes(403))
        assert stranger.makefile().read() == greeting
    Path("go").touch()
    assert job.wait(60) == 0
    assert (report()["ranks"], report()["notes"]) == (2, [])


def test_input_output_and_status_pass_through_and_bad_commands_are_refused():
    done = call(SPIKEHELM, "watch", "--", "sh", "-c", "cat; echo --help; exit 3", input="in\n", status=3)
    assert done.stdout == "in\n--help\n" and "no rank has reported" in done.stderr
    assert "no-such-program" in call(SPIKEHELM, "watch", "--", "no-such-program", status=127).stderr
    assert list(Path("runs").iterdir()) == []
    assert "COMMAND" in call(SPIKEHELM, "watch", status=2).stderr
    twice = watch(["sh", "-c", '"$@" && "$@"', "sh", *mpirun(2, "troubles", "none")])
    assert "2 ranks ran unseen" in twice.stderr and counts()["Send"] == 200
    assert "earlier run" in call(SPIKEHELM, "watch", "--out", "run", "--", "touch", "ran", status=2).stderr
    assert not Path("ran").exists()


def test_a_stored_folder_still_opens():
    stored = json.loads((FIXTURE / "report.json").read_text())
    found = steer("diagnose", folder=FIXTURE)
    assert found["load_balance"] == pytest.approx(stored["load_balance"])
    events = json.loads(call(SPIKEHELM, "export", FIXTURE, "--format", "trace").stdout)["traceEvents"]
    assert (
        sum(event.get("name") == "MPI_Allreduce" for event in events)
        == stored["calls"]["MPI_Allreduce"]["count"]
    )
