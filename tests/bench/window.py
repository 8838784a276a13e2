"""The part of the benchmark that times the window."""

import json

from programs import BIN, output_of, show

# What `spikehelm` starts with no arguments.
ENGINE = ["cortex", "--ranks", "4", "--threads", "1", "--placement", "area", "--record", "none"]


def window(_options):
    lines = output_of([BIN / "spikehelm-window-bench", *ENGINE, "--at", "0:speed 0.5"]).splitlines()
    rows = [
        [found["workspace"].capitalize(), f"{found['frames_per_s']:.1f}", f"{found['sent_per_s']:.1f}"]
        + [f"{found[key]:.0f}" for key in ("cpu_ms", "block_ms", "click_ms", "opening_ms")]
        for found in map(json.loads, lines)
    ]
    header = "Workspace | Frames/s | Sent by the engine | CPU a frame (ms) | Longest block (ms)"
    header += " | Median click (ms) | Block on opening (ms)"
    show("The window at 1920x1080, with software rendering", header, rows)
