"""Recursive doubling, for a power of two of ranks: pairs swap their sums, twice as far apart each time."""

import numpy as np
from mpi4py import MPI
from numpy.typing import NDArray


def allreduce(numbers: NDArray[np.int32], group: MPI.Intracomm) -> None:
    rank, ranks = group.rank, group.size
    arrived = np.empty_like(numbers)
    distance = 1
    while distance < ranks:
        partner = rank ^ distance
        group.Sendrecv(numbers, partner, recvbuf=arrived, source=partner)
        numbers += arrived
        distance *= 2
