"""Males, whose colour coevolves with the females' eyes."""

from collections.abc import Mapping
from typing import Any

import jax
import jax.numpy as jnp
import jax.random as jr
from jaxtyping import Array, Float, PRNGKeyArray

from evojax_sensory import Real, Score, Task

from ._eye import Viewer
from ._scenes import BACKGROUNDS, TARGETS, Scenes, look_at

BANDS = 6
_FOUNDERS_SPREAD, _FURTHEST = 0.05, 3.0


def ornament(task: Any, genes: Float[Array, " bands"]) -> Float[Array, " nm"]:
    """The mean mate's reflectance, with its logit raised or lowered in each of some broad bands."""
    nm = jnp.asarray(task.wavelengths)
    centres, width = jnp.linspace(nm[0], nm[-1], BANDS), (nm[-1] - nm[0]) / (BANDS - 1)
    ancestral = jax.scipy.special.logit(jnp.clip(jnp.mean(task.mate_spectra, axis=0), 0.002, 0.99))
    return jax.nn.sigmoid(ancestral + genes @ jnp.exp(-2 * jnp.square((nm - centres[:, None]) / width)))


def among_mates(scenes: Scenes, spectra: Float[Array, "*males nm"]) -> Scenes:
    """The same scenes, with these mates in them."""
    mates = jnp.broadcast_to(spectra, (TARGETS, scenes.materials.shape[1]))
    parts = scenes.materials[:BACKGROUNDS], mates, scenes.materials[BACKGROUNDS + TARGETS :]
    return scenes._replace(materials=jnp.concatenate(parts))


class Males(Task):
    """Excite females' mate output, at a price for standing out from the background."""

    world: Any

    def individual(self, key: PRNGKeyArray) -> dict[str, Float[Array, " bands"]]:
        return {"colour": _FOUNDERS_SPREAD * jr.normal(key, (BANDS,))}

    def gene_kinds(self) -> Real:
        return Real(-_FURTHEST, _FURTHEST, scale=1.0)

    def partners_met(self) -> int:
        return TARGETS

    def stimuli(self, key: PRNGKeyArray) -> Scenes:
        return self.world.stimuli(key).of_kind(1, self.world.scenes)  # type: ignore[no-any-return]

    def meet_partners(self, stimuli: Scenes, partners: Mapping[str, Viewer]) -> tuple[Scenes, Viewer]:
        return stimuli, partners["focal"]

    def score(self, individual: Mapping[str, Array], stimuli: tuple[Scenes, Viewer], key: PRNGKeyArray) -> Score:
        world, (scenes, females) = self.world, stimuli
        spectrum = ornament(world, individual["colour"])

        def responses(female: Viewer, own: Array) -> Float[Array, " 2"]:
            shown = among_mates(scenes._replace(weights=scenes.weights[own], noise=scenes.noise[own]), spectrum)
            return jax.nn.sigmoid(look_at(world, female, shown)[0].drives).mean(0)

        shares = jnp.arange(TARGETS * -(-world.scenes // TARGETS)).reshape(TARGETS, -1) % world.scenes
        as_mate, as_food = jax.vmap(responses)(females, shares).mean(0)
        ground, food = (jnp.log(jnp.mean(x, axis=0) + 0.002) for x in (world.background_spectra, world.food_spectra))
        contrast = jnp.log(spectrum + 0.002) - ground
        conspicuousness = jnp.square(contrast).mean()
        success = (1 - world.lure) * as_mate + world.lure * as_food
        likeness = jnp.corrcoef(contrast, food - ground)[0, 1]
        fitness = success * jnp.exp(-world.predation * conspicuousness)
        return Score(fitness, food_likeness=likeness, conspicuousness=conspicuousness, response=as_mate)
