"""Spikehelm's PyNN back end, under the name by which PyNN's scripts look for one."""

from spikehelm.pynn import *  # noqa: F403
from spikehelm.pynn import __all__ as __all__
