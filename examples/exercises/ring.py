"""Exercise 2. This ring allreduce hangs unless the vector is short. Find out why, and mend it.

Check it with:
spikehelm check allreduce --algorithm ring -- python3 -m mpi4py driver.py ring.py
"""

import numpy as np
from mpi4py import MPI
from numpy.typing import NDArray


def allreduce(numbers: NDArray[np.int32], group: MPI.Intracomm) -> None:
    rank, ranks = group.rank, group.size
    following, previous = (rank + 1) % ranks, (rank - 1) % ranks
    parts = numbers.reshape(ranks, -1)
    arrived = np.empty_like(parts[0])
    # Each part goes round once to be summed, and once more to be shared.
    for step in range(2 * (ranks - 1)):
        leaving, kept = parts[(rank - step) % ranks], parts[(previous - step) % ranks]
        group.Send(leaving, following)
        group.Recv(arrived, previous)
        kept[:] = arrived + kept if step < ranks - 1 else arrived
