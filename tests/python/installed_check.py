"""What scripts/wheel-check asks of an installed package. The argument is the command line's run folder."""

import sys
from importlib import metadata, resources

import pyNN.spikehelm as pynn
import spikehelm

assert spikehelm.__file__.startswith(sys.prefix)
assert spikehelm.__version__ == metadata.version("spikehelm")
assert all((resources.files(spikehelm) / name).is_file() for name in ("py.typed", "_engine.pyi"))

sim = spikehelm.Simulation("cortex", scale=0.2, seed=1, threads=2)
sim.run(200.0)
outcome = sim.steer("stimulate V1 current=200 duration=100")
sim.run(200.0)
times_ms, node_ids = sim.spikes("V1/23E")
past = spikehelm.load(sys.argv[1])
assert (outcome["status"], sim.time_ms, sim.spike_digest) == ("applied", 400, past.report["spike_digest"])
assert times_ms.tolist() == past.spikes("V1/23E").times_ms.tolist() != []

pynn.setup()
cell = pynn.Population(1, pynn.IF_curr_exp(i_offset=1.0))
cell.record("spikes")
pynn.run(30)
assert cell.get_data().segments[0].spiketrains[0].magnitude.tolist() == [27.8]  # 20 ms times ln 4
