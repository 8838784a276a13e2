"""`spikehelm doctor`, on this machine and with parts of it taken away or broken."""

import json
import os
import shutil
import time
import unittest
from pathlib import Path

from common import BIN, BUILD, PROGRAM, Case

TOPICS = ("machine", "mpi", "gpu", "paraview", "opengl", "ssh")
MOCK_DRIVER = BUILD / "tests/install"


class Doctor(Case):
    def doctor(self, program, *options, status, **variables):
        found = json.loads(
            self.call(program, "doctor", "--json", *options, status=status, **variables).stdout
        )
        self.assertEqual(found["healthy"], status == 0)
        self.assertEqual(any(found[topic]["status"] == "broken" for topic in TOPICS), status == 1)
        for topic in TOPICS:
            for key in ("cost", "fix"):
                self.assertEqual(found[topic][key] is None, found[topic]["status"] == "ok", found[topic])
        return found

    def copy_of(self, *programs):
        for name in ("spikehelm", *programs):
            shutil.copy(BIN / name, self.folder)
        return self.folder / "spikehelm"

    def mock(self, name, script):
        (self.folder / name).write_text(f"#!/bin/sh\nPATH=/usr/bin:/bin\n{script}\n")
        (self.folder / name).chmod(0o755)

    def test_a_whole_build_with_no_display(self):
        found = self.doctor(PROGRAM, "--timeout", "300", status=0)
        self.assertTrue(found["mpi"]["two_ranks_work"])
        self.assertEqual(found["mpi"]["mpirun"], shutil.which("mpirun"))
        self.assertEqual(found["paraview"]["status"], "ok")
        self.assertRegex(found["paraview"]["version"], r"^\d+\.\d+")
        self.assertRegex(found["paraview"]["python"], r"^3\.\d+")
        self.assertEqual((found["opengl"]["status"], found["opengl"]["display"]), ("limited", None))
        self.assertTrue(found["opengl"]["software"])
        self.assertIn("OpenSSH", found["ssh"]["version"])
        self.assertLessEqual(found["machine"]["cores"], len(os.sched_getaffinity(0)))
        self.assertEqual(list(self.folder.iterdir()), [])

    def test_a_display_that_works(self):
        command = ("xvfb-run", "-a", self.copy_of("spikehelm-view"), "doctor", "--timeout", "300")
        self.assertRegex(self.call(*command).stdout, r"OpenGL +ok +OpenGL \d\.\d by .*on the display :\d")

    def test_a_display_that_does_not(self):
        program = self.copy_of("spikehelm-view")
        found = self.doctor(program, status=1, PATH=self.folder, QT_QPA_PLATFORM="no-such-platform")
        self.assertEqual(found["opengl"]["status"], "broken")
        self.assertIn("no-such-platform", found["opengl"]["found"])

    def test_the_engine_alone_is_healthy(self):
        said = self.call(self.copy_of(), "doctor", "--timeout", "300").stdout
        self.assertRegex(
            said, r"ParaView +missing +there is no .*spikehelm-relay\n +Cost: .*\n +Fix: .*-desktop"
        )
        self.assertRegex(said, r"OpenGL +missing")
        self.assertIn("Nothing is broken", said)

    def test_an_empty_path(self):
        found = self.doctor(self.copy_of("spikehelm-view"), "--timeout", "300", status=1, PATH=self.folder)
        self.assertEqual([found[topic]["status"] for topic in TOPICS[3:]], ["missing", "limited", "missing"])
        self.assertIn("openmpi-bin", found["mpi"]["fix"])
        self.assertIn("xvfb", found["opengl"]["fix"])
        self.assertIn("openssh-client", found["ssh"]["fix"])

    def test_a_python_that_does_not_start(self):
        program = self.copy_of("spikehelm-relay", "spikehelm-steer")
        found = self.doctor(program, "--timeout", "300", status=1, PATH=self.folder, PYTHONHOME=self.folder)
        self.assertEqual((found["paraview"]["status"], found["paraview"]["python"]), ("limited", None))

    def test_programs_that_fail(self):
        self.mock("mpirun", r"printf -- '-----\nno slots \377\n' >&2; exit 3")
        self.mock("spikehelm-relay", "echo 'libvtk.so: no such file' >&2; exit 127")
        self.mock("spikehelm-view", "kill -KILL $$")
        self.mock("ssh", "yes")
        found = self.doctor(self.copy_of(), status=1, PATH=self.folder)
        self.assertIn("no slots", found["mpi"]["found"])
        self.assertIn("libvtk.so", found["paraview"]["found"])
        self.assertIn("signal 9", found["opengl"]["found"])
        self.assertIn("would not stop printing", found["ssh"]["found"])

    def test_an_mpirun_that_starts_nothing(self):
        self.mock("mpirun", "true")
        self.assertFalse(self.doctor(self.copy_of(), status=1, PATH=self.folder)["mpi"]["two_ranks_work"])

    def test_programs_that_hang_are_given_up_and_ended(self):
        for name in ("mpirun", "ssh", "spikehelm-relay", "spikehelm-view"):
            self.mock(name, "echo $$ >>started; exec sleep 900")
        hanging = {"PATH": self.folder, "LD_LIBRARY_PATH": MOCK_DRIVER, "MOCK_DRIVER_HANGS": 1}
        found = self.doctor(self.copy_of(), "--timeout", "2", status=1, **hanging)
        for topic in TOPICS[1:]:
            self.assertIn("no answer in 2 s", found[topic]["found"])
        deadline = time.monotonic() + 60
        for process in (self.folder / "started").read_text().split():
            while Path(f"/proc/{process}/exe").exists():
                self.assertLess(time.monotonic(), deadline, "a probe outlived the doctor")
                time.sleep(0.02)

    def test_a_gpu_that_cannot_be_used(self):
        command = (self.copy_of(), "doctor", "--json")
        gpu = json.loads(self.call(*command, status=1, PATH=self.folder, LD_LIBRARY_PATH=MOCK_DRIVER).stdout)[
            "gpu"
        ]
        self.assertEqual(gpu["status"], "broken" if gpu["built_with_cuda"] else "missing")
        self.assertEqual((gpu["driver_cuda_version"], gpu["devices"]), ("9.2", []))
        self.assertIn("sees 2 GPUs", gpu["found"])

    def test_inside_a_job_it_starts_no_ranks(self):
        found = self.doctor(self.copy_of(), status=0, PATH=self.folder, SLURM_STEP_ID=0)
        self.assertNotIn("two_ranks_work", found["mpi"])

    def test_bad_input(self):
        self.assertIn("--timeout", self.call(PROGRAM, "doctor", "--timeout", "0", status=2).stderr)
        self.assertIn("'--json'", self.call(PROGRAM, "doctor", "--jsno", status=2).stderr)


if __name__ == "__main__":
    unittest.main()
