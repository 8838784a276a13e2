"""Times scrubbing through an hour's worth of frames, and measures the viewer's memory."""

import json
import tempfile
from pathlib import Path

from programs import BIN, output_of, show

# The window's own demonstration, for five seconds of wall time.
RUN = ["cortex", "--ranks", "4", "--threads", "1", "--placement", "area", "--record", "none"]
PACE = ["--at", "0:speed 0.5", "--duration", "2500"]


def replay(_options):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        output_of([BIN / "spikehelm", "run", *RUN, *PACE, "--out", folder / "run"])
        display = ["xvfb-run", "-a", "-s", "-screen 0 1920x1080x24"]
        program = [BIN / "spikehelm-scrub-bench", folder / "run/telemetry.rec", folder / "hour.rec"]
        report = json.loads(output_of(display + program))
    keys = "frames", "file_mib", "open_s", "open_mib", "peak_mib", "history_mib"
    sizes = [f"{report[key]:,.0f}" for key in keys]
    header = "Frames | File (MiB) | Opening (s) | Resident once open (MiB) | Peak (MiB) | History (MiB)"
    show("An hour's recording", header, [sizes])
    rows = [
        [workspace, *(f"{times[key]:.0f}" for key in ("median_ms", "longest_ms", "complete_ms"))]
        for workspace, times in report["jumps"].items()
    ]
    header = "Workspace | Painted, median (ms) | Painted, longest (ms) | In full detail, median (ms)"
    show("A jump to a random time, at 1920x1080", header, rows)
