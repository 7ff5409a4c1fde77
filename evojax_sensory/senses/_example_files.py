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
from .images import as_glyph, image_files, read_image
from .sound import read_cepstrum, read_sound, sound_files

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
        return _from_files(path, _files_in(path, image_files), lambda file: as_glyph(read_image(file)).ravel())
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
    if not np.isfinite(images).all():
        raise InputError(f"{path} holds pixels that are not finite numbers. Give them the value of the ground.")
    glyphs = np.array([as_glyph(each.astype(np.float32)).ravel() for each in images])
    sources = [f"{path}, image {number}" for number in range(len(images))]
    return _checked(Labelled(glyphs, _words(labels), None if groups is None else _words(groups), sources))


@read_once
def read_labelled_sounds(path: Path, count: int, parts: int) -> tuple[Labelled, float]:
    """Each recording's `mel_cepstrum`, and the top of its range: 8 kHz, or what the lowest sample rate allows."""
    files = _files_in(path, sound_files)
    top = min(_HIGHEST_HZ, *(read_sound(file).rate / 2 for file in files))
    return _from_files(path, files, lambda file: read_cepstrum(file, top, count, parts)), top


def paired(senses: Sequence[Labelled]) -> list[Labelled]:
    """The same, once every label is known to be in every sense. Case counts only if some sense needs it to."""
    needs_case = any(len({label.casefold() for label in each.labels}) < len(set(each.labels)) for each in senses)
    if not needs_case:
        senses = [each._replace(labels=[label.casefold() for label in each.labels]) for each in senses]
    shared = set.intersection(*(set(each.labels) for each in senses))
    for sense in senses:
        lone = {label: source for label, source in zip(sense.labels, sense.sources, strict=True) if label not in shared}
        if lone:
            label, source = next(iter(lone.items()))
            raise InputError(
                f"{source} has the label {label!r}, which the other sense lacks. Labels without a partner: "
                f"{listed(sorted(lone))}. Name files LABEL_SPEAKER_TAKE, or put them in a folder for each label."
            )
    if len(shared) < 2:
        raise InputError(f"{senses[0].sources[0]} and all the others have one label. There must be at least two.")
    return list(senses)


class _Name(NamedTuple):
    label: str
    maker: str | None


def _files_in(folder: Path, find: Callable[[Path], list[Path]]) -> list[Path]:
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder. Give one that holds the labelled files.")
    files = find(folder)
    if len(files) > MOST_FILES:
        raise InputError(f"{folder} holds {len(files):,} files, and the limit is {MOST_FILES:,}.")
    return files


def _from_files(folder: Path, files: list[Path], read: Callable[[Path], Float[np.ndarray, " features"]]) -> Labelled:
    places = [file.relative_to(folder) for file in files]
    names = [_name(place) for place in places]
    makers = [name.maker for name in names if name.maker is not None]
    nameless = [str(place) for place, name in zip(places, names, strict=True) if name.maker is None]
    if nameless and len(makers) > len(nameless) and len(set(makers)) > 1:
        # Were the makers dropped, each would be both learned from and tested on, which flatters every score.
        raise InputError(
            f"In {folder}, most names give a speaker or writer, but not {listed(nameless, 3)}. "
            "Name every file LABEL_MAKER_TAKE, or LABEL/MAKER_TAKE."
        )
    vectors = np.array([read(file) for file in files])
    labels = [name.label for name in names]
    return _checked(Labelled(vectors, labels, None if nameless else makers, [str(file) for file in files]))


def _name(place: Path) -> _Name:
    """Names are LABEL/MAKER_TAKE or LABEL_MAKER_TAKE. A lone number after the label is a take, not a maker."""
    *folders, stem = Path(unicodedata.normalize("NFC", str(place))).with_suffix("").parts
    words = folders + re.split(r"[_\s]+", stem)
    label, *rest = words
    if rest[:1] == [label]:  # LABEL/LABEL_MAKER_TAKE
        rest = rest[1:]
    has_maker = len(rest) > 1 or (len(rest) == 1 and not rest[0].isdigit())
    return _Name(label, rest[0].casefold() if has_maker else None)


def _words(values: Any) -> list[str]:
    return [
        f"{value:.15g}" if isinstance(value, float) else str(value)
        for value in values.astype(str if values.dtype.kind == "S" else values.dtype).tolist()
    ]


def _checked(found: Labelled) -> Labelled:
    blank = np.flatnonzero(~found.vectors.any(1))
    if len(blank):
        raise InputError(f"{found.sources[blank[0]]} is blank or silent. Take it out.")
    return found
