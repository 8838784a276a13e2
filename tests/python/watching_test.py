"""Viewers of a script's simulation, through the real relay and the real window."""

import os
import signal
import subprocess
import threading
from pathlib import Path

import pytest
import spikehelm
from models import everything, mixed

EXAMPLE = Path(__file__).parents[2] / "examples/pynn-network.py"


def test_a_closed_loop_from_another_process_is_an_experiment_like_any_other(command_line):
    program = Path(os.environ["SPIKEHELM_BIN"]) / "spikehelm"
    words = ["brunel", "--scale", "0.05", "--threads", "1"]
    with (
        subprocess.Popen(
            [program, "run", *words, "--listen", "--paused", "--out", "live"], stderr=subprocess.DEVNULL
        ),
        spikehelm.attach("live", wait=60) as engine,
    ):
        try:
            assert engine.steer("status")["paused"] is True
            with pytest.raises(spikehelm.Refused, match="unknown area"):
                engine.steer("silence nowhere")
            frames = engine.frames()
            engine.steer("resume")
            seen = []
            for frame in frames:
                seen.append(frame)
                if frame.end_ms > frame.begin_ms and frame.rate("E") > 0 and len(seen) < 8:
                    engine.steer(f"drive E {1 - len(seen) / 100}")
                if len(seen) == 12:
                    engine.steer("stop")
        except BaseException:
            engine.steer("stop")
            raise
        with pytest.raises(spikehelm.SimulationError, match="ended"):
            engine.steer("status")
    past = spikehelm.load("live")
    assert seen[-1].finished and not any(frame.missed for frame in seen)
    assert sum(frame.spike_count("E") for frame in seen) == len(past.spikes("E").times_ms) > 0
    assert command_line(*words, "--commands", "live/commands.log")["spike_digest"] == past.spike_digest
    with pytest.raises(spikehelm.SimulationError, match="live"):
        spikehelm.attach("live")


def test_a_script_that_begins_to_listen_late_answers_between_its_runs():
    model = mixed()
    sim = spikehelm.Simulation(model)
    sim.run(30)
    folder = sim.listen()
    engine = spikehelm.attach(folder)
    assert engine.steer("set A/E I_e=40")["time_ms"] == 30
    with pytest.raises(spikehelm.Refused, match="not running it now"):
        engine.steer("resume")
    model.populations["A/I"]["params"]["C_m"] = 200
    sim.update(model)
    sim.run(20)
    engine.steer("rewind 40")
    assert sim.time_ms == 40
    edits = next(engine.frames()).columns["edits"]
    assert {(edit["parameter"], edit["value"]) for edit in edits} == {("C_m", 200), ("I_e", 40)}
    sim.run(20)
    reference = spikehelm.Simulation(mixed(), at=[(30, "set A/E I_e=40"), (30, "set A/I C_m=200")])
    reference.run(60)
    assert everything(sim) == everything(reference)

    sim.reset()
    threading.Timer(0.05, engine.steer, ["stop"]).start()
    with pytest.warns(RuntimeWarning, match="by its stop"):
        sim.run(1e9)
    sim.close()
    assert list(engine.frames())[-1].finished
    assert not folder.exists()


def xdotool(*words):
    return subprocess.run(
        ["xdotool", *words], check=True, capture_output=True, text=True, timeout=60
    ).stdout.split()


@pytest.mark.parametrize("ranks", [None, 2])
def test_the_window_opens_on_a_pynn_script_and_steers_it(script, ranks):
    source = EXAMPLE.read_text().replace("sim.setup(", "sim.setup(out='live', label='example', threads=1, ")
    job = script(source.replace("10_000.0", "1e9"), ranks, SPIKEHELM_VIEW="paused")
    (window,) = xdotool("search", "--sync", "--onlyvisible", "--name", "^example .* Spikehelm")
    try:
        with spikehelm.attach("live") as engine:
            frames = engine.frames()
            assert engine.steer("status")["time_ms"] == 0
            for keys, verb in (("ctrl+p", "resume"), ("ctrl+t", "stimulate")):
                xdotool("windowfocus", "--sync", window, "key", keys)
                outcomes = (outcome for frame in frames for outcome in frame.outcomes)
                stimulus = next(each for each in outcomes if each["command"].startswith(verb))
                assert stimulus["status"] == "applied" and stimulus["origin"].startswith("window")
            next(frame for frame in frames if frame.end_ms > stimulus["time_ms"] + 400)
            engine.steer("stop")
        out, errors = job.communicate(timeout=60)
    finally:
        os.kill(int(xdotool("getwindowpid", window)[0]), signal.SIGTERM)
    assert job.returncode == 0, errors
    past, at_ms = spikehelm.load("live"), stimulus["time_ms"]
    assert f"V1: {past.rate('V1'):.2f} spikes/s" in out
    assert past.rate("V1", at_ms, at_ms + 200) > 1.1 * past.rate("V1", at_ms + 200, at_ms + 400)
