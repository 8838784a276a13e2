"""What the checks of the installation share."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

BIN = Path(os.environ["SPIKEHELM_BIN"])
BUILD = BIN.parent
SOURCE = Path(__file__).resolve().parents[2]
PROGRAM = BIN / "spikehelm"
NO_DISPLAY = {"DISPLAY": None, "WAYLAND_DISPLAY": None, "QT_QPA_PLATFORM": None}


class Case(unittest.TestCase):
    """Runs each test in an empty folder, with no display."""

    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name).resolve()

    def call(self, *command, status=0, **variables):
        merged = os.environ | NO_DISPLAY | variables
        environment = {name: str(value) for name, value in merged.items() if value is not None}
        done = subprocess.run(
            command,
            cwd=self.folder,
            env=environment,
            capture_output=True,
            text=True,
            timeout=500,
            check=False,
        )
        if status is not None:
            self.assertEqual(done.returncode, status, f"{command}\n{done.stdout}{done.stderr}")
        return done
