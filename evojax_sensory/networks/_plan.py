"""What a wired network may be: its parts by name, its symmetry, and what its genes mean."""

import dataclasses
import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Float, Shaped

from ..errors import InputError, unknown_name

_SILENT = 0.2  # a weight's gene means exactly zero within ± this


class Link(NamedTuple):
    """`target` is a neuron, or another link by its name: W1, W2, …, or with a mirror W1_L, W1_R, …."""

    source: str
    target: str
    weight: float  # at rest
    time: float = 0.0  # in steps; as short as it can be, if less
    name: str = ""


@dataclasses.dataclass(frozen=True)
class Plan:
    """Real genes lie within ±1, and stand for weights and times on log scales.

    Attributes:
        sensors, motors: their names. Links start from sensors and interneurons.
        links: the most that there can be.
        mirror: genes describe one side, and the other is its image. Names that differ only in ending in _L or _R
            are each other's, and the rest their own. Interneurons and links then come in pairs.
        weights: the sizes that a weight can have, if it is not zero.
        neuron_times, link_times: the ranges of time constants, in steps.
    """

    sensors: tuple[str, ...]
    motors: tuple[str, ...]
    interneurons: int = 0
    links: int = 12
    mirror: bool = False
    weights: tuple[float, float] = (0.1, 100.0)
    neuron_times: tuple[float, float] = (0.1, 100.0)
    link_times: tuple[float, float] = (0.1, 1e4)
    largest_bias: float = 5.0

    def __post_init__(self) -> None:
        object.__setattr__(self, "sensors", tuple(self.sensors))
        object.__setattr__(self, "motors", tuple(self.motors))
        if not (self.sensors and self.motors and self.links > 0 and self.interneurons >= 0):
            raise InputError("A plan needs at least one sensor, one motor and one link.")
        if self.mirror and (self.links % 2 or self.interneurons % 2):
            raise InputError(
                f"With a mirror, links ({self.links}) and interneurons ({self.interneurons}) must be even."
            )
        if len(set(names := self.sensors + self.targets(True))) < len(names):
            raise InputError(f"Every part of a plan needs its own name, but they are {', '.join(names)}.")
        for group in (self.sensors, self.motors):
            for name in (name for name in group if self._twin(name) not in group):
                raise InputError(f"With a mirror, {name} needs its twin, {self._twin(name)}.")
        if not all(0 < low < high < math.inf for low, high in (self.weights, self.neuron_times, self.link_times)):
            raise InputError("A plan's ranges of weights and times must be positive and finite, the lower end first.")

    @property
    def neurons(self) -> tuple[str, ...]:
        return self.motors + self._numbered("N", self.interneurons)

    @property
    def sources(self) -> tuple[str, ...]:
        return self.sensors + self.neurons[len(self.motors) :]

    @property
    def link_names(self) -> tuple[str, ...]:
        return self._numbered("W", self.links)

    def targets(self, modulating: bool) -> tuple[str, ...]:
        return self.neurons + self.link_names * modulating

    @property
    def link_genes(self) -> int:
        return self.links // (1 + self.mirror)

    @property
    def distinct_neurons(self) -> list[str]:
        return [name for name in self.neurons if name <= self._twin(name)]

    @property
    def gene_of_neuron(self) -> list[int]:
        return [self.distinct_neurons.index(min(name, self._twin(name))) for name in self.neurons]

    @property
    def source_twins(self) -> list[int]:
        return [self.sources.index(self._twin(name)) for name in self.sources]

    @property
    def target_twins(self) -> list[int]:
        return [self.targets(True).index(self._twin(name)) for name in self.targets(True)]

    def both_sides(
        self, rows: Shaped[Array, "genes ..."], twins: Sequence[int] | None = None
    ) -> Shaped[Array, "links ..."]:
        """A row for each link. The other side's have their columns exchanged for their `twins`."""
        return jnp.concatenate([rows, rows if twins is None else rows[:, np.array(twins)]]) if self.mirror else rows

    def weight_of(self, genes: Float[Array, " links"]) -> Float[Array, " links"]:
        size = (jnp.abs(genes) - _SILENT) / (1 - _SILENT)
        return jnp.where(size >= 0, jnp.sign(genes) * _on_log_scale(size, self.weights), 0)

    def neuron_time_of(self, genes: Float[Array, " neurons"]) -> Float[Array, " neurons"]:
        return _on_log_scale((genes + 1) / 2, self.neuron_times)

    def link_time_of(self, genes: Float[Array, " links"]) -> Float[Array, " links"]:
        return _on_log_scale((genes + 1) / 2, self.link_times)

    def links_of(self, genes: Mapping[str, Any], modulating: bool) -> list[Link]:
        weights = np.asarray(self.weight_of(genes["weight"]))
        times = np.asarray(self.link_time_of(genes["link_time"])) if modulating else np.zeros(self.link_genes)
        ends = np.take(self.sources, genes["source"]), np.take(self.targets(modulating), genes["target"])
        rows = zip(*(column.tolist() for column in (*ends, weights, times)), self.link_names, strict=False)
        own = [Link(*row) for row, present in zip(rows, genes["present"], strict=True) if present]
        twins = [Link(self._twin(x.source), self._twin(x.target), x.weight, x.time, self._twin(x.name)) for x in own]
        return own + twins * self.mirror

    def genes_for(self, links: Sequence[Link], biases: Mapping[str, float], modulating: bool) -> dict[str, Any]:
        if len(links) > self.link_genes:
            raise InputError(
                f"The plan has room for {self.link_genes} links{' a side' * self.mirror}, not {len(links)}."
            )
        rows = np.zeros((5, self.link_genes))
        for place, link in enumerate(links):
            ends = _place(link.source, self.sources), _place(link.target, self.targets(modulating))
            weight = link.weight and math.copysign(
                _SILENT + (1 - _SILENT) * _share(abs(link.weight), self.weights), link.weight
            )
            rows[:, place] = *ends, 1, weight, 2 * _share(max(link.time, self.link_times[0]), self.link_times) - 1
        bias = np.zeros(len(self.distinct_neurons))
        for name, value in biases.items():
            bias[self.gene_of_neuron[_place(name, self.neurons)]] = value / self.largest_bias
        names = "source", "target", "present", "weight", "link_time"
        return dict(zip(names, rows, strict=True)) | {"bias": bias, "time": -np.ones_like(bias)}

    def _twin(self, name: str) -> str:
        other = {"_L": "_R", "_R": "_L"}.get(name[-2:])
        return name[:-2] + other if self.mirror and other else name

    def _numbered(self, letter: str, count: int) -> tuple[str, ...]:
        sides = ("_L", "_R") if self.mirror else ("",)
        return tuple(f"{letter}{number + 1}{side}" for side in sides for number in range(count // len(sides)))


def _on_log_scale(share: Float[Array, " n"], ends: tuple[float, float]) -> Float[Array, " n"]:
    return ends[0] * jnp.exp(share * math.log(ends[1] / ends[0]))


def _share(value: float, ends: tuple[float, float]) -> float:
    if not ends[0] <= value <= ends[1]:
        raise InputError(f"{value:g} lies outside the plan's range, {ends[0]:g} to {ends[1]:g}. Widen that.")
    return math.log(value / ends[0]) / math.log(ends[1] / ends[0]) + 1e-7  # so that rounding stays inside it


def _place(name: str, names: Sequence[str]) -> int:
    if name not in names:
        raise unknown_name("part of the network called", name, names)
    return names.index(name)
