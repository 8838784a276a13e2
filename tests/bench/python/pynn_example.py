"""Runs one of PyNN's examples in a folder, with a number added to the seeds that it sets.

usage: pynn_example.py FOLDER NUMBER|profile SCRIPT BACK_END [ARGUMENTS]
"""

import collections
import json
import os
import re
import sys
import time

import pynn_source

folder, seed, *sys.argv = sys.argv[1:]
source = (pynn_source.fetch() / "examples" / sys.argv[0]).read_text()
offset = 0 if seed == "profile" else int(seed)
source = re.sub(
    r"^(\w+seed *= *)(\d+)", lambda found: f"{found[1]}{int(found[2]) + offset}", source, flags=re.M
)
source = source.replace("setup(", f"setup(rng_seed={1 + offset}, ")
os.chdir(folder)
os.mkdir("Results")
seconds = collections.Counter(
    dict.fromkeys(["Importing PyNN and Neo", "Their other code", "Our Python", "Our engine"], 0)
)


def owner(frame):
    """Of the innermost code that is neither NumPy's nor the standard library's."""
    while frame is not None:
        module = frame.f_globals.get("__name__", "")
        if module.startswith("spikehelm"):
            return "Our Python"
        if module.startswith(("pyNN", "neo", "quantities", "lazyarray")):
            break
        frame = frame.f_back
    return "Their other code"


def profile():
    """Samples the stack every millisecond. A signal waits until the engine returns to Python."""
    import signal

    last = time.perf_counter()

    def sample(_, frame):
        nonlocal last
        elapsed, last = time.perf_counter() - last, time.perf_counter()
        name = owner(frame)
        in_engine = frame.f_globals.get("__name__") in ("spikehelm.simulation", "spikehelm.progress")
        seconds["Our engine" if in_engine else name] += elapsed

    signal.signal(signal.SIGALRM, sample)
    signal.setitimer(signal.ITIMER_REAL, 1e-3, 1e-3)
    return lambda: signal.setitimer(signal.ITIMER_REAL, 0)


begin = time.perf_counter()
import pyNN.common  # noqa: E402
import pyNN.utility  # noqa: E402, F401

seconds["Importing PyNN and Neo"] = time.perf_counter() - begin
stop = profile() if seed == "profile" else None
if sys.argv[1] == "spikehelm":
    pynn_source.add_back_end()
exec(compile(source, sys.argv[0], "exec"), {"__name__": "__main__", "__file__": sys.argv[0]})
if stop:
    stop()
    print(json.dumps(seconds))
