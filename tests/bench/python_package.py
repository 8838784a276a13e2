"""The Python package: the cost of a closed loop's turn, and PyNN's examples beside its NEST back end."""

import json
import re
import statistics
import sys
import tempfile
import time

from programs import BIN, ROOT, output_of, show

HERE = ROOT / "tests/bench/python"
PACKAGE = {"PYTHONPATH": f"{BIN.parent / 'python'}:{ROOT / 'tests/python'}"}
EXAMPLES = {"CUBA": ["VAbenchmarks.py", "CUBA"], "COBA": ["VAbenchmarks.py", "COBA"], "brunel": ["brunel.py"]}
SEEDS = 5


def interpreter(environment):
    return output_of(
        [ROOT / "scripts/python", environment, "-c", "import sys; print(sys.executable)"]
    ).strip()


def closed_loop(_):
    measured = json.loads(output_of([interpreter("package"), HERE / "loop.py"], **PACKAGE))
    rows = [[model, *(f"{each:.0f}" for each in times.values())] for model, times in measured.items()]
    show("A turn of a closed loop (µs)", " | ".join(["Model", *next(iter(measured.values()))]), rows)


def run_example(python, back_end, words, seed):
    """The seconds from the interpreter's start to its end, and all that the example has printed."""
    with tempfile.TemporaryDirectory() as folder:
        begin = time.perf_counter()
        text = output_of(
            [python, HERE / "pynn_example.py", folder, seed, words[0], back_end, *words[1:]], **PACKAGE
        )
        return time.perf_counter() - begin, text


def spread(values):
    return f"{statistics.fmean(values):.2f} ± {statistics.stdev(values):.2f}"


def pynn(_):
    pythons = {"spikehelm": interpreter("package"), "nest": interpreter("nest")}
    rows, profiles = [], []
    for name, words in EXAMPLES.items():
        runs = {back_end: [] for back_end in pythons}
        for seed in range(SEEDS):
            for back_end, python in pythons.items():
                seconds, text = run_example(python, back_end, words, str(seed))
                runs[back_end].append([seconds, *map(float, re.findall(r"tory rate *: (\S+) Hz", text))])
                print(name, back_end, runs[back_end][-1], file=sys.stderr)
        ours, theirs = (list(zip(*each, strict=True)) for each in runs.values())
        times = [statistics.median(each[0]) for each in (ours, theirs)]
        rates = [f"{spread(ours[column])} / {spread(theirs[column])}" for column in (1, 2)]
        rows.append([name, *rates, f"{times[0]:.2f} / {times[1]:.2f}", f"{times[1] / times[0]:.1f}"])
        shares = json.loads(
            run_example(pythons["spikehelm"], "spikehelm", words, "profile")[1].splitlines()[-1]
        )
        profiles.append([name, *(f"{seconds:.2f}" for seconds in shares.values())])
    show(
        "PyNN's examples, Spikehelm / NEST",
        "Example | Rate of E | Rate of I | Start to end (s) | Ratio",
        rows,
    )
    show("Where Spikehelm's seconds go", " | ".join(["Example", *shares]), profiles)
