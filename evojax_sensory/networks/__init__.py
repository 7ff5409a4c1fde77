"""Networks, each written for one individual and one stimulus."""

from ._base import AbstractNetwork, Layer, Response
from ._circuit import Circuit, CircuitState
from ._closed_loop import Brain, Life, Moment, closed_loop
from ._ctrnn import CTRNN, AbstractWired, ModCTRNN
from ._elman import Elman
from ._feed_forward import FeedForward
from ._plan import Link, Plan

__all__ = [
    "CTRNN",
    "AbstractNetwork",
    "AbstractWired",
    "Brain",
    "Circuit",
    "CircuitState",
    "Elman",
    "FeedForward",
    "Layer",
    "Life",
    "Link",
    "ModCTRNN",
    "Moment",
    "Plan",
    "Response",
    "closed_loop",
]
