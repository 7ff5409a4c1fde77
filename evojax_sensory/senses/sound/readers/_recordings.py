"""Reading sound files."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np
from jaxtyping import Float

from ...._user_paths import user_path
from ....errors import InputError, notify
from ...files import MediaKind, StrPath, read_bytes
from .._call import whole_call
from .._cepstrum import mel_cepstrum
from .._sound import Sound
from ._chunks import ChunkedFile
from ._decoding import decode
from ._guano import true_rate

MOST_BYTES = 2**30 + 2**24
"""Room for the most samples at 32 bits each."""

_LEAST_HEARD = 0.01  # of a sound's energy; with less, its cepstrum is that of the noise
_RECORDINGS = MediaKind(
    "recordings",
    "WAV, FLAC or MP3",
    readable=".wav .wave .bwf .w64 .rf64 .flac .mp2 .mp3 .ogg .oga .opus .aif .aifc .aiff .au .caf",
    unreadable=".m4a .aac .wma .amr .3ga .wv .wac .w4v",
)


class Recording(NamedTuple):
    """All the channels of a file, with the rate at which it was recorded and the rate at which it plays."""

    samples: Float[np.ndarray, "frames channels"]
    rate: int
    stored_rate: int

    @property
    def channels(self) -> range:
        return range(self.samples.shape[1])

    def loudest_of(self, channels: Iterable[int]) -> Sound:
        candidates = [self.samples[:, channel] for channel in channels]
        return Sound(np.array(max(candidates, key=np.var)), self.rate)


def read_sound(path: StrPath) -> Sound:
    """Read all of a WAV, FLAC, MP3, Ogg or AIFF file, at its own level and at the rate at which it was recorded.

    Of several channels the loudest is taken. Averaging them would halve a call that one microphone heard,
    and cancel some frequencies of a call that reached two at different times.
    """
    recording = read_recording(user_path(path))
    return recording.loudest_of(recording.channels)


def read_recording(path: Path) -> Recording:
    file = ChunkedFile(_contents(path))
    samples, stored_rate, is_whole = decode(file, path)
    if samples.size == 0:
        cause = "holds no samples" if is_whole else "is cut short before its first samples"
        raise InputError(f"{path} {cause}. Give another recording.")
    if not np.isfinite(samples).all():
        raise InputError(f"{path} holds samples that are not finite numbers. Export it again.")
    rate = true_rate(file.content(b"guan"), stored_rate, path)
    if not is_whole:
        duration = len(samples) / rate
        notify(f"Part of {path} is missing: it was cut short or damaged. The {duration:.2f} s left are used.")
    return Recording(samples, rate, stored_rate)


def _contents(path: Path) -> bytes:
    data = read_bytes(path, MOST_BYTES)
    if not data:
        raise InputError(f"{path} is empty. Give a WAV, FLAC or MP3 recording.")
    if data[4:8] == b"ftyp":
        raise InputError(f"{path} is an MP4 or M4A file, which cannot be read. Convert it to WAV or FLAC.")
    return data


def sound_files(path: Path) -> list[Path]:
    """The file itself, or the recordings in a folder and its subfolders, without hidden ones."""
    return _RECORDINGS.files_in(path)


def read_cepstrum(file: Path, top_hz: float, count: int = 36, parts: int = 1) -> Float[np.ndarray, " coefficients"]:
    """The `mel_cepstrum` of a recording, which must reach up to `top_hz`, and not lie wholly above it."""
    sound = read_sound(file)
    if sound.rate < 2 * top_hz:
        raise InputError(
            f"{file} holds nothing above {sound.rate / 2:g} Hz, but sounds are compared up to {top_hz:g} Hz. "
            f"Give one that was recorded at {2 * top_hz:g} Hz or more."
        )
    whole = whole_call(sound)
    if whole.power.any() and whole.share_within(0, top_hz) < _LEAST_HEARD:
        raise InputError(f"The sound in {file} lies above {top_hz:g} Hz, where it is not heard. Slow it down.")
    return mel_cepstrum(sound, top_hz, count, parts)
