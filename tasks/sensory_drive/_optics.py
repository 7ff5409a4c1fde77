"""From a scene to the signals of the cones: the medium, the pigments, adaptation and noise."""

from typing import Literal, NamedTuple

import equinox as eqx
import jax
import jax.numpy as jnp
from jaxtyping import Array, ArrayLike, Float

from evojax_sensory.senses import pigment, quantum_catch, von_kries, with_photon_noise
from evojax_sensory.senses.light import AbstractMedium

from ._eye import Look, Viewer
from ._scenes import Scenes
from ._spectra import Spectra

_DARK_EVENTS = 1  # in each cone, so that no light is not endless noise


class Catches(NamedTuple):
    """The photons that one cone of each class catches."""

    materials: Float[Array, "materials classes"]  # straight from each material
    veil: Float[Array, " classes"]  # from the medium, whatever the cone looks at
    adapting: Float[Array, " classes"]  # from the mean background, with the veil


class Optics(eqx.Module):
    """What is the same for all eyes in a habitat. The fields are the task's settings of the same names."""

    spectra: Spectra
    medium: AbstractMedium
    photons: Float[ArrayLike, ""]
    chromophore: Literal["A1", "A2"]
    weber: Float[ArrayLike, ""]

    def look(self, viewer: Viewer, scenes: Scenes) -> tuple[Look, Catches]:
        """Each class signals the log of its catch, adapted to the mean background, with its noise."""
        caught = self.catches(viewer.peaks, scenes.materials, scenes.illuminant)
        photons = scenes.weights @ caught.materials + caught.veil
        signals = jnp.log(von_kries(photons, caught.adapting))
        noisy_signals = signals + self.noise(photons, viewer.counts) * scenes.noise
        return viewer.look(noisy_signals), caught

    def catches(
        self,
        peaks: Float[Array, " classes"],
        materials: Float[ArrayLike, "materials nm"],
        illuminant: Float[ArrayLike, " nm"],
    ) -> Catches:
        """The materials, the mean background and the veil are integrated over wavelength together, in one product."""
        nm = self.spectra.wavelengths
        mean_background = jnp.mean(self.spectra.background, axis=0, keepdims=True)
        surfaces = jnp.concatenate([jnp.asarray(materials), mean_background])
        direct_light = self.medium.direct(surfaces, illuminant, nm)
        veiling_light = self.medium.veil(illuminant, nm)
        light = jnp.concatenate([direct_light, veiling_light[None]])

        caught = quantum_catch(self.photons * light[:, None], pigment(peaks, nm, self.chromophore), nm)
        veil = caught[-1] + _DARK_EVENTS
        return Catches(materials=caught[:-2], veil=veil, adapting=caught[-2] + veil)

    def noise(self, photons: Float[Array, "*#shape"], cones: Float[Array, "*#shape"]) -> Float[Array, "*shape"]:
        """The standard deviation of a class's log catch, which is pooled over its cones in a patch."""
        return with_photon_noise(self.weber, photons) * jax.lax.rsqrt(jnp.maximum(cones, 1))
