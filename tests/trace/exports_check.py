"""Exports real runs, and reads the traces back with Perfetto's trace processor and otf2-print.

usage: exports_check.py SPIKEHELM FIXTURES [UNITTEST ARGUMENTS...]
"""

import json
import re
import resource
import shutil
import signal
import struct
import subprocess
import sys
import tempfile
import unittest
from collections import Counter, defaultdict
from itertools import pairwise
from pathlib import Path

from readers import output_of, read_with_otf2_print, read_with_perfetto

SPIKEHELM, FIXTURES = sys.argv[1], Path(sys.argv[2])
KINDS = {
    "allocate",
    "build",
    "update",
    "deliver",
    "pack",
    "send",
    "await-send",
    "receive",
    "copy",
    "record",
    "free",
}
ODD_NAME = 'a"},{\\n %s {0} <b>&\u00e4\u8133'


def attempt(*words, **options):
    return subprocess.run([SPIKEHELM, *words], capture_output=True, text=True, check=False, **options)


def whole_frames(recording):
    """Counted from the messages' headers alone."""
    place, count = recording.index(b"\n") + 1, 0
    while place + 12 <= len(recording):
        length, kind = struct.unpack_from("<II", recording, place)
        place += 12 + length
        count += kind == 1 and place <= len(recording)
    return count


def number(label, event):
    return int(re.search(rf"{label}: (\d+)", event.text)[1])


class Exports(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.scratch = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        commands = ["20:trace", "40:memory-level procedural", "60:exchange allgather", "80:trace"]
        cls.steered = cls.make_run("cortex", 3, commands, "--scale", "0.1", "--exchange", "p2p")

    @classmethod
    def new_path(cls, name):
        return Path(tempfile.mkdtemp(dir=cls.scratch)) / name

    @classmethod
    def make_run(cls, model, ranks, commands, *options, duration="100"):
        run = cls.new_path("run")
        words = ["--ranks", str(ranks), "--threads", "1", "--warmup", "0", "--duration", duration, *options]
        output_of(SPIKEHELM, "run", model, *words, *(f"--at={each}" for each in commands), "--out", run)
        return run

    def copy_with(self, recording, finished):
        run = self.new_path("run")
        run.mkdir()
        (run / "telemetry.rec").write_bytes(recording)
        if finished:
            shutil.copy(self.steered / "report.json", run)
        return run

    def read_both(self, run, ranks):
        """Checks what holds for every trace, and that the two readers find the same slices."""
        trace, archive = self.new_path("trace.json"), self.new_path("archive")
        trace.write_text(output_of(SPIKEHELM, "export", run, "--format", "trace").stdout)
        output_of(SPIKEHELM, "export", run, "--format", "otf2", "--out", archive)
        perfetto, otf2 = read_with_perfetto(trace), read_with_otf2_print(archive)
        perfetto.written = json.loads(trace.read_text())

        self.assertEqual(perfetto.complaints, [])
        phases = Counter(event["ph"] for event in perfetto.written["traceEvents"])
        self.assertEqual(
            (len(perfetto.slices), len(perfetto.flows), len(perfetto.samples)),
            (phases["X"] + phases["i"], phases["s"], phases["C"]),
        )
        names = {process.pid: process.name for process in perfetto.processes}
        self.assertEqual([names[rank] for rank in range(ranks)], [f"rank {rank}" for rank in range(ranks)])

        tracks = defaultdict(list)
        for each in sorted(perfetto.slices, key=lambda each: each.ts):
            if each.category != "command":
                self.assertEqual(each.depth, 0)
                tracks[each.rank, each.track].append((each.name, each.ts, each.ts + each.dur))
        frames = whole_frames((run / "telemetry.rec").read_bytes())
        self.assertEqual([len(tracks[rank, "frames"]) for rank in range(ranks)], [frames] * ranks)
        for slices in tracks.values():
            for (_, _, end), (_, begin, _) in pairwise(slices):
                self.assertLess(end, begin)

        self.assertEqual(self.slices_of(otf2), tracks)
        self.assertEqual(sum(event.kind == "METRIC" for event in otf2.events), phases["C"])
        self.check_messages(perfetto, otf2)
        return perfetto, otf2

    def slices_of(self, otf2):
        counts = Counter(event.location for event in otf2.events)
        self.assertEqual(counts, Counter({place: each.events for place, each in otf2.locations.items()}))
        tracks, entered = defaultdict(list), {}
        for event in otf2.events:
            if event.kind == "ENTER":
                self.assertNotIn(event.location, entered)
                entered[event.location] = event
            elif event.kind == "LEAVE":
                enter, location = entered.pop(event.location), otf2.locations[event.location]
                self.assertEqual(enter.text, event.text)
                tracks[location.rank, location.track].append((event.text.split('"')[1], enter.ts, event.ts))
        self.assertEqual(entered, {})
        return tracks

    def check_messages(self, perfetto, otf2):
        by_id = {each.id: each for each in perfetto.slices}
        arrows, sent, received = Counter(), Counter(), Counter()
        for flow in perfetto.flows:
            before, after = by_id[flow.slice_out], by_id[flow.slice_in]
            if before.rank != after.rank:
                self.assertEqual((before.name, before.step), ("send", after.step))
                self.assertEqual((after.name, after.bytes), ("receive", before.bytes))
                arrows[before.rank, after.rank, before.bytes] += 1
        for event in otf2.events:
            rank = otf2.locations[event.location].rank
            if event.kind == "MPI_SEND":
                sent[rank, number("Receiver", event), number("Length", event)] += 1
            elif event.kind == "MPI_RECV":
                received[number("Sender", event), rank, number("Length", event)] += 1
        self.assertEqual(sent, arrows)
        self.assertEqual(received, arrows)

    def test_a_steered_run(self):
        perfetto, otf2 = self.read_both(self.steered, 3)
        report = json.loads((self.steered / "report.json").read_text())
        instructions = [each for each in perfetto.slices if each.category in ("window", "change of plan")]
        self.assertLessEqual({each.name for each in instructions}, KINDS)
        for rank in range(3):
            mine = [each for each in instructions if each.rank == rank]
            self.assertLessEqual({"build", "update", "pack", "send", "receive"}, {each.name for each in mine})
            self.assertLessEqual({200, 800}, {each.step for each in mine if each.name == "update"})

        kinds = Counter(event.kind for event in otf2.events)
        self.assertGreater(kinds["MPI_SEND"], 0)
        self.assertGreater(kinds["MPI_COLLECTIVE_END"], 0)
        self.assertGreater(len(perfetto.flows), kinds["MPI_SEND"])

        commands = [outcome["command"] for outcome in report["commands"]]
        self.assertEqual(len(commands), 4)
        self.assertEqual([each.name for each in perfetto.slices if each.category == "command"], commands)
        marks = [event.text.split('"')[3] for event in otf2.events if event.kind == "PARAMETER_STRING"]
        self.assertEqual(marks, commands)

        # Rates, integrated over model time, give the report's spikes back.
        times = {each.ts: each.value for each in perfetto.samples if each.name == "model time (ms)"}
        ends = dict(zip(times, [*list(times.values())[1:], 100], strict=True))
        rates = [each for each in perfetto.samples if each.name == "firing rate (Hz of model time)"]
        per_neuron = sum(each.value * (ends[each.ts] - times[each.ts]) / 1000 for each in rates)
        self.assertGreater(report["spikes"], 0)
        self.assertAlmostEqual(per_neuron * report["neurons"], report["spikes"], places=2)
        self.assertTrue(perfetto.written["otherData"]["finished"])

    def test_more_ranks_than_one_pass_of_otf2_takes(self):
        run = self.make_run(FIXTURES / "small.toml", 17, ["5:exchange allgather"], duration="10")
        _, otf2 = self.read_both(run, 17)
        collectives = [event for event in otf2.events if event.kind == "MPI_COLLECTIVE_END"]
        self.assertEqual({otf2.locations[event.location].rank for event in collectives}, set(range(17)))

    def test_locations_longer_than_one_buffer(self):
        commands = [f"{time}:trace" for time in range(500)]
        run = self.make_run("cortex", 2, commands, "--scale", "0.02", duration="500")
        archive = self.new_path("archive")
        output_of(SPIKEHELM, "export", run, "--format", "otf2", "--out", archive)
        self.assertGreater(max(path.stat().st_size for path in archive.glob("traces/*.evt")), 1 << 18)
        self.assertIn((1, "executor"), self.slices_of(read_with_otf2_print(archive)))

    def test_a_recording_from_before_instructions_were_traced(self):
        run = FIXTURES / "format-1"
        perfetto, _ = self.read_both(run, json.loads((run / "report.json").read_text())["ranks"])
        self.assertIn("running", {each.name for each in perfetto.slices})

    def test_a_truncated_recording_gives_its_whole_frames(self):
        recording = (self.steered / "telemetry.rec").read_bytes()
        run = self.copy_with(recording[:-1], finished=False)
        perfetto, _ = self.read_both(run, 3)
        self.assertFalse(perfetto.written["otherData"]["finished"])
        self.assertIn("has not finished", attempt("export", run, "--format", "trace").stderr)
        self.assertEqual(attempt("export", run, "--format", "trace", "--partial").stderr, "")

    def test_damage_is_refused_and_leaves_nothing(self):
        recording = (self.steered / "telemetry.rec").read_bytes()
        flipped = recording[:-1] + bytes([recording[-1] ^ 1])
        for damaged in (b"", recording[:30], recording[:-1], flipped):
            run = self.copy_with(damaged, finished=True)
            for form in ("trace", "otf2"):
                out = self.new_path("out")
                done = attempt("export", run, "--format", form, "--out", out)
                self.assertEqual(done.returncode, 2)
                self.assertIn("telemetry.rec", done.stderr)
                self.assertEqual(list(out.parent.iterdir()), [])

    def test_odd_names_stay_text(self):
        model = self.new_path("odd.toml")
        model.write_text(
            f"format = 1\nname = '{ODD_NAME}'\n"
            f"[[population]]\nname = '{ODD_NAME}'\nsize = 4\nneuron = 'iaf_psc_exp'\n"
        )
        target = json.dumps(ODD_NAME, ensure_ascii=False)
        run = self.make_run(model, 2, [f"10:stimulate {target} current=500 duration=50", "20:pause"])
        stimulus, refused = json.loads((run / "report.json").read_text())["commands"]
        perfetto, otf2 = self.read_both(run, 2)

        self.assertIn(f"whole run: {ODD_NAME}", [process.name for process in perfetto.processes])
        self.assertIn(f"firing rate of {ODD_NAME} (Hz of model time)", {x.name for x in perfetto.samples})
        marks = [(each.name, each.reason) for each in perfetto.slices if each.category == "command"]
        self.assertEqual(marks, [(stimulus["command"], None), ("pause", refused["reason"])])
        for text in (ODD_NAME, f"firing rate of {ODD_NAME}", stimulus["command"]):
            self.assertIn(f'"{text}"', otf2.definitions)

    def test_an_archive_is_replaced_only_by_force(self):
        words = ["export", self.steered, "--format", "otf2"]
        done = attempt(*words)
        self.assertEqual((done.returncode, "--out" in done.stderr), (2, True))

        out = self.new_path("archive")
        (out / "traces").mkdir(parents=True)
        self.assertEqual(attempt(*words, "--out", out, "--force").returncode, 2)  # somebody else's folder
        (out / "traces").rename(out / "mine")
        output_of(SPIKEHELM, *words, "--out", out)
        done = attempt(*words, "--out", out)
        self.assertEqual((done.returncode, "--force" in done.stderr), (2, True))

        output_of(SPIKEHELM, "export", FIXTURES / "format-1", "--format", "otf2", "--out", out, "--force")
        locations = read_with_otf2_print(out).locations
        self.assertEqual({int(path.stem) for path in (out / "traces").iterdir()}, set(locations))
        self.assertTrue((out / "mine").exists())

    def test_a_failed_write_is_reported_and_leaves_nothing(self):
        def limit_files():
            signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
            resource.setrlimit(resource.RLIMIT_FSIZE, (512, 512))

        for form in ("trace", "otf2"):
            out = self.new_path("out")
            done = attempt("export", self.steered, "--format", form, "--out", out, preexec_fn=limit_files)
            self.assertEqual((done.returncode, str(out) in done.stderr), (1, True), done.stderr)
            self.assertEqual(list(out.parent.iterdir()), [])


if __name__ == "__main__":
    unittest.main(argv=[sys.argv[0], *sys.argv[3:]])
