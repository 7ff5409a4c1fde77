"""Stand-ins for the paper's 23 Swedish letters and phonemes. Every formant and noise band is assumed."""

import functools
import itertools
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from jaxtyping import Float

from evojax_sensory.senses import Labelled, as_glyph, mel_cepstrum
from evojax_sensory.senses.sound import Sound

TOP_HZ = 8000.0

_RATE = 16_000  # Hz
_SAMPLES = round(0.16 * _RATE)
_SPEAKERS = 12
_LOWEST_PITCH = 95  # Hz
_HIGHEST_PITCH = 140
_FORMANT_JITTER = 0.04  # in the logarithm of its frequency
_FORMANT_BANDWIDTH = 100  # Hz
_BACKGROUND = 0.01

_FONTS = (
    "DejaVuSans.ttf", "DejaVuSans-Bold.ttf", "DejaVuSans-Oblique.ttf",
    "DejaVuSansMono.ttf", "DejaVuSansMono-Bold.ttf", "DejaVuSansMono-Oblique.ttf",
    "DejaVuSerif.ttf", "DejaVuSerif-Bold.ttf", "DejaVuSerif-Italic.ttf",
    "STIXGeneral.ttf", "STIXGeneralBol.ttf", "STIXGeneralItalic.ttf",
)  # fmt: skip


class _Phoneme(NamedTuple):
    """A voice with three formants, which may be mixed with a band of noise. Frequencies are in Hz."""

    formants: tuple[int, int, int]
    hiss_centre: int = 0
    hiss_share: float = 0


_PHONEMES = {
    "a": _Phoneme((700, 1100, 2600)),
    "å": _Phoneme((400, 700, 2550)),
    "ä": _Phoneme((550, 1850, 2550)),
    "e": _Phoneme((370, 2200, 2750)),
    "i": _Phoneme((270, 2250, 3200)),
    "o": _Phoneme((300, 600, 2400)),
    "ö": _Phoneme((420, 1600, 2300)),
    "u": _Phoneme((310, 1650, 2200)),
    "y": _Phoneme((280, 2050, 2650)),
    "l": _Phoneme((330, 1400, 2850)),
    "r": _Phoneme((450, 1300, 1900)),
    "m": _Phoneme((240, 1000, 2200)),
    "n": _Phoneme((240, 1350, 2450)),
    "v": _Phoneme((280, 1100, 2300), 5500, 0.15),
    "b": _Phoneme((200, 850, 2200), 1000, 0.3),
    "d": _Phoneme((200, 1650, 2600), 3600, 0.3),
    "g": _Phoneme((200, 1900, 2400), 2000, 0.3),
    "p": _Phoneme((450, 850, 2200), 1000, 0.9),
    "t": _Phoneme((450, 1650, 2600), 3600, 0.9),
    "k": _Phoneme((450, 1900, 2400), 2000, 0.9),
    "f": _Phoneme((450, 1100, 2300), 5500, 0.9),
    "s": _Phoneme((450, 1500, 2600), 6500, 1),
    "š": _Phoneme((450, 1500, 2600), 2900, 1),  # the paper's S
}


def letters() -> Labelled:
    """Each letter in 12 of matplotlib's fonts, which stand in for writers."""
    return _labelled(_glyphs(), makers=_FONTS, kind="letter")


def phonemes(coefficients: int, parts: int) -> Labelled:
    """Each phoneme by 12 speakers, who differ in pitch and in the length of the vocal tract."""
    speakers = [str(speaker) for speaker in range(_SPEAKERS)]
    return _labelled(_cepstra(coefficients, parts), makers=speakers, kind="phoneme")


def _labelled(vectors: Float[np.ndarray, "examples features"], makers: Sequence[str], kind: str) -> Labelled:
    """The vectors are those of every label by the first maker, then by the second, and so on."""
    labels = list(_PHONEMES) * len(makers)
    groups = np.repeat(makers, len(_PHONEMES)).tolist()
    return Labelled(vectors, labels, groups, sources=[f"The built-in {kind} {label}" for label in labels])


@functools.cache
def _glyphs() -> Float[np.ndarray, "examples pixels"]:
    import matplotlib  # which is slow to load, as is PIL
    from PIL import Image, ImageDraw, ImageFont

    glyphs = []
    for name in _FONTS:
        font = ImageFont.truetype(Path(matplotlib.get_data_path(), "fonts/ttf", name), size=48)
        for letter in _PHONEMES:
            page = Image.new("L", (96, 96))
            ImageDraw.Draw(page).text((24, 16), letter, fill=255, font=font)
            glyphs.append(as_glyph(np.asarray(page, np.float32)).ravel())
    return _read_only(glyphs)


@functools.cache
def _cepstra(coefficients: int, parts: int) -> Float[np.ndarray, "examples features"]:
    random = np.random.default_rng(0)
    cepstra = []
    for speaker, phoneme in itertools.product(range(_SPEAKERS), _PHONEMES.values()):
        sound = _spoken(phoneme, speaker, random)
        cepstra.append(mel_cepstrum(sound, TOP_HZ, coefficients, parts))
    return _read_only(cepstra)


def _spoken(phoneme: _Phoneme, speaker: int, random: np.random.Generator) -> Sound:
    """By source and filter: pulses ring through the formants, and white noise passes through a band."""
    hertz = np.fft.rfftfreq(_SAMPLES, 1 / _RATE)
    scale = 0.95 + 0.15 * speaker / _SPEAKERS  # a shorter vocal tract raises every frequency

    pitch = random.uniform(_LOWEST_PITCH, _HIGHEST_PITCH)
    pulses = np.diff(np.floor(np.arange(_SAMPLES + 1) * pitch / _RATE))
    jitter = np.exp(_FORMANT_JITTER * random.normal(size=(3, 1)))
    formants = scale * np.array(phoneme.formants)[:, None] * jitter
    resonances = 1 / np.abs(1 - (hertz / formants) ** 2 + 1j * _FORMANT_BANDWIDTH * hertz / formants**2)
    voice = _filtered(pulses, resonances.prod(axis=0))

    band_width = 400 + phoneme.hiss_centre / 5
    band = np.exp(-0.5 * ((hertz - scale * phoneme.hiss_centre) / band_width) ** 2)
    hiss = _filtered(random.normal(size=_SAMPLES), band)

    mixture = (1 - phoneme.hiss_share) * voice / voice.std() + phoneme.hiss_share * hiss / hiss.std()
    return Sound(mixture + _BACKGROUND * random.normal(size=_SAMPLES), _RATE)


def _filtered(
    samples: Float[np.ndarray, " samples"], gains: Float[np.ndarray, " frequencies"]
) -> Float[np.ndarray, " samples"]:
    return np.fft.irfft(np.fft.rfft(samples) * gains)


def _read_only(rows: list[Float[np.ndarray, " features"]]) -> Float[np.ndarray, "examples features"]:
    """An array that every caller of a cache can share."""
    array = np.array(rows)
    array.flags.writeable = False
    return array
