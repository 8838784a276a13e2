"""The exceptions of the package."""

import difflib
from collections.abc import Iterable
from typing import Any


class Error(Exception):
    """The base of all the others."""


class InputError(Error, ValueError):
    """A model, an option or an argument cannot be used. The message names the cause."""


class Refused(InputError):
    """The engine has refused a steering command, and the run goes on as before."""

    def __init__(self, outcome: dict[str, Any]) -> None:
        super().__init__(outcome)
        self.outcome = outcome

    def __str__(self) -> str:
        return f"{self.outcome['command']!r} was refused: {self.outcome['reason']}"


class SimulationError(Error, RuntimeError):
    """The simulation, or the link to it, cannot go on."""


class MissingProgram(Error, RuntimeError):
    """The window or the relay is not installed. The message says how to get them."""


def applied(outcome: dict[str, Any]) -> dict[str, Any]:
    if outcome["status"] != "applied":
        raise Refused(outcome)
    return outcome


def suggest(name: str, known: Iterable[str]) -> str:
    choices = list(known)
    if close := difflib.get_close_matches(name, choices, 1):
        return f"did you mean {close[0]!r}?"
    return (
        "there is none"
        if not choices
        else "the choices are " + ", ".join(choices[:12]) + ", ..." * (len(choices) > 12)
    )
