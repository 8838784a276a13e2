"""Writes nest_ports.json: NEST's spikes in networks of glif_psc and of parrots, each with its model file.

usage: scripts/python nest tests/validation/nest_ports.py
"""

import json
import random
from pathlib import Path
from typing import Any

import nest

DURATION_MS = 1000
FLAGS = ("spike_dependent_threshold", "after_spike_currents", "adapting_threshold")
VARIANTS = {1: (0, 0, 0), 2: (1, 0, 0), 3: (0, 1, 0), 4: (1, 1, 0), 5: (1, 1, 1)}
TAU_SYN = [5.5, 8.5, 2.8, 5.8]
Values = dict[str, Any]


def keys(values: Values) -> str:
    return "".join(f"{key} = {json.dumps(value, separators=(',', ':'))}\n" for key, value in values.items())


class Network:
    """Builds one network both in NEST and as a model file."""

    def __init__(self) -> None:
        nest.ResetKernel()
        self.toml = ""
        self.nodes: Values = {}
        self.recorders: Values = {}
        self.commands: list[str] = []

    def source(self, name: str, times: list[list[float]]) -> None:
        self.nodes[name] = nest.Create(
            "spike_generator", len(times), [{"spike_times": sorted(each)} for each in times]
        )
        spikes = [[neuron, ms] for neuron, each in enumerate(times) for ms in each]
        self.toml += "[[population]]\n" + keys(
            {"name": name, "size": len(times), "neuron": "spike_source", "spikes": spikes}
        )

    def cells(self, name: str, model: str, params: list[Values], current: float = 0) -> None:
        # NEST makes the state before it reads asc_init, so the first currents must be given again.
        given = [each | {"ASCurrents": each["asc_init"]} if "asc_init" in each else each for each in params]
        self.nodes[name] = cells = nest.Create(model, len(params), given if params[0] else None)
        self.recorders[name] = nest.Create("spike_recorder")
        nest.Connect(cells, self.recorders[name])
        self.toml += "[[population]]\n" + keys({"name": name, "size": len(params), "neuron": model})
        if current:
            nest.Connect(
                nest.Create("dc_generator", {"amplitude": current, "start": 19.0, "stop": 949.0}), cells
            )
            self.toml += f"current = [{{ amplitude = {current}, start = 20, stop = 950 }}]\n"
        defaults = nest.GetDefaults(model)
        names = sorted({key for each in params for key in each})
        columns = {
            key: [each[key] if key in each else plain(defaults[key]) for each in params] for key in names
        }
        self.toml += "[population.params]\n" + keys(params[0] if len(params) == 1 else columns)

    def connect(
        self, source: str, target: str, rule: str = "all_to_all", synapse: str = "", **values: float
    ) -> None:
        model = synapse or "static_synapse"
        nest.Connect(self.nodes[source], self.nodes[target], rule, values | {"synapse_model": model})
        self.toml += "[[projection]]\n" + keys(
            {"source": source, "target": target, "rule": rule, "synapse": model} | values
        )

    def result(self) -> Values:
        nest.Simulate(DURATION_MS - nest.biological_time)
        steps: Values = {}
        for name, recorder in self.recorders.items():
            events, first = recorder.events, self.nodes[name][0].global_id
            steps[name] = [[] for _ in self.nodes[name]]
            for sender, ms in sorted(zip(events["senders"], events["times"], strict=True)):
                steps[name][sender - first].append(round(ms * 10))
            print(name, [len(each) for each in steps[name]])
        return {"toml": self.toml, "commands": self.commands, "steps": steps}


def plain(value: Any) -> Any:
    return value.tolist() if hasattr(value, "tolist") else value


def train(draw: random.Random, count: int) -> list[float]:
    return [draw.randint(1, 9800) / 10 for _ in range(count)]


def variant(number: int) -> Values:
    return {flag: bool(on) for flag, on in zip(FLAGS, VARIANTS[number], strict=True)}


def glif_network(draw: random.Random) -> Values:
    net = Network()
    for port in range(1, 13):
        net.source(f"in{port}", [train(draw, 50)])

    def drive(target: str, weights: list[float]) -> None:
        for port, weight in enumerate(weights, 1):
            net.connect(
                f"in{port}", target, weight=weight, delay=draw.randint(1, 30) / 10, receptor_type=port
            )

    for number in VARIANTS:
        net.cells(f"glif{number}/current", "glif_psc", [variant(number)], current=400.0)
        net.cells(f"glif{number}/spikes", "glif_psc", [variant(number) | {"tau_syn": TAU_SYN}])
        drive(f"glif{number}/spikes", [231.7, -90.3, 305.1, 120.9])
    bursting = variant(3) | {"asc_decay": [0.2, 0.01], "asc_amps": [700.0, -45.0], "t_ref": 2.0}
    net.cells("bursting", "glif_psc", [bursting], current=330.0)
    adapting = variant(4) | {"th_spike_add": 2.5, "th_spike_decay": 0.004, "voltage_reset_add": 5.0}
    net.cells("adapting", "glif_psc", [adapting], current=480.0)
    # The last port has the time constant of the membrane.
    net.cells("twelve", "glif_psc", [variant(5) | {"tau_syn": [0.5 + i for i in range(11)] + [58.72 / 9.43]}])
    drive("twelve", [round(draw.uniform(-60, 160), 2) for _ in range(12)])
    net.connect("in1", "twelve", weight=-40.0, delay=7.0, receptor_type=12)

    four = {
        "asc_init": [30.0, -80.0, 5.0, 0.0],
        "asc_decay": [0.003, 0.1, 0.03, 0.3],
        "asc_r": [1.0, 0.5, 0.0, 0.9],
    }
    mixed = [variant(number) | {"tau_syn": [1.0 + number, 9.0, 3.0][: 2 + number % 2]} for number in VARIANTS]
    mixed += [
        variant(5)
        | four
        | {"tau_syn": TAU_SYN, "asc_amps": [-5.0, -150.0, -20.0, 90.0], "threshold_spike": 3.0},
        variant(5)
        | {"tau_syn": TAU_SYN, "E_L": -70.0, "V_m": -60.0, "V_reset": -75.0, "V_th": -46.0, "g": 6.0},
    ]
    net.cells("mixed", "glif_psc", mixed, current=250.0)
    drive("mixed", [150.0, -35.5])
    net.connect("mixed", "mixed", weight=12.5, delay=0.1, receptor_type=2)

    net.cells("edited", "glif_psc", [variant(5) | {"tau_syn": [3.0, 7.0]}], current=300.0)
    drive("edited", [140.0, 60.0])
    nest.Simulate(500)
    net.nodes["edited"].set({"tau_syn": [3.0, 12.0], "asc_amps": [-20.0, -198.94], "ASCurrents": [0.0, 50.0]})
    net.commands = ["500:set edited tau_syn_2=12 asc_amps_1=-20 ASCurrents_1=0 ASCurrents_2=50"]
    return net.result()


def parrot_network(draw: random.Random) -> Values:
    net = Network()
    shared = train(draw, 6)
    net.source("in", [train(draw, 10) + shared + shared[:neuron] for neuron in range(4)])
    for name, size in (
        ("first", 4),
        ("second", 4),
        ("collector", 2),
        ("deaf", 4),
        ("plastic", 4),
        ("loop", 1),
    ):
        net.cells(name, "parrot_neuron", [{}] * size)
    net.cells("leaky", "iaf_psc_delta", [{"V_th": -62.0}])
    net.connect("in", "first", "one_to_one", weight=-3.0, delay=0.1)
    net.connect("first", "second", "one_to_one", weight=0.0, delay=0.1, receptor_type=0)
    net.connect("first", "second", weight=5.0, delay=2.0, receptor_type=1)
    net.connect("first", "collector", weight=1e-6, delay=1.3)
    net.connect("second", "collector", weight=1e6, delay=1.2)
    net.connect("first", "deaf", "one_to_one", "stdp_synapse", weight=1.0, delay=1.0, receptor_type=1)
    net.connect("first", "plastic", "one_to_one", "stdp_synapse", weight=0.3, delay=1.0)
    net.connect("second", "plastic", "one_to_one", "tsodyks2_synapse", weight=0.3, delay=0.9)
    net.connect("collector", "leaky", weight=0.45, delay=0.5)
    net.source("kick", [[3.0, 3.0, 11.0]])
    net.connect("kick", "loop", weight=1.0, delay=1.0)
    net.connect("loop", "loop", weight=1.0, delay=40.0)

    # Both ends fire several times in some steps.
    net.connect("first", "collector", "all_to_all", "stdp_synapse", weight=40.0, delay=1.3, receptor_type=1)
    net.toml += "record_weights = true\n"
    result = net.result()
    sources, targets = net.nodes["first"], net.nodes["collector"]
    result["weights"] = [
        [nest.GetConnections(source, target, synapse_model="stdp_synapse").weight for target in targets]
        for source in sources
    ]
    return result


def main() -> None:
    draw = random.Random(1)
    networks = {"glif_psc": glif_network(draw), "parrot_neuron": parrot_network(draw)}
    reference = {"source": f"NEST {nest.__version__}", "duration_ms": DURATION_MS, "networks": networks}
    Path(__file__).with_suffix(".json").write_text(json.dumps(reference, separators=(",", ":")) + "\n")


main()
