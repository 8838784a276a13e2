"""Runs clang-tidy on several files at once, and skips those that have passed before.

A pass is remembered under a hash of everything it depends on: the tool's version, its settings, the compiler
flags, and the contents of the file and all it includes. Checkouts and build folders share what is remembered.
"""

import argparse
import functools
import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]

# Compiler warnings are the build's business, and the flags are GCC's.
TIDY = ["clang-tidy", "--quiet", "--extra-arg=-Wno-error", "--extra-arg=-Wno-unknown-warning-option"]


@dataclass(frozen=True)
class Unit:
    source: Path
    directory: Path
    command: list[str]  # without its output file


def run(command: list[str], directory: Path = ROOT) -> subprocess.CompletedProcess[str]:
    return subprocess.run(command, cwd=directory, capture_output=True, text=True, errors="replace")


def read_units(build: Path) -> dict[Path, Unit]:
    database = build / "compile_commands.json"
    if not database.is_file():
        sys.exit(f"{database} is missing: configure that folder with CMake first")
    units = {}
    for entry in json.loads(database.read_text()):
        command = [word for word in shlex.split(entry["command"]) if word != "-Werror"]
        output = command.index("-o")
        del command[output : output + 2]
        source = Path(entry["file"]).resolve()
        units[source] = Unit(source, Path(entry["directory"]), command)
    return units


def generate_moc_files(build: Path, units: list[Unit]) -> None:
    targets = {
        target
        for unit in units
        if b'.moc"' in unit.source.read_bytes()
        for target in re.findall(r"/([^/ ]+_autogen)/include", " ".join(unit.command))
    }
    if targets:
        result = run(["cmake", "--build", str(build), "--target", *sorted(targets)])
        if result.returncode != 0:
            sys.exit(f"{result.stdout}{result.stderr}the .moc files could not be generated")


@functools.cache
def content_hash(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


def fingerprint(unit: Unit, build: Path, version: str) -> str | None:
    """None if the file cannot be preprocessed; clang-tidy then says why."""
    rule = run([*unit.command, "-M", "-MT", "unit"], unit.directory)
    if rule.returncode != 0:
        return None
    names = re.findall(r"(?:\\.|[^\s\\])+", rule.stdout.removeprefix("unit:"))
    inputs = [unit.directory / re.sub(r"\\(.)", r"\1", name) for name in names]
    inputs += [folder / ".clang-tidy" for folder in unit.source.parents if (folder / ".clang-tidy").is_file()]
    flags = " ".join(unit.command[1:]).replace(str(build), "<build>").replace(str(ROOT), "<root>")
    parts = [version, *TIDY, flags, *map(content_hash, inputs)]
    return hashlib.sha256("\n".join(parts).encode()).hexdigest()


def passes(unit: Unit, build: Path, cache: Path, version: str) -> bool:
    key = fingerprint(unit, build, version)
    if key is not None and (cache / key).exists():
        return True
    result = run([*TIDY, "-p", str(build), str(unit.source)])
    if result.returncode != 0:
        print(result.stdout + result.stderr, end="", flush=True)
        return False
    if key is not None:
        (cache / key).touch()
    return True


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, required=True)
    parser.add_argument("--cache", type=Path, required=True)
    parser.add_argument("files", type=Path, nargs="+")
    arguments = parser.parse_args()
    build, cache = arguments.build.resolve(), arguments.cache
    cache.mkdir(parents=True, exist_ok=True)

    known = read_units(build)
    units = [known[file.resolve()] for file in arguments.files if file.resolve() in known]
    unknown = [file for file in arguments.files if file.resolve() not in known]
    for file in unknown:
        print(f"{file}: no target in {build} compiles this file", file=sys.stderr)
    generate_moc_files(build, units)

    # The other lines of the version name this machine's processor.
    version = "".join(re.findall(r".*version.*", run(["clang-tidy", "--version"]).stdout))
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        results = list(pool.map(lambda unit: passes(unit, build, cache, version), units))
    return 0 if all(results) and not unknown else 1


if __name__ == "__main__":
    sys.exit(main())
