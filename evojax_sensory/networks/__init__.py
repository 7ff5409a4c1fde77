"""Networks, each written for one individual and one stimulus."""

from ._base import AbstractNetwork, Layer, Response
from ._circuit import Circuit, CircuitState
from ._closed_loop import Brain, Life, Moment, closed_loop
from ._ctrnn import CTRNN, AbstractWired, ModCTRNN
from ._elman import Elman
from ._feed_forward import FeedForward
from ._hebbian import Hebbian
from ._junction import Junction, Source
from ._kohonen import Kohonen
from ._learning import learn_online
from ._map_genes import MapGenes
from ._map_quality import label_information, magnification_exponent, patches, quantisation_error, topographic_error
from ._maps import AbstractMap, LearningSchedule, first_smallest, on_sphere
from ._plan import Link, Plan
from ._recurrent import Recurrent

__all__ = [
    "CTRNN",
    "AbstractMap",
    "AbstractNetwork",
    "AbstractWired",
    "Brain",
    "Circuit",
    "CircuitState",
    "Elman",
    "FeedForward",
    "Hebbian",
    "Junction",
    "Kohonen",
    "Layer",
    "LearningSchedule",
    "Life",
    "Link",
    "MapGenes",
    "ModCTRNN",
    "Moment",
    "Plan",
    "Recurrent",
    "Response",
    "Source",
    "closed_loop",
    "first_smallest",
    "label_information",
    "learn_online",
    "magnification_exponent",
    "on_sphere",
    "patches",
    "quantisation_error",
    "topographic_error",
]
