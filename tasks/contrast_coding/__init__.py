"""Identifying contrast from a few noisy neurons of the visual cortex."""

from ._task import ContrastCoding as ContrastCoding
