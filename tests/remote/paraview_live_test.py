"""`spikehelm run --paraview-live`, with stock ParaView at the other end."""

import json
import math
import os
import shutil
import signal
from pathlib import Path

from driving import MODEL, Case, Process, Run, children, command_line, free_port, main, wait_until


class ParaView(Process):
    def __init__(self, case, port):
        script = Path(__file__).with_name("stock_paraview.py")
        super().__init__(case, ["pvpython", "--no-mpi", "--disable-registry", script, port])
        self.wait_for_text("listening\n")
        # Some builds start pvpython through a launcher.
        self.processes = [*children(self.pid), self.pid]

    def frame_at(self, end_ms):
        def find():
            lines = self.output().split("\n")[:-1]
            frames = (json.loads(line) for line in lines if line.startswith("{"))
            return [frame for frame in frames if math.isclose(frame["end_ms"], end_ms)]

        self.wait_for(find, f"the frame that ends at {end_ms} ms")
        return find()[0]

    def send(self, number):
        for pid in self.processes:
            os.kill(pid, number)

    def end(self):
        if self.process.poll() is None:
            self.send(signal.SIGKILL)
        self.process.wait()


class ParaViewLiveTest(Case):
    def test_paraview_comes_late_dies_returns_and_freezes(self):
        if not shutil.which("pvpython"):
            self.skipTest("pvpython is not installed")
        port = free_port()
        script = self.write(
            "last.py",
            "from paraview import catalyst\noptions = catalyst.Options()\ntimes = []\n"
            "def catalyst_execute(info):\n    times.append(info.time)\n"
            "def catalyst_finalize():\n    print('finalised at', times[-1])\n",
        )
        words = [*MODEL, "--duration", "300", "--at", "0:stimulate V1 current=2000 duration=300"]
        live = ["--paraview-live", port, "--catalyst-script", script]
        run = Run(self, *words, *live, "--ranks", "2", "--listen", "--paused")
        run.wait_for_text("waiting for ParaView")
        run.steer("step", "50")

        paraview = ParaView(self, port)
        frame = paraview.frame_at(50)
        self.assertEqual((frame["vertices"], frame["ranks"]), (len(frame["name"]), 2))
        self.assertEqual(frame["name"][0], "V1")
        for neurons, spikes, rate in zip(frame["neurons"], frame["spikes"], frame["rate_hz"], strict=True):
            self.assertAlmostEqual(rate * neurons * (50 - frame["begin_ms"]) / 1000, spikes)
        self.assertIn("V1/23E", frame["populations"])
        before = run.steer("status")["spikes"]
        run.steer("step", "0.1")  # one step is one frame
        fired = sum(paraview.frame_at(50.1)["spikes"])
        self.assertEqual(fired, run.steer("status")["spikes"] - before)

        paraview.end()
        paraview = ParaView(self, port)
        paraview.frame_at(50.1)

        paraview.send(signal.SIGSTOP)
        hosts = children(run.connection()["pid"])
        self.assertEqual(len(hosts), 2)
        self.assertEqual(run.steer("step", "99.9")["time_ms"], 150)
        run.steer("resume")
        report = run.report()
        self.assertIn("finalised at 300.0", run.output())
        self.assertNotIn("spikehelm:", run.output())
        wait_until(lambda: not any(map(command_line, hosts)), "the relay's children to end")
        self.assertEqual(sum(frame["neurons"]), report["neurons"])
        self.assertEqual(report["spike_digest"], Run(self, *words, name="plain").report()["spike_digest"])


main()
