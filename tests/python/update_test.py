"""Changes of the model between two runs."""

import copy

import numpy as np
import pytest
import spikehelm
from models import everything, experiment, mixed


def steered(at, duration_ms=70, plastic=True):
    sim = spikehelm.Simulation(mixed(plastic), at=at)
    sim.run(duration_ms)
    return sim


@pytest.mark.parametrize("backend", ["cpu", "cuda-emulated"])
def test_a_change_that_changes_nothing(backend):
    model = mixed()
    sim = spikehelm.Simulation(model, backend=backend)
    sim.steer("trials 4 every=12 stimulate A/E rate=500 weight=80 duration=8")
    sim.run(7)
    sim.update(model)
    sim.run(23)
    # The same synapses as a list, and a population that touches nothing.
    listed = sim.weights("A/I", "A/E")
    model.projections[1] = {"source": "A/I", "target": "A/E", "rule": spikehelm.Synapses(*listed)}
    model.add_population("silent", 10, tile_size=8)
    sim.update(model)
    sim.run(40)
    assert everything(sim) == everything(
        steered({0: "trials 4 every=12 stimulate A/E rate=500 weight=80 duration=8"})
    )


@pytest.mark.parametrize(
    ("command", "population", "keys"),
    [
        ("set A/E tau_m=8 E_L=-68", "A/E", {"tau_m": 8, "E_L": -68}),
        ("set A/E tau_syn_in=1.5", "A/E", {"tau_syn_in": 1.5}),
        ("set A/I tau_minus=5 C_m=200", "A/I", {"tau_minus": 5, "C_m": 200}),
    ],
)
def test_a_new_parameter_acts_as_set_does(command, population, keys):
    model = mixed()
    sim = spikehelm.Simulation(model)
    sim.run(30)
    model.populations[population]["params"] = {**model.populations[population]["params"], **keys}
    sim.update(model)
    sim.run(15)
    reference = steered({30: command}, 45)
    assert sim.spike_digest == reference.spike_digest != steered({}, 45).spike_digest
    assert sim.state("A/E") == pytest.approx(reference.state("A/E"), abs=0.3 * ("syn" in command) + 1e-4)


def test_new_weights_and_states_act_as_the_commands_do():
    model = mixed()
    sim = spikehelm.Simulation(model)
    sim.run(30)
    model.projections[1]["weight"] = -180
    sim.update(model, {"A/I": {"V_m": -58}})
    sim.run(40)
    assert everything(sim) == everything(steered([(30, "scale A/I A/E 2"), (30, "set A/I V_m=-58")]))
    before = sim.state("A/E")
    sim.update(state={"A/E": {"V_m": np.where(np.arange(200) == 3, -60, np.nan)}})
    assert np.flatnonzero(abs(sim.state("A/E") - before) > 1e-9).tolist() == [3]


def test_the_later_of_a_command_and_a_model_holds():
    model = spikehelm.Model()
    cell = model.add_population("my cell", 1, params={"V_th": 0})
    sim = spikehelm.Simulation(model)
    sim.steer('set "my cell" I_e=100 tau_m=5')
    cell["params"]["I_e"] = 200
    sim.update(model)
    sim.run(100)
    assert sim.state("my cell")[0] == pytest.approx(-70 + 200 * 5 / 250, abs=1e-3)


def test_learning_can_be_frozen_and_given_new_weights():
    model = mixed()
    sim = spikehelm.Simulation(model)
    sim.run(60)
    learned = sim.weights("A/E", "A/I")
    model.projections[2]["params"]["lambda"] = 0.0
    sim.update(model)
    sim.run(30)
    assert sim.weights("A/E", "A/I").weights.tolist() == learned.weights.tolist() != [2.0] * 1800
    model.projections[2]["weight"] = 1.0
    sim.update(model)
    assert set(sim.weights("A/E", "A/I").weights) == {1.0}


def test_an_input_spike_at_the_present_step_is_sent_once():
    model = spikehelm.Model()
    source = model.add_population("source", 2, "spike_source", spikes=[[0, 10.0]])
    model.add_population("echo", 2, "parrot_neuron")
    model.add_projection("source", "echo", "one_to_one")
    sim = spikehelm.Simulation(model)
    sim.run(10)
    source["spikes"] = [[0, 10.0], [1, 10.0], [0, 12.0]]
    sim.update(model)
    sim.update(model)
    sim.run(10)
    assert np.transpose(sim.spikes("source")).tolist() == [[10, 0], [10, 1], [12, 0]]
    assert np.transpose(sim.spikes("echo")).tolist() == [[11, 0], [11, 1], [13, 0]]


def test_a_refused_change_changes_nothing():
    model = mixed()
    sim = spikehelm.Simulation(model)
    sim.run(30)
    for change, cause in (
        (lambda m: m.populations["A/E"].update(size=201), "keep its 200 neurons"),
        (lambda m: m.populations["A/E"].update(neuron="iaf_psc_alpha"), "must stay iaf_psc_exp"),
        (lambda m: m.populations["A/E"].update(tile_size=8), "tile_size"),
        (lambda m: m.populations["A/E"].update(params={"C_m": 0}), "C_m is 0"),
        (lambda m: setattr(m, "dt_ms", 0.05), "the step cannot change"),
        (lambda m: m.projections[0].update(delay=4.0), "while a spike is on its way"),
    ):
        changed = copy.deepcopy(model)
        change(changed)
        with pytest.raises(spikehelm.InputError, match=cause):
            sim.update(changed)
    sim.run(40)
    assert everything(sim) == everything(steered({}))


@pytest.mark.parametrize("plastic", [False, True])
def test_reset_is_a_new_simulation(plastic):
    sim = steered({5: "set A/E I_e=50"}, plastic=plastic)
    for seed in (1, 8):
        sim.reset(seed=seed)
        fresh = spikehelm.Simulation(mixed(plastic), seed=seed)
        sim.run(40)
        fresh.run(40)
        assert everything(sim) == everything(fresh)


def test_a_rewind_stops_at_a_change_of_the_model():
    sim = steered({}, 30)
    sim.update(state={"A/E": {"V_m": -60}})
    sim.run(20)
    before = everything(sim)
    with pytest.raises(spikehelm.Refused, match="at 30 ms its program changed the model"):
        sim.rewind(20)
    sim.rewind(30)
    sim.run(20)
    assert everything(sim) == before


def test_a_folder_has_the_branches_and_checkpoints_of_a_changing_model(command_line):
    model = mixed()
    with spikehelm.Simulation(model, out="own") as sim:
        sim.run(20)
        first = sim.spike_digest
        sim.reset(seed=2)
        sim.run(20)
        sim.steer("checkpoint")
        model.projections[1]["weight"] = -50
        sim.update(model)
        sim.run(10)
        sim.steer("checkpoint")
        sim.run(20)
        model.add_population("more", 1, tile_size=8)
        with pytest.raises(spikehelm.InputError, match="has a run folder"):
            sim.update(model)
    assert spikehelm.load("own/branches/1").spike_digest == first
    assert len(spikehelm.load("own").spikes("A/E").times_ms) == len(sim.spikes("A/E").times_ms)
    assert command_line("--resume", "own", "--duration", 50)["spike_digest"] == sim.spike_digest
    resumed = spikehelm.Simulation(resume="own")
    assert resumed.run(20) == 50
    assert resumed.spike_digest == sim.spike_digest


def test_no_choice_of_the_machine_changes_an_experiment():
    expected = experiment(threads=1)
    assert experiment(threads=2, memory_level="procedural", simd="scalar") == expected
    assert experiment(backend="cuda-emulated") == expected
