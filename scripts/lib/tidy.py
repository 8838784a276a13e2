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
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]

# Debian's default version spends most of its time on the system's headers, which this one leaves out.
# Compiler warnings are the build's business, and the flags are GCC's.
TIDY = ["clang-tidy-22", "--quiet", "--extra-arg=-w"]
CLANG = "clang++-22"


@dataclass(frozen=True)
class Unit:
    source: Path
    directory: Path
    command: list[str]  # without its source, its output and the precompiled header
    precompiled: Path | None  # that header's text


def run(command: list[str], directory: Path = ROOT) -> subprocess.CompletedProcess[str]:
    return subprocess.run(command, cwd=directory, capture_output=True, text=True, errors="replace")


def read_units(build: Path) -> dict[Path, Unit]:
    database = build / "compile_commands.json"
    if not database.is_file():
        sys.exit(f"{database} is missing: configure that folder with CMake first")
    units = {}
    for entry in json.loads(database.read_text()):
        command = [word for word in shlex.split(entry["command"]) if word != "-Werror"]
        values = {}
        for option in ("-o", "-c", "-include"):
            if option in command:
                place = command.index(option)
                values[option] = Path(command[place + 1])
                del command[place : place + 2]
        source = Path(entry["file"]).resolve()
        units[source] = Unit(source, Path(entry["directory"]), command, values.get("-include"))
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
    rule = run([*unit.command, "-M", "-MT", "unit", str(unit.source)], unit.directory)
    if rule.returncode != 0:
        return None
    names = re.findall(r"(?:\\.|[^\s\\])+", rule.stdout.removeprefix("unit:"))
    inputs = [unit.directory / re.sub(r"\\(.)", r"\1", name) for name in names]
    inputs += [folder / ".clang-tidy" for folder in unit.source.parents if (folder / ".clang-tidy").is_file()]
    flags = (
        " ".join([*unit.command[1:], str(unit.source)])
        .replace(str(build), "<build>")
        .replace(str(ROOT), "<root>")
    )
    parts = [version, *TIDY, flags, *map(content_hash, inputs)]
    return hashlib.sha256("\n".join(parts).encode()).hexdigest()


def precompile(units: list[Unit], folder: Path) -> dict[Path, Path]:
    """Clang cannot read GCC's precompiled headers. Each is made with the flags of the build's own."""
    made: dict[Path, Path] = {}
    for unit in units:
        if unit.source.name == "cmake_pch.hxx.cxx" and unit.precompiled is not None:
            made[unit.precompiled] = folder / f"{len(made)}.pch"
            output = ["-fpch-instantiate-templates", "-o", str(made[unit.precompiled])]
            result = run([CLANG, *unit.command[1:], "-w", *output, str(unit.precompiled)], unit.directory)
            if result.returncode != 0:
                sys.exit(f"{result.stderr}{unit.precompiled} could not be precompiled")
    return made


def passes(unit: Unit, precompiled: dict[Path, Path]) -> bool:
    flags = unit.command[1:]
    if unit.precompiled is not None:
        flags += ["-include-pch", str(precompiled[unit.precompiled])]
    result = run([*TIDY, str(unit.source), "--", *flags], unit.directory)
    if result.returncode != 0:
        print(result.stdout + result.stderr, end="", flush=True)
    return result.returncode == 0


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
    version = "".join(re.findall(r".*version.*", run([TIDY[0], "--version"]).stdout))
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool, tempfile.TemporaryDirectory() as scratch:
        keys = pool.map(lambda unit: fingerprint(unit, build, version), units)
        due = [pair for pair in zip(units, keys, strict=True) if not (pair[1] and (cache / pair[1]).exists())]
        wanted = {unit.precompiled for unit, _ in due}
        precompiled = precompile(
            [unit for unit in known.values() if unit.precompiled in wanted], Path(scratch)
        )

        def check(unit: Unit, key: str | None) -> bool:
            passed = passes(unit, precompiled)
            if passed and key is not None:
                (cache / key).touch()
            return passed

        results = list(pool.map(lambda pair: check(*pair), due))
    return 0 if all(results) and not unknown else 1


if __name__ == "__main__":
    sys.exit(main())
