"""The multi-area model of Schmidt et al. (2018) in NEST, read from `spikehelm model export`."""

import tomllib
from pathlib import Path

from harness import drawn_synapse, drive, nest, parser, run


def add_population(population):
    params = dict(population["params"])
    initial = params.pop("V_m")["normal"]
    cells = nest.Create(
        population["neuron"], population["size"], {key: float(value) for key, value in params.items()}
    )
    cells.V_m = nest.random.normal(float(initial["mean"]), float(initial["std"]))
    for train in population["poisson"]:
        drive(cells, train["rate_hz"], train["weight"], float(train["delay"]))
    return cells


def build(model):
    populations = {population["name"]: add_population(population) for population in model["population"]}
    for projection in model["projection"]:
        weight, delay = projection["weight"]["normal"], projection["delay"]["normal"]
        nest.Connect(
            populations[projection["source"]],
            populations[projection["target"]],
            {"rule": "fixed_total_number", "N": projection["N"]},
            drawn_synapse(weight["mean"], weight["std"], delay["mean"], delay["min"]),
        )
    return populations


if __name__ == "__main__":
    arguments = parser(__doc__)
    arguments.add_argument("file", type=Path)
    options = arguments.parse_args()
    exported = tomllib.loads(options.file.read_text())
    run(options, lambda _: build(exported))
