"""Examples from pictures and sounds: folders of files that are labelled by their names, or an .npz of images."""

import re
import unicodedata
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np
from jaxtyping import Float, Shaped

from ...errors import InputError, listed
from ..files import has_suffix, read_once
from ..images import as_glyph, image_files, read_image
from ..sound import read_cepstrum, read_sound, sound_files
from ._labelled import Labelled

_MOST_FILES = 100_000
_HIGHEST_HZ = 8000.0
_GROUP_ARRAYS = "groups", "drawer", "writer"  # what an .npz may call its writers
_REAL_KINDS = "biuf"  # NumPy's codes for booleans, signed and unsigned integers, and floats


class _Name(NamedTuple):
    label: str
    maker: str | None  # the speaker or writer


@read_once
def read_labelled_images(path: Path) -> Labelled:
    """Pictures as flattened glyphs, from a folder or from an .npz with `images`, `labels` and perhaps `groups`."""
    if has_suffix(path, ".npz"):
        return _from_npz(path)

    def read_glyph(file: Path) -> Float[np.ndarray, " pixels"]:
        return as_glyph(read_image(file)).ravel()

    return _from_files(path, _files_in(path, image_files), read_glyph)


@read_once
def read_labelled_sounds(path: Path, count: int, parts: int) -> tuple[Labelled, float]:
    """Each recording's `mel_cepstrum`, and the top of its range: 8 kHz, or what the lowest sample rate allows."""
    files = _files_in(path, sound_files)
    lowest_rate = min(read_sound(file).rate for file in files)
    top_hz = min(_HIGHEST_HZ, lowest_rate / 2)
    cepstra = _from_files(path, files, lambda file: read_cepstrum(file, top_hz, count, parts))
    return cepstra, top_hz


def _files_in(folder: Path, find: Callable[[Path], list[Path]]) -> list[Path]:
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder. Give one that holds the labelled files.")
    files = find(folder)
    if len(files) > _MOST_FILES:
        raise InputError(f"{folder} holds {len(files):,} files, and the limit is {_MOST_FILES:,}.")
    return files


def _from_files(folder: Path, files: list[Path], read: Callable[[Path], Float[np.ndarray, " features"]]) -> Labelled:
    relative_paths = [file.relative_to(folder) for file in files]
    names = {path: _parse_name(path) for path in relative_paths}
    makers = [name.maker for name in names.values() if name.maker is not None]
    anonymous = [str(path) for path, name in names.items() if name.maker is None]
    if anonymous and len(makers) > len(anonymous) and len(set(makers)) > 1:
        # Were the makers dropped, each would be both learned from and tested on, which flatters every score.
        raise InputError(
            f"In {folder}, most names give a speaker or writer, but not {listed(anonymous, 3)}. "
            "Name every file LABEL_MAKER_TAKE, or LABEL/MAKER_TAKE."
        )
    examples = Labelled(
        vectors=np.array([read(file) for file in files]),
        labels=[name.label for name in names.values()],
        groups=None if anonymous else makers,
        sources=[str(file) for file in files],
    )
    _check_none_is_blank(examples)
    return examples


def _parse_name(relative_path: Path) -> _Name:
    """Names are LABEL/MAKER_TAKE or LABEL_MAKER_TAKE. A lone number after the label is a take, not a maker."""
    composed = Path(unicodedata.normalize("NFC", str(relative_path)))
    *folders, stem = composed.with_suffix("").parts
    label, *rest = folders + re.split(r"[_\s]+", stem)
    if rest and rest[0] == label:  # LABEL/LABEL_MAKER_TAKE
        rest = rest[1:]
    is_only_a_take = len(rest) == 1 and rest[0].isdigit()
    if not rest or is_only_a_take:
        return _Name(label, None)
    return _Name(label, rest[0].casefold())


def _from_npz(path: Path) -> Labelled:
    try:
        with np.load(path) as archive:
            images = archive["images"]
            labels = archive["labels"]
            groups = next((archive[name] for name in _GROUP_ARRAYS if name in archive), None)
    except (OSError, KeyError, ValueError, EOFError, TypeError, zipfile.BadZipFile):
        raise InputError(f"{path} cannot be read as an .npz with the arrays `images` and `labels`.") from None

    are_grey_images = images.ndim == 3 and images.dtype.kind in _REAL_KINDS
    one_each = images.shape[:1]
    are_labelled = labels.shape == one_each and (groups is None or groups.shape == one_each)
    if not (are_grey_images and are_labelled and 0 < len(images) <= _MOST_FILES):
        raise InputError(f"{path} should hold up to {_MOST_FILES:,} grey images, and one label for each.")
    if not np.isfinite(images).all():
        raise InputError(f"{path} holds pixels that are not finite numbers. Give them the value of the ground.")

    examples = Labelled(
        vectors=np.array([as_glyph(image.astype(np.float32)).ravel() for image in images]),
        labels=_as_text(labels),
        groups=None if groups is None else _as_text(groups),
        sources=[f"{path}, image {number}" for number in range(len(images))],
    )
    _check_none_is_blank(examples)
    return examples


def _as_text(labels: Shaped[np.ndarray, " examples"]) -> list[str]:
    """Bytes are decoded, and 3.0 becomes "3"."""
    if labels.dtype.kind == "S":
        labels = labels.astype(str)
    return [f"{label:.15g}" if isinstance(label, float) else str(label) for label in labels.tolist()]


def _check_none_is_blank(examples: Labelled) -> None:
    blank = np.flatnonzero(~examples.vectors.any(1))
    if len(blank):
        raise InputError(f"{examples.sources[blank[0]]} is blank or silent. Take it out.")
