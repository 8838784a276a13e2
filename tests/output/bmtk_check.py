"""Checks that BMTK reads from our files what `spikehelm export` does.

usage: bmtk_check.py SPIKEHELM FIXTURES
"""

import io
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy  # type: ignore
import pandas  # type: ignore
from bmtk.utils.reports import CompartmentReport, SpikeTrains  # type: ignore


def spikehelm(*words: str | Path) -> io.StringIO:
    return io.StringIO(subprocess.check_output([sys.argv[1], *words], text=True))


def check_voltages(run: Path, steps: int) -> None:
    report = CompartmentReport(str(run / "voltages.h5"))
    assert (report.populations, report.variable(), report.units()) == (["v1"], "V_m", "mV")
    ids = [2 * row + 1 for row in range(1650) if row % 3 != 2]
    assert list(report.node_ids()) == ids
    ours = pandas.read_csv(spikehelm("export", run, "--format", "voltages"), dtype={"V_m": "float32"})
    table = ours.pivot(index="time_ms", columns="node_id", values="V_m")
    assert table.shape == (steps, len(ids))
    assert numpy.array_equal(report.data(), table)
    for node in (3, 7, ids[-1]):
        assert numpy.array_equal(report.data(node_id=node).ravel(), table[node])
        assert list(report.element_pos(node)) == [0]
    assert table[3].max() > -70 == table[13].max()


def main() -> None:
    model = Path(sys.argv[2]) / "many-cells/config.json"
    with tempfile.TemporaryDirectory() as folder:
        run = Path(folder)
        # In floating point, (0.7 - 0.1) / 0.1 is less than 6.
        for steps in (6, 50):
            spikehelm("run", model, "--duration", str(steps / 10), "--out", run, "--force")
            check_voltages(run, steps)
        theirs = SpikeTrains.load(str(run / "spikes.h5")).to_dataframe()
        ours = pandas.read_csv(spikehelm("export", run, "--format", "csv"))
        assert (
            theirs[["population", "node_ids", "timestamps"]].to_numpy().tolist() == ours.to_numpy().tolist()
        )
        assert set(ours["node_id"]) == {1, 3, 7, 9, 3297}


if __name__ == "__main__":
    main()
