"""The soak at length, with edits, rewinds and plastic synapses. docs/performance.md has the method."""

import json
import random
import select
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from programs import BIN, ROOT, live_run, run_once, show
from soak import ROUND_MS, SEED, called, next_counts, resident

MODEL = [ROOT / "tests/bench/learning_areas.toml", "--threads", "1", "--record", "none"]
# The undisturbed run must cover the same model time, so the soak's is limited.
ENGINE = [*MODEL, "--ranks", "3", "--largest-tile", "64", "--paused", "--at", "0:speed 0.25"]
EDIT_SECONDS, EDITS_FOR_EACH_REWIND, SAMPLES = 5, 12, 12


def random_edit(chance):
    area = chance.choice("AB")
    return chance.choice(
        [
            f"scale {area}/I {area}/E {chance.uniform(0.9, 1.3):.3f}",
            f"scale {area}/E all {chance.uniform(0.7, 1.1):.3f}",
            f"set {area} I_e={chance.uniform(-20, 20):.1f}",
            f"set {area}/I tau_m={chance.uniform(9, 11):.2f}",
            f"drive {area} {chance.uniform(0.97, 1.03):.3f}",
            f"silence {area}/I duration={chance.randint(1, 50)}",
            f"stimulate {area}/E current={chance.randint(20, 200)} duration={chance.randint(10, 3000)}",
        ]
    )


class Experimenter:
    """Keeps its own list of the edits that no rewind has undone, so that the engine's log is not trusted."""

    def __init__(self, live):
        self.live, self.chance = live, random.Random(SEED)
        self.standing, self.edits, self.rewinds = [], 0, 0

    def act(self):
        command = random_edit(self.chance)
        now_ms = self.live.steer(command)["time_ms"]
        self.standing.append((now_ms, command))
        self.edits += 1
        if self.edits % EDITS_FOR_EACH_REWIND == 0:
            self.rewind(max(round(now_ms - self.chance.uniform(1, 5000), 1), 0))

    def rewind(self, time_ms):
        self.live.steer(f"rewind {time_ms}")
        self.standing = [edit for edit in self.standing if edit[0] < time_ms]
        self.rewinds += 1
        # Each branch has a copy of the recording, and those would fill the disk.
        shutil.rmtree(Path(self.live.folder) / "branches" / str(self.rewinds - 2), ignore_errors=True)


def undisturbed_run(edits, end_ms):
    with tempfile.NamedTemporaryFile("w") as script:
        script.writelines(f"{time_ms}:{command}\n" for time_ms, command in edits)
        script.flush()
        return run_once([*MODEL, "--duration", str(end_ms), "--commands", script.name])


def endurance(options):
    seconds = 60 * options.minutes
    with live_run(ENGINE) as live:
        ranks, relay = called("spikehelm", live), called("spikehelm-relay", live)
        words = map(str, [BIN / "spikehelm-crowd", live.folder, SEED, seconds, ROUND_MS])
        with subprocess.Popen(words, stdout=subprocess.PIPE) as crowd:
            try:
                next_counts(crowd)
                start, memory, experimenter = time.monotonic(), [], Experimenter(live)
                while not select.select([crowd.stdout], [], [], EDIT_SECONDS)[0]:
                    experimenter.act()
                    if (passed := time.monotonic() - start) >= (
                        len(memory) + 1
                    ) * seconds / SAMPLES - EDIT_SECONDS:
                        memory.append([f"{passed / 60:.0f}", resident(ranks), resident(relay)])
                        print("  " + ", ".join(memory[-1]), file=sys.stderr)
                next_counts(crowd)
                status = live.steer("status")
                live.steer("stop")
                counts = next_counts(crowd)
            finally:
                crowd.kill()

    counts |= {"edits": experimenter.edits, "rewinds": experimenter.rewinds}
    show("What was done to the run", "Event | Count", [[name, json.dumps(n)] for name, n in counts.items()])
    show("Resident memory (MiB)", "Minute | Ranks | Relay", memory)
    plain = undisturbed_run(experimenter.standing, status["time_ms"])
    row = [
        f"{status['time_ms'] / 1000:.0f}",
        str(status["spikes"]),
        status["spike_digest"],
        plain["spike_digest"],
    ]
    show("Spike digest", "Model time (s) | Spikes | The soak | An undisturbed run", [row])
    if status["spike_digest"] != plain["spike_digest"]:
        sys.exit("the digests differ")
