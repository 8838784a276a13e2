"""The networks `balanced` and `brunel` in NEST."""

import math
from typing import NamedTuple

from harness import drive, nest, parser, run, weight_statistics

PLASTIC = "stdp_pl_synapse_hom_hpc"


class Recipe(NamedTuple):
    neurons: int  # excitatory, as is the in-degree; the inhibitory ones are a quarter of each
    indegree: int
    autapses: bool
    tau_m: float
    tau_syn: float
    t_ref: float
    weight: float
    drive: float  # in multiples of the input that would just reach the threshold


RECIPES = {
    "balanced": Recipe(9000, 9000, False, 10.0, 0.32582722403722841, 0.5, 45.609600316540956, 1.685),
    "brunel": Recipe(10000, 1000, True, 20.0, 0.5, 2.0, 20.68015524367846, 2.0),
}


def build(options):
    recipe = RECIPES[options.model]
    excitatory, inhibitory = (round(recipe.neurons * share * options.scale) for share in (1, 0.25))
    params = {"C_m": 250.0, "E_L": 0.0, "V_reset": 0.0, "V_th": 20.0, "V_m": 0.0}
    params |= {"tau_m": recipe.tau_m, "t_ref": recipe.t_ref}
    params |= {"tau_syn_ex": recipe.tau_syn, "tau_syn_in": recipe.tau_syn}
    if options.plastic:
        params["tau_minus"] = 30.0
    cells = nest.Create("iaf_psc_alpha", excitatory + inhibitory, params)
    if options.model == "balanced":
        cells.V_m = nest.random.normal(5.7, 7.2)
    rate_hz = 1e3 * recipe.drive * 20 * 250 / (recipe.weight * math.e * recipe.tau_m * recipe.tau_syn)
    drive(cells, rate_hz, recipe.weight, 1.5)
    populations = {"E": cells[:excitatory], "I": cells[excitatory:]}
    for name, indegree, factor in ("E", recipe.indegree, 1), ("I", recipe.indegree // 4, -5):
        rule = {"rule": "fixed_indegree", "indegree": indegree, "allow_autapses": recipe.autapses}
        synapse = {"synapse_model": "static_synapse_hpc", "weight": factor * recipe.weight, "delay": 1.5}
        targets = cells
        if options.plastic and name == "E":
            nest.SetDefaults(PLASTIC, {"alpha": 0.0513, "lambda": 0.1, "mu": 0.4, "tau_plus": 15.0})
            nest.Connect(populations["E"], populations["E"], rule, synapse | {"synapse_model": PLASTIC})
            targets = populations["I"]
        nest.Connect(populations[name], targets, rule, synapse)
    return populations


def sampled_weights(populations):
    """The synapses onto every 90th neuron, since NEST is slow to list them."""
    synapses = nest.GetConnections(target=populations["E"][::90], synapse_model=PLASTIC)
    return {"weights": weight_statistics(synapses.get("weight"))}


if __name__ == "__main__":
    arguments = parser(__doc__)
    arguments.add_argument("model", choices=RECIPES)
    arguments.add_argument("--plastic", action="store_true")
    arguments.add_argument("--weights", action="store_true", help="add the statistics of the plastic weights")
    chosen = arguments.parse_args()
    run(chosen, build, sampled_weights if chosen.weights else None)
