"""A Simulation, its results and its run folder, against the command line."""

import pickle
from pathlib import Path

import numpy as np
import pytest
import spikehelm
from models import everything, mixed

EXAMPLES = Path(__file__).parents[2] / "examples"
STIMULUS = "stimulate V1 current=200 duration=100"


def same(ours, theirs):
    return all(np.array_equal(a, b) for a, b in zip(ours, theirs, strict=True))


def test_gives_the_spikes_of_the_command_line(command_line):
    report = command_line("cortex", "--scale", 0.2, "--duration", 400, "--at", f"200:{STIMULUS}")
    sim = spikehelm.Simulation("cortex", scale=0.2, seed=1, threads=2)
    sim.run(200.0)
    assert sim.steer(STIMULUS) == {
        "command": STIMULUS,
        "time_ms": 200,
        "status": "applied",
        "origin": "program",
    }
    assert sim.run(200.0) == 400
    past = spikehelm.load("reference")
    assert sim.spike_digest == report["spike_digest"] == past.report["spike_digest"]
    assert len(sim.spikes("V1/23E").times_ms) > 100
    assert same(sim.spikes("V1/23E"), past.spikes("V1/23E"))
    assert same(sim.spikes("V1/23E", 200.0, 220.1), past.spikes("V1/23E", 200.0, 220.1))
    assert sim.rate() == pytest.approx(report["rate_hz"])
    assert sim.rate("*/4I", 100, 300) == pytest.approx(past.rate("*/4I", 100, 300))
    assert sim.to_pandas("V1").equals(past.to_pandas("V1"))
    assert sorted(Path().iterdir()) == [Path("reference")]


def test_takes_the_options_of_the_command_line(command_line):
    path = EXAMPLES / "wave.toml"
    words = [
        "--scale",
        0.25,
        "--indegree-scale",
        0.2,
        "--seed",
        9,
        "--duration",
        20,
        "--at",
        "5:silence all duration=1",
    ]
    report = command_line(path, *words, "--record-voltage", "sheet/E:1,7")
    options = {
        "at": {5: "silence all duration=1"},
        "record_voltage": {"sheet/E": [1, 7]},
        "memory_level": "procedural",
    }
    sim = spikehelm.Simulation(path, scale=0.25, indegree_scale=0.2, seed=9, duration=20, **options)
    assert sim.run() == 20
    assert sim.spike_digest == report["spike_digest"]
    past = spikehelm.load("reference")
    assert same(sim.potentials("sheet/E", start_ms=0), past.potentials("sheet/E"))
    assert same(sim.spikes("sheet/E"), past.spikes("sheet/E"))
    assert sim.state("sheet/E")[[1, 7]] == pytest.approx(past.potentials("sheet/E").values[-1])
    with pytest.raises(spikehelm.InputError, match="ended at 20 ms"):
        sim.run(1)


def test_a_saved_model_and_a_run_folder_hold_the_same(command_line):
    mixed().save("mixed.toml")
    report = command_line("mixed.toml", "--duration", 60, "--record-weights")
    with spikehelm.Simulation(pickle.loads(pickle.dumps(mixed())), out="own", record_weights=True) as sim:
        sim.run(60)
    assert sim.spike_digest == report["spike_digest"] == sim.close()["spike_digest"]
    assert np.ptp(sim.weights("A/E", "A/I").weights) > 0.1
    for past in map(spikehelm.load, ["reference", "own"]):
        assert same(sim.weights("A/E", "A/I"), past.weights("A/E", "A/I"))
        assert np.allclose(sim.weights("A/E", "A/E"), past.weights("A/E", "A/E"))
        assert same(sim.trace("A/I", "g_ex", 0, 59.9), past.trace("A/I", "g_ex"))
    assert sim.spikes("input").times_ms.tolist() == [0, 7, 7, 55]


def test_neo_and_pandas():
    sim = spikehelm.Simulation(mixed())
    sim.run(50)
    (segment,) = sim.to_neo().segments
    assert len(segment.spiketrains) == 270
    times_ms, node_ids = sim.spikes("A/I")
    train = segment.spiketrains[200 + node_ids[0]]
    assert train.annotations == {"population": "A/I", "node_id": node_ids[0]}
    assert train.magnitude.tolist() == times_ms[node_ids == node_ids[0]].tolist()
    (conductance,) = segment.filter(name="g_ex")
    assert (conductance.shape, str(conductance.dimensionality)) == ((501, 2), "nS")
    assert sim.potentials("A/E").to_pandas().loc[50.0, 77] == pytest.approx(sim.state("A/E")[77])
    assert list(sim.weights("A/I", "A/E").to_pandas()) == ["source", "target", "weight", "delay_ms"]


@pytest.mark.parametrize("seed", range(4))
def test_short_runs_reads_and_rewinds_change_nothing(seed):
    random = np.random.default_rng(seed)
    commands = {
        10: "set A/E I_e=30",
        25: "drive A/E 0.9",
        31: "set A/I V_m=-60 E_L=-65",
        47: "scale A/I A/E 2",
    }
    whole = spikehelm.Simulation(mixed(seed < 2), at=commands, out="whole")
    whole.run(60)
    sim = spikehelm.Simulation(mixed(seed < 2), threads=1 + seed % 2)
    while sim.time_ms < 60:
        if sim.time_ms in commands:
            sim.steer(commands[sim.time_ms])
        until = min(ms for ms in [*commands, 60] if ms > sim.time_ms)
        sim.run(min(random.integers(1, 40) / 10, until - sim.time_ms))
        if random.random() < 0.1:
            sim.rewind(max(int(sim.time_ms) - 3, 0))
        read = random.choice(
            [lambda: sim.spikes("A/E"), lambda: sim.trace("A/I", "g_ex"), sim.rate, lambda: None]
        )
        read()
    assert everything(sim) == everything(whole)


def test_memory_can_be_bounded():
    sim = spikehelm.Simulation(mixed(), record="none")
    whole = spikehelm.Simulation(mixed())
    whole.run(60)
    sim.run(20)
    with pytest.raises(spikehelm.InputError, match="not kept"):
        sim.spikes("A/E")
    sim.keep_spikes("A/E", range(50))
    sim.keep_spikes("A/I")
    sim.keep_traces("A/E", 2.0)
    sim.run(20)
    times_ms, node_ids = whole.spikes("A/E", 20, 40)
    assert same(sim.spikes("A/E"), (times_ms[node_ids < 50], node_ids[node_ids < 50]))
    assert sim.potentials("A/E").values == pytest.approx(whole.potentials("A/E").values[200:401:20])
    assert sim.rate("A/I", 20) == whole.rate("A/I", 20, 40)
    for target, start_ms in (("A/E", 20), ("A/I", 10)):
        with pytest.raises(spikehelm.InputError, match="not all spikes"):
            sim.rate(target, start_ms)
    sim.forget()
    sim.run(20)
    assert same(sim.spikes("A/I"), whole.spikes("A/I", 40))


def with_keys(section, index, **keys):
    model = mixed()
    getattr(model, section)[index].update(keys)
    return model


def nested():
    itself = []
    itself.append(itself)
    return itself


@pytest.mark.parametrize(
    ("model", "options", "cause"),
    [
        ("cortx", {}, "unknown model 'cortx'; did you mean 'cortex'"),
        ("absent.toml", {}, "absent.toml"),
        ("--help", {}, "unknown model"),
        ("cortex", {"indegree_scale": -1}, "^indegree_scale: "),
        ("cortex", {"threads": 1.5}, "^threads: "),
        ("cortex", {"ranks": 3}, "ranks is 3, but this MPI job has 1"),
        ("cortex", {"comm": 7}, "mpi4py communicator"),
        ("cortex", {"at": {5: "silence V99"}}, "V99"),
        ("microcircuit", {"memory_limit": "100MiB"}, "not enough memory"),
        (spikehelm.Model(), {}, "no population"),
        (with_keys("populations", "A/E", params={"tau_m": -1}), {}, "population 'A/E': tau_m is -1"),
        (with_keys("populations", "A/E", params={"I_e": np.full(200, np.nan)}), {}, "I_e of neuron 0 is nan"),
        (with_keys("populations", "A/E", params={"I_e": np.ones((200, 2))}), {}, "'I_e' must be a number"),
        (with_keys("populations", "A/E", params={"taum": 1}), {}, "population 'A/E': unknown key 'taum'"),
        (with_keys("populations", "A/E", size=10**30), {}, "must be a whole number"),
        (with_keys("populations", "A/E", size=object()), {}, "'size' is a object"),
        (with_keys("populations", "A/E", poisson=nested()), {}, "nested more than 16 deep"),
        (with_keys("populations", "A/E", tile_size=100), {}, "power of two"),
        (with_keys("populations", "input", spikes=np.array([[9, 1.0]])), {}, "the neuron is 9"),
        (with_keys("projections", 0, target="B"), {}, "projection 1 from 'A/E' to 'B': unknown population"),
        (with_keys("projections", 3, rule=spikehelm.Synapses([0], [200])), {}, "target of synapse 1 is 200"),
        (with_keys("projections", 3, weight=2), {}, "cannot be given with a list"),
    ],
)
def test_bad_input_names_its_cause(model, options, cause):
    with pytest.raises(spikehelm.InputError, match=cause):
        spikehelm.Simulation(model, **options)


def test_bad_calls_leave_the_simulation_usable():
    with pytest.raises(TypeError, match="did you mean 'scale'"):
        spikehelm.Simulation("cortex", scael=1)
    with pytest.raises(TypeError, match="True or False"):
        spikehelm.Simulation("balanced", plastic="no")
    with pytest.raises(spikehelm.InputError, match="count from 0"):
        spikehelm.Synapses([-1], [0])
    with pytest.raises(spikehelm.InputError, match="nowhere"):
        spikehelm.load("nowhere")
    sim, undisturbed = spikehelm.Simulation(mixed()), spikehelm.Simulation(mixed())
    for command in (
        "",
        "explode",
        "set A/E tau_m=-1",
        "pause",
        "checkpoint",
        "collective broadcast",
        "x" * 10**5,
    ):
        with pytest.raises(spikehelm.Refused) as refusal:
            sim.steer(command)
        assert pickle.loads(pickle.dumps(refusal.value)).outcome["reason"]
    for call in (
        lambda: sim.run(-1),
        lambda: sim.run(float("nan")),
        lambda: sim.spikes("A"),
        lambda: sim.rate("B"),
        lambda: sim.trace("A/E", "w"),
        lambda: sim.state("A/I", "g_ex"),
        lambda: sim.state("input"),
        lambda: sim.weights("A/I", "A/I"),
        lambda: sim.keep_spikes("A/I", [70]),
        lambda: sim.keep_traces("A", 0.25),
        lambda: sim.update(state={"A/E": {"V_m": [1, 2]}}),
        lambda: sim.update(state={"A/I": {"g_in": -np.inf}}),
    ):
        with pytest.raises(spikehelm.InputError):
            call()
    sim.run(30)
    undisturbed.run(30)
    assert everything(sim) == everything(undisturbed)


def test_a_fault_is_an_exception_and_keeps_the_results():
    model = spikehelm.Model()
    model.add_population(
        "cell", 1, "aeif_cond_exp", current=[{"amplitude": -1e9, "start": 5}], record_V_m=[0]
    )
    sim = spikehelm.Simulation(model)
    with pytest.raises(spikehelm.SimulationError, match="neuron 0 of 'cell'"):
        sim.run(10)
    assert sim.potentials("cell").times_ms[-1] == sim.time_ms == 5


@pytest.mark.parametrize("sizes", [[0], [0, 0], [5, 0], [0, 5]])
def test_empty_populations(sizes):
    model = spikehelm.Model()
    for name, size in zip("AB", sizes, strict=False):
        model.add_population(name, size, params={"I_e": 500})
    with spikehelm.Simulation(model, out="own") as sim:
        sim.run(20)
    assert len(spikehelm.load("own").to_pandas()) == len(sim.to_pandas()) == sum(sizes)
    assert all(each["correlation"] is None for each in sim.close()["populations"] if each["neurons"] == 0)


def test_says_what_to_install_for_the_window(monkeypatch):
    monkeypatch.setenv("SPIKEHELM_BIN", "")
    monkeypatch.setenv("PATH", "")
    sim = spikehelm.Simulation(mixed())
    for call in (
        sim.view,
        sim.listen,
        lambda: spikehelm.attach("live"),
        lambda: spikehelm.Simulation("brunel", listen=True),
    ):
        with pytest.raises(spikehelm.MissingProgram, match=r"not on the PATH.*Debian package.*scripts/build"):
            call()


@pytest.mark.parametrize(
    "rule",
    [
        {"rule": "fixed_total_number", "N": 900},
        {"rule": "fixed_total_number", "N": 900, "allow_multapses": False},
        {"rule": "fixed_indegree", "indegree": 7},
        {"rule": "fixed_outdegree", "outdegree": 7},
        {"rule": "pairwise_bernoulli", "p": 0.1},
        {"rule": "one_to_one"},
    ],
)
def test_a_projection_with_a_seed_ignores_the_rest_of_the_model(rule):
    drawn = []
    for others in (0, 3):
        model = spikehelm.Model()
        for index in range(others):
            model.add_population(f"other{index}", 500)
            model.add_projection("other0", f"other{index}", "one_to_one")
        model.add_population("from", 100, tile_size=16)
        model.add_population("to", 100, tile_size=64)
        model.add_projection(
            "from", "to", seed=4, weight=spikehelm.normal(9, 1), delay=spikehelm.uniform(1, 2), **rule
        )
        drawn.append(spikehelm.Simulation(model, seed=others).weights("from", "to"))
    assert same(*drawn)
    assert len(drawn[0].weights) >= 100


@pytest.mark.parametrize("backend", ["cpu", "cuda-emulated"])
@pytest.mark.parametrize("level", ["procedural", 0])
def test_one_to_one_between_tiles_of_different_sizes(backend, level):
    model = spikehelm.Model()
    model.add_population(
        "from", 300, "spike_source", spikes=[[i, 1 + i / 10] for i in range(300)], tile_size=128
    )
    for name, size in (("small", 16), ("large", 512)):
        model.add_population(name, 300, "parrot_neuron", tile_size=size)
        model.add_projection("from", name, "one_to_one")
    sim = spikehelm.Simulation(model, backend=backend, memory_level=level)
    sim.run(40)
    for name in ("small", "large"):
        assert sim.spikes(name).node_ids.tolist() == list(range(300))
