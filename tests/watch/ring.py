"""Passes an array and a pickled object round a ring with mpi4py, and prints the size of the pickle."""

import numpy as np
from mpi4py import MPI

world = MPI.COMM_WORLD
after, before = (world.rank + 1) % world.size, (world.rank - 1) % world.size
values = np.full(100, float(world.rank))
MPI.Pcontrol(1)
for _ in range(10):
    world.Sendrecv_replace(values, after, source=before)
    request = world.isend({"from": world.rank}, before, tag=1)
    assert world.recv(tag=1) == {"from": after}
    request.wait()
world.Allreduce(MPI.IN_PLACE, values)
if world.rank == 0:
    print(values[0], len(MPI.pickle.dumps({"from": 0})))
