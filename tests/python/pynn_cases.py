"""PyNN scripts without noise, which every back end should follow spike for spike.

usage: scripts/python nest tests/python/pynn_cases.py, which writes NEST's results to pynn_cases.json.
"""

import json
from pathlib import Path

import numpy as np

RESULTS = Path(__file__).with_suffix(".json")
DT = 0.1
TRAINS = [[5.0, 12.3, 20.0, 21.0, 22.0, 40.0, 41.5, 70.0], [8.0, 30.0, 31.0, 55.5, 80.0]]


def begin(sim):
    sim.setup(timestep=DT, min_delay=DT, spike_precision="on_grid", verbosity="error")
    return sim.Population(2, sim.SpikeSourceArray(spike_times=TRAINS))


def run_until(sim, ms):
    """PyNN keeps NEST one min_delay ahead of the script's clock, so a change there acts that much later."""
    sim.run_until(ms - DT * sim.__name__.endswith("nest"))


def results(cells):
    segment = cells.get_data().segments[-1]
    found = {each.name: each.magnitude[5::25].T.tolist() for each in segment.analogsignals}
    return {"spikes": [train.magnitude.round(6).tolist() for train in segment.spiketrains], **found}


def cell(name, weights, **parameters):
    def case(sim):
        inputs = begin(sim)
        cells = sim.Population(2, getattr(sim, name)(**parameters))
        for source, weight, receptor in zip(
            (inputs[:1], inputs[1:]), weights, ("excitatory", "inhibitory"), strict=True
        ):
            synapse = sim.StaticSynapse(weight=weight, delay=1.5)
            sim.Projection(source, cells, sim.AllToAllConnector(), synapse, receptor_type=receptor)
        cells.record(cells.celltype.recordable)
        sim.run(100)
        return results(cells)

    return case


def currents(sim):
    begin(sim)
    cells = sim.Population(3, sim.IF_curr_exp(tau_refrac=2))
    cells[0].inject(sim.DCSource(amplitude=1.5, start=10, stop=60))
    cells[1].inject(sim.ACSource(amplitude=1, offset=1, frequency=40, phase=30, start=15, stop=80))
    cells[1:].inject(sim.StepCurrentSource(times=[20, 45, 70], amplitudes=[0.8, -0.3, 1.2]))
    cells.record(["spikes", "v"])
    sim.run(100)
    return results(cells)


def changes_between_runs(sim):
    inputs = begin(sim)
    cells = sim.Population(3, sim.IF_curr_exp(i_offset=0.5, tau_refrac=2))
    synapses = sim.Projection(inputs, cells, sim.AllToAllConnector(), sim.StaticSynapse(weight=0.5, delay=1))
    cells.record(["spikes", "v"])
    run_until(sim, 24)
    cells[1:].set(i_offset=[1.0, 1.4], tau_m=12)
    cells[0].v_rest = -60
    run_until(sim, 35)
    synapses.set(weight=np.array([[0.1, 1, 2], [3, 0, 0.7]]))
    cells.set(tau_syn_I=2)
    run_until(sim, 51)
    cells.initialize(v=[-70, -55, -60])
    sim.run_until(100)
    return results(cells)


def depression(sim):
    inputs = begin(sim)
    cells = sim.Population(2, sim.IF_cond_exp(tau_syn_E=[2, 4]))
    for index, (use, facilitation) in enumerate([(0.5, 0), (0.1, 300)]):
        synapse = sim.TsodyksMarkramSynapse(weight=0.2, delay=1, U=use, tau_rec=80, tau_facil=facilitation)
        sim.Projection(inputs[index : index + 1], cells[index : index + 1], sim.AllToAllConnector(), synapse)
    cells.record(["spikes", "v", "gsyn_exc"])
    sim.run(100)
    return results(cells)


def learning(dependence, receptor="excitatory", **parameters):
    def case(sim):
        inputs = begin(sim)
        cells = sim.Population(2, sim.IF_cond_exp(i_offset=[1.2, 2.0], tau_refrac=2))
        bounds = getattr(sim, dependence)(w_max=0.02)
        bounds.parameter_space.update(**parameters)  # the constructor of PyNN's NEST back end drops them
        synapse = sim.STDPMechanism(
            sim.SpikePairRule(tau_plus=15, tau_minus=25, A_plus=0.1, A_minus=0.12),
            bounds,
            weight=0.01,
            delay=1,
        )
        synapses = sim.Projection(inputs, cells, sim.AllToAllConnector(), synapse, receptor_type=receptor)
        cells.record(["spikes", "v"])
        sim.run(100)
        return {**results(cells), "weights": synapses.get("weight", format="array").tolist()}

    return case


LEAKY = {"i_offset": [0.6, 1.1], "tau_refrac": 1.5, "cm": 0.8, "tau_m": 17, "v_reset": -68}
SYNAPTIC = {"tau_syn_E": 2.0, "tau_syn_I": 4.0}
ADAPTIVE = {"i_offset": [0.5, 0.9], "a": 3, "b": 0.05, "tau_w": 60, **SYNAPTIC}
CASES = {
    "IF_curr_exp": cell("IF_curr_exp", (1.5, -0.7), **LEAKY, **SYNAPTIC),
    "IF_curr_alpha": cell("IF_curr_alpha", (0.7, -0.3), **LEAKY, **SYNAPTIC),
    "IF_curr_delta": cell("IF_curr_delta", (3.0, -2.0), **LEAKY),
    "IF_cond_exp": cell("IF_cond_exp", (0.03, 0.05), **LEAKY, **SYNAPTIC, e_rev_I=-75),
    "IF_cond_alpha": cell("IF_cond_alpha", (0.015, 0.02), **LEAKY, **SYNAPTIC, e_rev_E=5),
    "IF_facets_hardware1": cell("IF_facets_hardware1", (0.006, 0.004), g_leak=[30, 40]),
    "EIF_cond_exp_isfa_ista": cell("EIF_cond_exp_isfa_ista", (0.02, 0.03), **ADAPTIVE),
    "EIF_cond_alpha_isfa_ista": cell("EIF_cond_alpha_isfa_ista", (0.01, 0.015), **ADAPTIVE),
    "Izhikevich": cell("Izhikevich", (6.0, -3.0), i_offset=[0.004, 0.012], d=6),
    "currents": currents,
    "changes_between_runs": changes_between_runs,
    "depression": depression,
    "additive": learning("AdditiveWeightDependence"),
    "multiplicative": learning("MultiplicativeWeightDependence"),
    "mixed": learning("AdditivePotentiationMultiplicativeDepression"),
    "gutig": learning("GutigWeightDependence", mu_plus=0.3, mu_minus=0.6),
    "inhibitory_learning": learning("AdditiveWeightDependence", "inhibitory"),
}


def short(values):
    return [short(each) for each in values] if isinstance(values, list) else float(f"{values:.8g}")


if __name__ == "__main__":
    import pyNN.nest

    # PyNN 0.13.0 forgets that this cell's variable has another name in NEST.
    for name in ("variable_map", "scale_factors"):
        setattr(pyNN.nest.IF_curr_delta, name, getattr(pyNN.nest.IF_curr_exp, name))

    lines = [
        f"{json.dumps(name)}: "
        + json.dumps({key: short(values) for key, values in sorted(case(pyNN.nest).items())})
        for name, case in CASES.items()
    ]
    RESULTS.write_text("{\n" + ",\n".join(lines) + "\n}\n")
