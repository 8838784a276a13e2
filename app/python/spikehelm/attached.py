"""A link to an engine that runs elsewhere, through `spikehelm steer --follow`."""

import contextlib
import json
import os
import subprocess
import tempfile
import threading
import weakref
from collections import deque
from collections.abc import Iterator
from typing import IO, Any, Self

import numpy as np

from spikehelm import _engine, programs
from spikehelm.errors import InputError, SimulationError, applied

MOST_WAITING_BYTES = 64 << 20


class Frame:
    """What happened after `begin_ms`, up to `end_ms`. `columns` has all that the engine sends."""

    def __init__(self, run: dict[str, Any], columns: dict[str, Any], missed: int) -> None:
        self.columns = columns
        self.missed = missed  # the frames just before it that were dropped, because the reader was too slow
        self.begin_ms: float = columns["begin_ms"]
        self.end_ms: float = columns["end_ms"]
        self.paused: bool = columns["paused"]
        self.finished: bool = columns["finished"]
        self.outcomes: list[dict[str, Any]] = columns["outcomes"]
        self._populations: list[dict[str, Any]] = run["populations"]

    def __repr__(self) -> str:
        return f"<spikehelm.Frame from {self.begin_ms:g} to {self.end_ms:g} ms>"

    def _select(self, target: str) -> list[int]:
        names = [each["name"] for each in self._populations]
        return _engine.match_targets(
            names, [each["neuron"] != "spike_source" for each in self._populations], target
        )

    def spike_count(self, target: str = "all") -> int:
        """The spikes of a population, an area or a pattern."""
        by_bin = np.array(self.columns["spike_counts"], np.int64).reshape(-1, len(self._populations))
        return int(by_bin[:, self._select(target)].sum())

    def rate(self, target: str = "all") -> float:
        """Their mean spikes a second. NaN in a frame in which no time has passed."""
        neuron_ms = sum(self._populations[p]["neurons"] for p in self._select(target)) * (
            self.end_ms - self.begin_ms
        )
        return 1000 * self.spike_count(target) / neuron_ms if neuron_ms > 0 else float("nan")


class Inbox:
    """Reads all that the link prints, so that a slow script holds nothing up."""

    def __init__(self, lines: IO[bytes]) -> None:
        self.changed = threading.Condition()
        self.run: dict[str, Any] | None = None
        self.frames: deque[bytes] = deque()
        self.outcomes: deque[bytes] = deque()
        self.ended = False
        self._waiting_bytes = 0
        threading.Thread(target=self._read, args=(lines,), daemon=True).start()

    def take_frame(self) -> bytes:
        self._waiting_bytes -= len(self.frames[0])
        return self.frames.popleft()

    def _read(self, lines: IO[bytes]) -> None:
        with lines:
            for line in lines:
                if line.endswith(b"\n"):
                    self._add(line)
        with self.changed:
            self.ended = True
            self.changed.notify_all()

    def _add(self, line: bytes) -> None:
        with self.changed:
            if line.startswith(b'{"frame"'):
                while self.frames and self._waiting_bytes > MOST_WAITING_BYTES:
                    self.take_frame()
                self.frames.append(line)
                self._waiting_bytes += len(line)
            elif line.startswith(b'{"outcome"'):
                self.outcomes.append(line)
            elif line.startswith(b'{"run"'):
                self.run = json.loads(line)["run"]
            self.changed.notify_all()


def end_link(link: "subprocess.Popen[bytes]", messages: IO[bytes], owner: int) -> None:
    if os.getpid() != owner:
        return
    link.terminate()
    link.wait()
    for file in (link.stdin, messages):
        if file is not None:
            with contextlib.suppress(BrokenPipeError):
                file.close()


class Engine:
    """A running engine. Closing this leaves it running."""

    def __init__(self, folder: str | os.PathLike[str], **options: Any) -> None:
        program = programs.require_program("spikehelm-steer", "attach()")
        self._messages = tempfile.TemporaryFile()  # noqa: SIM115 (it lasts as long as the link)
        place = "./" * os.fspath(folder).startswith("-") + os.fspath(folder)
        self._link = subprocess.Popen(
            [program, "--follow", *programs.to_words(options), place],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._messages,
            process_group=0 if "ssh" not in options else None,
        )
        self._end = weakref.finalize(self, end_link, self._link, self._messages, os.getpid())
        assert self._link.stdout is not None
        self._inbox = Inbox(self._link.stdout)
        self._steering = threading.Lock()
        self._unanswered = 0
        with self._inbox.changed:
            self._inbox.changed.wait_for(lambda: self._inbox.run is not None or self._inbox.ended)
        if self._inbox.run is None:
            raise self._why_ended()
        self.description: dict[str, Any] = self._inbox.run  # what stays fixed for the whole run

    def _why_ended(self) -> Exception:
        if not self._end.alive:
            return SimulationError("this link has been closed")
        status = self._link.wait()
        self._messages.seek(0)
        text = self._messages.read().decode(errors="replace").strip().removeprefix("spikehelm: ")
        return InputError(text) if status == 2 else SimulationError(text or "the run has ended")

    def steer(self, command: str) -> dict[str, Any]:
        """Sends a steering command, and waits for its outcome. Raises Refused if the engine refuses it."""
        if "\n" in command.strip() or not command.strip():
            raise InputError(f"{command!r} is not one command on one line")
        inbox = self._inbox
        with self._steering:
            assert self._link.stdin is not None
            with contextlib.suppress(BrokenPipeError, ValueError):  # the end of the link says why
                self._link.stdin.write(command.strip().encode(errors="replace") + b"\n")
                self._link.stdin.flush()
            # Ctrl-C may have left earlier commands without their answers.
            self._unanswered += 1
            with inbox.changed:
                inbox.changed.wait_for(lambda: len(inbox.outcomes) >= self._unanswered or inbox.ended)
                if len(inbox.outcomes) < self._unanswered:
                    raise self._why_ended()
                line = inbox.outcomes.pop()
                inbox.outcomes.clear()
            self._unanswered = 0
        return applied(json.loads(line)["outcome"])

    def frames(self) -> Iterator[Frame]:
        """The frames from the newest one to the run's end: about 30 a second, and none while paused."""
        inbox = self._inbox
        with inbox.changed:
            while len(inbox.frames) > 1:
                inbox.take_frame()
        return self._follow()

    def _follow(self) -> Iterator[Frame]:
        inbox, last = self._inbox, None
        while True:
            with inbox.changed:
                inbox.changed.wait_for(lambda: bool(inbox.frames) or inbox.ended)
                if not inbox.frames:
                    break
                line = inbox.take_frame()
            columns = json.loads(line)["frame"]
            yield Frame(
                self.description, columns, 0 if last is None else max(columns["sequence"] - last - 1, 0)
            )
            last = columns["sequence"]
        if self._end.alive and self._link.wait() != 0:
            raise self._why_ended()

    __iter__ = frames

    def close(self) -> None:
        self._end()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def attach(folder: str | os.PathLike[str], **options: Any) -> Engine:
    """Joins the engine that listens in a run folder. The keywords are the options of `spikehelm steer`."""
    return Engine(folder, **options)
