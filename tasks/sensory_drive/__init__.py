"""Colour vision that evolves in a habitat, with the ornaments that it sees."""

from ._eye import Viewer
from ._task import SensoryDrive

__all__ = ["SensoryDrive", "Viewer"]
