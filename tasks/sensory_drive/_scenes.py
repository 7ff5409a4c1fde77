"""A generation's scenes.

A scene is a weighted choice among a few materials, so an eye integrates over wavelength once for each material
and cone class, however many pixels there are.
"""

import enum
import itertools
from typing import Literal, NamedTuple

import equinox as eqx
import jax
import jax.numpy as jnp
import jax.random as jr
from jaxtyping import Array, ArrayLike, Float, Int, PRNGKeyArray

from ._spectra import Spectra

BACKGROUNDS = 8
"""The background materials that are drawn for a generation."""
TARGETS = 4
"""The materials that are drawn for each kind of target."""


class Kind(enum.IntEnum):
    """What a scene holds: background alone, or a target in one pixel. Scenes and materials come in this order."""

    BACKGROUND = 0
    MATE = 1
    FOOD = 2
    RIVAL = 3


class Scenes(NamedTuple):
    """Equally many scenes of each kind, under one light."""

    illuminant: Float[Array, " nm"]
    materials: Float[Array, "materials nm"]  # their reflectances
    weights: Float[Array, "scenes pixels materials"]  # the light on each pixel, for the material that it has
    noise: Float[Array, "scenes pixels classes"]  # standard normal

    def only(self, chosen: slice | Int[Array, " chosen"]) -> "Scenes":
        return self._replace(weights=self.weights[chosen], noise=self.noise[chosen])

    def with_mates(self, reflectances: Float[Array, "*males nm"]) -> "Scenes":
        """The same scenes with other mates in them: one male, or one for each of the mates' materials."""
        mates = jnp.broadcast_to(reflectances, (TARGETS, self.materials.shape[1]))
        backgrounds = self.materials[:BACKGROUNDS]
        other_targets = self.materials[BACKGROUNDS + TARGETS :]
        return self._replace(materials=jnp.concatenate([backgrounds, mates, other_targets]))

    def with_every_target(self, reflectance: Float[ArrayLike, " nm"]) -> "Scenes":
        """The same scenes, with this surface wherever a target is."""
        return self._replace(materials=self.materials.at[BACKGROUNDS:].set(reflectance))


class Scenery(eqx.Module):
    """What scenes are made of, and how they are laid out. The fields are the task's settings of the same names."""

    spectra: Spectra
    has_rivals: bool
    scenes: int
    side: int
    places: Literal["anywhere", "apart"]
    dapple: Float[ArrayLike, ""]
    class_count: int

    def draw(self, key: PRNGKeyArray) -> Scenes:
        """Draw a light and a few materials of each kind, lay them out, and dapple the light on each pixel."""
        pools = [self.spectra.background, self.spectra.mate, self.spectra.food]
        if self.has_rivals:
            pools.append(self.spectra.rival)
        count = len(pools) * self.scenes
        pixels = self.side**2

        # One flat draw of each distribution compiles much more quickly than many small ones.
        uniform_key, normal_key = jr.split(key)
        material_counts = [BACKGROUNDS] + [TARGETS] * (len(pools) - 1)
        for_light, *for_materials, for_places, for_grounds = _uniforms(
            uniform_key, sizes=[1, *material_counts, count, count * pixels]
        )
        normals = jr.normal(normal_key, ((1 + self.class_count) * count * pixels,)).reshape(-1, count, pixels)
        log_light = self.dapple * normals[0]
        receptor_noise = jnp.moveaxis(normals[1:], 0, -1)

        layout = self._layout(for_places, for_grounds.reshape(count, pixels))
        materials = jnp.concatenate(
            [_rows_of(pool, uniforms) for pool, uniforms in zip(pools, for_materials, strict=True)]
        )
        weights = jax.nn.one_hot(layout, len(materials)) * jnp.exp(log_light)[..., None]
        illuminant = _rows_of(self.spectra.illuminant, for_light[0])
        return Scenes(illuminant, materials, weights, receptor_noise)

    def of_kind(self, scenes: Scenes, kind: Kind) -> Scenes:
        return scenes.only(slice(kind * self.scenes, (kind + 1) * self.scenes))

    def _layout(
        self, for_places: Float[Array, " scenes"], for_grounds: Float[Array, "scenes pixels"]
    ) -> Int[Array, "scenes pixels"]:
        """The material in each pixel: any of the backgrounds, but for one pixel of a scene that has a target."""
        count, pixels = for_grounds.shape
        kinds = jnp.arange(count) // self.scenes

        # Food is placed counting from the last pixel and others from the first, so they part if each has only half.
        open_pixels = (self.side // 2) * self.side if self.places == "apart" else pixels
        offsets = _whole_below(open_pixels, for_places)
        places = jnp.where(kinds == Kind.FOOD.value, pixels - 1 - offsets, offsets)
        has_target = kinds != Kind.BACKGROUND.value
        is_target = has_target[:, None] & (jnp.arange(pixels) == places[:, None])

        first_of_kind = BACKGROUNDS + TARGETS * (kinds - 1)
        targets = first_of_kind + jnp.arange(count) % TARGETS  # a kind's materials take turns
        return jnp.where(is_target, targets[:, None], _whole_below(BACKGROUNDS, for_grounds))


def _uniforms(key: PRNGKeyArray, sizes: list[int]) -> list[Float[Array, " _"]]:
    *ends, total = itertools.accumulate(sizes)
    return jnp.split(jr.uniform(key, (total,)), ends)


def _whole_below(limit: int, uniforms: Float[Array, "*shape"]) -> Int[Array, "*shape"]:
    return (uniforms * limit).astype(int)


def _rows_of(table: Float[ArrayLike, "rows nm"], uniforms: Float[Array, "*shape"]) -> Float[Array, "*shape nm"]:
    """A random row for each uniform number."""
    rows = jnp.asarray(table)
    return rows[_whole_below(len(rows), uniforms)]
