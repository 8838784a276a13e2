"""PyNN's standard models that Spikehelm lacks. Each raises an error as soon as it is used."""

from typing import Any

from pyNN.errors import NoModelAvailableError


class Unsupported(NoModelAvailableError, NotImplementedError):
    """PyNN's back ends raise either of these for what they cannot do."""


def lacking(name: str, reason: str) -> type:
    def refuse(*_: Any, **__: Any) -> None:
        raise Unsupported(f"Spikehelm has no {name}: {reason}")

    return type(name, (), {"__new__": refuse})


_NO_NEURON = "it has no such neuron, and list_standard_models() names those that it has"
_NO_RECEPTORS = "its neurons are not put together from parts; use a cell type such as IF_cond_exp"
_NO_CHANCE = "its synapses transmit every spike"

HH_cond_exp = lacking("HH_cond_exp", _NO_NEURON)
IF_cond_exp_gsfa_grr = lacking("IF_cond_exp_gsfa_grr", _NO_NEURON)
GIF_cond_exp = lacking("GIF_cond_exp", _NO_NEURON)
SpikeSourceInhGamma = lacking(
    "SpikeSourceInhGamma", "set() the parameters of a SpikeSourceGamma between runs instead"
)
MultiCompartmentNeuron = lacking("MultiCompartmentNeuron", "its neurons are points")
PointNeuron = lacking("PointNeuron", _NO_RECEPTORS)
LIF = lacking("LIF", _NO_RECEPTORS)
AdExp = lacking("AdExp", _NO_RECEPTORS)
AlphaPSR = lacking("AlphaPSR", _NO_RECEPTORS)
BetaPSR = lacking("BetaPSR", _NO_RECEPTORS)
ExpPSR = lacking("ExpPSR", _NO_RECEPTORS)
CondAlphaPostSynapticResponse = lacking("CondAlphaPostSynapticResponse", _NO_RECEPTORS)
CondBetaPostSynapticResponse = lacking("CondBetaPostSynapticResponse", _NO_RECEPTORS)
CondExpPostSynapticResponse = lacking("CondExpPostSynapticResponse", _NO_RECEPTORS)
CurrExpPostSynapticResponse = lacking("CurrExpPostSynapticResponse", _NO_RECEPTORS)
SimpleStochasticSynapse = lacking("SimpleStochasticSynapse", _NO_CHANCE)
StochasticTsodyksMarkramSynapse = lacking("StochasticTsodyksMarkramSynapse", _NO_CHANCE)
MultiQuantalSynapse = lacking("MultiQuantalSynapse", _NO_CHANCE)
ElectricalSynapse = lacking("ElectricalSynapse", "its neurons exchange only spikes")
Vogels2011Rule = lacking("Vogels2011Rule", "its synapses learn by SpikePairRule")

__all__ = [
    name
    for name, value in list(globals().items())
    if isinstance(value, type) and name not in ("Any", "NoModelAvailableError")
]
