from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

import equinox as eqx
import jax
import jax.numpy as jnp
import jax.random as jr
import numpy as np
from jaxtyping import Array, ArrayLike, Bool, Float, Int, PRNGKeyArray

from evojax_sensory import Real, Score, Task, derived, setting
from evojax_sensory.costs import Costs, Usage
from evojax_sensory.networks import MapGenes, on_sphere, patches
from evojax_sensory.senses import draw_rows, held_out

from ._hierarchy import Architecture, Hierarchy, Percept, Upbringing
from ._inputs import probe_in, sense_inputs

SENSES = "image", "sound"
_STRONGEST_FEEDBACK = 10.0


class Integrator(eqx.Module):
    """Genes from 0 to 1."""

    maps: tuple[MapGenes, ...]
    feedback: Float[Array, ""]

    @property
    def feedback_strength(self) -> Float[Array, ""]:
        """From a tenth of the sense's own to ten times it."""
        return jnp.asarray(_STRONGEST_FEEDBACK ** (2 * self.feedback - 1))


class Pairs(NamedTuple):
    """Congruent pairs, and for each a random vector that can corrupt it."""

    vectors: tuple[Float[Array, "trials _"], ...]
    noise: tuple[Float[Array, "trials _"], ...]
    labels: Int[Array, " trials"]

    def corrupted(self, levels: Sequence[Float[ArrayLike, "*#trials"]]) -> tuple[Float[Array, "trials _"], ...]:
        """0 leaves a sense intact, and 1 leaves nothing of it."""
        shares = (jnp.asarray(level)[..., None] for level in levels)
        return tuple(on_sphere((1 - s) * x + s * n) for s, x, n in zip(shares, self.vectors, self.noise, strict=True))


class Lifetime(NamedTuple):
    birth: PRNGKeyArray
    lessons: Pairs
    tests: Pairs
    corruption: Float[Array, "senses trials"]


class Mind(NamedTuple):
    """A grown hierarchy, and the label that each unit of each of its maps stands for."""

    hierarchy: Hierarchy
    patches: list[Int[Array, " units"]]

    def recognised(self, percept: Percept) -> dict[str, Int[Array, "*trials"]]:
        names = *SENSES, "joint", "recoded"
        units = *jnp.moveaxis(percept.sensory, -1, 0), percept.joint, percept.recoded
        return {name: labels[unit] for name, labels, unit in zip(names, self.patches, units, strict=False)}


class Multisensory(Task):
    """Learn maps that join pictures with sounds, and name both under noise (Gustafsson, Papliński and Jantvik).

    The maps' sizes, their schedules and the strength of feedback evolve. Learned weights do not.
    """

    protocols: ClassVar[Mapping[str, Mapping[str, Any]]] = {
        "default": {
            "generations": 40,
            "population": 32,
            "crossover": "uniform",
            "mutation.rate": 0.15,
            "mutation.size": 0.25,
        }
    }

    images: Path | None = setting(None, "a folder of labelled pictures, or an .npz; none: letters from fonts")
    sounds: Path | None = setting(None, "a folder of labelled recordings; none: synthetic phonemes")
    architecture: Architecture = setting("sumsom", "how the maps are joined")
    components: int = setting(23, "principal components of a picture", ge=1, le=1024)
    coefficients: int = setting(36, "mel-cepstral coefficients of a sound, in all", ge=1, le=39)
    parts: int | None = setting(None, "stretches of a sound that share them; none: 3, or 1 if synthetic", ge=1)
    side: int = setting(10, "the most rows, and the most columns, of a map", ge=2, le=64)
    steps: int = setting(300, "pairs learned from in a lifetime", ge=1, le=1_000_000)
    trials: int = setting(64, "pairs to name in a lifetime", ge=1, le=100_000)
    corruption: float = setting(1.0, "one sense in each test is corrupted by up to this share", ge=0, le=1)
    held_out: float = setting(1 / 3, "share of makers, or else of examples, that are only tested", ge=0, lt=1)
    most_loops: int = setting(8, "loops of feedback, after which the percept stands", ge=2, le=1000)
    costs: Costs = setting(Costs(neurons=2e-4), "prices; signalling counts each winner in each loop")

    image_vectors: Float[np.ndarray, "images components"] = derived()
    image_labels: Int[np.ndarray, " images"] = derived()
    image_turns: Float[np.ndarray, " images"] = derived()
    image_mean: Float[np.ndarray, " pixels"] = derived()
    image_axes: Float[np.ndarray, "pixels components"] = derived()
    sound_vectors: Float[np.ndarray, "sounds coefficients"] = derived()
    sound_labels: Int[np.ndarray, " sounds"] = derived()
    sound_turns: Float[np.ndarray, " sounds"] = derived()
    sound_mean: Float[np.ndarray, " coefficients"] = derived()
    top_hz: float = derived()
    label_names: tuple[str, ...] = derived()
    account: str = derived()

    def read_inputs(self) -> Mapping[str, Any]:
        return sense_inputs(self)

    def individual(self, key: PRNGKeyArray) -> Integrator:
        feedback_key, *keys = jr.split(key, 5)
        maps = tuple(MapGenes(self.side, key=each) for each in keys[: 3 + (self.architecture != "muson")])
        return Integrator(maps, jr.uniform(feedback_key))

    def gene_kinds(self) -> Real:
        return Real(0, 1)

    def stimuli(self, key: PRNGKeyArray) -> Lifetime:
        return self.lifetime(self.steps, self.trials, key)

    def lifetime(self, steps: int, trials: int, key: PRNGKeyArray) -> Lifetime:
        birth, image_key, sound_key, lesson_key, test_key, level_key = jr.split(key, 6)
        splits = (
            held_out(self.image_turns, self.held_out, image_key),
            held_out(self.sound_turns, self.held_out, sound_key),
        )
        learned, tested = zip(*splits, strict=True)
        levels = self.corruption * jr.uniform(level_key, (trials,)) * (np.arange(trials) % 2 == np.arange(2)[:, None])
        return Lifetime(birth, self._pairs(learned, steps, lesson_key), self._pairs(tested, trials, test_key), levels)

    def _pairs(self, allowed: Sequence[Bool[Array, " _"]], count: int, key: PRNGKeyArray) -> Pairs:
        """A label of −1 marks a pair that could not be drawn, for want of an allowed example."""
        label_key, *keys = jr.split(key, 5)
        labels, vectors, noise = jr.randint(label_key, (count,), 0, len(self.label_names)), [], []
        possible = jnp.ones(count, bool)
        for sense, rows, row_key, noise_key in zip(SENSES, allowed, keys[:2], keys[2:], strict=True):
            drawn, exists = draw_rows(rows, getattr(self, f"{sense}_labels"), labels, row_key)
            vectors.append(jnp.asarray(getattr(self, f"{sense}_vectors"))[drawn] * exists[:, None])
            noise.append(on_sphere(jr.normal(noise_key, (vectors[-1].size,)).reshape(count, -1)))
            possible &= exists
        return Pairs(tuple(vectors), tuple(noise), jnp.where(possible, labels, -1))

    def upbringings(self, integrator: Integrator) -> list[Upbringing]:
        return [Upbringing(genes.shape, genes.size, genes.schedule(self.steps)) for genes in integrator.maps]

    def grown(self, architecture: Architecture, upbringings: Sequence[Upbringing], lifetime: Lifetime) -> Mind:
        hierarchy, had = Hierarchy.learned(architecture, lifetime.lessons.vectors, upbringings, lifetime.birth)
        winners = zip(hierarchy.maps, (*had.sensory.T, had.joint, had.recoded), strict=False)
        return Mind(hierarchy, [patches(*pair, lifetime.lessons.labels, len(self.label_names)) for pair in winners])

    def score(self, individual: Integrator, stimuli: Lifetime, key: PRNGKeyArray) -> Score:
        mind = self.grown(self.architecture, self.upbringings(individual), stimuli)
        tests = stimuli.tests
        strength, maps = individual.feedback_strength, mind.hierarchy.maps
        percepts = jax.vmap(lambda pair: mind.hierarchy(pair, strength, self.most_loops))(
            tests.corrupted(list(stimuli.corruption))
        )
        count = jnp.maximum((tests.labels >= 0).sum(), 1)
        right = {name: (named == tests.labels).sum() / count for name, named in mind.recognised(percepts).items()}
        fired = len(SENSES) + percepts.loops * (len(maps) - len(SENSES))
        usage = Usage.total(map_.usage(fired / len(maps)) for map_ in maps)
        cost, terms = self.costs.charge(usage)
        alone = {f"{sense}_accuracy": right[sense] for sense in SENSES}
        looping = {"loops": percepts.loops.mean(), "feedback_strength": strength}
        return Score(right["joint"] - cost, accuracy=right["joint"], **alone, **looping, **terms)

    def read_probe(self, path: Path) -> Sequence[tuple[Float[np.ndarray, " _"], ...]]:
        return [probe_in(path, self)]

    def answer_probe(self, individual: Integrator, stimulus: tuple[Float[Array, " _"], ...]) -> Mapping[str, Array]:
        """1 for the label that the sense's own map names, after the lifetime that reports draw, and else 0."""
        mind = self.grown(self.architecture, self.upbringings(individual), self.stimuli(jr.key(0)))
        named = mind.recognised(mind.hierarchy(stimulus))
        label = jnp.where(stimulus[0].any(), named["image"], named["sound"])
        return {name: (label == number).astype(float) for number, name in enumerate(self.label_names)}

    def report_facts(self) -> Mapping[str, str]:
        return {"Examples": self.account}
