"""An ant that finds its way home, after Vickerstaff and Di Paolo."""

from ._published import published_network as published_network
from ._task import PathIntegration as PathIntegration
