"""The PyNN back end, against NEST and against what PyNN's documents promise."""

import json
from pathlib import Path

import numpy as np
import pynn_cases
import pytest
import spikehelm.pynn as sim
from pyNN import errors

pytestmark = pytest.mark.filterwarnings("ignore::pyNN.errors.RoundingWarning")
NEST = json.loads(pynn_cases.RESULTS.read_text())


def uniform(low, high, seed=1):
    return sim.RandomDistribution("uniform", (low, high), rng=sim.NumpyRNG(seed))


def trains(cells, segment=-1):
    return [each.magnitude.tolist() for each in cells.get_data("spikes").segments[segment].spiketrains]


def signal(cells, name="v", segment=-1, **keywords):
    return cells.get_data(**keywords).segments[segment].filter(name=name)[0]


def engine_model():
    sim.get_simulation()
    return sim.simulator.state.translation.model


@pytest.mark.parametrize("name", NEST)
def test_follows_nest(name):
    found = pynn_cases.CASES[name](sim)
    assert found.pop("spikes") == NEST[name]["spikes"]
    assert found.keys() == NEST[name].keys() - {"spikes"}
    for variable, values in found.items():
        expected = np.array(NEST[name][variable])
        assert np.array(values) == pytest.approx(expected, abs=1e-4 * np.abs(expected).max()), variable


CONNECTORS = {
    "all_to_all": lambda: sim.AllToAllConnector(allow_self_connections=False),
    "one_to_one": sim.OneToOneConnector,
    "pairwise_bernoulli": lambda: sim.FixedProbabilityConnector(0.1, allow_self_connections=False),
    "fixed_indegree": lambda: sim.FixedNumberPreConnector(7, allow_self_connections=False),
    "fixed_outdegree": lambda: sim.FixedNumberPostConnector(7, with_replacement=True),
    "fixed_total_number": lambda: sim.FixedTotalNumberConnector(999),
}


@pytest.mark.parametrize("rule", CONNECTORS)
@pytest.mark.parametrize("ends", ["population", "view"])
def test_a_projection_tells_the_synapses_that_are_simulated(rule, ends):
    sim.setup(memory_level="procedural")
    sim.Population(300, sim.IF_curr_exp())
    cells = sim.Population(150, sim.IF_cond_exp(), label="cells")
    chosen = cells if ends == "population" else cells[10:140:2]
    synapse = sim.StaticSynapse(weight=uniform(0.001, 0.002), delay=uniform(0.5, 2))
    projection = sim.Projection(chosen, chosen, CONNECTORS[rule](), synapse, receptor_type="inhibitory")
    count = len(projection)
    told = np.array(projection.get(["weight", "delay"], format="list"))
    sim.Population(9000, sim.IF_curr_exp())
    assert (engine_model().projections[0]["rule"] == rule) == (ends == "population")
    pre, post = (chosen.indices[told[:, end].astype(int)] for end in (0, 1))
    simulated = np.transpose(sim.get_simulation().weights("cells", "cells"))
    expected = np.column_stack([pre, post, -1000 * told[:, 2], told[:, 3]])
    assert np.array(sorted(simulated.tolist())) == pytest.approx(np.array(sorted(expected.tolist())))
    assert count == len(told) > 0
    assert 0.001 <= told[:, 2].min() < told[:, 2].max() <= 0.002
    if rule in ("all_to_all", "pairwise_bernoulli", "fixed_indegree"):
        assert not np.any(pre == post)


def test_a_generator_decides_the_synapses_and_no_two_projections_share_them():
    def pairs(seed, **options):
        sim.setup(**options)
        cells = sim.Population(50, sim.IF_curr_exp())
        connector = sim.FixedProbabilityConnector(0.2, rng=sim.NumpyRNG(seed) if seed else None)
        return [sim.Projection(cells, cells, connector).get([], format="list") for _ in range(2)]

    first = pairs(1)
    assert first == pairs(1, rng_seed=9)
    assert first[0] != pairs(2)[0]
    assert first[0] != first[1]
    assert len(set(map(str, pairs(None)))) == 2
    column = np.flatnonzero(np.random.RandomState(1).uniform(0, 1, 50) < 0.2)
    assert [each[0] for each in pairs(1, native_connectors=False)[0] if each[1] == 0] == column.tolist()


def test_assemblies_views_and_distances():
    sim.setup()
    grid = sim.Population(100, sim.IF_curr_exp(), structure=sim.space.Grid2D(dx=2, dy=2), label="a/b/")
    line = sim.Population(9, sim.IF_curr_delta(), label="a/b")
    both = line[::-2] + grid[5:50]
    synapse = sim.StaticSynapse(weight="0.1 * d", delay=lambda d: 1 + np.floor(d))
    projection = sim.Projection(grid, both, sim.DistanceDependentProbabilityConnector("d < 4.5"), synapse)
    distances = np.linalg.norm(grid.positions.T[:, None] - both.positions.T, axis=2)
    expected = np.where(distances < 4.5, 0.1 * distances, np.nan)
    assert np.allclose(projection.get("weight", format="array"), expected, equal_nan=True)
    assert projection.receptor_type == "excitatory"
    assert engine_model().populations["a/b"]["positions"]["free"]["extent"] == [20, 20]
    to_line = sim.get_simulation().weights("a/b", "a/b (2)")
    assert to_line.weights == pytest.approx(expected[to_line.sources, (8 - to_line.targets) // 2])


def noisy_network(**options):
    sim.setup(**options)
    cells = sim.Population(40, sim.IF_cond_exp(tau_refrac=2))
    kinds = [
        sim.SpikeSourcePoisson(rate=300),
        sim.SpikeSourcePoisson(rate=np.linspace(0, 600, 40)),
        sim.SpikeSourceGamma(alpha=2.5, beta=300),
        sim.SpikeSourcePoissonRefractory(rate=100, tau_refrac=4),
    ]
    sources = [sim.Population(40, kind) for kind in kinds]
    for source in sources:
        sim.Projection(source, cells, sim.OneToOneConnector(), sim.StaticSynapse(weight=0.01))
    learning = sim.STDPMechanism(
        sim.SpikePairRule(), sim.AdditiveWeightDependence(0, 0.01), weight=uniform(0, 0.01)
    )
    projection = sim.Projection(cells, cells, sim.FixedNumberPreConnector(5, with_replacement=True), learning)
    cells.inject(sim.NoisyCurrentSource(stdev=0.3))
    cells.record(["spikes", "gsyn_exc"])
    return cells, sources, projection


def test_dividing_a_run_and_reading_change_nothing(monkeypatch):
    monkeypatch.setattr("spikehelm.pynn.sources.FIRST_BLOCK_SPIKES", 300)
    cells, _, projection = noisy_network()
    sim.run(200)
    expected = trains(cells), signal(cells, "gsyn_exc").tolist(), projection.get("weight", format="list")
    cells, sources, projection = noisy_network(threads=2, memory_level="procedural")
    for _ in range(8):
        sim.run(25)
        signal(cells, "gsyn_exc")
        projection.get("weight", format="list")
        cells.set(tau_m=20)
        cells[:1].record("v")
        sources[1].set(start=0)
    assert (
        trains(cells),
        signal(cells, "gsyn_exc").tolist(),
        projection.get("weight", format="list"),
    ) == expected


def test_reset_gives_new_noise_and_the_first_weights():
    cells, _, projection = noisy_network()
    first = projection.get("weight", format="list")
    sim.run(200)
    learned = projection.get("weight", format="list")
    projection[0].delay = projection[0].delay
    sim.run(0.1)
    kept = np.isclose(projection.get("weight", format="list"), learned, rtol=1e-6).all(axis=1)
    assert kept.mean() > 0.95  # the others have had a spike in that step
    sim.reset()
    assert learned != first == projection.get("weight", format="list")
    sim.run(0.1)
    assert np.array(projection.get("weight", format="list")) == pytest.approx(np.array(first))
    sim.run_until(200.1)
    assert trains(cells, 0) != trains(cells, 1)
    counts = [sum(map(len, trains(cells, segment))) for segment in (0, 1)]
    assert counts[1] == pytest.approx(counts[0], rel=0.15)


def test_weights_that_learn_can_be_set_and_frozen():
    _, _, projection = noisy_network()
    sim.run(100)
    learned = np.array(projection.get("weight", format="list", with_address=False))
    projection.set(A_plus=0, A_minus=0)
    sim.run(50)
    assert projection.get("weight", format="list", with_address=False) == pytest.approx(learned)
    for connection in projection[:3]:
        connection.weight = 0.005
    sim.run(50)
    assert projection.get("weight", format="list", with_address=False) == pytest.approx(
        [0.005] * 3 + [*learned[3:]]
    )
    projection.set(weight=0.002, A_minus=0.1)
    sim.run(100)
    weights = projection.get("weight", format="list", with_address=False)
    assert min(weights) < 0.001 and max(weights) < 0.002001


@pytest.mark.parametrize("rate", [20_000.0, [20_000.0, 20_001.0] * 50])
@pytest.mark.parametrize("recorded", [False, True])
def test_poisson_sources_keep_their_times_and_rates_in_every_form(rate, recorded):
    sim.setup()
    sources = sim.Population(100, sim.SpikeSourcePoisson(rate=rate, start=2, duration=18))
    counters = sim.Population(
        100, sim.IF_curr_delta(tau_m=1e9, v_rest=0, v_thresh=1e6), initial_values={"v": 0}
    )
    sim.Projection(sources, counters, sim.OneToOneConnector(), sim.StaticSynapse(weight=1, delay=3))
    counters.record("v")
    if recorded:
        sources.record("spikes")
    sim.run(10)
    sources.set(rate=10_000)
    sim.run(5)
    sources[:50].set(rate=0)
    sim.run(10)
    assert len(engine_model().populations) == 2
    arrived = np.diff(
        signal(counters).magnitude.mean(axis=1)
    )  # in the steps that end at 0.1 ms, 0.2 ms and so on
    expected = np.repeat([0, 2, 1, 0.5, 0], [50, 80, 50, 50, 20])
    assert np.all(abs(arrived - expected) <= 0.45 * np.sqrt(expected) + 1e-3)
    if recorded:
        assert sum(map(len, trains(sources))) == round(100 * arrived.sum())


def test_renewal_sources_have_their_rates_from_the_start():
    sim.setup()
    regular = sim.Population(2000, sim.SpikeSourceGamma(alpha=20, beta=1000))
    refractory = sim.Population(2000, sim.SpikeSourcePoissonRefractory(rate=50, tau_refrac=15))
    (regular + refractory).record("spikes")
    for rate in (50.0, 50.1, 50.2, 50.3):
        sim.run(10)
        refractory.set(rate=rate)
    for sources in (regular, refractory):
        counts, _ = np.histogram(np.concatenate(trains(sources)), [0.05, 10.05, 20.05, 30.05, 40.05])
        assert counts == pytest.approx([1000] * 4, rel=0.15)
    assert min(np.diff(each).min(initial=99) for each in trains(refractory)) > 14.8


def test_recording_that_begins_late_is_cleared_and_is_thinned_out():
    sim.setup()
    cells, reference = (sim.Population(3, sim.IF_curr_exp(i_offset=[1, 2, 3])) for _ in range(2))
    reference.record("v")
    sim.run(2.3)
    cells[1:].record("v", sampling_interval=1.0)
    late = sim.Population(1, sim.SpikeSourceArray(spike_times=[2.3, 5.0]))
    late.record("spikes")
    sim.run(7.7)
    found = signal(cells, clear=True).magnitude
    assert (
        np.isnan(found[:3]).all() and found[3:].tolist() == signal(reference).magnitude[30::10, 1:].tolist()
    )
    sim.run(5)
    sim.reset()
    assert signal(cells).times.magnitude.tolist() == [10, 11, 12, 13, 14, 15]
    assert signal(cells).magnitude == pytest.approx(signal(reference).magnitude[100::10, 1:])
    assert trains(late) == [[2.3, 5.0]]
    sim.run(2)
    assert signal(cells).magnitude.tolist() == signal(reference).magnitude[::10, 1:].tolist()


def test_a_recorded_current_is_the_one_that_was_given():
    sim.setup()
    cell = sim.Population(1, sim.IF_curr_exp(tau_m=1e9, v_rest=0, v_thresh=1e6), initial_values={"v": 0})
    noise, steps = (
        sim.NoisyCurrentSource(mean=1, stdev=2, dt=0.5, start=1),
        sim.StepCurrentSource(times=[2], amplitudes=[3]),
    )
    for source in (noise, steps):
        source.inject_into(cell)
        source.record()
    cell.record("v")
    sim.run(5)
    noise.mean = -1
    steps.set_parameters(times=[7], amplitudes=[4])
    sim.run(5)
    assert steps.get_data().magnitude[[19, 20, 69, 70], 0].tolist() == [0, 3, 3, 4]
    total = (noise.get_data() + steps.get_data()).magnitude[:-1, 0]
    assert np.diff(signal(cell).magnitude[:, 0]) / 0.1 == pytest.approx(total, abs=1e-3)


def test_synapses_with_parameters_of_their_own():
    sim.setup()
    source = sim.Population(1, sim.SpikeSourceArray(spike_times=[1.0]))
    cells = sim.Population(20, sim.IF_cond_exp(tau_syn_E=np.linspace(1, 3, 20)))
    projection = sim.Projection(
        source, cells, sim.AllToAllConnector(), sim.TsodyksMarkramSynapse(weight=1, delay=1, U=uniform(0, 1))
    )
    cells.record("gsyn_exc")
    sim.run(2)
    assert signal(cells, "gsyn_exc").magnitude[-1] == pytest.approx(projection.get("U", format="array")[0])


def connect(cell=sim.IF_cond_exp, connector=None, synapse=None, **keywords):
    cells = sim.Population(3, cell())
    return sim.Projection(cells, cells, connector or sim.AllToAllConnector(), synapse, **keywords)


def learning(tau_minus=20, w_min=0, **keywords):
    return sim.STDPMechanism(
        sim.SpikePairRule(tau_minus=tau_minus), sim.AdditiveWeightDependence(w_min, 1), **keywords
    )


@pytest.mark.parametrize(
    ("mistake", "error", "cause"),
    [
        (lambda: sim.HH_cond_exp(), errors.NoModelAvailableError, "HH_cond_exp"),
        (lambda: connect(synapse=learning(w_min=0.1)), NotImplementedError, "w_min must be 0"),
        (lambda: connect(synapse=learning(dendritic_delay_fraction=0.5)), NotImplementedError, "dendritic"),
        (lambda: connect(synapse=learning(tau_minus=uniform(1, 2))), NotImplementedError, "one tau_minus"),
        (lambda: connect(synapse=learning(weight=2)), errors.InvalidParameterValueError, "Wmax"),
        (
            lambda: connect(sim.IF_curr_delta, synapse=sim.TsodyksMarkramSynapse()),
            NotImplementedError,
            "time constant",
        ),
        (lambda: connect(sim.SpikeSourcePoisson), errors.ConnectionError, "take no synapse"),
        (lambda: connect(synapse=sim.StaticSynapse(delay=0.01)), errors.ConnectionError, "delays"),
        (
            lambda: connect(synapse=sim.StaticSynapse(weight=uniform(-1, 1))),
            errors.ConnectionError,
            "positive",
        ),
        (lambda: connect().set(weight=-1), errors.ConnectionError, "must not be negative"),
        (lambda: connect().set(weight=np.nan), errors.InvalidParameterValueError, "finite"),
        (lambda: connect().set(wait=1), errors.NonExistentParameterError, "wait"),
        (lambda: connect(connector=sim.FromListConnector([(0, 3)])), errors.ConnectionError, "joins 0 to 3"),
        (
            lambda: sim.Population(2, sim.IF_cond_exp(cm=-1)),
            errors.InvalidParameterValueError,
            "C_m is PyNN's cm",
        ),
        (lambda: sim.Population(2, sim.IF_cond_exp(tau_mem=1)), errors.NonExistentParameterError, "tau_mem"),
        (lambda: sim.Population(2, sim.IF_cond_exp()).set(tau=1), errors.NonExistentParameterError, "tau"),
        (lambda: sim.Population(2, sim.IF_cond_exp()).initialize(V=1), errors.NonExistentParameterError, "V"),
        (lambda: sim.Population(2, sim.IF_cond_exp()).record("w"), errors.RecordingError, "Cannot record"),
        (lambda: sim.Population(2, sim.IF_cond_exp()).record("v", None, 0.25), ValueError, "multiple"),
        (
            lambda: sim.Population(2, sim.SpikeSourcePoisson(rate=-1)),
            errors.InvalidParameterValueError,
            "rate",
        ),
        (lambda: sim.setup(duration=5), errors.InvalidParameterValueError, "duration"),
    ],
)
def test_what_cannot_be_done_raises_an_error_of_pynn(mistake, error, cause):
    sim.setup()
    with pytest.raises(error, match=cause):
        mistake()
        sim.run(1)


@pytest.mark.parametrize(
    "action",
    [
        lambda: connect(synapse=sim.StaticSynapse(delay=0.14)),
        lambda: sim.DCSource(start=0.14),
        lambda: sim.run(0.14),
        lambda: sim.Population(1, sim.SpikeSourceArray(spike_times=[0.14])),
        lambda: sim.setup(spike_precision="off_grid"),
    ],
)
def test_no_time_is_moved_silently(action):
    sim.setup()
    with pytest.warns(errors.RoundingWarning):
        action()
        sim.run(1)


def test_ranks_share_one_network_even_without_seeds(output_of):
    source = """
        import pathlib, sys
        sys.modules["mpi4py"] = None
        import pynn_cases, pynn_test, spikehelm.pynn as sim
        cells, _, _ = pynn_test.noisy_network(threads=1)
        sim.run(100)
        found = [pynn_test.trains(cells), pynn_cases.changes_between_runs(sim)]
        pathlib.Path(f"{sim.rank()}.txt").write_text(repr(found))

        sim.setup(threads=1)
        unseeded = sim.RandomDistribution("gamma", k=2, theta=0.5)
        cells = sim.Population(100, sim.IF_curr_exp(i_offset=unseeded))
        fifty = sim.FixedTotalNumberConnector(50, rng=sim.NumpyRNG())
        sim.Projection(cells, cells[::2], fifty, sim.StaticSynapse(weight=unseeded))
        sim.Projection(cells, cells, sim.DistanceDependentProbabilityConnector("0.1", rng=sim.NumpyRNG()))
        cells.sample(5).record(["spikes", "v"], to_file="cells.pkl")
        others = [sim.Population(size, sim.IF_cond_exp(i_offset=1)) for size in range(1, 7)]
        for each in others:
            each.record(["spikes", "v", "gsyn_exc", "gsyn_inh"])
        sim.run(50)
        sim.reset()
        for each in others:
            (segment,) = each.get_data().segments
            assert [signal.shape[1] for signal in segment.analogsignals] == [each.size] * 3
            assert segment.filter(name="v")[0].max() < -49 and sum(map(len, segment.spiketrains)) == each.size
        sim.run(1)
        sim.end()
        assert sim.num_processes() == 2
    """
    output_of(source, ranks=2)
    cells, _, _ = noisy_network()
    sim.run(100)
    expected = repr([trains(cells), pynn_cases.changes_between_runs(sim)])
    assert Path("0.txt").read_text() == Path("1.txt").read_text() == expected
    assert Path("cells.pkl").stat().st_size > 10_000
