"""A small retina that tells signals apart, after Enquist and Arak."""

from ._signals import bird
from ._task import Retina

__all__ = ["Retina", "bird"]
