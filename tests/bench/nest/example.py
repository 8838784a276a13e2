"""Builds examples/coba.toml or examples/adex-network.toml in NEST, from the file itself."""

import tomllib
from pathlib import Path

from harness import nest, parser, run


def value_of(given):
    return nest.random.uniform(**given["uniform"]) if isinstance(given, dict) else float(given)


def build(options):
    model = tomllib.loads(options.file.read_text())
    populations = {}
    for each in model["population"]:
        params = {name: value_of(given) for name, given in each["params"].items()}
        cells = populations[each["name"]] = nest.Create(each["neuron"], each["size"], params)
        for train in each.get("poisson", []):
            settings = {"rate": train["rate_hz"]} | ({"stop": train["stop"]} if "stop" in train else {})
            source = nest.Create("poisson_generator", params=settings)
            nest.Connect(source, cells, syn_spec={"weight": train["weight"], "delay": train["delay"]})
    for each in model["projection"]:
        synapse = {"synapse_model": "static_synapse_hpc", "weight": each["weight"], "delay": each["delay"]}
        rule = {"rule": each["rule"], "p": each["p"]}
        nest.Connect(populations[each["source"]], populations[each["target"]], rule, synapse)
    return populations


if __name__ == "__main__":
    arguments = parser(__doc__)
    arguments.add_argument("file", type=Path)
    run(arguments.parse_args(), build)
