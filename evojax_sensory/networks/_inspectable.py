"""What a network must offer for people to look inside it."""

import abc
from collections.abc import Collection, Sequence
from typing import NamedTuple

import equinox as eqx
from jaxtyping import Array, Float

from ._links import Link

INPUT = "input"
"""The layer of the units that only pass the stimulus on."""
OUTPUT = "output"


class Unit(NamedTuple):
    """An input or a neuron, with its real values."""

    name: str
    layer: str  # "input", "output", or what the network calls a layer between them
    bias: float | None = None  # None if it has none
    time: float | None = None  # its time constant in steps, if it has one
    clamp: float | None = None  # the activity at which it is held, if it is


class Recording(eqx.Module):
    """The activity of units, and the weight of links that change, after each step."""

    names: tuple[str, ...] = eqx.field(static=True)
    values: Float[Array, "steps names"]


class AbstractInspectable(eqx.Module):
    """A network whose units and links have names.

    `record`, `lesion`, `clamp` and `edit` check what they are given, and then call the private methods.
    """

    @abc.abstractmethod
    def units(self) -> list[Unit]:
        """Every unit that is present: the inputs first, and the outputs last."""

    @abc.abstractmethod
    def links(self) -> list[Link]:
        """Every link that is present, with its real weight."""

    @abc.abstractmethod
    def _recording(self, stimulus: Float[Array, "steps inputs"]) -> Recording:
        """It may also hold parts that are absent."""

    @abc.abstractmethod
    def _without(self, names: Collection[str]) -> "AbstractInspectable":
        """The network without these units and links. Its form does not depend on which they are."""

    @abc.abstractmethod
    def _with(self, units: Sequence[Unit], links: Sequence[Link]) -> "AbstractInspectable":
        """The network with these parts in place of their namesakes. A link without a name is added."""

    @abc.abstractmethod
    def _first_activity(self, unit: Unit) -> float:
        """With which a free unit begins a trial."""


def numbered(letter: str, count: int, first: int = 1) -> list[str]:
    return [f"{letter}{number}" for number in range(first, first + count)]


def link_name(source: str, target: str) -> str:
    """For a network in which one link at most joins two units."""
    return f"{source}->{target}"


def links_of_matrix(
    weights: Float[Array, "targets sources"], sources: Sequence[str], targets: Sequence[str]
) -> list[Link]:
    """A weight of zero is no link."""
    links = []
    for target, row in zip(targets, weights.tolist(), strict=True):
        for source, weight in zip(sources, row, strict=True):
            if weight != 0:
                links.append(Link(source, target, weight, name=link_name(source, target)))
    return links
