"""`cmake --install`, and the use of what it installs, outside the checkout."""

import os
import re
import unittest
from xml.etree import ElementTree

from common import BUILD, PROGRAM, SOURCE, Case


class Install(Case):
    def install(self, component):
        prefix = self.folder / "a prefix"
        self.call(
            os.environ["SPIKEHELM_CMAKE"], "--install", BUILD, "--prefix", prefix, "--component", component
        )
        return prefix

    def test_the_engine_alone_and_then_the_desktop(self):
        prefix = self.install("engine")
        self.call(SOURCE / "tests/install/installed_use.sh", "engine", prefix, self.folder / "work")

        self.install("desktop")
        for program in (prefix / "bin").iterdir():
            self.assertNotIn(str(BUILD), self.call("readelf", "--dynamic", program).stdout)
        moved = prefix.rename(self.folder / "moved")
        (self.folder / "link").symlink_to(moved / "bin/spikehelm")
        self.call("./link", "view", "work/ring", "--screenshot", "window.png", QT_QPA_PLATFORM="offscreen")
        self.assertEqual((self.folder / "window.png").read_bytes()[1:4], b"PNG")

    def test_the_manual_page_renders_and_has_every_option(self):
        page = self.install("engine") / "share/man/man1/spikehelm.1"
        done = self.call("groff", "-man", "-ww", "-Tascii", "-P-cbou", page)
        self.assertEqual(done.stderr, "")
        text = " ".join(done.stdout.split())
        commands = re.findall(r"^  spikehelm ([a-z][-a-z]*)", self.call(PROGRAM, "--help").stdout, re.M)
        self.assertIn("doctor", commands)
        for command in commands:
            self.assertIn(f"spikehelm {command}", text)
            for row in re.findall(r"^  (--.*)", self.call(PROGRAM, command, "--help").stdout, re.M):
                self.assertIn(" ".join(row.split()), text)
        self.assertEqual(re.findall(r"^\\fB.*\\fI\S+ .*", page.read_text(), re.M), [], "a value is one word")
        self.assertEqual(re.findall(r"^\.SS .*\n\.S[SH] ", page.read_text(), re.M), [], "no section is empty")
        self.assertIn("stimulate TARGET current=PA [duration=MS] [frequency=HZ]", text)

    def test_the_documents_keep_their_links(self):
        documents = self.install("engine") / "share/doc/spikehelm"
        links = re.findall(r"\]\(([^)#:]+)[)#]", (documents / "README.md").read_text())
        self.assertIn("LICENSE", links)
        self.assertEqual([link for link in links if not (documents / link).exists()], [])

    def test_the_desktop_entry_is_valid_and_has_its_icon(self):
        share = self.install("desktop") / "share"
        entry = share / "applications/spikehelm.desktop"
        self.assertEqual(self.call("desktop-file-validate", entry).stdout, "")
        icon = re.search(r"^Icon=(.*)", entry.read_text(), re.M)[1]
        self.assertTrue(
            ElementTree.parse(share / f"icons/hicolor/scalable/apps/{icon}.svg").getroot().tag.endswith("svg")
        )


if __name__ == "__main__":
    unittest.main()
