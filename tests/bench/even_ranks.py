"""What rank 0 costs beside the other ranks, over the whole life of each process.

Run as a program, it starts one rank and notes that rank's CPU time and peak memory.
"""

import json
import os
import statistics
import sys
import tempfile
from pathlib import Path

from programs import BIN, REPEATS, output_of, show

RANKS = 16


def measure(words):
    """Rank 0's CPU seconds and peak MiB, each beside the median rank's."""
    with tempfile.TemporaryDirectory() as folder:
        launcher = ["mpirun", "--allow-run-as-root", "--oversubscribe", "--bind-to", "none", "-n", str(RANKS)]
        engine = [BIN / "spikehelm", "run", *words, "--threads", "1", "--out", f"{folder}/run"]
        output_of([*launcher, sys.executable, "-B", __file__, folder, *engine], HWLOC_COMPONENTS="-gl")
        ranks = [json.loads(Path(f"{folder}/{rank}").read_text()) for rank in range(RANKS)]
    return [(column[0], statistics.median(column)) for column in zip(*ranks, strict=True)]


def even_ranks(_options):
    rows = []
    for model, duration in ("brunel", "3000"), ("balanced", "2000"), ("cortex", "2000"):
        runs = [
            measure([model, "--duration", duration, "--checkpoint-every", "1000"]) for _ in range(REPEATS)
        ]
        row = [model]
        for pairs in zip(*runs, strict=True):
            first, median = sorted(pairs, key=lambda pair: pair[0] / pair[1])[REPEATS // 2]
            row += [f"{first:.2f} / {median:.2f}", f"{first / median:.3f}"]
        rows.append(row)
    show(f"Rank 0 / the median of {RANKS} ranks", "Model | CPU time (s) | Ratio | Peak (MiB) | Ratio", rows)


if __name__ == "__main__":
    _, status, usage = os.wait4(os.posix_spawn(sys.argv[2], sys.argv[2:], os.environ), 0)
    figures = [usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024]
    Path(sys.argv[1], os.environ["OMPI_COMM_WORLD_RANK"]).write_text(json.dumps(figures))
    sys.exit(os.waitstatus_to_exitcode(status))
