"""The microcircuit of Potjans and Diesmann (2014) in NEST, with Poisson drive."""

import numpy as np
from harness import CORTICAL_NEURON, UNIT_WEIGHT_PA, drawn_synapse, drive, nest, parser, run

NAMES = ["L23E", "L23I", "L4E", "L4I", "L5E", "L5I", "L6E", "L6I"]
SIZES = np.array([20683, 5834, 21915, 5479, 4850, 1065, 14395, 2948])
# By target, then source.
PROBABILITIES = np.array(
    [
        [0.1009, 0.1689, 0.0437, 0.0818, 0.0323, 0, 0.0076, 0],
        [0.1346, 0.1371, 0.0316, 0.0515, 0.0755, 0, 0.0042, 0],
        [0.0077, 0.0059, 0.0497, 0.1350, 0.0067, 0.0003, 0.0453, 0],
        [0.0691, 0.0029, 0.0794, 0.1597, 0.0033, 0, 0.1057, 0],
        [0.1004, 0.0622, 0.0505, 0.0057, 0.0831, 0.3726, 0.0204, 0],
        [0.0548, 0.0269, 0.0257, 0.0022, 0.0600, 0.3158, 0.0086, 0],
        [0.0156, 0.0066, 0.0211, 0.0166, 0.0572, 0.0197, 0.0396, 0.2252],
        [0.0364, 0.0010, 0.0034, 0.0005, 0.0277, 0.0080, 0.0658, 0.1443],
    ]
)
EXTERNAL_INDEGREES = [1600, 1500, 2100, 1900, 2000, 1900, 2900, 2100]
INITIAL_MEANS = [-68.28, -63.16, -63.33, -63.45, -63.11, -61.66, -66.72, -61.43]
INITIAL_DEVIATIONS = [5.36, 4.57, 4.74, 4.94, 4.94, 4.55, 5.46, 4.48]


def build(options):
    pairs = np.outer(SIZES, SIZES).astype(float)
    synapses = np.rint(np.log(1 - PROBABILITIES) / np.log((pairs - 1) / pairs) * options.scale).astype(int)
    cells = [nest.Create("iaf_psc_exp", round(size * options.scale), CORTICAL_NEURON) for size in SIZES]
    # This is NEST's leanest synapse. A thread holds under 2^27 of one kind, so inhibition gets a copy.
    kinds = ["static_synapse_hpc", "inhibitory"]
    nest.CopyModel(*kinds)
    for t, target in enumerate(cells):
        target.V_m = nest.random.normal(INITIAL_MEANS[t], INITIAL_DEVIATIONS[t])
        drive(target, 8.0 * EXTERNAL_INDEGREES[t], UNIT_WEIGHT_PA, 1.5)
        for s in np.flatnonzero(synapses[t]):
            weight = UNIT_WEIGHT_PA * (-4 if s % 2 else 2 if (t, s) == (0, 2) else 1)
            synapse = drawn_synapse(weight, 0.1 * abs(weight), 0.75 if s % 2 else 1.5, 0.05)
            rule = {"rule": "fixed_total_number", "N": int(synapses[t, s])}
            nest.Connect(cells[s], target, rule, {"synapse_model": kinds[s % 2], **synapse})
    return dict(zip(NAMES, cells, strict=True))


if __name__ == "__main__":
    run(parser(__doc__).parse_args(), build)
