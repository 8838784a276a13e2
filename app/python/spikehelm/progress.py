"""Shows how far a long call has come, and passes on what the engine has to say."""

import logging
import sys
import time
from collections.abc import Callable

Callback = Callable[[float], object]

QUIET_S = 1.0  # a call that is shorter shows nothing
REDRAW_S = 0.25

log = logging.getLogger("spikehelm")


def is_seen() -> bool:
    return "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())


class Progress:
    def __init__(self, shows: bool, callback: Callback | None) -> None:
        self._shows, self._callback = shows, callback
        self._width = 0
        self.begin(0, None)

    def begin(self, now_ms: float, end_ms: float | None) -> None:
        self._begun_s = self._drawn_s = time.monotonic()
        self._begun_ms, self._end_ms = now_ms, end_ms

    def __call__(self, now_ms: float, state: str, warnings: list[str]) -> None:
        if warnings:
            self.end(warnings)
        if self._callback is not None:
            self._callback(now_ms)
        now_s = time.monotonic()
        if not self._shows or now_s < max(self._begun_s + QUIET_S, self._drawn_s + REDRAW_S):
            return
        self._drawn_s = now_s
        self._draw(self._describe(now_ms, now_s - self._begun_s, state))

    def end(self, warnings: list[str]) -> None:
        if self._width > 0:
            self._draw("")
        for text in warnings:
            log.warning("%s", text)

    def _describe(self, now_ms: float, wall_s: float, state: str) -> str:
        if state and state != "paused":
            return state
        line = f"{now_ms:.1f} ms"
        done_ms = now_ms - self._begun_ms
        if self._end_ms is not None and self._end_ms > self._begun_ms:
            line += f" of {self._end_ms:g} ({max(done_ms, 0) / (self._end_ms - self._begun_ms):.0%})"
        if state:
            return f"{line}, {state}"
        return f"{line}, real-time factor {1000 * wall_s / done_ms:.3g}" if done_ms > 0 else line

    def _draw(self, line: str) -> None:
        # A notebook understands the carriage return, but no code that erases a line.
        print("\r" + line.ljust(self._width), end="" if line else "\r", file=sys.stderr, flush=True)
        self._width = len(line)
