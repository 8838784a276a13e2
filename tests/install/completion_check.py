"""The shell completion: what the program offers, and what real shells make of it."""

import os
import pty
import random
import re
import select
import shutil
import subprocess
import unittest

from common import BIN, PROGRAM, SOURCE, Case

# What is typed before Tab, and the words that the program gets after it. Each has one way to go on.
TYPED = {
    "doc": "doctor",
    "run micro": "run|microcircuit",
    "run cortex --memory-lev": "run|cortex|--memory-level",
    "run cortex --exchange br": "run|cortex|--exchange|bruck",
    "run cortex --exchange=br": "run|cortex|--exchange=bruck",
    "run cortex --at 100:reb": "run|cortex|--at|100:rebalance",
    "run my": "run|my model.toml",
    "run cortex --commands=my": "run|cortex|--commands=my model.toml",
    "steer live alarm action=p": "steer|live|alarm|action=pause",
}


class Completion(Case):
    def offers(self, *words):
        return self.call(PROGRAM, "--complete", *words).stdout.splitlines()

    def test_every_command_and_option_is_offered(self):
        commands = re.findall(r"^  spikehelm ([a-z][-a-z]*)", self.call(PROGRAM, "--help").stdout, re.M)
        self.assertEqual(self.offers(""), sorted(commands))
        commands.remove("model")
        for command in [*commands, "model export", "model fetch"]:
            said = self.call(PROGRAM, *command.split(), "--help").stdout
            options = {"--help", *re.findall(r"^  (--[-a-z]+)", said, re.M)}
            self.assertEqual(set(self.offers(*command.split(), "--")), options, command)

    def test_the_values_of_run_are_those_that_it_accepts(self):
        accepted = 0
        for option in self.offers("run", "--"):
            values = self.offers("run", option, "")
            if "cortex" in values or ":files" in values:  # a flag, or a path
                continue
            for value in values:
                refusal = self.call(PROGRAM, "run", "cortex", option, value, "--json", status=2).stderr
                self.assertIn("--json is for", refusal, (option, value))
                accepted += 1
        self.assertGreaterEqual(accepted, 30)

    def test_lists_in_the_help_become_values(self):
        for words, wanted in {
            "run": ":files balanced brunel cortex microcircuit multi-area",
            "run --ranks 2 --listen": ":files balanced brunel cortex microcircuit multi-area",
            "run cortex --memory-level": "0 1 2 3 procedural",
            "run cortex --balance": "auto off",
            "run cortex --build-on": "device host",
            "run cortex --seed": "",
            "export x --format": "csv nest otf2 positions psth rates trace variables voltages weights",
            "topology": "all dragonfly fat-tree full hypercube mesh ring torus",
            "topology ring --map": "ranks tiles",
            "topology ring --nodes": "",
            "view": ":files",
            "view x --theme": "dark light",
            "compare x": ":files",
            "model": "export fetch",
            "model fetch": "multi-area",
            "steer x rebalance": "force graph knapsack preview sfc undo",
            "steer x stimulate V1": (
                "current= duration= frequency= radius= rate= receptor_type= weight= x= y="
            ),
            "steer x scale L4I": "all",
            "steer x silence L4I": "duration= off",
            "steer x trials 5": "every=",
            "steer x trials 5 every=100": "drive scale set silence stimulate",
            "steer x trials 5 every=100 silence": "all",
            "steer x trials 5 every=100 silence L4I": "duration= off",
            "steer x pause": "",
            "nonsense": "",
        }.items():
            self.assertEqual(self.offers(*words.split(), ""), wanted.split(), words)
        self.assertLessEqual({"checkpoint", "stimulate", "stop"}, set(self.offers("steer", "x", "")))

    def test_no_words_make_it_fail_or_run_anything(self):
        draw = random.Random(1)
        words = [
            "",
            "--",
            "-",
            "=",
            ":",
            '"',
            "\n",
            "--at",
            "--out",
            "--out=",
            "1:",
            "cortex",
            "fetch",
            "é" * 600,
        ]
        for _ in range(40):
            self.offers(
                draw.choice(["run", "model", "steer", "doctor"]), *draw.choices(words, k=draw.randrange(4))
            )
        self.assertEqual(list(self.folder.iterdir()), [])

    def type_into(self, shell, set_up):
        """Presses Tab and Enter in an interactive shell, whose `spikehelm` prints its words."""
        (self.folder / "my model.toml").touch()
        ours, theirs = pty.openpty()
        self.addCleanup(os.close, ours)
        environment = os.environ | {
            "PATH": f"{BIN}:{os.environ['PATH']}",
            "HOME": str(self.folder),
            "TERM": "dumb",
        }
        terminal = {"stdin": theirs, "stdout": theirs, "stderr": theirs}
        process = subprocess.Popen(["setsid", "--ctty", *shell], cwd=self.folder, env=environment, **terminal)
        self.addCleanup(process.wait)
        self.addCleanup(process.kill)
        os.close(theirs)

        def enter(line):
            os.write(ours, line.encode() + b"\n")
            said = ""
            while not (found := re.search(r"<<(.*)>>.*ready1", said, re.S)):
                self.assertTrue(select.select([ours], [], [], 120)[0], said)
                said += os.read(ours, 4096).decode(errors="replace")
            return found[1]

        show = r"""local IFS='|'; printf '\074<%s>\076\n' "$*" """
        function = (
            f"""spikehelm() {{ if [[ $1 == --complete ]]; then command spikehelm "$@"; else {show}; fi; }}"""
        )
        enter(f"{set_up}; {function}; PS1=ready$((1)); spikehelm")
        for typed, wanted in TYPED.items():
            self.assertEqual(enter(f"spikehelm {typed}\t"), wanted)

    def test_bash(self):
        shutil.copy(SOURCE / "packaging/completion.bash", self.folder)
        self.type_into(["bash", "--norc", "-i"], "source ./completion.bash")

    def test_zsh(self):
        shutil.copy(SOURCE / "packaging/completion.zsh", self.folder / "_spikehelm")
        self.type_into(["zsh", "-f", "-i"], "fpath+=($PWD); autoload compinit; compinit -u -D")


if __name__ == "__main__":
    unittest.main()
