"""Reading sound files."""

import os
from pathlib import Path
from typing import NamedTuple

import numpy as np
import soundfile
from jaxtyping import Float

from ..errors import InputError
from ._files import visible_files

MOST_SAMPLES = 2**28
"""Over all channels: 46 minutes of stereo at 48 kHz."""

_SUFFIXES = {".wav", ".wave", ".w64", ".rf64", ".flac", ".mp3", ".ogg", ".opus", ".aif", ".aiff"}


class Sound(NamedTuple):
    """One channel, with full scale at ±1."""

    samples: Float[np.ndarray, " samples"]
    rate: int

    @property
    def duration(self) -> float:
        return len(self.samples) / self.rate


def read_sound(path: str | os.PathLike[str]) -> Sound:
    """Read a WAV, FLAC, MP3, Ogg or AIFF file, at its own rate and level.

    Of several channels the loudest is taken. Averaging them would halve a call that one microphone heard,
    and cancel some frequencies of a call that reached two at different times.
    """
    path = Path(path)
    try:
        with path.open("rb") as stream, soundfile.SoundFile(stream.fileno(), closefd=False) as file:
            if file.frames * file.channels > MOST_SAMPLES:
                minutes = MOST_SAMPLES / file.channels / file.samplerate / 60
                raise InputError(f"{path} is too long. At its rate the limit is {minutes:.0f} minutes: split it.")
            channels, rate = file.read(dtype="float32", always_2d=True).T, file.samplerate
    except OSError as error:
        raise InputError(f"{path} cannot be opened: {error.strerror}. Check the path.") from None
    except soundfile.SoundFileError:
        cause = "is not a sound file that can be read" if path.stat().st_size else "is empty"
        raise InputError(f"{path} {cause}. Give a WAV, FLAC or MP3 recording.") from None
    if channels.size == 0:
        raise InputError(f"{path} holds no samples. Give a recording that does.")
    if not np.isfinite(channels).all():
        raise InputError(f"{path} holds samples that are not finite numbers. Export it again.")
    return Sound(np.ascontiguousarray(max(channels, key=np.var)), rate)


def sound_files(path: Path) -> list[Path]:
    """The file itself, or the recordings in a folder and its subfolders, without hidden ones."""
    if not path.is_dir():
        return [path]
    files = [each for each in visible_files(path) if each.suffix.lower() in _SUFFIXES]
    if not files:
        raise InputError(f"The folder {path} holds no recordings. Put WAV, FLAC or MP3 files in it.")
    return files
