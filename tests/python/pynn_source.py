"""PyNN's source distribution, which has its scenarios and examples. It is kept outside the repository."""

import fcntl
import hashlib
import os
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

NAME = "pynn-0.13.0"
SHA256 = "da2821e45055a88de6cf34896067eaaebcabbfdfb7883dd147353e7b78617815"
ENTRY = Path(__file__).resolve().parents[2] / "app/python/pynn_entry"


def fetch():
    cache = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "spikehelm"
    cache.mkdir(parents=True, exist_ok=True)
    with open(cache / f"{NAME}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (cache / NAME).exists():
            with tempfile.TemporaryDirectory(dir=cache) as scratch:
                pip = [sys.executable, "-m", "pip", "download", "--quiet", "--disable-pip-version-check"]
                subprocess.run(
                    [*pip, "--no-deps", "--no-binary=pynn", "PyNN==0.13.0"], cwd=scratch, check=True
                )
                (archive,) = Path(scratch).iterdir()
                assert hashlib.sha256(archive.read_bytes()).hexdigest() == SHA256
                with tarfile.open(archive) as files:
                    files.extractall(scratch)
                (Path(scratch) / NAME).rename(cache / NAME)
    return cache / NAME


def add_back_end():
    """Makes pyNN.spikehelm importable from the build folder, as installing the wheel does."""
    import importlib.util

    import pyNN

    spec = importlib.util.spec_from_file_location("pyNN.spikehelm", ENTRY / "__init__.py")
    pyNN.spikehelm = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(pyNN.spikehelm)
