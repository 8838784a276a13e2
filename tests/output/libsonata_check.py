"""Checks that libsonata reads from our files what `spikehelm export` does.

usage: libsonata_check.py SPIKEHELM FIXTURES
"""

import csv
import json
import subprocess
import sys
import tempfile
from pathlib import Path
from urllib.parse import unquote

import libsonata  # type: ignore
import numpy  # type: ignore


def spikehelm(*words: str | Path) -> str:
    return subprocess.run([sys.argv[1], *words], check=True, stdout=subprocess.PIPE, text=True).stdout


def exported(run: Path, form: str, population: str) -> list[dict[str, str]]:
    rows = csv.DictReader(spikehelm("export", run, "--format", form).splitlines())
    return [row for row in rows if row["population"] == population]


def check_spikes(run: Path) -> None:
    report = json.loads((run / "report.json").read_text())
    reader = libsonata.SpikeReader(str(run / "spikes.h5"))
    groups = reader.get_population_names()
    names = {each.get("node_population", each["name"]) for each in report["populations"]}
    assert sorted(map(unquote, groups)) == sorted(names)
    count = 0
    for group in groups:
        population = reader[group]
        assert population.sorting == "by_time"
        assert population.time_units == "ms"
        rows = exported(run, "csv", unquote(group))
        assert population.get() == [(int(row["node_id"]), float(row["time_ms"])) for row in rows]
        count += len(rows)
    assert count == report["spikes"] > 0


def check_voltages(run: Path, steps: int, expected: dict[str, list[int]]) -> None:
    reader = libsonata.SomaReportReader(str(run / "voltages.h5"))
    neurons = {}
    for group in reader.get_population_names():
        population = reader[group]
        assert (population.time_units, population.data_units, population.sorted) == ("ms", "mV", True)
        frame = population.get()
        neurons[unquote(group)] = list(frame.ids)
        assert numpy.allclose(frame.times, numpy.arange(1, steps + 1) / 10, rtol=0, atol=1e-6)
        ours = [row["V_m"] for row in exported(run, "voltages", unquote(group))]
        assert numpy.array_equal(numpy.ravel(frame.data), numpy.array(ours, dtype=numpy.float32))
    assert neurons == expected


def check_variable(run: Path) -> None:
    population = libsonata.SomaReportReader(str(run / "variable-I_syn.h5"))["cells"]
    frame = population.get()
    rows = [row for row in exported(run, "variables", "cells") if row["variable"] == "I_syn"]
    assert (population.data_units, list(frame.ids), len(rows)) == ("pA", [20], 4)
    assert numpy.allclose(frame.times, [float(row["time_ms"]) for row in rows], rtol=0, atol=1e-6)
    assert numpy.array_equal(numpy.ravel(frame.data), numpy.float32([row["value"] for row in rows]))


def main() -> None:
    fixtures = Path(sys.argv[2])
    small = {"V1/E": [0, 7], "46": [3]}
    check_spikes(fixtures / "format-1")
    check_voltages(fixtures / "format-1", 600, small)
    with tempfile.TemporaryDirectory() as folder:
        spikehelm("run", fixtures / "records-1/variables.toml", "--out", folder)
        check_variable(Path(folder))
        # Long enough for datasets that grow by chunks.
        spikehelm(
            "run",
            fixtures / "small.toml",
            "--duration",
            "30000",
            "--threads",
            "1",
            "--out",
            folder,
            "--force",
        )
        check_spikes(Path(folder))
        spikehelm("run", fixtures / "small.toml", "--duration", "2000", "--out", folder, "--force")
        check_voltages(Path(folder), 20000, small)
        spikehelm("run", fixtures / "many-cells/config.json", "--duration", "0.6", "--out", folder, "--force")
        check_spikes(Path(folder))
        check_voltages(Path(folder), 6, {"v1": [2 * row + 1 for row in range(1650) if row % 3 != 2]})


if __name__ == "__main__":
    main()
