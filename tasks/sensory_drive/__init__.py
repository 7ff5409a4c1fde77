"""Colour vision that evolves in a habitat, with the ornaments that it sees."""

from ._eye import Viewer as Viewer
from ._task import SensoryDrive as SensoryDrive
