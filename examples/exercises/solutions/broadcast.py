"""A binomial tree: in each round, every rank that has the numbers tells one more."""

import numpy as np
from mpi4py import MPI
from numpy.typing import NDArray


def broadcast(numbers: NDArray[np.int32], root: int, group: MPI.Intracomm) -> None:
    rank, ranks = group.rank, group.size
    place = (rank - root) % ranks  # the root's is 0
    informed = 1
    while informed < ranks:
        if place < informed and place + informed < ranks:
            group.Send(numbers, (rank + informed) % ranks)
        elif informed <= place < 2 * informed:
            group.Recv(numbers, (rank - informed) % ranks)
        informed *= 2
