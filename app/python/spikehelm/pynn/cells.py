"""PyNN's standard cells, and what each is in the engine's names and units."""

from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np
from pyNN.errors import InvalidParameterValueError
from pyNN.standardmodels import cells

from spikehelm.pynn.values import THOUSAND, Value, same_names

# PyNN's name, and the engine's with the factor that leads to it.
Names = Mapping[str, tuple[str, float]]

LEAKY: Names = {
    "v_rest": ("E_L", 1),
    "v_reset": ("V_reset", 1),
    "v_thresh": ("V_th", 1),
    "cm": ("C_m", THOUSAND),
    "tau_m": ("tau_m", 1),
    "tau_refrac": ("t_ref", 1),
    "i_offset": ("I_e", THOUSAND),
}
SYNAPTIC: Names = {"tau_syn_E": ("tau_syn_ex", 1), "tau_syn_I": ("tau_syn_in", 1)}
REVERSAL: Names = {"e_rev_E": ("E_ex", 1), "e_rev_I": ("E_in", 1)}
ADAPTIVE: Names = {
    "v_spike": ("V_peak", 1),
    "delta_T": ("Delta_T", 1),
    "a": ("a", 1),
    "b": ("b", THOUSAND),
    "tau_w": ("tau_w", 1),
}

POTENTIAL: Names = {"v": ("V_m", 1)}
CURRENTS: Names = {"isyn_exc": ("I_syn_ex", THOUSAND), "isyn_inh": ("I_syn_in", THOUSAND)}
CONDUCTANCES: Names = {"gsyn_exc": ("g_ex", THOUSAND), "gsyn_inh": ("g_in", THOUSAND)}


class Cell:
    default_parameters: ClassVar[dict[str, Any]]
    native_parameters: Any  # PyNN's cell type gives it
    translations: ClassVar[dict[str, dict[str, str]]]

    def __init_subclass__(cls) -> None:
        cls.translations = same_names(*getattr(cls, "default_parameters", ()))


class Neuron(Cell):
    neuron: ClassVar[str]
    parameters: ClassVar[Names]
    variables: ClassVar[Names]
    weight_factor: ClassVar[float] = THOUSAND  # 1 for weights in mV

    @classmethod
    def to_engine(cls, values: Mapping[str, Value]) -> dict[str, Value]:
        return {name: values[own] * factor for own, (name, factor) in cls.parameters.items()}


class ConductanceNeuron(Neuron):
    parameters: ClassVar[Names] = {**LEAKY, **SYNAPTIC, **REVERSAL}
    variables: ClassVar[Names] = {**POTENTIAL, **CONDUCTANCES}

    @classmethod
    def to_engine(cls, values: Mapping[str, Value]) -> dict[str, Value]:
        params = super().to_engine(values)
        tau_m = params.pop("tau_m")
        if not np.all(tau_m > 0):
            raise InvalidParameterValueError("tau_m must be above 0")
        params["g_L"] = params["C_m"] / tau_m
        return params


class AdaptiveNeuron(ConductanceNeuron):
    parameters: ClassVar[Names] = {**ConductanceNeuron.parameters, **ADAPTIVE}
    variables: ClassVar[Names] = {**ConductanceNeuron.variables, "w": ("w", THOUSAND)}


class CurrentNeuron(Neuron):
    parameters: ClassVar[Names] = {**LEAKY, **SYNAPTIC}
    variables: ClassVar[Names] = {**POTENTIAL, **CURRENTS}

    @classmethod
    def to_engine(cls, values: Mapping[str, Value]) -> dict[str, Value]:
        # With equal time constants the engine would keep only the sum of the two currents, and a script
        # may yet set either. A difference in the last bit keeps them apart, and is lost in later rounding.
        params = super().to_engine(values)
        if np.all(params["tau_syn_in"] == params["tau_syn_ex"]):
            params["tau_syn_in"] = np.nextafter(params["tau_syn_in"], np.inf)
        return params


class IF_curr_exp(CurrentNeuron, cells.IF_curr_exp):
    neuron = "iaf_psc_exp"


class IF_curr_alpha(CurrentNeuron, cells.IF_curr_alpha):
    neuron = "iaf_psc_alpha"


class IF_curr_delta(Neuron, cells.IF_curr_delta):
    neuron = "iaf_psc_delta"
    parameters = LEAKY
    variables = POTENTIAL
    weight_factor = 1.0


class IF_cond_exp(ConductanceNeuron, cells.IF_cond_exp):
    neuron = "iaf_cond_exp"


class IF_cond_alpha(ConductanceNeuron, cells.IF_cond_alpha):
    neuron = "iaf_cond_alpha"


class IF_facets_hardware1(Neuron, cells.IF_facets_hardware1):
    neuron = "iaf_cond_exp"
    parameters: ClassVar[Names] = {
        **{name: LEAKY[name] for name in ("v_rest", "v_reset", "v_thresh")},
        **SYNAPTIC,
        "e_rev_I": ("E_in", 1),
        "g_leak": ("g_L", 1),
    }
    variables = ConductanceNeuron.variables

    @classmethod
    def to_engine(cls, values: Mapping[str, Value]) -> dict[str, Value]:
        return {
            **super().to_engine(values),
            "C_m": 200.0,
            "t_ref": 1.0,
            "E_ex": 0.0,
        }  # the hardware fixes these


class EIF_cond_exp_isfa_ista(AdaptiveNeuron, cells.EIF_cond_exp_isfa_ista):
    neuron = "aeif_cond_exp"


class EIF_cond_alpha_isfa_ista(AdaptiveNeuron, cells.EIF_cond_alpha_isfa_ista):
    neuron = "aeif_cond_alpha"


class Izhikevich(Neuron, cells.Izhikevich):
    neuron = "izhikevich"
    parameters: ClassVar[Names] = {**{name: (name, 1) for name in "abcd"}, "i_offset": ("I_e", THOUSAND)}
    variables: ClassVar[Names] = {**POTENTIAL, "u": ("U_m", 1)}
    weight_factor = 1.0


class SpikeSourceArray(Cell, cells.SpikeSourceArray):
    pass


class SpikeSourcePoisson(Cell, cells.SpikeSourcePoisson):
    pass


class SpikeSourcePoissonRefractory(Cell, cells.SpikeSourcePoissonRefractory):
    pass


class SpikeSourceGamma(Cell, cells.SpikeSourceGamma):
    def get_schema(self) -> dict[str, type]:
        return dict.fromkeys(self.default_parameters, float)  # the order need not be whole


__all__ = [
    "EIF_cond_alpha_isfa_ista",
    "EIF_cond_exp_isfa_ista",
    "IF_cond_alpha",
    "IF_cond_exp",
    "IF_curr_alpha",
    "IF_curr_delta",
    "IF_curr_exp",
    "IF_facets_hardware1",
    "Izhikevich",
    "SpikeSourceArray",
    "SpikeSourceGamma",
    "SpikeSourcePoisson",
    "SpikeSourcePoissonRefractory",
    "list_standard_models",
]


def list_standard_models() -> list[str]:
    return [name for name in __all__ if name != "list_standard_models"]
