"""Paired pictures and sounds, as vectors of unit length."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from jaxtyping import Float

from evojax_sensory import InputError
from evojax_sensory.senses import (
    Components,
    Examples,
    paired,
    read_labelled_images,
    read_labelled_sounds,
    read_once,
)

from . import _synthetic as synthetic

_MOST_LABELS = 500
_ALMOST_ONE = 0.999  # so that a third of three counts as one
_TINY = 1e-30

_principal_components = read_once(Components.of)


class Senses(NamedTuple):
    """The examples of both senses, and what it takes to turn a new picture or sound into such a vector."""

    images: Examples
    image_components: Components
    sounds: Examples
    sound_mean: Float[np.ndarray, " coefficients"]
    top_hz: float
    account: str


def read_senses(
    image_path: Path | None, sound_path: Path | None, *, components: int, coefficients: int, parts: int, held_out: float
) -> Senses:
    """A picture becomes its principal components, and a sound its cepstrum minus the mean. No path means synthetic."""
    pictures = synthetic.letters() if image_path is None else read_labelled_images(image_path)
    if sound_path is None:
        cepstra = synthetic.phonemes(coefficients, parts)
        top_hz = synthetic.TOP_HZ
    else:
        cepstra, top_hz = read_labelled_sounds(sound_path, coefficients, parts)
    pictures, cepstra = paired([pictures, cepstra])

    image_components = _principal_components(pictures.vectors, components)
    images = Examples.of(unit_length(image_components(pictures.vectors)), pictures.labels, pictures.groups)
    _check(images, "image", image_path, held_out)

    sound_mean = cepstra.vectors.mean(axis=0)
    sounds = Examples.of(unit_length(cepstra.vectors - sound_mean), cepstra.labels, cepstra.groups)
    _check(sounds, "sound", sound_path, held_out)

    of_images = _describe(images, "image", image_path)
    of_sounds = _describe(sounds, "sound", sound_path)
    account = f"{of_images}; {of_sounds}; {len(sounds.names)} labels."
    return Senses(images, image_components, sounds, sound_mean, top_hz, account)


def unit_length(vectors: Float[np.ndarray, "*examples features"]) -> Float[np.ndarray, "*examples features"]:
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return np.asarray(vectors / (lengths + _TINY), np.float32)


def _check(examples: Examples, sense: str, path: Path | None, held_out: float) -> None:
    source = f"The built-in {sense}s" if path is None else path
    if len(examples.names) > _MOST_LABELS:
        raise InputError(f"{source} has {len(examples.names):,} labels, and the limit is {_MOST_LABELS}.")
    if held_out == 0:
        return
    smaller_share = min(held_out, 1 - held_out)
    what = "makers" if examples.groups else "examples"
    for label, name in enumerate(examples.names):
        count = len(np.unique(examples.turns[examples.labels == label]))
        if smaller_share * count < _ALMOST_ONE:
            raise InputError(
                f"{source} has {count} {what} of {name!r}, too few for held_out={held_out:.3g}. Add some, or set "
                "held_out=0 to test on corrupted copies of what was learned."
            )


def _describe(examples: Examples, sense: str, path: Path | None) -> str:
    kind = f"synthetic {sense}s" if path is None else f"{sense}s"
    description = f"{len(examples.labels):,} {kind}"
    if examples.groups:
        description += f" by {examples.groups} makers, who are held out whole"
    return description
