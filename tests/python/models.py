"""Small models for the tests."""

import numpy as np
import spikehelm


def mixed(plastic=True):
    """It has drawn, listed and plastic synapses, noise, input spikes, and variables that are read late."""
    model = spikehelm.Model("mixed")
    drive = [{"rate_hz": 9000, "weight": 87.8, "delay": 1.0}]
    start = {"V_m": spikehelm.uniform(-70, -56), "tau_syn_ex": 0.5, "tau_syn_in": 0.5}
    model.add_population("A/E", 200, params=start, poisson=drive, record_V_m=[0, 77, 199], tile_size=64)
    model.add_population(
        "A/I",
        70,
        "iaf_cond_exp",
        params={"I_e": np.linspace(250, 400, 70)},
        tile_size=32,
        current=[{"mean": 0, "std": 100}],
        record_V_m=[3, 69],
        record_variables=["g_ex"],
    )
    model.add_population(
        "input", 5, "spike_source", spikes=[[0, 0.0], [1, 7.0], [4, 7.0], [2, 55.0]], tile_size=8
    )
    weight, delay = spikehelm.normal(30, 5, min=0), spikehelm.uniform(0.5, 3)
    model.add_projection("A/E", "A/E", "fixed_indegree", indegree=20, weight=weight, delay=delay, seed=5)
    model.add_projection("A/I", "A/E", "pairwise_bernoulli", p=0.2, weight=-90, delay=0.8, seed=6)
    learning = {"synapse": "stdp_synapse", "params": {"Wmax": 5.0, "lambda": 0.05}} if plastic else {}
    model.add_projection(
        "A/E", "A/I", "fixed_outdegree", outdegree=9, weight=2.0, delay=1.5, seed=7, **learning
    )
    model.add_projection("input", "A/E", spikehelm.Synapses(np.arange(40) % 5, np.arange(40) * 3, 400.0, 2.0))
    return model


def everything(sim):
    """All that can be read of a simulation of mixed(), as plain lists."""
    found = [sim.spike_digest, sim.time_ms, sim.state("A/E"), *sim.weights("A/E", "A/I")]
    for name in ("A/E", "A/I", "input"):
        found += sim.spikes(name)
    found += [*sim.potentials("A/E")[:3], *sim.trace("A/I", "g_ex")[:3]]
    return [np.asarray(each).tolist() for each in found]


def experiment(**options):
    """Runs, steers, rewinds and changes mixed()."""
    model = mixed()
    sim = spikehelm.Simulation(model, seed=3, **options)
    sim.run(20)
    sim.steer("stimulate A current=50 duration=30")
    sim.trace("A/I", "g_ex")
    sim.run(15)
    if sim.ranks > 1:
        sim.steer("rebalance knapsack force")
    model.populations["A/E"]["params"] = {
        **model.populations["A/E"]["params"],
        "E_L": np.linspace(-71, -69, 200),
    }
    sim.update(model, {"A/I": {"V_m": -65.0}})
    sim.run(10)
    model.add_population("late", 30, "iaf_psc_delta", params={"I_e": 500}, tile_size=8)
    model.add_projection("late", "A/E", weight=5.0)
    model.projections[1]["weight"] = -70
    sim.update(model)
    sim.run(30)
    sim.rewind(60)
    sim.steer("drive A/E 1.2")
    sim.run(20)
    return everything(sim)
