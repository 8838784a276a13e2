"""Turns keywords into the options of `spikehelm run`, and the options in its messages back."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np

from spikehelm import _engine
from spikehelm.errors import suggest
from spikehelm.programs import to_words

TAKES_VALUE = {option[2:].replace("-", "_"): takes_value for option, takes_value in _engine.run_options()}

# What joins a key and its value, for the options that may be given as a dict or as pairs.
SEPARATORS = {"at": ":", "place": "=", "record_voltage": ":", "record_variable": ":"}
REPEATED = {*SEPARATORS, "catalyst_script"}


def join_pair(keyword: str, entry: Any) -> Any:
    if keyword not in SEPARATORS or not isinstance(entry, tuple | list) or len(entry) != 2:
        return entry
    key, value = entry
    if keyword.startswith("record") and not isinstance(value, str) and np.iterable(value):
        value = ",".join(map(str, value))
    return f"{key}{SEPARATORS[keyword]}{value}"


def run_words(options: Mapping[str, Any]) -> list[str]:
    plain = {}
    for keyword, value in options.items():
        if keyword not in TAKES_VALUE:
            raise TypeError(f"unknown option {keyword!r}; {suggest(keyword, TAKES_VALUE)}")
        if value is None:
            continue
        if isinstance(value, bool | np.bool_) == TAKES_VALUE[keyword]:
            raise TypeError(
                f"{keyword} is {value!r}, and must {'not ' * TAKES_VALUE[keyword]}be True or False"
            )
        if keyword in REPEATED and isinstance(value, Mapping | list | tuple):
            plain[keyword] = [
                join_pair(keyword, each) for each in (value.items() if isinstance(value, Mapping) else value)
            ]
        else:
            plain[keyword] = [str(value) if TAKES_VALUE[keyword] else bool(value)]
    return to_words(plain)


def with_keywords(message: str) -> str:
    def keyword(option: re.Match[str]) -> str:
        name = option[1].replace("-", "_")
        return name if name in TAKES_VALUE else option[0]

    return re.sub(r"(?<![\w/'-])--([a-z-]+)", keyword, message)
