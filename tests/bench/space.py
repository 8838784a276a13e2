"""How the construction of a sheet grows with its neurons, at a fixed density."""

import tempfile
from pathlib import Path

from programs import run_once, show, total

MODEL = """
[[population]]
name = "sheet"
size = {size}
positions = {{ random = {{ extent = [{side}, {side}], edge_wrap = true }} }}

[[projection]]
source = "sheet"
target = "sheet"
delay = {{ linear = {{ offset = 1.0, slope = 0.1 }} }}
{rule}
"""

# Each gives a neuron about 50 synapses, and none has a mask.
RULES = {
    "Gaussian": 'rule = "pairwise_bernoulli"\np = { gaussian = { std = 4.0, amplitude = 0.5 } }',
    "Exponential": 'rule = "pairwise_bernoulli"\np = { exponential = { beta = 4.0, amplitude = 0.5 } }',
    "Gaussian in-degree": 'rule = "fixed_indegree"\nindegree = 50\np = { gaussian = { std = 4.0 } }',
}


def measure(name: str, side: int) -> list[str]:
    with tempfile.TemporaryDirectory() as folder:
        model = Path(folder) / "sheet.toml"
        model.write_text(MODEL.format(size=side * side, side=side, rule=RULES[name]))
        report = run_once([model, "--threads", "2", "--duration", "1", "--record", "none"])
    neurons, synapses, seconds = report["neurons"], report["synapses"], report["construction_s"]
    held = total(report, "synapse_bytes") + total(report, "index_bytes")
    return [
        name,
        f"{neurons:,}",
        f"{synapses:,}",
        f"{seconds:.2f}",
        f"{1e6 * seconds / neurons:.1f}",
        f"{held / synapses:.1f}",
    ]


def space(_options: object) -> None:
    rows = [measure(name, side) for name in RULES for side in (125, 250, 500, 1000)]
    header = "Rule | Neurons | Synapses | Construction (s) | µs a neuron | Bytes a synapse"
    show("Constructing a sheet on two threads", header, rows)
