"""PyNN's standard synapses, and what each is in the engine's names and units."""

from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np
from pyNN.standardmodels import synapses

from spikehelm.pynn import simulator
from spikehelm.pynn.unsupported import Unsupported
from spikehelm.pynn.values import Value, same_names

__all__ = [
    "AdditivePotentiationMultiplicativeDepression",
    "AdditiveWeightDependence",
    "GutigWeightDependence",
    "MultiplicativeWeightDependence",
    "STDPMechanism",
    "SpikePairRule",
    "StaticSynapse",
    "TsodyksMarkramSynapse",
]

# The engine knows depression as a multiple of potentiation, and allows no larger one.
LARGEST_RATIO = 1e9


class Synapse:
    model: ClassVar[str]
    learns: ClassVar[bool] = False

    def _get_minimum_delay(self) -> float:
        return simulator.state.default_delay

    def check(self, values: Mapping[str, Any]) -> None:
        """Raises Unsupported for values that the engine's model cannot have."""

    def to_engine(
        self, values: Mapping[str, Value], weight_factor: float, tau_syn: Value | None
    ) -> dict[str, Value]:
        return {}


class StaticSynapse(Synapse, synapses.StaticSynapse):
    model = "static_synapse"
    translations = same_names("weight", "delay")


class TsodyksMarkramSynapse(Synapse, synapses.TsodyksMarkramSynapse):
    model = "tsodyks_synapse"
    translations = same_names(*synapses.TsodyksMarkramSynapse.default_parameters)

    def to_engine(
        self, values: Mapping[str, Value], weight_factor: float, tau_syn: Value | None
    ) -> dict[str, Value]:
        if tau_syn is None:
            raise Unsupported("a TsodyksMarkramSynapse needs a target with a synaptic time constant")
        return {
            "U": values["U"],
            "tau_rec": values["tau_rec"],
            "tau_fac": values["tau_facil"],
            "tau_psc": tau_syn,
        }


class STDPMechanism(Synapse, synapses.STDPMechanism):
    model = "stdp_synapse"
    learns = True

    def _build_translations(self) -> None:
        if not isinstance(self.timing_dependence, SpikePairRule) or self.voltage_dependence is not None:
            raise Unsupported(
                "an STDPMechanism needs this back end's SpikePairRule, and no voltage dependence"
            )
        if not isinstance(self.weight_dependence, WeightDependence):
            raise Unsupported("an STDPMechanism needs one of this back end's weight dependences")
        self.translations = same_names(*self.get_parameter_names())

    def check(self, values: Mapping[str, Any]) -> None:
        if np.any(values["w_min"] != 0):
            raise Unsupported("the weights of an STDPMechanism lie between 0 and w_max, so w_min must be 0")
        if np.any(values["dendritic_delay_fraction"] != 1):
            raise Unsupported("a delay is wholly dendritic, so dendritic_delay_fraction must be 1")

    def to_engine(
        self, values: Mapping[str, Value], weight_factor: float, tau_syn: Value | None
    ) -> dict[str, Value]:
        rise: Any = np.where(values["A_plus"] == 0, values["A_minus"] / LARGEST_RATIO, values["A_plus"])
        ratio = np.minimum(
            values["A_minus"] / np.where(rise == 0, 1, rise),
            np.where(values["A_plus"] == 0, LARGEST_RATIO, np.inf),
        )
        mu_plus, mu_minus = self.weight_dependence.exponents or (values["mu_plus"], values["mu_minus"])
        return {
            "tau_plus": values["tau_plus"],
            "lambda": rise,
            "alpha": ratio,
            "mu_plus": mu_plus,
            "mu_minus": mu_minus,
            "Wmax": values["w_max"] * weight_factor,
        }


class SpikePairRule(synapses.SpikePairRule):
    translations = same_names(*synapses.SpikePairRule.default_parameters)


class WeightDependence:
    exponents: ClassVar[tuple[float, float] | None]  # of potentiation and of depression
    translations = same_names("w_min", "w_max")


class AdditiveWeightDependence(WeightDependence, synapses.AdditiveWeightDependence):
    exponents = (0.0, 0.0)


class MultiplicativeWeightDependence(WeightDependence, synapses.MultiplicativeWeightDependence):
    exponents = (1.0, 1.0)


class AdditivePotentiationMultiplicativeDepression(
    WeightDependence, synapses.AdditivePotentiationMultiplicativeDepression
):
    exponents = (0.0, 1.0)


class GutigWeightDependence(WeightDependence, synapses.GutigWeightDependence):
    exponents = None
    translations = same_names(*synapses.GutigWeightDependence.default_parameters)
