import json
import os
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

# PyNN's generators would start MPI through mpi4py, and this process could then start no mpirun.
sys.modules["mpi4py"] = None

MPIRUN = [
    "mpirun",
    "--allow-run-as-root",
    "--oversubscribe",
    "--bind-to",
    "none",
    "--mca",
    "btl",
    "self,vader",
]
MPIRUN += ["--mca", "pml", "ob1", "--mca", "btl_vader_single_copy_mechanism", "none"]


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "settings"))


@pytest.fixture
def command_line():
    """Runs `spikehelm run` into a folder, and gives its report."""

    def run(*words, out="reference"):
        program = Path(os.environ["SPIKEHELM_BIN"]) / "spikehelm"
        subprocess.run(
            [program, "run", *map(str, words), "--out", out, "--force"], check=True, capture_output=True
        )
        return json.loads(Path(out, "report.json").read_text())

    return run


@pytest.fixture
def script():
    """Starts Python source in a new interpreter, or in several under mpirun."""
    started = []

    def start(source, ranks=None, **environment):
        path = Path(f"script{len(started)}.py")
        path.write_text(textwrap.dedent(source))
        launcher = [*MPIRUN, "-n", str(ranks)] if ranks else []
        paths = os.pathsep.join([str(Path(__file__).parent), os.environ.get("PYTHONPATH", "")])
        process = subprocess.Popen(
            [*launcher, sys.executable, "-u", path],
            text=True,
            env={**os.environ, "PYTHONPATH": paths, **environment},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
        )
        started.append(process)
        return process

    yield start
    for process in started:
        process.terminate()
        process.wait()


@pytest.fixture
def output_of(script):
    def run(source, ranks=None, **environment):
        process = script(source, ranks, **environment)
        out, errors = process.communicate(timeout=120)
        assert process.returncode == 0, errors
        return out

    return run
