"""Finds and starts the desktop programs, which the wheel does not hold."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

from spikehelm.errors import MissingProgram, SimulationError

LONGEST_START_S = 60


def find_program(name: str) -> Path | None:
    found = shutil.which(name, path=os.environ.get("SPIKEHELM_BIN") or None)
    return Path(found).absolute() if found else None


def require_program(name: str, purpose: str) -> Path:
    if found := find_program(name):
        return found
    where = f"in SPIKEHELM_BIN ({folder})" if (folder := os.environ.get("SPIKEHELM_BIN")) else "on the PATH"
    raise MissingProgram(
        f"{purpose} needs the program {name}, which is not {where}. The Python package holds only the "
        "engine. Install Spikehelm's Debian package, or run scripts/build in its checkout and set "
        "SPIKEHELM_BIN to the folder build/bin there. Either brings Qt 6 and ParaView; see docs/install.md."
    )


def to_words(options: dict[str, Any]) -> list[str]:
    """A true value is a flag, a false one or None is left out, and a list repeats its option."""
    words = []
    for keyword, given in options.items():
        option = "--" + keyword.replace("_", "-")
        for value in given if isinstance(given, list | tuple) else [given]:
            if value is not None and value is not False:
                words.append(option if value is True else f"{option}={value}")
    return words


def wait_for_relay(folder: Path) -> None:
    deadline = time.monotonic() + LONGEST_START_S
    while not (folder / "connection.json").exists():
        if time.monotonic() > deadline:
            raise SimulationError(
                f"the relay has not started within {LONGEST_START_S} s; 'spikehelm doctor' says why"
            )
        time.sleep(0.01)


def find_window() -> Path:
    program = require_program("spikehelm-view", "The window")
    if not any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"))):
        raise MissingProgram(
            "The window needs a display, and DISPLAY is not set. Call listen() instead, and open the window "
            "on another machine with: spikehelm view --ssh HOST FOLDER"
        )
    return program


def open_window(program: Path, folder: Path, options: dict[str, Any]) -> "subprocess.Popen[bytes]":
    """Returns once the window shows the run, so that even a short script is seen."""
    reading, writing = os.pipe()
    with open(reading, "rb") as shown, tempfile.TemporaryFile() as messages:
        try:
            # In a session of its own, the window outlasts Ctrl-C and the script.
            window = subprocess.Popen(
                [program, folder, f"--ready-fd={writing}", *to_words(options)],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=messages,
                pass_fds=[writing],
                start_new_session=True,
            )
        finally:
            os.close(writing)
        if shown.read(1):
            return window
        window.wait()
        messages.seek(0)
        raise SimulationError(f"the window did not open: {messages.read().decode(errors='replace').strip()}")


def say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)
