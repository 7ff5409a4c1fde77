"""Examples from folders of pictures and sounds, labelled by their names."""

import re
import unicodedata
import zipfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from jaxtyping import Float

from ..errors import InputError, listed
from ._caching import read_once
from ._front_ends import as_glyph, mel_cepstrum
from ._images import image_files, read_image
from ._recordings import read_sound, sound_files

MOST_FILES = 100_000
_HIGHEST_HZ = 8000.0


class Labelled(NamedTuple):
    vectors: Float[np.ndarray, "examples features"]
    labels: list[str]
    groups: list[str] | None  # speakers or writers
    sources: list[str]  # where each example is, for messages


@read_once
def read_labelled_images(path: Path) -> Labelled:
    """Pictures as flattened glyphs, from a folder or from an .npz with `images`, `labels` and perhaps `groups`."""
    if path.suffix.lower() != ".npz":
        return _from_files(path, image_files, lambda file: as_glyph(read_image(file)).ravel())
    try:
        with np.load(path) as file:
            images, labels = file["images"], file["labels"]
            groups = next((file[name] for name in ("groups", "drawer", "writer") if name in file), None)
    except (OSError, KeyError, ValueError, EOFError, TypeError, zipfile.BadZipFile):
        raise InputError(f"{path} cannot be read as an .npz with the arrays `images` and `labels`.") from None
    shapes = {np.shape(each) for each in (labels, groups) if each is not None}
    if (
        images.ndim != 3
        or shapes != {images.shape[:1]}
        or not 0 < len(images) <= MOST_FILES
        or images.dtype.kind not in "biuf"
    ):
        raise InputError(f"{path} should hold up to {MOST_FILES:,} grey images, and one label for each.")
    glyphs = np.array([as_glyph(np.nan_to_num(each.astype(np.float32))).ravel() for each in images])
    sources = [f"{path}, image {number}" for number in range(len(images))]
    return _checked(Labelled(glyphs, _words(labels), None if groups is None else _words(groups), sources))


@read_once
def read_labelled_sounds(path: Path, count: int, parts: int) -> tuple[Labelled, float]:
    """Each recording's `mel_cepstrum`, and the top of its range: 8 kHz, or what the lowest sample rate allows."""
    top = min(_HIGHEST_HZ, *(read_sound(file).rate / 2 for file in sound_files(path)[: MOST_FILES + 1]))
    return _from_files(path, sound_files, lambda file: mel_cepstrum(read_sound(file), top, count, parts)), top


def paired(senses: Sequence[Labelled]) -> list[Labelled]:
    """The same, once every label is known to be in every sense. Case counts only if some sense needs it to."""
    needs_case = any(len({label.casefold() for label in each.labels}) < len(set(each.labels)) for each in senses)
    if not needs_case:
        senses = [each._replace(labels=[label.casefold() for label in each.labels]) for each in senses]
    shared = set.intersection(*(set(each.labels) for each in senses))
    for sense in senses:
        lone = {label: source for label, source in zip(sense.labels, sense.sources, strict=True) if label not in shared}
        for label, source in lone.items():
            raise InputError(
                f"{source} has the label {label!r}, which the other sense lacks. Labels without a partner: "
                f"{listed(sorted(lone))}. Name files LABEL_SPEAKER_TAKE, or put them in a folder for each label."
            )
    if len(shared) < 2:
        raise InputError(f"{senses[0].sources[0]} and all the others have one label. There must be at least two.")
    return list(senses)


def _from_files(folder: Path, find: Callable[[Path], list[Path]], read: Callable[[Path], Any]) -> Labelled:
    """Names are LABEL/SPEAKER_TAKE or LABEL_SPEAKER_TAKE. A lone number after the label is a take, not a speaker."""
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder. Give one that holds the labelled files.")
    if len(files := find(folder)) > MOST_FILES:
        raise InputError(f"{folder} holds {len(files):,} files, and the limit is {MOST_FILES:,}.")
    places = [Path(unicodedata.normalize("NFC", str(file.relative_to(folder)))).with_suffix("").parts for file in files]
    words = [[*place[:-1], *re.split(r"[_\s]+", place[-1])] for place in places]
    rests = [[word for at, word in enumerate(each[1:]) if at or word != each[0]] for each in words]
    has_groups = all(len(rest) > 1 or (rest and not rest[0].isdigit()) for rest in rests)
    groups = [rest[0].casefold() for rest in rests] if has_groups else None
    return _checked(Labelled(np.array(list(map(read, files))), [each[0] for each in words], groups, [*map(str, files)]))


def _words(values: Any) -> list[str]:
    return [
        f"{value:g}" if isinstance(value, float) else str(value)
        for value in values.astype(str if values.dtype.kind == "S" else values.dtype).tolist()
    ]


def _checked(found: Labelled) -> Labelled:
    for number in np.flatnonzero(~found.vectors.any(1)):
        raise InputError(f"{found.sources[number]} is blank or silent. Take it out.")
    return found
