"""Writes point_450glifs_nest.json: what NEST gives for BMTK's example, run by BMTK's own PointNet.

usage: scripts/python bmtk tests/sonata/cases/point_450glifs_nest.py $SPIKEHELM_DATA
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import h5py
import numpy as np
import pandas as pd

EARLY_MS = 300  # every spike of this stretch is kept
HERE = Path(__file__).resolve().parent


def simulate(config: Path) -> tuple[str, float, float]:
    # NEST has an environment of its own.
    where = [
        str(HERE.parents[2] / "scripts/python"),
        "nest",
        "-c",
        "import site; print(site.getsitepackages()[0])",
    ]
    sys.path.append(subprocess.check_output(where, text=True).strip())
    import nest
    from bmtk.simulator import pointnet

    os.chdir(config.parent)  # the example's paths start there
    settings = pointnet.Config.from_json(str(config))
    settings.build_env()
    pointnet.PointSimulator.from_config(settings, pointnet.PointNetwork.from_config(settings)).run()
    return f"NEST {nest.__version__}", settings.dt, settings.tstop


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        for name in ("point_450glifs", "point_components"):
            shutil.copytree(Path(sys.argv[1]) / "bmtk/examples" / name, Path(scratch) / name)
        example = Path(scratch) / "point_450glifs"
        example.chmod(0o755)
        source, dt_ms, duration_ms = simulate(example / "config.simulation.json")
        with h5py.File(example / "output/spikes.h5") as file:
            ids, times = file["spikes/v1/node_ids"][:].astype(int), file["spikes/v1/timestamps"][:]
        with h5py.File(example / "network/v1_nodes.h5") as file:
            type_of = dict(zip(file["nodes/v1/node_id"][:], file["nodes/v1/node_type_id"][:], strict=True))
        names = pd.read_csv(example / "network/v1_node_types.csv", sep=" ", index_col="node_type_id")[
            "model_name"
        ]

    cell_types = {}
    for type_id, name in names.items():
        members = [int(node) for node, its_type in type_of.items() if its_type == type_id]
        assert members == list(range(members[0], members[-1] + 1))
        cell_types[name] = {
            "first_id": members[0],
            "last_id": members[-1],
            "spikes": int(np.isin(ids, members).sum()),
        }
    early = sorted(
        [round(ms / dt_ms), int(node)] for ms, node in zip(times, ids, strict=True) if ms <= EARLY_MS
    )
    reference = {
        "source": source,
        "dt_ms": dt_ms,
        "duration_ms": duration_ms,
        "cell_types": cell_types,
        "early_ms": EARLY_MS,
        "columns": ["step", "node_id"],
        "spikes": early,
    }
    (HERE / "point_450glifs_nest.json").write_text(json.dumps(reference, separators=(",", ":")) + "\n")


main()
