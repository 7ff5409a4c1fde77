"""A generation's scenes, and what an eye makes of them.

A scene is a weighted choice among a few materials, so an eye integrates over wavelength once for each material
and cone class, however many pixels there are.
"""

from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import jax.random as jr
from jaxtyping import Array, Float, Int, PRNGKeyArray

from evojax_sensory import senses

from ._eye import Look, Viewer

BACKGROUNDS, TARGETS = 8, 4
"""The materials of each kind that are drawn for a generation."""


class Scenes(NamedTuple):
    """Scenes of background alone, then as many with each kind of target in one pixel."""

    illuminant: Float[Array, " nm"]
    materials: Float[Array, "materials nm"]  # reflectances: the backgrounds, then the targets by kind
    weights: Float[Array, "scenes pixels materials"]  # the light on each pixel, for the material that it has
    noise: Float[Array, "scenes pixels classes"]  # standard normal

    def of_kind(self, kind: int, count: int) -> "Scenes":
        chosen = slice(kind * count, (kind + 1) * count)
        return self._replace(weights=self.weights[chosen], noise=self.noise[chosen])


def draw_scenes(task: Any, key: PRNGKeyArray) -> Scenes:
    kinds = [task.background_spectra, task.mate_spectra, task.food_spectra, *[task.rival_spectra] * task.has_rivals]
    count, pixels, classes = len(kinds) * task.scenes, task.side**2, task.class_count
    uniform_key, normal_key = jr.split(key)
    sizes = [1, BACKGROUNDS, *[TARGETS] * (len(kinds) - 1), count, count * pixels]
    light, *picks, places, grounds = jnp.split(
        jr.uniform(uniform_key, (sum(sizes),)), [sum(sizes[:n]) for n in range(1, len(sizes))]
    )
    normals = jr.normal(normal_key, (count * pixels * (classes + 1),)).reshape(classes + 1, count, pixels)

    kind, pixel = jnp.arange(count) // task.scenes, jnp.arange(pixels)
    half = (task.side // 2) * task.side if task.places == "apart" else pixels
    place = jnp.where(kind == 2, pixels - 1 - _whole(places, half), _whole(places, half))  # food from below
    target = BACKGROUNDS + TARGETS * (kind - 1) + jnp.arange(count) % TARGETS
    is_target = (kind > 0)[:, None] & (pixel == place[:, None])
    material = jnp.where(is_target, target[:, None], _whole(grounds, BACKGROUNDS).reshape(count, pixels))
    materials = jnp.concatenate([jnp.asarray(x)[_whole(pick, len(x))] for x, pick in zip(kinds, picks, strict=True)])
    weights = jax.nn.one_hot(material, len(materials)) * jnp.exp(task.dapple * normals[0])[..., None]
    illuminant = jnp.asarray(task.illuminant_spectra)[_whole(light[0], len(task.illuminant_spectra))]
    return Scenes(illuminant, materials, weights, jnp.moveaxis(normals[1:], 0, -1))


def _whole(lots: Float[Array, "*lots"], below: int) -> Int[Array, "*lots"]:
    return (lots * below).astype(int)


class Catches(NamedTuple):
    """Photons for one cone of each class."""

    materials: Float[Array, "materials classes"]
    veil: Float[Array, " classes"]
    adapting: Float[Array, " classes"]  # from the mean background, with the veil


def catches(
    task: Any, peaks: Float[Array, " classes"], materials: Float[Array, "materials nm"], illuminant: Array
) -> Catches:
    nm, medium = task.wavelengths, task.medium
    surfaces = jnp.concatenate([materials, jnp.mean(task.background_spectra, axis=0, keepdims=True)])
    light = jnp.concatenate([medium.direct(surfaces, illuminant, nm), medium.veil(illuminant, nm)[None]])
    caught = senses.quantum_catch(task.photons * light[:, None], senses.pigment(peaks, nm, task.chromophore), nm)
    veil = caught[-1] + 1  # and one dark event, so that no light is not endless noise
    return Catches(caught[:-2], veil, caught[-2] + veil)


def channel_noise(task: Any, photons: Float[Array, "*pixels classes"], cones: Float[Array, "*pixels classes"]) -> Array:
    """The standard deviation of a class's log catch, which is pooled over its cones in a patch."""
    return senses.with_photon_noise(task.weber, photons) * jax.lax.rsqrt(jnp.maximum(cones, 1))


def look_at(task: Any, viewer: Viewer, scenes: Scenes) -> tuple[Look, Catches]:
    caught = catches(task, viewer.peaks, scenes.materials, scenes.illuminant)
    photons = scenes.weights @ caught.materials + caught.veil
    signals = jnp.log(senses.von_kries(photons, caught.adapting))
    return viewer.look(signals + channel_noise(task, photons, viewer.counts) * scenes.noise), caught
