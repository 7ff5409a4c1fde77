"""Coding a sound's level with noisy, costly neurons."""

from ._neurons import LevelCoder
from ._task import IntensityCoding

__all__ = ["IntensityCoding", "LevelCoder"]
