"""The paper's demonstrations, repeated on independently grown maps and held-out pairs."""

import enum
from typing import NamedTuple

import equinox as eqx
import jax
import jax.numpy as jnp
import jax.random as jr
import numpy as np
from jaxtyping import Array, ArrayLike, Float, PRNGKeyArray

from evojax_sensory.networks import LearningSchedule
from evojax_sensory.observers import roc_area

from ._hierarchy import Architecture, Upbringing, map_count
from ._task import MAP_NAMES, SENSES, Lifetime, Mind, Multisensory, Pairs

LEVELS = np.linspace(0, 1, 6, dtype=np.float32)  # of corruption
FAINT = 0.7  # the level at which a pair must be told from pure noise

_TRIALS = 128
_RATES = 0.5, 0.05  # the first and the last
_FEEDBACK = 1.0

Curves = Float[np.ndarray | Array, "*runs corrupted levels"]
"""The share of pairs that a map names rightly, by what is `Corrupted` and by how much."""


class Corrupted(enum.IntEnum):
    """The rows of `Curves`."""

    IMAGE = 0
    SOUND = 1
    BOTH = 2


class Size(NamedTuple):
    """Of the maps in which nothing evolves."""

    side: int
    steps: int  # of learning


class Comparison(NamedTuple):
    """A measure, and the same in its control."""

    value: Float[np.ndarray | Array, "*runs"]
    control: Float[np.ndarray | Array, "*runs"]

    @property
    def excess(self) -> Float[np.ndarray, "*runs"]:
        return np.asarray(self.value - self.control)


class Order(NamedTuple):
    """Correlations, over pairs of labels, between how far apart they lie in a map and in some other space."""

    image: Comparison  # with the stimuli; the control shuffles the labels
    sound: Comparison
    recoded: Comparison | None  # with the sound map; the control is with the picture map


class Congruence(NamedTuple):
    """Measures for congruent pairs, with incongruent ones as their control."""

    loops: Comparison  # that intact pairs take to settle
    detection: Comparison  # the area under the ROC, for telling faint pairs from noise by the joint map's activity


class Examination(NamedTuple):
    accuracy: dict[str, Curves]  # by the name of the map
    order: Order
    congruence: Congruence


@eqx.filter_jit
def examine(task: Multisensory, architecture: Architecture, size: Size, key: PRNGKeyArray) -> Examination:
    """Grow one large mind, and do every demonstration on it."""
    life_key, shuffle_key = jr.split(key)
    mind, lifetime = grow_large(task, architecture, size, life_key)
    return Examination(
        accuracy=accuracy_curves(mind, lifetime.tests, _FEEDBACK, task.most_loops),
        order=_order(mind, lifetime.lessons, len(task.label_names), shuffle_key),
        congruence=_congruence(mind, lifetime.tests, task.most_loops),
    )


def grow_large(task: Multisensory, architecture: Architecture, size: Size, key: PRNGKeyArray) -> tuple[Mind, Lifetime]:
    """Its schedule of learning is assumed. Given the same key, all architectures meet the same lifetime."""
    lifetime = task.lifetime(size.steps, _TRIALS, key)
    shape = size.side, size.side
    schedule = LearningSchedule.shrinking(size.steps, _RATES, radius=(size.side / 3, 1.0))
    upbringings = [Upbringing(shape, np.array(shape), schedule)] * map_count(architecture, len(SENSES))
    return task.brought_up(architecture, upbringings, lifetime), lifetime


def accuracy_curves(mind: Mind, tests: Pairs, feedback: Float[ArrayLike, ""], most_loops: int) -> dict[str, Curves]:
    """The curves of each map, by its name."""

    def accuracies(levels: Float[Array, " senses"]) -> dict[str, Float[Array, ""]]:
        percepts = mind.perceive(tests.corrupted(list(levels)), feedback, most_loops)
        named = mind.recognised(percepts)
        return {name: (labels == tests.labels).mean(where=tests.are_real) for name, labels in named.items()}

    intact = np.zeros_like(LEVELS)
    image_levels = np.concatenate([LEVELS, intact, LEVELS])  # in the order of `Corrupted`
    sound_levels = np.concatenate([intact, LEVELS, LEVELS])
    by_map = jax.lax.map(accuracies, np.column_stack([image_levels, sound_levels]))
    return {name: values.reshape(len(Corrupted), len(LEVELS)) for name, values in by_map.items()}


def _order(mind: Mind, lessons: Pairs, label_count: int, key: PRNGKeyArray) -> Order:
    centres = {}  # of each label's patch, by the name of the map
    for name, map_, unit_labels in zip(MAP_NAMES, mind.hierarchy.maps, mind.patches, strict=False):
        members = jax.nn.one_hot(unit_labels, label_count).T
        centres[name] = members @ map_.cells.T / jnp.maximum(members.sum(axis=1, keepdims=True), 1)

    lessons_by_label = jax.nn.one_hot(lessons.labels, label_count).T
    averaging = lessons_by_label / jnp.maximum(lessons_by_label.sum(axis=1, keepdims=True), 1)
    shuffled = jr.permutation(key, label_count)

    def with_stimuli(sense: str, vectors: Float[Array, "steps features"]) -> Comparison:
        means = averaging @ vectors
        return Comparison(_likeness(means, centres[sense]), control=_likeness(means, centres[sense][shuffled]))

    recoded = None
    if "recoded" in centres:
        with_sound = _likeness(centres["recoded"], centres["sound"])
        recoded = Comparison(with_sound, control=_likeness(centres["recoded"], centres["image"]))
    images, sounds = lessons.vectors
    return Order(with_stimuli("image", images), with_stimuli("sound", sounds), recoded)


def _likeness(points: Float[Array, "labels _"], other_points: Float[Array, "labels _"]) -> Float[Array, ""]:
    """The correlation of the distances between labels in one space with those in another."""
    return jnp.corrcoef(_distances(points), _distances(other_points))[0, 1]


def _distances(points: Float[Array, "labels dimensions"]) -> Float[Array, " pairs"]:
    table = jnp.sqrt(jnp.square(points[:, None] - points).sum(axis=-1))
    return table[np.triu_indices(len(points), 1)]


def _congruence(mind: Mind, congruent: Pairs, most_loops: int) -> Congruence:
    incongruent = _mismatched(congruent)
    conditions = [
        congruent.corrupted([0.0, 0.0]),
        incongruent.corrupted([0.0, 0.0]),
        congruent.corrupted([FAINT, FAINT]),
        incongruent.corrupted([FAINT, FAINT]),
        congruent.corrupted([1.0, 1.0]),
    ]
    stacked = jax.tree.map(lambda *arrays: jnp.stack(arrays), *conditions)  # so that one loop is compiled for all
    percepts = jax.lax.map(lambda shown: mind.perceive(shown, _FEEDBACK, most_loops), stacked)
    congruent_loops, incongruent_loops, *_ = percepts.loops
    *_, faint_congruent, faint_incongruent, pure_noise = percepts.activity
    return Congruence(
        loops=Comparison(congruent_loops.mean(), control=incongruent_loops.mean()),
        detection=Comparison(roc_area(faint_congruent, pure_noise), control=roc_area(faint_incongruent, pure_noise)),
    )


def _mismatched(pairs: Pairs) -> Pairs:
    """Each picture with the sound of the nearest earlier trial that has another label. The trials form a ring."""
    trials = np.arange(len(pairs.labels))
    steps_ahead = (trials - trials[:, None]) % len(trials)  # what lies furthest ahead is nearest behind
    has_other_label = pairs.labels != pairs.labels[:, None]
    donors = jnp.where(has_other_label, steps_ahead, 0).argmax(axis=1)
    images, sounds = pairs.vectors
    return pairs._replace(vectors=(images, sounds[donors]))
