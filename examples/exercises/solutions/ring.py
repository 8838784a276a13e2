"""A ring allreduce that cannot deadlock, because each rank sends and receives in one call."""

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
        group.Sendrecv(leaving, following, recvbuf=arrived, source=previous)
        kept[:] = arrived + kept if step < ranks - 1 else arrived
