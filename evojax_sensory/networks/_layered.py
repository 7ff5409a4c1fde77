"""The names of a layered network's parts, and operations on them."""

import abc
import dataclasses
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple, Self

import equinox as eqx
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Float

from ..errors import InputError
from ._base import AbstractNetwork
from ._hold import Hold
from ._inspectable import INPUT, AbstractInspectable, Recording, Unit, link_name, links_of_matrix, numbered
from ._layer import AbstractLayer, OperatedLayer
from ._links import Link


class Tier(NamedTuple):
    """A layer, and what it and its units are called."""

    name: str
    letter: str
    layer: AbstractLayer


class Projection(NamedTuple):
    """The weights from one tier, or from the inputs, onto another."""

    source: str
    target: str
    weight: Float[Array, "targets sources"]


class AbstractLayered(AbstractNetwork, AbstractInspectable):
    """A network of layers. Its inputs are I1, I2, …, its outputs O1, O2, …, and a link has a name such as "I2->H1"."""

    @abc.abstractmethod
    def _tiers(self) -> list[Tier]:
        """The first takes the stimulus, and the last is the output."""

    @abc.abstractmethod
    def _projections(self) -> list[Projection]:
        """Every matrix of weights, as it is stored."""

    @abc.abstractmethod
    def _activities(self, stimulus: Float[Array, "steps inputs"]) -> list[Float[Array, "steps _"]]:
        """What each tier emits at each step."""

    def units(self) -> list[Unit]:
        names = self._names()
        clamps = self._first_layer.operable().input_hold.values()
        units = [Unit(name, INPUT, clamp=clamp) for name, clamp in zip(names[INPUT], clamps, strict=True)]
        for tier in self._tiers():
            layer = tier.layer.operable()
            biases = layer.bias.tolist()
            clamps = layer.unit_hold.values()
            for index in np.flatnonzero(layer.present):
                units.append(Unit(names[tier.name][index], tier.name, biases[index], clamp=clamps[index]))
        return units

    def links(self) -> list[Link]:
        names = self._names()
        layers = {tier.name: tier.layer for tier in self._tiers()}
        links = []
        for source, target, weight in self._projections():
            of_present = layers[target].links(weight, layers.get(source))
            links += links_of_matrix(of_present, names[source], names[target])
        return links

    def _recording(self, stimulus: Float[Array, "steps inputs"]) -> Recording:
        names = tuple(name for of_tier in self._names().values() for name in of_tier)
        activities = [self._first_layer.received(stimulus), *self._activities(stimulus)]
        return Recording(names, jnp.concatenate(activities, axis=1))

    def _without(self, names: Collection[str]) -> Self:
        """An input cannot leave the stimulus, so it loses its links and is held at zero."""
        names_by_tier = self._names()
        lost_inputs = [name for name in names_by_tier[INPUT] if name in names]
        first_tier = names_by_tier[self._tiers()[0].name]
        cut = [link_name(source, target) for source in lost_inputs for target in first_tier]
        network = self._with_weights(dict.fromkeys([*names, *cut], 0.0))
        network = network._with_units([Unit(name, INPUT, clamp=0.0) for name in lost_inputs])

        layers = []
        for tier in network._tiers():
            layer = tier.layer.operable()
            is_kept = np.array([name not in names for name in names_by_tier[tier.name]])
            layers.append(dataclasses.replace(layer, present=layer.present & is_kept))
        return network._with_layers(layers)

    def _with(self, units: Sequence[Unit], links: Sequence[Link]) -> Self:
        self._require_room_for([link for link in links if not link.name])
        weights = {link_name(link.source, link.target): link.weight for link in links}
        return self._with_weights(weights)._with_units(units)

    def _first_activity(self, unit: Unit) -> float:
        return 0.0

    @property
    def _first_layer(self) -> AbstractLayer:
        return self._tiers()[0].layer

    def _names(self) -> dict[str, list[str]]:
        """Of every unit, present or not, by tier. Tiers that share a letter go on counting from one another."""
        names = {INPUT: numbered("I", self._first_layer.weight.shape[1])}
        counted: dict[str, int] = {}
        for name, letter, layer in self._tiers():
            before = counted.get(letter, 0)
            names[name] = numbered(letter, len(layer.bias), first=before + 1)
            counted[letter] = before + len(layer.bias)
        return names

    def _require_room_for(self, new_links: Sequence[Link]) -> None:
        if not new_links:
            return
        tier_of = {unit.name: unit.layer for unit in self.units()}
        joined = [(projection.source, projection.target) for projection in self._projections()]
        existing = {link.name for link in self.links()}
        for link in new_links:
            name = link_name(link.source, link.target)
            if (tier_of.get(link.source), tier_of.get(link.target)) not in joined:
                allowed = ", ".join(f"{source} to {target}" for source, target in joined)
                raise InputError(f"{name} cannot be added. This network's links go from {allowed}.")
            if name in existing:
                raise InputError(f"{name} is already a link. To change it, name it in `weights`.")
            existing.add(name)

    def _with_weights(self, weights: Mapping[str, float]) -> Self:
        """`weights` are by the names of links. Other names are passed over."""
        names = self._names()
        changes = [(*name.split("->"), weight) for name, weight in weights.items() if "->" in name]
        matrices = []
        for projection in self._projections():
            matrix = np.array(projection.weight)
            columns = {name: index for index, name in enumerate(names[projection.source])}
            rows = {name: index for index, name in enumerate(names[projection.target])}
            for source, target, weight in changes:
                if source in columns and target in rows:
                    matrix[rows[target], columns[source]] = weight
            matrices.append(jnp.asarray(matrix))
        changed: Self = eqx.tree_at(lambda own: [part.weight for part in own._projections()], self, matrices)
        return changed

    def _with_units(self, units: Sequence[Unit]) -> Self:
        """Unless something is clamped, the network keeps its form, and so can still evolve."""
        names = self._names()
        biases = {unit.name: unit.bias for unit in units}
        clamps = {unit.name: unit.clamp for unit in units if unit.clamp is not None}
        layers = []
        for depth, tier in enumerate(self._tiers()):
            own_names = names[tier.name]
            bias = _updated(tier.layer.bias.tolist(), own_names, biases)
            layer = eqx.tree_at(lambda own: own.bias, tier.layer, jnp.asarray(bias, tier.layer.bias.dtype))
            if clamps:
                input_names = names[INPUT] if depth == 0 else []
                layer = _clamped(layer.operable(), input_names, own_names, clamps)
            layers.append(layer)
        return self._with_layers(layers)

    def _with_layers(self, layers: Sequence[AbstractLayer]) -> Self:
        changed: Self = eqx.tree_at(lambda own: [tier.layer for tier in own._tiers()], self, layers)
        return changed


def _clamped(
    layer: OperatedLayer, input_names: Sequence[str], unit_names: Sequence[str], clamps: Mapping[str, float | None]
) -> OperatedLayer:
    input_hold = Hold.at(_updated(layer.input_hold.values(), input_names, clamps))
    unit_hold = Hold.at(_updated(layer.unit_hold.values(), unit_names, clamps))
    return dataclasses.replace(layer, input_hold=input_hold, unit_hold=unit_hold)


def _updated(
    values: Sequence[float | None], names: Sequence[str], changes: Mapping[str, float | None]
) -> list[float | None]:
    updated = list(values)
    for index, name in enumerate(names):
        if name in changes:
            updated[index] = changes[name]
    return updated
