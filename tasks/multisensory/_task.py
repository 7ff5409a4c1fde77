"""The task `multisensory`."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

import equinox as eqx
import jax
import jax.numpy as jnp
import jax.random as jr
import numpy as np
from jaxtyping import Array, ArrayLike, Bool, Float, Int, PRNGKeyArray

from evojax_sensory import InputError, Real, Score, Task, derived, setting
from evojax_sensory.costs import Costs, Usage
from evojax_sensory.networks import MapGenes, on_sphere, patches
from evojax_sensory.senses import Components, as_glyph, draw_rows, held_out, read_cepstrum, read_image
from evojax_sensory.senses.images import is_picture

from ._hierarchy import Architecture, Hierarchy, Percept, Upbringing, map_count
from ._inputs import read_senses, unit_length

SENSES = "image", "sound"
MAP_NAMES = *SENSES, "joint", "recoded"

_STRONGEST_FEEDBACK = 10.0
_NO_LABEL = -1


class Integrator(eqx.Module):
    """What is inherited. All genes go from 0 to 1."""

    maps: tuple[MapGenes, ...]  # each map's size, and its schedule of learning
    feedback: Float[Array, ""]

    @property
    def feedback_strength(self) -> Float[Array, ""]:
        """From a tenth of the sense's own strength to ten times it."""
        return jnp.asarray(_STRONGEST_FEEDBACK ** (2 * self.feedback - 1))


class Pairs(NamedTuple):
    """Pictures and sounds that have the same labels, and for each a random vector that can corrupt it."""

    vectors: tuple[Float[Array, "trials _"], ...]  # an array for each sense
    noise: tuple[Float[Array, "trials _"], ...]
    labels: Int[Array, " trials"]  # −1 for a pair that could not be drawn, for want of an example

    @property
    def are_real(self) -> Bool[Array, " trials"]:
        return self.labels >= 0

    def corrupted(self, levels: Sequence[Float[ArrayLike, "*#each_trial"]]) -> tuple[Float[Array, "trials _"], ...]:
        """Each sense mixed with its noise. A level of 0 leaves it intact, and 1 leaves nothing of it."""
        mixtures = []
        for level, vectors, noise in zip(levels, self.vectors, self.noise, strict=True):
            share = jnp.asarray(level)[..., None]
            mixtures.append(on_sphere((1 - share) * vectors + share * noise))
        return tuple(mixtures)


class Lifetime(NamedTuple):
    birth: PRNGKeyArray  # decides the weights that learning starts from
    lessons: Pairs
    tests: Pairs
    corruption: Float[Array, "senses trials"]  # of each test


class Mind(NamedTuple):
    """A grown hierarchy, and the label that each unit of each of its maps stands for."""

    hierarchy: Hierarchy
    patches: list[Int[Array, " units"]]

    def perceive(
        self, stimuli: Sequence[Float[Array, "trials _"]], feedback: Float[ArrayLike, ""], most_loops: int
    ) -> Percept:
        """The percept in each of many trials."""
        return jax.vmap(lambda pair: self.hierarchy(pair, feedback, most_loops))(stimuli)

    def recognised(self, percept: Percept) -> dict[str, Int[Array, "*trials"]]:
        """The label that each map names, by the map's name. A MuSON has no re-coded map."""
        by_map = zip(MAP_NAMES, self.patches, percept.winners(), strict=False)
        return {name: labels[winner] for name, labels, winner in by_map}


class Multisensory(Task):
    """Learn maps that join pictures with sounds, and name both under noise (Gustafsson, Papliński and Jantvik).

    The maps' sizes, their schedules and the strength of feedback evolve. Learned weights do not.

    Example:
        >>> Multisensory().report_facts()["Examples"].split("; ")[1:]
        ['276 synthetic sounds by 12 makers, who are held out whole', '23 labels.']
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

    # Each sense has vectors of unit length, their labels, and turns that decide which are held out together.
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

    @property
    def _sound_parts(self) -> int:
        if self.parts is not None:
            return self.parts
        return 1 if self.sounds is None else 3

    def read_inputs(self) -> Mapping[str, Any]:
        if self.coefficients < self._sound_parts:
            raise InputError(f"With {self._sound_parts} parts, there must be at least as many coefficients.")
        senses = read_senses(
            self.images,
            self.sounds,
            components=self.components,
            coefficients=self.coefficients,
            parts=self._sound_parts,
            held_out=self.held_out,
        )
        return {
            "image_vectors": senses.images.vectors,
            "image_labels": senses.images.labels,
            "image_turns": senses.images.turns,
            "image_mean": senses.image_components.mean,
            "image_axes": senses.image_components.axes,
            "sound_vectors": senses.sounds.vectors,
            "sound_labels": senses.sounds.labels,
            "sound_turns": senses.sounds.turns,
            "sound_mean": senses.sound_mean,
            "top_hz": senses.top_hz,
            "label_names": senses.sounds.names,
            "account": senses.account,
        }

    def individual(self, key: PRNGKeyArray) -> Integrator:
        """Founders of all architectures get the same genes, for the maps that they share."""
        feedback_key, *map_keys = jr.split(key, 1 + len(MAP_NAMES))
        maps = map_count(self.architecture, len(SENSES))
        return Integrator(
            maps=tuple(MapGenes(self.side, key=map_key) for map_key in map_keys[:maps]),
            feedback=jr.uniform(feedback_key),
        )

    def gene_kinds(self) -> Real:
        return Real(0, 1)

    def stimuli(self, key: PRNGKeyArray) -> Lifetime:
        return self.lifetime(self.steps, self.trials, key)

    def lifetime(self, steps: int, trials: int, key: PRNGKeyArray) -> Lifetime:
        """A lifetime learns from intact pairs, and is tested on pairs of examples that were held out.

        In each test one sense is corrupted by a random amount: the picture and the sound in turn.
        """
        birth, image_key, sound_key, lesson_key, test_key, level_key = jr.split(key, 6)
        learned_images, tested_images = held_out(self.image_turns, self.held_out, image_key)
        learned_sounds, tested_sounds = held_out(self.sound_turns, self.held_out, sound_key)
        lessons = self._draw_pairs(learned_images, learned_sounds, steps, lesson_key)
        tests = self._draw_pairs(tested_images, tested_sounds, trials, test_key)

        levels = self.corruption * jr.uniform(level_key, (trials,))
        corrupted_sense = np.arange(trials) % len(SENSES)
        is_corrupted = corrupted_sense == np.arange(len(SENSES))[:, None]
        return Lifetime(birth, lessons, tests, corruption=levels * is_corrupted)

    def _draw_pairs(
        self,
        allowed_images: Bool[Array, " images"],
        allowed_sounds: Bool[Array, " sounds"],
        count: int,
        key: PRNGKeyArray,
    ) -> Pairs:
        """Each pair is any allowed picture of a random label, with any allowed sound of it."""
        label_key, image_key, sound_key, image_noise_key, sound_noise_key = jr.split(key, 5)
        labels = jr.randint(label_key, (count,), 0, len(self.label_names))
        image_rows, has_image = draw_rows(allowed_images, self.image_labels, labels, image_key)
        sound_rows, has_sound = draw_rows(allowed_sounds, self.sound_labels, labels, sound_key)
        images = jnp.asarray(self.image_vectors)[image_rows] * has_image[:, None]  # a blank, if there is none
        sounds = jnp.asarray(self.sound_vectors)[sound_rows] * has_sound[:, None]
        is_real = jnp.ones(count, bool) & has_image & has_sound
        return Pairs(
            vectors=(images, sounds),
            noise=(_noise_like(images, image_noise_key), _noise_like(sounds, sound_noise_key)),
            labels=jnp.where(is_real, labels, _NO_LABEL),
        )

    def score(self, individual: Integrator, stimuli: Lifetime, key: PRNGKeyArray) -> Score:
        """Fitness is the share of corrupted pairs that the joint map names rightly, minus the maps' cost."""
        mind = self.grown(individual, stimuli)
        tests = stimuli.tests
        shown = tests.corrupted(list(stimuli.corruption))
        percepts = mind.perceive(shown, individual.feedback_strength, self.most_loops)

        real_tests = jnp.maximum(tests.are_real.sum(), 1)
        named = mind.recognised(percepts)
        accuracy = {name: (labels == tests.labels).sum() / real_tests for name, labels in named.items()}
        cost, cost_measures = self.costs.charge(_usage(mind.hierarchy, percepts.loops))
        return Score(
            accuracy["joint"] - cost,
            accuracy=accuracy["joint"],
            image_accuracy=accuracy["image"],
            sound_accuracy=accuracy["sound"],
            loops=percepts.loops.mean(),
            feedback_strength=individual.feedback_strength,
            **cost_measures,
        )

    def grown(self, integrator: Integrator, lifetime: Lifetime) -> Mind:
        """An individual's mind at the end of a lifetime."""
        upbringings = [Upbringing(genes.shape, genes.size, genes.schedule(self.steps)) for genes in integrator.maps]
        return self.brought_up(self.architecture, upbringings, lifetime)

    def brought_up(self, architecture: Architecture, upbringings: Sequence[Upbringing], lifetime: Lifetime) -> Mind:
        """The maps learn the lessons. Each unit then stands for the label that it wins most often among them."""
        lessons = lifetime.lessons
        hierarchy, percepts = Hierarchy.learned(architecture, lessons.vectors, upbringings, lifetime.birth)
        by_map = zip(hierarchy.maps, percepts.winners(), strict=False)
        unit_labels = [patches(map_, winners, lessons.labels, len(self.label_names)) for map_, winners in by_map]
        return Mind(hierarchy, unit_labels)

    def reported_mind(self, integrator: Integrator) -> Mind:
        """The mind after the one lifetime that reports draw and probes ask."""
        return self.grown(integrator, self.stimuli(jr.key(0)))

    def read_probe(self, path: Path) -> Sequence[tuple[Float[np.ndarray, " _"], ...]]:
        """A picture in silence, or a sound in the dark."""
        if is_picture(path):
            components = Components(self.image_mean, self.image_axes)
            image = unit_length(components(as_glyph(read_image(path)).ravel()))
            silence = np.zeros_like(self.sound_vectors[0])
            return [(image, silence)]
        cepstrum = read_cepstrum(path, self.top_hz, self.coefficients, self._sound_parts)
        darkness = np.zeros_like(self.image_vectors[0])
        return [(darkness, unit_length(cepstrum - self.sound_mean))]

    def answer_probe(self, individual: Integrator, stimulus: Sequence[Float[ArrayLike, " _"]]) -> Mapping[str, Array]:
        """1 for the label that the probed sense's own map names, and 0 for every other."""
        mind = self.reported_mind(individual)
        named = mind.recognised(mind.hierarchy(stimulus))
        image, _ = stimulus
        label = jnp.where(jnp.any(image), named["image"], named["sound"])
        return {name: (label == number).astype(float) for number, name in enumerate(self.label_names)}

    def report_facts(self) -> Mapping[str, str]:
        return {"Examples": self.account}


def _noise_like(vectors: Float[Array, "trials features"], key: PRNGKeyArray) -> Float[Array, "trials features"]:
    """Vectors of unit length in random directions."""
    return on_sphere(jr.normal(key, (vectors.size,)).reshape(vectors.shape))


def _usage(hierarchy: Hierarchy, loops: Int[Array, " trials"]) -> Usage:
    """Each sense's winner fires once in a trial, and each higher map's once in every loop."""
    maps = hierarchy.maps
    higher_maps = len(maps) - len(SENSES)
    firings = len(SENSES) + loops * higher_maps
    return Usage.total(map_.usage(firings / len(maps)) for map_ in maps)
