"""A PyNN script: two areas of excitatory and inhibitory neurons, of which the first drives the second.

Only the import names Spikehelm. Set SPIKEHELM_VIEW=paused to watch and steer it.
"""

import sys

import spikehelm.pynn as sim

duration_ms = float(sys.argv[1]) if sys.argv[1:] else 10_000.0
sim.setup(timestep=0.1)
random = sim.NumpyRNG(seed=1)
cell = sim.IF_cond_exp(v_rest=-60, v_reset=-60, v_thresh=-50, cm=0.2, tau_refrac=5, tau_syn_I=10, e_rev_I=-80)

# The part of a label before its slash is the area that the window shows.
areas = {}
for area, background_hz in (("V1", 700), ("V2", 500)):
    excitatory = sim.Population(3200, cell, label=f"{area}/E")
    inhibitory = sim.Population(800, cell, label=f"{area}/I")
    cells = areas[area] = excitatory + inhibitory
    cells.initialize(v=sim.RandomDistribution("uniform", (-60, -50), rng=random))
    sparse = sim.FixedProbabilityConnector(0.02, rng=random)
    sim.Projection(excitatory, cells, sparse, sim.StaticSynapse(weight=0.002, delay=1.0))
    sim.Projection(
        inhibitory, cells, sparse, sim.StaticSynapse(weight=0.03, delay=1.0), receptor_type="inhibitory"
    )
    for population in cells.populations:
        noise = sim.Population(population.size, sim.SpikeSourcePoisson(rate=background_hz))
        sim.Projection(noise, population, sim.OneToOneConnector(), sim.StaticSynapse(weight=0.002))
    cells.record("spikes")

forward = sim.FixedNumberPreConnector(50, rng=random)
sim.Projection(areas["V1"].populations[0], areas["V2"], forward, sim.StaticSynapse(weight=0.002, delay=5.0))

simulated_ms = sim.run(duration_ms)
for area, cells in areas.items():
    print(f"{area}: {1000 * cells.mean_spike_count() / simulated_ms:.2f} spikes/s")
sim.end()
