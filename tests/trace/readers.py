"""What Perfetto's trace processor and otf2-print find in an export."""

import json
import re
import subprocess
from pathlib import Path
from types import SimpleNamespace

TRACE_PROCESSOR = Path(__file__).resolve().parents[2] / "scripts" / "trace-processor"

TABLES = {
    "complaints": ("name value", "select * from stats where value > 0 and severity != 'info'"),
    "processes": ("pid name", "select * from process where name is not null"),
    "slices": (
        "id rank track ts dur depth name category step bytes reason",
        """select slice.*, process.pid as rank, thread.name as track,
             extract_arg(slice.arg_set_id, 'args.model_step') as step,
             extract_arg(slice.arg_set_id, 'args.bytes') as bytes,
             extract_arg(slice.arg_set_id, 'args.reason') as reason
           from slice join thread_track on track_id = thread_track.id
           join thread using (utid) join process using (upid)""",
    ),
    "flows": ("slice_out slice_in", "select * from flow"),
    "samples": (
        "rank name ts value",
        """select pid as rank, track.name, ts, value from counter
           join process_counter_track as track on track_id = track.id join process using (upid)""",
    ),
}


def output_of(*command: str | Path) -> subprocess.CompletedProcess[str]:
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 0, f"{command}: {done.stderr}"
    return done


def read_with_perfetto(trace: Path) -> SimpleNamespace:
    """A list of rows for each of TABLES. They travel as hex, because the shell's CSV escapes nothing."""
    parts = []
    for name, (columns, query) in TABLES.items():
        row = ", ".join(f"'{column}', {column}" for column in columns.split())
        parts.append(f"'{name}', json((select json_group_array(json_object({row})) from ({query})))")
    sql = trace.with_suffix(".sql")
    sql.write_text(f"select hex(json_object({', '.join(parts)})) as found;\n")
    found = output_of(TRACE_PROCESSOR, "-q", sql, trace).stdout.split()[-1].strip('"')
    return json.loads(bytes.fromhex(found), object_hook=lambda members: SimpleNamespace(**members))


def read_with_otf2_print(folder: Path) -> SimpleNamespace:
    """The global definitions as text, and the events in order of time."""
    anchor = folder / "traces.otf2"
    printed = output_of("otf2-print", "--warnings-as-errors", anchor)
    assert printed.stderr == "", printed.stderr
    events = [
        SimpleNamespace(kind=kind, location=int(location), ts=int(ts), text=text)
        for kind, location, ts, text in re.findall(r"^([A-Z_]+) +(\d+) +(\d+) *(.*)$", printed.stdout, re.M)
    ]
    definitions = output_of("otf2-print", "--show-global-defs", "--silent", anchor).stdout
    locations = {
        int(place): SimpleNamespace(track=track, events=int(count), rank=int(rank))
        for place, track, count, rank in re.findall(
            r'^LOCATION +(\d+) +Name: "(.*?)".*# Events: (\d+), Group: "rank (\d+)"', definitions, re.M
        )
    }
    return SimpleNamespace(events=events, definitions=definitions, locations=locations)
