"""Experiments on the maps that champions grow of the hand, as a physiologist would do them."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeVar

import equinox as eqx
import jax
import jax.numpy as jnp
import jax.random as jr
import numpy as np
from jaxtyping import Array, Float, Int, Key, PRNGKeyArray

from evojax_sensory import Results
from evojax_sensory.networks import AbstractMap, patches

from . import _skin as skin
from ._task import Learner, Lifetime, MapAllocation, Presentations

_LIFETIMES = 16  # of each champion
_MAPPING_TOUCHES = 270
_ADULT_AGE = 0.5  # the share of its schedule of learning from which an adult goes on

_DENSER_FINGER = skin.FINGERS.index("ring")
_ON_DENSER_FINGER = np.arange(len(skin.REGIONS)) // len(skin.SEGMENTS) == _DENSER_FINGER
_FUSED_FINGERS = skin.FINGERS.index("middle"), skin.FINGERS.index("ring")
_TRAINING = 8.0  # times the usual use
_TRAINED = skin.REGIONS.index("ring tip")
_BESIDE_TRAINED = [skin.REGIONS.index(name) for name in ("ring mid", "middle tip", "little tip")]

_Found = TypeVar("_Found")
_Felt = Float[np.ndarray | Array, "touches patches"]


class Interventions(NamedTuple):
    """What three experiments find, in one lifetime or as each run's mean over several. Areas are shares of the map."""

    areas: Float[np.ndarray | Array, "*runs regions"]  # before any intervention
    # Of one finger: with its skin as evolved, and at its densest.
    finger_areas: Float[np.ndarray | Array, "*runs 2"]
    finger_discriminations: Float[np.ndarray | Array, "*runs 2"]
    # After more of the same life, and after the training of one fingertip.
    adult_areas: Float[np.ndarray | Array, "*runs 2 regions"]
    # In a normal hand, with two fingers fused, and with those fused and then freed.
    two_finger_shares: Float[np.ndarray | Array, "*runs 3"]

    @property
    def trained_areas(self) -> Float[np.ndarray, "*runs 2"]:
        return np.asarray(self.adult_areas)[..., _TRAINED]

    @property
    def areas_beside_trained(self) -> Float[np.ndarray, "*runs 2 neighbours"]:
        return np.asarray(self.adult_areas)[..., _BESIDE_TRAINED]


class _Experiences(NamedTuple):
    """The touches that a hand may feel in each kind of life."""

    usual: _Felt
    trained: _Felt
    fused: _Felt


def regions_of_units(task: MapAllocation, learner: Learner, map_: AbstractMap) -> Int[Array, " units"]:
    """The region that each unit wins most of, when all are touched alike; −1 for absent units."""
    touches = skin.touches(np.ones(len(skin.REGIONS)), _MAPPING_TOUCHES)
    winners = jax.vmap(map_.winner)(task.afferent(learner, jnp.asarray(touches.felt())))
    regions = patches(map_, winners, touches.regions(), len(skin.REGIONS))
    return jnp.where(map_.present, regions, -1)


def measure_areas(results: Results, runs: Sequence[int], seed: int) -> Float[np.ndarray, "runs regions"]:
    """Each region's share of the map, in the champions of runs that had the same settings."""
    areas = _areas_by_lifetime(results.task(runs[0]), results.champions(runs).stacked, _lifetime_keys(runs, seed))
    return _mean_over_lifetimes(areas)


def intervene(results: Results, runs: Sequence[int], seed: int) -> Interventions:
    """Do the experiments on the champions of runs that had the same settings."""
    task = results.task(runs[0])
    use_in_training = task.region_use()
    use_in_training[_TRAINED] *= _TRAINING
    usual = skin.touches(task.region_use(), len(task.vectors))
    trained = skin.touches(use_in_training, len(task.vectors))
    experiences = _Experiences(usual.felt(), trained.felt(), usual.felt(_FUSED_FINGERS))
    found = _interventions_by_lifetime(task, experiences, results.champions(runs).stacked, _lifetime_keys(runs, seed))
    return Interventions(*(_mean_over_lifetimes(values) for values in found))


def _lifetime_keys(runs: Sequence[int], seed: int) -> Key[Array, "runs lifetimes"]:
    return jr.split(jr.key(seed), (len(runs), _LIFETIMES))


def _mean_over_lifetimes(values: Float[np.ndarray | Array, "runs lifetimes ..."]) -> Float[np.ndarray, "runs ..."]:
    return np.asarray(np.asarray(values).mean(axis=1))


def _in_every_lifetime(
    live: Callable[[Learner, PRNGKeyArray], _Found], learners: Learner, keys: Key[Array, "runs lifetimes"]
) -> _Found:
    """Champions take turns, to save memory, and each lives all its lifetimes at once."""

    def of_champion(run: tuple[Learner, Key[Array, " lifetimes"]]) -> _Found:
        learner, own_keys = run
        return jax.vmap(live, in_axes=(None, 0))(learner, own_keys)

    found: _Found = jax.lax.map(of_champion, (learners, keys))
    return found


@eqx.filter_jit
def _areas_by_lifetime(
    task: MapAllocation, learners: Learner, keys: Key[Array, "runs lifetimes"]
) -> Float[Array, "runs lifetimes regions"]:
    def live(learner: Learner, key: PRNGKeyArray) -> Float[Array, " regions"]:
        life_key, _ = jr.split(key)  # the same lifetime as with interventions
        return _areas(task, learner, _first_map(task, learner, task.stimuli(life_key)))

    return _in_every_lifetime(live, learners, keys)


@eqx.filter_jit
def _interventions_by_lifetime(
    task: MapAllocation, experiences: _Experiences, learners: Learner, keys: Key[Array, "runs lifetimes"]
) -> Interventions:
    def live(learner: Learner, key: PRNGKeyArray) -> Interventions:
        life_key, adult_key = jr.split(key)
        lifetime = task.stimuli(life_key)
        grown = _first_map(task, learner, lifetime)

        def as_adult(map_: AbstractMap, felt: _Felt) -> AbstractMap:
            return task.taught(map_, learner.maps[0], learner, _lessons(task, felt, adult_key), _ADULT_AGE)

        # One finger is given the densest skin from birth.
        denser = eqx.tree_at(
            lambda genes: genes.innervation, learner, jnp.where(_ON_DENSER_FINGER, 1, learner.innervation)
        )
        grown_denser = _first_map(task, denser, lifetime)

        # An adult trains one fingertip.
        usual = as_adult(grown, experiences.usual)
        trained = as_adult(grown, experiences.trained)

        # Two fingers are fused from birth. In the adult they stay so, or are freed.
        fused_lifetime = lifetime._replace(lessons=_lessons(task, experiences.fused, lifetime.birth))
        grown_fused = _first_map(task, learner, fused_lifetime)
        fused = as_adult(grown_fused, experiences.fused)
        freed = as_adult(grown_fused, experiences.usual)

        skins = [(learner, grown), (denser, grown_denser)]
        return Interventions(
            areas=_areas(task, learner, grown),
            finger_areas=jnp.stack([_areas(task, genes, map_) @ _ON_DENSER_FINGER for genes, map_ in skins]),
            finger_discriminations=jnp.stack(
                [_finger_discrimination(task, genes, map_, lifetime) for genes, map_ in skins]
            ),
            adult_areas=jnp.stack([_areas(task, learner, map_) for map_ in (usual, trained)]),
            two_finger_shares=jnp.stack([_two_finger_share(task, learner, map_) for map_ in (usual, fused, freed)]),
        )

    return _in_every_lifetime(live, learners, keys)


def _first_map(task: MapAllocation, learner: Learner, lifetime: Lifetime) -> AbstractMap:
    return task.grown(learner, lifetime)[0]


def _lessons(task: MapAllocation, felt: _Felt, key: PRNGKeyArray) -> Presentations:
    """Every touch has the same value, so that only use differs between lives."""
    row_key, noise_key = jr.split(key)
    rows = jr.randint(row_key, (task.steps,), 0, len(felt))
    noise = task.present(rows, noise_key).noise
    return Presentations(signal=jnp.asarray(felt)[rows], noise=noise, value=jnp.ones(task.steps))


def _areas(task: MapAllocation, learner: Learner, map_: AbstractMap) -> Float[Array, " regions"]:
    units = jax.nn.one_hot(regions_of_units(task, learner, map_), len(skin.REGIONS)).sum(axis=0)
    return units / map_.size.prod()


def _finger_discrimination(
    task: MapAllocation, learner: Learner, map_: AbstractMap, lifetime: Lifetime
) -> Float[Array, ""]:
    is_on_finger = lifetime.tested // skin.SPOTS == _DENSER_FINGER
    return task.told_apart(learner, [map_], lifetime.tests).mean(where=is_on_finger)


def _two_finger_share(task: MapAllocation, learner: Learner, map_: AbstractMap) -> Float[Array, ""]:
    """Of the units of the fingers that may be fused, the share with over half as much weight on one as on the other."""
    patch_weights = map_.weights[: len(task.regions)] / task.gains(learner)[:, None]
    finger_weights = patch_weights.reshape(len(skin.FINGERS), skin.PATCHES, -1).sum(axis=1)
    pair = np.array(_FUSED_FINGERS)
    belongs_to_pair = map_.present & jnp.isin(finger_weights.argmax(axis=0), pair)
    answers_both = 2 * finger_weights[pair].min(axis=0) > finger_weights[pair].max(axis=0)
    return (belongs_to_pair & answers_both).sum() / jnp.maximum(belongs_to_pair.sum(), 1)
