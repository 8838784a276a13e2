"""`spikehelm run --catalyst-script`, with ParaView's own Python."""

import csv
import json
import math
from xml.etree import ElementTree

from driving import MODEL, SOURCE, SPIKEHELM, Case, Run, call, main

HEAD = "from paraview import catalyst, simple\noptions = catalyst.Options()\n"

HALF_PLACED = """format = 1
name = "half-placed"
area = [{ name = "A", position = [0.0, 0.0, 1.0] }, { name = "B", position = [8.0, 0.0, 1.0] }]
""" + "".join(
    f'[[population]]\nname = "{name}"\nsize = 20\nneuron = "iaf_psc_exp"\nparams = {{ I_e = 500.0 }}\n'
    for name in "ABCD"
)

# It writes only when it is finalised.
WITNESS = (
    HEAD
    + """
import json, os
areas = simple.TrivialProducer(registrationName="areas")
outcomes = simple.TrivialProducer(registrationName="frame_outcomes")
seen = {"frames": [], "job": [name for name in os.environ if name.startswith(("PMIX_", "OMPI_COMM"))]}

def column(arrays, name):
    array = arrays.GetAbstractArray(name)
    return [array.GetValue(i) for i in range(array.GetNumberOfValues())]

def catalyst_execute(info):
    data = areas.GetClientSideObject().GetOutputDataObject(0)
    table = outcomes.GetClientSideObject().GetOutputDataObject(0)
    frame = {name: column(data.GetPointData(), name) for name in ("spikes", "rate_hz")}
    seen["frames"].append(frame | {"step": info.timestep, "time": info.time})
    seen["frames"][-1]["commands"] = column(table.GetRowData(), "command")
    seen.update({name: column(data.GetPointData(), name) for name in ("name", "neurons", "has_position")})
    seen["points"] = [data.GetPoint(i) for i in range(data.GetNumberOfVerts())]
    seen["listening"] = os.path.exists("connection.json") or seen.get("listening", False)

def catalyst_finalize():
    with open("seen.json", "w") as file:
        json.dump(seen, file)
"""
)


class CatalystScriptTest(Case):
    def test_scripts_see_the_whole_run_and_are_finalised(self):
        self.write("it's a witness.py", WITNESS)
        words = [*MODEL, "--ranks", "2", "--duration", "200", "--at", "0:speed 0.3"]
        words += ["--at", "100:stimulate V1 current=800 duration=100"]
        example = SOURCE / "examples/catalyst-extracts.py"
        scripts = ["--catalyst-script", "it's a witness.py", "--catalyst-script", example]
        run = Run(self, *words, *scripts, cwd=self.folder)
        report = run.report()
        self.assertNotRegex(run.output(), "ERR|WARN|spikehelm:|ssh -N")

        seen = json.loads((run.folder / "seen.json").read_text())
        frames = seen["frames"]
        self.assertEqual((seen["listening"], seen["job"]), (False, []))
        self.assertEqual(sum(seen["neurons"]), report["neurons"])
        self.assertEqual(frames[-1]["time"], 200)
        self.assertEqual([frame["step"] for frame in frames], list(range(len(frames))))
        self.assertEqual(sum(sum(frame["spikes"]) for frame in frames), report["spikes"])
        self.assertIn([], [frame["commands"] for frame in frames])
        for begin, frame in zip([0] + [frame["time"] for frame in frames], frames, strict=False):
            for neurons, spikes, rate in zip(seen["neurons"], frame["spikes"], frame["rate_hz"], strict=True):
                self.assertAlmostEqual(rate, 1000 * spikes / neurons / (frame["time"] - begin))
        driven = [sum(area) for area in zip(*(f["spikes"] for f in frames if f["time"] > 100), strict=True)]
        driven = [spikes / neurons for spikes, neurons in zip(driven, seen["neurons"], strict=True)]
        self.assertEqual(seen["name"][driven.index(max(driven))], "V1")
        self.assertTrue(all(seen["has_position"]))

        extracts = run.folder / "extracts"
        with max(extracts.glob("rates_*.csv")).open() as file:
            rows = list(csv.DictReader(file))
        self.assertEqual([row["name"] for row in rows], seen["name"])
        frame = next(frame for frame in frames if math.isclose(frame["time"], float(rows[0]["Time"])))
        self.assertEqual([int(row["spikes"]) for row in rows], frame["spikes"])
        self.assertEqual(len(max(extracts.glob("ranks_*.csv")).read_text().splitlines()), 3)
        source = ElementTree.parse(max(extracts.glob("areas_*.pvtp"))).find("PPolyData/Piece").get("Source")
        head = (extracts / source).read_bytes().split(b"<AppendedData")[0]
        piece = ElementTree.fromstring(head + b"</VTKFile>").find("PolyData/Piece")
        self.assertEqual(int(piece.get("NumberOfPoints")), len(rows))

    def test_broken_scripts_are_named_and_harm_nobody(self):
        faults = {
            "typo.py": ("def (:\n", "cannot be loaded"),
            "raises.py": (HEAD + "def catalyst_execute(info):\n    1 / 0\n", "failed at"),
            "aborts.py": (
                "import os, signal\nos.kill(os.getpid(), signal.SIGKILL)\n",
                "crashed with signal 9",
            ),
        }
        words = ["--catalyst-script", self.write("package/__init__.py", WITNESS).parent]
        for name, (text, _) in faults.items():
            words += ["--catalyst-script", self.write(name, text)]
        model = [self.write("model.toml", HALF_PLACED), "--threads", "1", "--duration", "50"]
        run = Run(self, *model, *words, "--listen", "--paused")
        relay = run.connection()["pid"]
        run.wait_for_text("typo.py: the Catalyst script cannot be loaded")  # before the first step
        run.steer("step", "10")
        for name, (_, message) in faults.items():
            run.wait_for_text(f"{name}: the Catalyst script {message}")
        self.assertIn("ZeroDivisionError", run.output())
        self.assertEqual(run.connection()["pid"], relay)
        run.steer("resume")
        self.assertEqual(
            run.report()["spike_digest"], Run(self, *model, name="plain").report()["spike_digest"]
        )

        seen = json.loads((run.folder / "seen.json").read_text())
        self.assertEqual(seen["frames"][-1]["time"], 50)
        self.assertEqual(seen["has_position"], [1, 1, 0, 0])
        points = [[round(x, 9) for x in point] for point in seen["points"]]
        self.assertEqual(points, [[0, 0, 1], [8, 0, 1], [4, 5, 1], [4, -5, 1]])

    def test_bad_options_are_refused_before_the_run(self):
        script = "--catalyst-script"
        for words, message in (
            ([script, "absent.py"], "absent.py: no such file"),
            ([script, self.write("notes.txt", "")], "notes.txt: a Catalyst script is a .py file"),
            ([script, self.write("v1.2.py", "")], "v1.2.py: Python cannot import"),
            ([script, self.folder], "has no __init__.py"),
            ([script, self.write("fine.py", ""), "--dry-run"], "takes no --catalyst-script"),
            (["--paraview-live", "0"], "from 1 to 65535"),
            (["--paraview-live", "a?b:22222"], "expected PORT or HOST:PORT"),
            (["--bind", "127.0.0.1"], "--bind needs --listen"),
            (["--listen", "--bind", "a b"], "expected an address"),
        ):
            self.assert_fails(call(SPIKEHELM, "run", *MODEL, *words, cwd=self.folder), 2, message)
        self.assertFalse((self.folder / "runs").exists())


main()
