"""From a file's bytes to all of its samples, whatever its header says of their number.

libsndfile stops where a header tells it to, and estimates the length of an MP3 that has none.
So MP3 and FLAC go to miniaudio, which reads on to the end.
"""

import io
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np
import soundfile
from jaxtyping import Float

from ....errors import InputError
from ._chunks import ChunkedFile

MOST_SAMPLES = 2**28
"""Over all channels: 46 minutes of stereo at 48 kHz."""

_BLOCK_FRAMES = 2**14
_MP3_SLACK = 4 * 1152  # frames: the header's own, and the encoder's delay and padding
_MP3_TAIL_BYTES = 2**13
_MOST_NOTE_BYTES = 2**13  # after the sound, in a format whose chunks we do not know
_OGG_PAGE = b"OggS\0"
_OGG_FIRST_PAGE = b"OggS\0\2"
_OGG_LAST_PAGE_FLAG = 4
_OPUS_RATE = 48_000  # at which Opus counts, whatever it plays at
_OGG_SLACK_S = 0.1


class Decoded(NamedTuple):
    samples: Float[np.ndarray, "frames channels"]
    rate: int
    is_whole: bool


def decode(file: ChunkedFile, path: Path) -> Decoded:
    """The format is told by the contents. `path` is for messages."""
    if file.is_joined or (file.data.startswith(_OGG_PAGE) and file.data.count(_OGG_FIRST_PAGE) > 1):
        raise _joined(path)
    stream = io.BytesIO(file.finished())
    try:
        opened = soundfile.SoundFile(stream)
    except soundfile.SoundFileError:
        if file.is_chunked:
            raise InputError(
                f"{path} has a damaged header, or an encoding that cannot be read. Export it again as plain PCM."
            ) from None
        return _decode_mp3(file.data, path)  # the one format that need not begin with its signature
    with opened:
        if opened.subtype.startswith("MPEG"):
            inside_wav = file.content(b"data")
            return _decode_mp3(inside_wav if inside_wav else file.data, path)
        if opened.format == "FLAC":
            return _decode_flac(file.data, path)
        _check_length(opened.frames, opened.channels, opened.samplerate, path)
        try:
            samples = opened.read(opened.frames, dtype="float32", always_2d=True)
        except soundfile.SoundFileError:
            raise _damaged(path) from None
        if opened.format == "OGG":
            counted_at = _OPUS_RATE if opened.subtype == "OPUS" else opened.samplerate
            is_whole = _ogg_ends_at(len(samples) / opened.samplerate, file.data, counted_at)
        else:
            is_whole = not file.is_cut_short
            if not file.is_chunked and len(file.data) - stream.tell() > _MOST_NOTE_BYTES:
                raise InputError(f"{path} holds more sound than its header says. Convert it to WAV or FLAC.")
        return Decoded(samples, opened.samplerate, is_whole)


def _decode_mp3(data: bytes, path: Path) -> Decoded:
    import miniaudio

    # A Xing header counts only at the very start. Where it is right it is worth having, as it trims the delay.
    headless = b"\0" + data
    try:
        declared = miniaudio.mp3_get_info(data)
        counted = miniaudio.mp3_get_info(headless)
    except miniaudio.DecodeError:
        raise InputError(f"{path} is not a sound file that can be read. Give a WAV, FLAC or MP3 recording.") from None
    _check_length(counted.num_frames, counted.nchannels, counted.sample_rate, path)
    if _mp3_ends_otherwise(data, counted.nchannels, counted.sample_rate):
        raise _joined(path)
    goes_on = counted.num_frames > declared.num_frames + _MP3_SLACK
    decoded = miniaudio.mp3_read_f32(headless if goes_on else data)
    samples = np.frombuffer(decoded.samples, np.float32).reshape(-1, decoded.nchannels)
    return Decoded(samples, decoded.sample_rate, len(samples) >= declared.num_frames - _MP3_SLACK)


def _mp3_ends_otherwise(data: bytes, channels: int, rate: int) -> bool:
    """Every frame has its own rate and channels, but the decoder plays them all like the first."""
    import miniaudio

    try:
        ending = miniaudio.mp3_get_info(data[-_MP3_TAIL_BYTES:])
    except miniaudio.DecodeError:  # it ends in a tag, or in padding
        return False
    return bool((ending.nchannels, ending.sample_rate) != (channels, rate))


def _decode_flac(data: bytes, path: Path) -> Decoded:
    import miniaudio

    try:
        declared = miniaudio.flac_get_info(data)
        channels = declared.nchannels
        rate = declared.sample_rate
        _check_length(declared.num_frames, channels, rate, path)
        blocks = miniaudio.stream_memory(data, miniaudio.SampleFormat.FLOAT32, channels, rate, _BLOCK_FRAMES)
        samples = _gathered((np.frombuffer(block, np.float32) for block in blocks), channels, rate, path)
    except miniaudio.DecodeError:
        raise _damaged(path) from None
    return Decoded(samples, rate, len(samples) >= declared.num_frames)


def _gathered(
    blocks: Iterable[Float[np.ndarray, " interleaved"]], channels: int, rate: int, path: Path
) -> Float[np.ndarray, "frames channels"]:
    kept = [np.zeros(0, np.float32)]
    frames = 0
    for block in blocks:
        kept.append(block)
        frames += len(block) // channels
        _check_length(frames, channels, rate, path)
    return np.concatenate(kept).reshape(-1, channels)


def _ogg_ends_at(seconds: float, data: bytes, counted_at: int) -> bool:
    """The last page of a whole file is marked as such, and says how many frames have passed."""
    page = data[data.rfind(_OGG_PAGE) :]
    flags = int.from_bytes(page[5:6])
    frames = int.from_bytes(page[6:14], "little")
    return bool(flags & _OGG_LAST_PAGE_FLAG) and frames / counted_at < seconds + _OGG_SLACK_S


def _check_length(frames: int, channels: int, rate: int, path: Path) -> None:
    if frames * channels > MOST_SAMPLES:
        minutes = MOST_SAMPLES / channels / rate / 60
        raise InputError(f"{path} is too long. At its rate the limit is {minutes:.0f} minutes: split it.")


def _joined(path: Path) -> InputError:
    return InputError(f"{path} holds several recordings, joined end to end. Give each as a file of its own.")


def _damaged(path: Path) -> InputError:
    return InputError(f"{path} is damaged, and cannot be decoded. Copy or export it again.")
