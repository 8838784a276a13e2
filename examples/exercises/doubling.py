"""Exercise 3. This allreduce goes through rank 0. Make it take log2 p rounds, where p is a power of two.

Check it with:
spikehelm check allreduce --optimal rounds --ranks 4,8 -- python3 -m mpi4py driver.py doubling.py
"""

import numpy as np
from mpi4py import MPI
from numpy.typing import NDArray


def allreduce(numbers: NDArray[np.int32], group: MPI.Intracomm) -> None:
    rank, ranks = group.rank, group.size
    if rank != 0:
        group.Send(numbers, 0)
        group.Recv(numbers, 0)
        return
    arrived = np.empty_like(numbers)
    for other in range(1, ranks):
        group.Recv(arrived, other)
        numbers += arrived
    for other in range(1, ranks):
        group.Send(numbers, other)
