"""Coding a sound's level with noisy, costly neurons."""

from ._neurons import LevelCoder as LevelCoder
from ._task import IntensityCoding as IntensityCoding
