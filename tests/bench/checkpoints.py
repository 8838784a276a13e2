"""What a checkpoint and a resume cost."""

import json
import statistics
import tempfile
from pathlib import Path

from programs import BIN, output_of, run_once, show


def measure(model, folder):
    times = [word for ms in (300, 400, 500) for word in ("--at", f"{ms}:checkpoint")]
    output_of(
        [BIN / "spikehelm", "run", *model, "--ranks", "2", "--duration", "500", *times, "--out", folder]
    )
    first = json.loads((folder / "report.json").read_text())
    resumed = run_once(["--resume", folder, "--ranks", "2"])
    size = first["commands"][-1]["bytes"]
    journal = sum(part.stat().st_size for part in folder.glob("**/*.bin"))
    return [
        " ".join(model),
        f"{first['neurons']:,}",
        f"{size / 2**20:.1f}",
        f"{size / first['neurons']:.0f}",
        f"{1000 * statistics.median(outcome['stall_s'] for outcome in first['commands']):.0f}",
        f"{journal / first['spikes']:.1f}",
        f"{first['construction_s']:.2f} / {resumed['construction_s']:.2f}",
    ]


def checkpoints(_options):
    rows = []
    for model in ["cortex"], ["microcircuit"], ["cortex", "--scale", "10"]:
        with tempfile.TemporaryDirectory() as folder:
            rows.append(measure(model, Path(folder)))
    header = "Model | Neurons | MiB | Bytes a neuron | Stall (ms) | Journal bytes a spike"
    show("Checkpoints", header + " | Construction, fresh / resumed (s)", rows)
