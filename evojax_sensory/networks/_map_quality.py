"""How good a map is. Each measure is a pure function, for use inside `score` or out of it.

Each is NaN if a weight or a stimulus is not finite, since a winner is then arbitrary.
"""

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, ArrayLike, Bool, Float, Int

from ..observers import mutual_information
from ._maps import AbstractMap
from ._vectors import first_smallest

# In `patches`, a win counts exp(−decay × distance) for the units around the winner.
_DECAY_PER_UNIT = 1.5
_GREATEST_DECAY = 60  # which keeps that a normal float


def quantisation_error(map_: AbstractMap, stimuli: Float[ArrayLike, "trials features"]) -> Float[Array, ""]:
    """The mean distance from a stimulus to its winner's weights."""
    to_winners = jax.vmap(map_.distances)(stimuli).min(1)
    return _nan_if_spoilt(to_winners.mean(), map_, stimuli)


def topographic_error(map_: AbstractMap, stimuli: Float[ArrayLike, "trials features"]) -> Float[Array, ""]:
    """The share of stimuli whose two nearest units are not neighbours. Diagonal ones count as neighbours."""

    def nearest_two_lie_apart(stimulus: Float[ArrayLike, " features"]) -> Bool[Array, ""]:
        distances = map_.distances(stimulus)
        nearest = first_smallest(distances)
        is_nearest = np.arange(len(distances)) == nearest
        second_nearest = first_smallest(jnp.where(is_nearest, jnp.inf, distances))
        offset = map_.cell(nearest) - map_.cell(second_nearest)
        return abs(offset).max() > 1

    return _nan_if_spoilt(jax.vmap(nearest_two_lie_apart)(stimuli).mean(), map_, stimuli)


def magnification_exponent(map_: AbstractMap, density: Float[ArrayLike, " units"], margin: int = 0) -> Float[Array, ""]:
    """The α for which the density of units goes as that of the stimuli to the power α, by least squares on logarithms.

    A unit's share of stimulus space is the length or area that its neighbours span, and its density is one over that.

    Args:
        density: that of the stimuli, at each unit's weights.
        margin: units on an edge, or within so many of one, are left out of the fit, since edges pull them inward.
    """
    axes = [axis for axis in (0, 1) if map_.shape[axis] > 1]
    spans = jnp.stack([jnp.asarray(jnp.gradient(map_.grid, axis=axis)) for axis in axes], axis=2)
    gram_matrices = spans @ spans.mT
    log_share = jnp.linalg.slogdet(gram_matrices).logabsdet.ravel() / 2

    cells = map_.cells[axes]
    last_cells = map_.size[np.array(axes), None] - 1
    is_inner = ((cells > margin) & (cells < last_cells - margin)).all(0)

    log_density = jnp.log(density)
    centred = jnp.where(is_inner, log_density - log_density.mean(where=is_inner), 0)
    exponent = -centred @ jnp.where(is_inner, log_share, 0) / (centred @ centred)
    return _nan_if_spoilt(exponent, map_)


def label_information(
    map_: AbstractMap, stimuli: Float[ArrayLike, "trials features"], labels: Int[ArrayLike, " trials"], classes: int
) -> Float[Array, ""]:
    """The bits that the winner carries about the label, minus Miller and Madow's bias. Give many trials a unit."""
    winners = jax.vmap(map_.winner)(stimuli)
    wins = _wins_by_label(map_, winners, labels, classes)
    return _nan_if_spoilt(mutual_information(wins, counted=True), map_, stimuli)


def patches(
    map_: AbstractMap, winners: Int[ArrayLike, " trials"], labels: Int[ArrayLike, " trials"], classes: int
) -> Int[Array, " units"]:
    """The label that each unit stands for: the one that it and, far less, the units around it won most often."""
    city_block_distances = np.abs(map_.cells[:, :, None] - map_.cells[:, None]).sum(0)
    nearness = np.exp(-np.minimum(_DECAY_PER_UNIT * city_block_distances, _GREATEST_DECAY))
    votes = _wins_by_label(map_, winners, labels, classes) @ jnp.asarray(nearness)
    return votes.argmax(0)


def _wins_by_label(
    map_: AbstractMap, winners: Int[ArrayLike, " trials"], labels: Int[ArrayLike, " trials"], classes: int
) -> Float[Array, "classes units"]:
    """How often each unit won for each label. A label of −1 is not counted."""
    units = map_.weights.shape[1]
    return jax.nn.one_hot(labels, classes).T @ jax.nn.one_hot(winners, units)


def _nan_if_spoilt(
    measure: Float[Array, ""], map_: AbstractMap, stimuli: Float[ArrayLike, "..."] = 0.0
) -> Float[Array, ""]:
    is_finite = jnp.isfinite(map_.weights).all(where=map_.present) & jnp.isfinite(stimuli).all()
    return jnp.where(is_finite, measure, jnp.nan)
