"""Checks that the links, anchors and source paths in the Markdown pages lead somewhere."""

import re
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]

FENCED = re.compile(r"^ *```.*?^ *```", re.M | re.S)
CODE_SPAN = re.compile(r"`([^`]+)`")
LINK = re.compile(r"\]\((?![a-z]+:)([^)#]*)(?:#([^)]*))?\)")
SOURCE_PATH = re.compile(
    r"(?:\.ci|app|catalyst|cmake|docs|engine|examples|packaging|scripts|shaders|tests|ui)/[\w./*-]*"
)

# Files that a reader is told to create, or that belong to another project.
NOT_OURS = {"tests/fullscale_rates.json"}


def prose(page):
    return FENCED.sub("", page.read_text(encoding="utf-8"))


def anchors(page):
    """The anchors that GitHub gives to the page's headings."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def broken_links(page):
    for path, anchor in LINK.findall(CODE_SPAN.sub("", prose(page))):
        target = page.parent / path if path else page
        if not target.exists():
            yield path
        elif anchor and anchor not in anchors(target):
            yield f"{path}#{anchor}"


def missing_paths(page, root):
    for span in CODE_SPAN.findall(prose(page)):
        for word in span.split():
            pattern = word.replace("NAME", "*")  # NAME stands for any folder or file
            if SOURCE_PATH.fullmatch(word) and word not in NOT_OURS and not any(root.glob(pattern)):
                yield word


def faults(root):
    pages = sorted([*root.glob("*.md"), *root.glob("docs/**/*.md")])
    return [
        f"{page.relative_to(root)}: {reference}"
        for page in pages
        for reference in [*broken_links(page), *missing_paths(page, root)]
    ]


class References(unittest.TestCase):
    maxDiff = None

    def test_every_reference_resolves(self):
        self.assertEqual(faults(ROOT), [])

    def test_the_readme_lists_every_page(self):
        linked = {ROOT / path for path, _ in LINK.findall(prose(ROOT / "README.md"))}
        self.assertEqual(set(ROOT.glob("docs/*.md")) - linked, set())

    def test_broken_references_are_found(self):
        with tempfile.TemporaryDirectory() as folder:
            root = Path(folder)
            (root / "docs").mkdir()
            (root / "docs/page.md").write_text("## With `--ssh`\n```sh\n# comment\n```\n[up](#absent)\n")
            (root / "README.md").write_text(
                "[a](docs/page.md#with---ssh) [b](docs/page.md#comment) ![c](gone.png)\n"
                "[d](https://example.org) `[e](code)` `docs/NAME.md` `python3 scripts/gone --help`\n"
            )
            self.assertEqual(
                faults(root),
                [
                    "README.md: docs/page.md#comment",
                    "README.md: gone.png",
                    "README.md: scripts/gone",
                    "docs/page.md: #absent",
                ],
            )


if __name__ == "__main__":
    unittest.main()
