"""Students' programs in C and Python, through the checker and onto slides."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

SPIKEHELM = Path(os.environ["SPIKEHELM_BIN"]) / "spikehelm"
EXERCISES = Path(os.environ["SPIKEHELM_SOURCE"]) / "examples/exercises"
both_languages = pytest.mark.parametrize("suffix", [".c", ".py"])


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("OMP_NUM_THREADS", "1")


def call(*words, status=0):
    done = subprocess.run(list(map(str, words)), capture_output=True, text=True, timeout=200)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout + done.stderr


def program(source):
    source = EXERCISES / source
    if source.suffix == ".py":
        return [sys.executable, "-B", "-m", "mpi4py", EXERCISES / "driver.py", source]
    call(
        "mpicc",
        "-g",
        "-Wall",
        "-Wextra",
        "-Werror",
        f"-I{EXERCISES}",
        EXERCISES / "driver.c",
        source,
        "-o",
        "mine",
    )
    return ["./mine"]


def changed(source, old, new):
    text = (EXERCISES / source).read_text().replace("../exercise.h", "exercise.h")
    assert old in text
    Path("changed.c").write_text(text.replace(old, new))
    return Path("changed.c").absolute()


def check(source, words, status):
    command = [SPIKEHELM, "check", *words.split(), "--timeout", 120, "--out", "out", "--json", "--"]
    result = json.loads(call(*command, *program(source), status=status))
    assert result["passed"] == (status == 0)
    return result["runs"][-1]


def effort(figures):
    return figures["rounds"], figures["messages"], figures["total_bytes"]


def pages(file):
    return call("pdftotext", "-layout", file, "-").split("\f")[:-1]


@both_languages
def test_a_binomial_broadcast_meets_the_bounds(suffix):
    run = check(
        f"solutions/broadcast{suffix}", "broadcast --algorithm binomial --optimal rounds --ranks 6", 0
    )
    assert (run["algorithms"], run["root"], run["bytes"]) == (["binomial"], 3, 6 << 17)
    assert effort(run) == effort(run["lower_bounds"]) == (3, 5, 30 << 17)
    listed = json.loads(call(SPIKEHELM, "rounds", run["folder"], "--json"))["message_list"]
    assert [(m["round"], m["sender"], m["receiver"]) for m in listed] == [
        (1, 3, 4),
        (2, 3, 5),
        (2, 4, 0),
        (3, 3, 1),
        (3, 4, 2),
    ]


@both_languages
def test_a_linear_broadcast_is_no_tree(suffix):
    run = check(f"broadcast{suffix}", "broadcast --algorithm binomial --optimal rounds --ranks 5", 1)
    assert (run["algorithms"], run["rounds"]) == (["linear"], 4)
    assert run["faults"] == ["The exercise asks for the algorithm binomial.", "The exercise allows 3 rounds."]
    call(SPIKEHELM, "slides", run["folder"], "--out", "mine.pdf")
    assert [("The program" in page, "broadcast by binomial" in page) for page in pages("mine.pdf")] == [
        (True, True)
    ] * 4


@both_languages
def test_a_ring_that_sends_first_deadlocks(suffix):
    run = check(f"ring{suffix}", "allreduce --ranks 3", 1)
    assert run["cycle"] == [0, 1, 2] and "0 → 1 → 2 → 0" in run["finding"]
    assert "0 → 1 → 2 → 0" in call(SPIKEHELM, "rounds", run["folder"])


@both_languages
def test_the_allreduces(suffix):
    assert effort(
        check(f"solutions/ring{suffix}", "allreduce --algorithm ring --optimal bytes --ranks 3", 0)
    )[:2] == (4, 12)
    words = "allreduce --optimal rounds --ranks 4 --force"
    assert check(f"solutions/doubling{suffix}", words, 0)["algorithms"] == ["recursive-doubling"]
    assert check(f"doubling{suffix}", words, 1)["algorithms"] == ["linear"]


def test_right_messages_with_wrong_sums_fail():
    run = check(changed("solutions/doubling.c", "+= arrived", "-= arrived"), "allreduce --ranks 2", 1)
    assert "exit status 1" in run["faults"][0] and "should have" in Path(run["log"]).read_text()


def test_the_librarys_collective_is_no_answer():
    source = changed(
        "broadcast.c",
        "if (rank != root) {",
        "MPI_Bcast(numbers, count, MPI_INT, root, group);\nif (1) return; else {",
    )
    assert check(source, "broadcast --ranks 2", 1)["finding"] == "The program sent no message of its own."


def test_a_barrier_parts_the_turns_of_a_loop():
    loop = "for (int turn = 0; turn < 3; ++turn, MPI_Barrier(group)) for (int informed"
    assert (
        check(changed("solutions/broadcast.c", "for (int informed", loop), "broadcast --ranks 4", 0)[
            "messages"
        ]
        == 3
    )


def test_a_program_that_never_ends_is_ended():
    said = call(SPIKEHELM, "check", "barrier", "--ranks", 2, "--timeout", 0.5, "--", "sleep", 600, status=1)
    assert "did not end within 0.5 s" in said and "No rank called MPI_Init" in said


def test_slides_have_a_page_for_each_round():
    call(
        SPIKEHELM,
        "slides",
        "broadcast",
        "--algorithm",
        "pipelined",
        "--segments",
        3,
        "--ranks",
        4,
        "--out",
        "a.pdf",
    )
    assert [f"Round {i + 1} of 5" in page for i, page in enumerate(pages("a.pdf"))] == [True] * 5


def test_a_lesson_is_copied_changed_and_kept():
    Path("mine.toml").write_text(
        call(SPIKEHELM, "lesson", 1, "--print").replace("Telling everybody", "My own")
    )
    said = call(SPIKEHELM, "lesson", "mine.toml", "--ranks", 5, "--rehearse", "--out", "class")
    assert (
        "1. My own" in said
        and "3 rounds and 4 messages" in said
        and str(Path("class/watch.json").absolute()) in said
    )
    assert Path("class/telemetry.rec").stat().st_size > 0


@pytest.mark.parametrize(
    "words, cause",
    [
        ("check broadcast --algorithm bruck -- true", "no algorithm for broadcast"),
        ("check broadcast --ranks 4,1 -- true", "--ranks"),
        ("check broadcast -- mpirun true", "without mpirun"),
        ("rounds nowhere", "nowhere"),
        ("slides scan --out a.pdf", "linear, recursive-doubling"),
        ("slides scan --algorithm linear --out a.png", ".gif"),
        ("slides broadcast --algorithm pipelined --segments 256 --out a.pdf", "at most 256"),
        ("lesson 12", "11"),
        ("lesson absent.toml", "absent.toml"),
        ("lesson --bind 127.0.0.1", "--out"),
    ],
)
def test_bad_requests_are_refused(words, cause):
    assert cause in call(SPIKEHELM, *words.split(), status=2)
    assert list(Path().iterdir()) == []
