"""Paired pictures and sounds, as vectors of unit length."""

from pathlib import Path
from typing import Any

import numpy as np
from jaxtyping import Float

from evojax_sensory import InputError
from evojax_sensory.senses import (
    Components,
    Examples,
    as_glyph,
    paired,
    read_cepstrum,
    read_image,
    read_labelled_images,
    read_labelled_sounds,
    read_once,
)
from evojax_sensory.senses.images import is_picture

from . import _synthetic as synthetic

_MOST_LABELS = 500
_components = read_once(Components.of)


def parts_of(task: Any) -> int:
    return int(task.parts or (1 if task.sounds is None else 3))


def sense_inputs(task: Any) -> dict[str, Any]:
    if task.coefficients < parts_of(task):
        raise InputError(f"With {parts_of(task)} parts, there must be at least as many coefficients.")
    seen = synthetic.letters() if task.images is None else read_labelled_images(task.images)
    heard, top = (
        (synthetic.phonemes(task.coefficients, parts_of(task)), synthetic.TOP_HZ)
        if task.sounds is None
        else read_labelled_sounds(task.sounds, task.coefficients, parts_of(task))
    )
    seen, heard = paired([seen, heard])
    components, mean = _components(seen.vectors, task.components), heard.vectors.mean(0)
    derived: dict[str, Any] = {
        "image_mean": components.mean,
        "image_axes": components.axes,
        "sound_mean": mean,
        "top_hz": top,
    }
    accounts = []
    for sense, given, vectors, source in (
        ("image", seen, components(seen.vectors), task.images),
        ("sound", heard, heard.vectors - mean, task.sounds),
    ):
        examples = Examples.of(_unit(vectors), given.labels, given.groups)
        _check(examples, task.held_out, source or f"The built-in {sense}s")
        derived |= {f"{sense}_{name}": getattr(examples, name) for name in ("vectors", "labels", "turns")}
        makers = f" by {examples.groups} makers, who are held out whole" * bool(examples.groups)
        accounts.append(f"{len(vectors):,} {'synthetic ' * (source is None)}{sense}s{makers}")
    return derived | {"label_names": examples.names, "account": f"{'; '.join(accounts)}; {len(examples.names)} labels."}


def _check(examples: Examples, share: float, source: object) -> None:
    if len(examples.names) > _MOST_LABELS:
        raise InputError(f"{source} has {len(examples.names):,} labels, and the limit is {_MOST_LABELS}.")
    for label, name in enumerate(examples.names if share else ()):
        turns = np.unique(examples.turns[examples.labels == label])
        if min(share, 1 - share) * len(turns) < 0.999:
            raise InputError(
                f"{source} has {len(turns)} {'makers' if examples.groups else 'examples'} of {name!r}, too few for "
                f"held_out={share:.3g}. Add some, or set held_out=0 to test on corrupted copies of what was learned."
            )


def _unit(vectors: Float[np.ndarray, "*examples features"]) -> Float[np.ndarray, "*examples features"]:
    return np.asarray(vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-30), np.float32)


def probe_in(path: Path, task: Any) -> tuple[Float[np.ndarray, " _"], Float[np.ndarray, " _"]]:
    """A picture in silence, or a sound in the dark."""
    seen, heard = (np.zeros(each.shape[1], np.float32) for each in (task.image_vectors, task.sound_vectors))
    if is_picture(path):
        return _unit(Components(task.image_mean, task.image_axes)(as_glyph(read_image(path)).ravel())), heard
    return seen, _unit(read_cepstrum(path, task.top_hz, task.coefficients, parts_of(task)) - task.sound_mean)
