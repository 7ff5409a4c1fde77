"""Networks, each written for one individual and one stimulus."""

from ._base import AbstractNetwork, Layer, Response
from ._elman import Elman
from ._feed_forward import FeedForward

__all__ = ["AbstractNetwork", "Elman", "FeedForward", "Layer", "Response"]
