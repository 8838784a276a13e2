"""Runs the real programs for a test, and waits for conditions."""

import contextlib
import json
import os
import socket
import subprocess
import sys
import tempfile
import time
import unittest
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
SPIKEHELM = Path(os.environ["SPIKEHELM_BIN"]) / "spikehelm"
MODEL = ["cortex", "--scale", "0.05", "--threads", "1"]
PATIENCE_S = 120
SKIPPED = 77

for variable in ("DISPLAY", "WAYLAND_DISPLAY", "SSH_AUTH_SOCK", "SLURM_JOB_ID", "PYTHONUNBUFFERED"):
    os.environ.pop(variable, None)


def wait_until(condition, what):
    deadline = time.monotonic() + PATIENCE_S
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise AssertionError(f"gave up waiting for {what}")
        time.sleep(0.02)
    return result


def call(*words, **options):
    words = [str(word) for word in words]
    return subprocess.run(
        words, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=PATIENCE_S, **options
    )


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def command_line(pid):
    """Empty once the process has ended."""
    try:
        return Path(f"/proc/{pid}/cmdline").read_text().split("\0")[:-1]
    except OSError:
        return []


def children(pid):
    found = []
    for status in Path("/proc").glob("[0-9]*/status"):
        try:
            if f"\nPPid:\t{pid}\n" in status.read_text():
                found.append(int(status.parent.name))
        except OSError:
            continue
    return found


class Process:
    """A program in the background, with both its streams in a file."""

    def __init__(self, case, words, **options):
        self.log = Path(tempfile.mkdtemp(dir=case.folder)) / "log"
        with self.log.open("w") as log:
            self.process = subprocess.Popen(
                [str(word) for word in words], stdin=subprocess.DEVNULL, stdout=log, stderr=log, **options
            )
        self.pid = self.process.pid
        case.addCleanup(self.end)

    def output(self):
        return self.log.read_text(errors="replace")

    def wait_for(self, condition, what):
        with contextlib.suppress(AssertionError):
            wait_until(lambda: condition() or self.process.poll() is not None, what)
        assert condition(), f"waited in vain for {what}:\n{self.output()}"

    def wait_for_text(self, text, times=1):
        self.wait_for(lambda: self.output().count(text) >= times, repr(text))

    def finish(self):
        status = self.process.wait(PATIENCE_S)
        assert status == 0, f"exit status {status}:\n{self.output()}"

    def end(self):
        self.process.terminate()
        try:
            self.process.wait(20)
        except subprocess.TimeoutExpired:
            self.process.kill()
            self.process.wait()


class Run(Process):
    def __init__(self, case, *words, name="run", before=(), **options):
        self.folder = case.folder / name
        super().__init__(case, [*before, SPIKEHELM, "run", *words, "--out", self.folder], **options)

    def connection(self):
        file = self.folder / "connection.json"
        self.wait_for(file.exists, file.name)
        return json.loads(file.read_text())

    def steer(self, *words):
        self.connection()
        return outcome(call(SPIKEHELM, "steer", self.folder, *words))

    def report(self):
        self.finish()
        return json.loads((self.folder / "report.json").read_text())


def outcome(steered):
    assert steered.returncode == 0, steered.stderr
    return json.loads(steered.stdout)


class Case(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory(prefix="spikehelm-test-")))

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(text)
        return path

    def assert_fails(self, finished, status, text):
        self.assertIn(text, finished.stderr)
        self.assertEqual(finished.returncode, status, finished.stderr)


def main():
    result = unittest.main(exit=False, verbosity=2).result
    sys.exit(1 if not result.wasSuccessful() else SKIPPED if result.skipped else 0)
