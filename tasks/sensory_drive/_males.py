"""Males, whose colour coevolves with the females' eyes."""

import math
from collections.abc import Mapping
from typing import NamedTuple

import jax
import jax.numpy as jnp
import jax.random as jr
from jaxtyping import Array, Float, Int, PRNGKeyArray

from evojax_sensory import Real, Score, Task

from ._eye import Viewer
from ._optics import Optics
from ._scenes import TARGETS, Kind, Scenery, Scenes
from ._spectra import Spectra

BANDS = 6
_FOUNDERS_SPREAD = 0.05
_GENE_LIMIT = 3.0
_DARKEST = 0.002  # reflectances are kept from 0 and 1, so that their logarithms and logits are finite
_LIGHTEST = 0.99


def ornament(spectra: Spectra, colour: Float[Array, " bands"]) -> Float[Array, " nm"]:
    """A male's reflectance: the mean mate's, with its logit raised or lowered by a gene in each of some broad bands."""
    nm = jnp.asarray(spectra.wavelengths)
    centres = jnp.linspace(nm[0], nm[-1], BANDS)
    spacing = (nm[-1] - nm[0]) / (BANDS - 1)
    ancestral = jnp.clip(jnp.mean(spectra.mate, axis=0), _DARKEST, _LIGHTEST)
    ancestral_logits = jax.scipy.special.logit(ancestral)
    bands = jnp.exp(-2 * jnp.square((nm - centres[:, None]) / spacing))
    return jax.nn.sigmoid(ancestral_logits + colour @ bands)


class Courtship(NamedTuple):
    """What a male meets: a sample of females, stacked, and the scenes in which they see him."""

    scenes: Scenes
    females: Viewer


class Males(Task):
    """Excite females' mate output, at a price for standing out from the background."""

    scenery: Scenery
    optics: Optics
    predation: float
    lure: float

    def individual(self, key: PRNGKeyArray) -> dict[str, Float[Array, " bands"]]:
        return {"colour": _FOUNDERS_SPREAD * jr.normal(key, (BANDS,))}

    def gene_kinds(self) -> Real:
        return Real(-_GENE_LIMIT, _GENE_LIMIT, scale=1.0)

    def stimuli(self, key: PRNGKeyArray) -> Scenes:
        return self.scenery.of_kind(self.scenery.draw(key), Kind.MATE)

    def partners_met(self) -> int:
        return TARGETS

    def meet_partners(self, stimuli: Scenes, partners: Mapping[str, Viewer]) -> Courtship:
        return Courtship(stimuli, females=partners["focal"])

    def score(self, individual: Mapping[str, Float[Array, " bands"]], stimuli: Courtship, key: PRNGKeyArray) -> Score:
        """His success with females, times his chance of escaping predators, exp(−predation × conspicuousness).

        Success is the females' mean response to him as a mate, and for a share `lure` of it, as food.
        Conspicuousness is the mean square of his log contrast with the background.
        """
        spectra = self.scenery.spectra
        reflectance = ornament(spectra, individual["colour"])
        as_mate, as_food = self._responses_to(reflectance, stimuli)
        success = (1 - self.lure) * as_mate + self.lure * as_food

        background = _log_reflectance(jnp.mean(spectra.background, axis=0))
        food_contrast = _log_reflectance(jnp.mean(spectra.food, axis=0)) - background
        contrast = _log_reflectance(reflectance) - background
        conspicuousness = jnp.square(contrast).mean()
        survival = jnp.exp(-self.predation * conspicuousness)
        return Score(
            success * survival,
            food_likeness=jnp.corrcoef(contrast, food_contrast)[0, 1],
            conspicuousness=conspicuousness,
            response=as_mate,
        )

    def _responses_to(self, reflectance: Float[Array, " nm"], courtship: Courtship) -> Float[Array, " 2"]:
        """The scenes are shared out equally among the females, with the first used again to make up the number."""
        females = self.partners_met()
        scenes_each = math.ceil(self.scenery.scenes / females)
        shared_out = jnp.arange(females * scenes_each).reshape(females, scenes_each) % self.scenery.scenes

        def responses_of(female: Viewer, her_scenes: Int[Array, " scenes"]) -> Float[Array, " 2"]:
            look, _ = self.optics.look(female, courtship.scenes.only(her_scenes).with_mates(reflectance))
            return look.responses.mean(0)

        return jax.vmap(responses_of)(courtship.females, shared_out).mean(0)


def _log_reflectance(reflectance: Float[Array, " nm"]) -> Float[Array, " nm"]:
    return jnp.log(reflectance + _DARKEST)
