"""How good a map is. Each measure is a pure function, for use inside `score` or out of it.

Each is NaN if a weight or a stimulus is not finite, since a winner is then arbitrary.
"""

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, ArrayLike, Float, Int

from ..observers import mutual_information
from ._maps import AbstractMap, first_smallest


def quantisation_error(map_: AbstractMap, stimuli: Float[ArrayLike, "trials features"]) -> Float[Array, ""]:
    """The mean distance from a stimulus to its winner's weights."""
    return _unless_spoilt(jax.vmap(map_.distances)(stimuli).min(1).mean(), map_, stimuli)


def topographic_error(map_: AbstractMap, stimuli: Float[ArrayLike, "trials features"]) -> Float[Array, ""]:
    """The share of stimuli whose two nearest units are not neighbours. Diagonal ones are."""

    def is_torn(stimulus: Float[ArrayLike, " features"]) -> Array:
        distances = map_.distances(stimulus)
        first = first_smallest(distances)
        second = first_smallest(jnp.where(np.arange(len(distances)) == first, jnp.inf, distances))
        return abs(map_.cell(first) - map_.cell(second)).max() > 1

    return _unless_spoilt(jax.vmap(is_torn)(stimuli).mean(), map_, stimuli)


def magnification_exponent(map_: AbstractMap, density: Float[ArrayLike, " units"], margin: int = 0) -> Float[Array, ""]:
    """The power of the stimuli's density, given at each unit's weights, that the units' own density follows.

    A unit's share of stimulus space is the length or area that its neighbours span. Units on an edge, or within
    `margin` of one, are left out of the fit, since edges pull them inward.
    """
    axes = [axis for axis in (0, 1) if map_.shape[axis] > 1]
    sides = jnp.stack([jnp.asarray(jnp.gradient(map_.grid, axis=axis)) for axis in axes], axis=2)
    log_share = jnp.linalg.slogdet(sides @ sides.mT).logabsdet.ravel() / 2
    cells, ends = map_.cells[axes], map_.size[np.array(axes), None] - 1
    inner = ((cells > margin) & (cells < ends - margin)).all(0)
    log_density = jnp.log(density)
    across = jnp.where(inner, log_density - log_density.mean(where=inner), 0)
    return _unless_spoilt(-across @ jnp.where(inner, log_share, 0) / (across @ across), map_)


def label_counts(
    map_: AbstractMap, winners: Int[ArrayLike, " trials"], labels: Int[ArrayLike, " trials"], classes: int
) -> Float[Array, "classes units"]:
    """How often each unit won for each label. A label of −1 is not counted."""
    return jax.nn.one_hot(labels, classes).T @ jax.nn.one_hot(winners, map_.weights.shape[1])


def label_information(
    map_: AbstractMap, stimuli: Float[ArrayLike, "trials features"], labels: Int[ArrayLike, " trials"], classes: int
) -> Float[Array, ""]:
    """The bits that the winner carries about the label, less Miller and Madow's bias. Give many trials a unit."""
    counts = label_counts(map_, jax.vmap(map_.winner)(stimuli), labels, classes)
    return _unless_spoilt(mutual_information(counts, counted=True), map_, stimuli)


def patches(
    map_: AbstractMap, winners: Int[ArrayLike, " trials"], labels: Int[ArrayLike, " trials"], classes: int
) -> Int[Array, " units"]:
    """The label that each unit stands for: the one that it and, far less, the units around it won most often."""
    apart = np.abs(map_.cells[:, :, None] - map_.cells[:, None]).sum(0)
    return (label_counts(map_, winners, labels, classes) @ jnp.asarray(np.exp(-np.minimum(1.5 * apart, 60)))).argmax(0)


def _unless_spoilt(
    measure: Float[Array, ""], map_: AbstractMap, stimuli: Float[ArrayLike, "*trials"] = 0.0
) -> Float[Array, ""]:
    is_sound = jnp.isfinite(map_.weights).all(where=map_.present) & jnp.isfinite(stimuli).all()
    return jnp.where(is_sound, measure, jnp.nan)
