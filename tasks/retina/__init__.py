"""A small retina that tells signals apart, after Enquist and Arak."""

from ._birds import bird as bird
from ._task import Retina as Retina
