"""Runs PyNN's own system scenarios, unchanged, on pyNN.spikehelm.

usage: pynn_scenarios.py [CHECKOUT], where a checkout of PyNN takes the place of its source distribution.
It fails unless those that do not pass are the ones for which docs/pynn.md gives a reason.
"""

import os
import re
import sys
import tempfile
from pathlib import Path

import pynn_source
import pytest

FEWEST_PASSING = 58
MANUAL = Path(__file__).resolve().parents[2] / "docs/pynn.md"


class Outcomes(dict):
    __hash__ = object.__hash__

    def pytest_runtest_logreport(self, report):
        if report.when == "call" or not report.passed:
            self[re.search(r"::(\w+)", report.nodeid)[1]] = report.outcome


def main():
    system = (Path(sys.argv[1]).resolve() if sys.argv[1:] else pynn_source.fetch()) / "test/system"
    pynn_source.add_back_end()
    sys.path.insert(0, str(system.parent))
    from system.scenarios import fixtures

    # Each scenario names the back ends that it is for.
    for_back_ends = fixtures.run_with_simulators
    fixtures.run_with_simulators = lambda *_: for_back_ends("spikehelm")
    outcomes = Outcomes()
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        quiet = ["-q", "--tb=line", "--disable-warnings", "--show-capture=no", "-p", "no:cacheprovider"]
        pytest.main([str(system / "scenarios"), *quiet], plugins=[outcomes])

    others = {name for name, outcome in outcomes.items() if outcome != "passed"}
    print(f"{len(outcomes) - len(others)} of {len(outcomes)} scenarios pass")
    explained = set(re.findall(r"^\| `(test_\w+)` \|", MANUAL.read_text(), re.MULTILINE))
    assert len(outcomes) - len(others) >= FEWEST_PASSING
    assert others == explained & outcomes.keys(), (
        f"the manual is wrong about {others ^ (explained & outcomes.keys())}"
    )


if __name__ == "__main__":
    main()
