"""The networks `balanced` and `brunel` in NEST."""

import math
from typing import NamedTuple

from harness import drive, nest, parser, run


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
    cells = nest.Create("iaf_psc_alpha", excitatory + inhibitory, params)
    if options.model == "balanced":
        cells.V_m = nest.random.normal(5.7, 7.2)
    rate_hz = 1e3 * recipe.drive * 20 * 250 / (recipe.weight * math.e * recipe.tau_m * recipe.tau_syn)
    drive(cells, rate_hz, recipe.weight, 1.5)
    populations = {"E": cells[:excitatory], "I": cells[excitatory:]}
    for name, indegree, factor in ("E", recipe.indegree, 1), ("I", recipe.indegree // 4, -5):
        rule = {"rule": "fixed_indegree", "indegree": indegree, "allow_autapses": recipe.autapses}
        synapse = {"synapse_model": "static_synapse_hpc", "weight": factor * recipe.weight, "delay": 1.5}
        nest.Connect(populations[name], cells, rule, synapse)
    return populations


if __name__ == "__main__":
    arguments = parser(__doc__)
    arguments.add_argument("model", choices=RECIPES)
    run(arguments.parse_args(), build)
