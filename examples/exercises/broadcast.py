"""Exercise 1. This broadcast is right, but takes p - 1 rounds. Make it a binomial tree, for any p and root.

Check it with:
spikehelm check broadcast --algorithm binomial -- python3 -m mpi4py driver.py broadcast.py
"""

import numpy as np
from mpi4py import MPI
from numpy.typing import NDArray


def broadcast(numbers: NDArray[np.int32], root: int, group: MPI.Intracomm) -> None:
    rank, ranks = group.rank, group.size
    if rank != root:
        group.Recv(numbers, root)
        return
    for other in range(ranks):
        if other != root:
            group.Send(numbers, other)
