"""Calls an exercise's function once, and compares its result with the library's.

Run it with the exercise: mpirun -n 4 python3 -m mpi4py driver.py broadcast.py
"""

import runpy
import sys

import numpy as np
from mpi4py import MPI

exercise = runpy.run_path(sys.argv[1])
world = MPI.COMM_WORLD

# Even one rank's share is too large for MPI to buffer, so an unsafe order of sends shows.
count, root = 32768 * world.size, world.size // 2
numbers = (world.rank + 1) * (np.arange(count, dtype=np.int32) % 1009 + 1)
expected = numbers.copy()
if "broadcast" in exercise:
    exercise["broadcast"](numbers, root, world)
    world.Bcast(expected, root)
else:
    exercise["allreduce"](numbers, world)
    world.Allreduce(MPI.IN_PLACE, expected)

wrong = np.flatnonzero(numbers != expected)
if wrong.size > 0:
    i = wrong[0]
    print(f"Rank {world.rank} has {numbers[i]} in place {i}, but should have {expected[i]}.", file=sys.stderr)
MPI.Finalize()
sys.exit(int(wrong.size > 0))
