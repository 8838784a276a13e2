"""Checks that each folder includes only what its layer may use, and that no folders include each other."""

import graphlib
import re
import sys
from collections import defaultdict
from pathlib import Path, PurePosixPath

# A layer may use those before it in its list.
ENGINE = [
    "engine/base",
    "engine/protocol",
    "engine/kernel",
    "engine/dynamics",
    "engine/model",
    "engine/formats",
    "engine/network",
    "engine/backends",
    "engine/comm",
    "engine/balance",
    "engine/teaching",
    "engine/simulation",
    "engine/commands",
    "engine/output",
]
UI = ["ui/store", "ui/plot", "ui/widgets", "ui/scene", "ui/workspaces", "ui/shell"]

# All of the engine that the relay and the window may use.
FOR_CLIENTS = ["engine/base", "engine/protocol", "engine/teaching/machine"]

INCLUDE = re.compile(r'\s*#\s*include\s*(?:"([^"]+)"|<((?:engine|catalyst|ui|app)/[^>]+)>)')


def within(path: PurePosixPath, folders: list[str]) -> bool:
    return any(path.is_relative_to(folder) for folder in folders)


def usable_by(file: PurePosixPath) -> list[str]:
    top, layer = file.parts[0], "/".join(file.parts[:2])
    own = "/".join(file.parts[:3])
    if within(file, ["engine/teaching/machine"]):
        return FOR_CLIENTS
    if layer in ENGINE:
        return ENGINE[: ENGINE.index(layer) + 1]
    if layer == "ui/workspaces":
        return [*FOR_CLIENTS, *UI[: UI.index(layer)], own]
    if layer in UI:
        return [*FOR_CLIENTS, *UI[: UI.index(layer) + 1]]
    if top == "catalyst":
        return [*FOR_CLIENTS, top]
    if layer in ("app/cli", "app/python", "app/watch"):
        return [*ENGINE, layer]
    if top == "app":
        return [*FOR_CLIENTS, "catalyst", *UI, layer]
    return []


def find_faults(root: Path) -> list[str]:
    faults = []
    uses: dict[PurePosixPath, set[PurePosixPath]] = defaultdict(set)
    for path in sorted(p for top in ("engine", "catalyst", "ui", "app") for p in (root / top).rglob("*")):
        if path.suffix not in (".h", ".cpp", ".cu", ".in"):
            continue
        file = PurePosixPath(path.relative_to(root))
        usable = usable_by(file)
        if not usable:
            faults.append(f"{file}: its folder belongs to no layer")
            continue
        for number, line in enumerate(path.read_text().splitlines(), 1):
            if not (found := INCLUDE.match(line)):
                continue
            header = PurePosixPath(found[1] or found[2])
            if ".." in header.parts or not within(header, usable):
                faults.append(f"{file}:{number}: this folder may not include {header}")
            if header.parent != file.parent:
                uses[file.parent].add(header.parent)
    try:
        graphlib.TopologicalSorter(uses).prepare()
    except graphlib.CycleError as cycle:
        faults.append("these folders include each other: " + " <- ".join(map(str, cycle.args[1])))
    return faults


if __name__ == "__main__":
    found = find_faults(Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).resolve().parents[2])
    sys.exit("\n".join(found) or None)
