"""Stand-ins for the paper's 23 Swedish letters and phonemes. Every formant and noise band is assumed."""

import functools
from pathlib import Path

import numpy as np

from evojax_sensory.senses import Labelled, as_glyph, mel_cepstrum
from evojax_sensory.senses.sound import Sound

TOP_HZ = 8000.0
_RATE, _SECONDS, _SPEAKERS = 16_000, 0.16, 12
_FONTS = [
    f"{family}{style}.ttf"
    for family, styles in {
        "DejaVuSans": ("", "-Bold", "-Oblique"),
        "DejaVuSansMono": ("", "-Bold", "-Oblique"),
        "DejaVuSerif": ("", "-Bold", "-Italic"),
        "STIXGeneral": ("", "Bol", "Italic"),
    }.items()
    for style in styles
]
# Three formants of the voice, and the centre and the share of a band of noise. š stands for the paper's S.
_PHONEMES = {
    "a": (700, 1100, 2600, 0, 0), "å": (400, 700, 2550, 0, 0), "ä": (550, 1850, 2550, 0, 0),
    "e": (370, 2200, 2750, 0, 0), "i": (270, 2250, 3200, 0, 0), "o": (300, 600, 2400, 0, 0),
    "ö": (420, 1600, 2300, 0, 0), "u": (310, 1650, 2200, 0, 0), "y": (280, 2050, 2650, 0, 0),
    "l": (330, 1400, 2850, 0, 0), "r": (450, 1300, 1900, 0, 0), "m": (240, 1000, 2200, 0, 0),
    "n": (240, 1350, 2450, 0, 0), "v": (280, 1100, 2300, 5500, 0.15), "b": (200, 850, 2200, 1000, 0.3),
    "d": (200, 1650, 2600, 3600, 0.3), "g": (200, 1900, 2400, 2000, 0.3), "p": (450, 850, 2200, 1000, 0.9),
    "t": (450, 1650, 2600, 3600, 0.9), "k": (450, 1900, 2400, 2000, 0.9), "f": (450, 1100, 2300, 5500, 0.9),
    "s": (450, 1500, 2600, 6500, 1), "š": (450, 1500, 2600, 2900, 1),
}  # fmt: skip


@functools.cache
def letters() -> Labelled:
    """Each letter in 12 of matplotlib's fonts, which stand in for writers."""
    import matplotlib
    from PIL import Image, ImageDraw, ImageFont

    glyphs, rows = [], [(letter, font) for font in _FONTS for letter in _PHONEMES]
    fonts = {name: ImageFont.truetype(Path(matplotlib.get_data_path(), "fonts/ttf", name), 48) for name in _FONTS}
    for letter, font in rows:
        ImageDraw.Draw(page := Image.new("L", (96, 96))).text((24, 16), letter, 255, fonts[font])
        glyphs.append(as_glyph(np.asarray(page, np.float32)).ravel())
    return _labelled(glyphs, rows, "letter")


@functools.cache
def phonemes(count: int, parts: int) -> Labelled:
    """Each phoneme by 12 speakers, who differ in pitch and in the length of the vocal tract."""
    random = np.random.default_rng(0)
    hertz = np.fft.rfftfreq(size := round(_RATE * _SECONDS), 1 / _RATE)
    cepstra = []
    rows = [(phoneme, str(speaker)) for speaker in range(_SPEAKERS) for phoneme in _PHONEMES]
    for phoneme, speaker in rows:
        *formants, centre, share = _PHONEMES[phoneme]
        scale, pitch = 0.95 + 0.15 * int(speaker) / _SPEAKERS, random.uniform(95, 140)
        peaks = scale * np.array(formants)[:, None] * np.exp(0.04 * random.normal(size=(3, 1)))
        tract = np.prod(1 / np.abs(1 - (hertz / peaks) ** 2 + 100j * hertz / peaks**2), axis=0)
        band = np.exp(-0.5 * ((hertz - scale * centre) / (400 + centre / 5)) ** 2)
        pulses = np.diff(np.floor(np.arange(size + 1) * pitch / _RATE))
        voice, hiss = (
            np.fft.irfft(np.fft.rfft(x) * gain) for x, gain in ((pulses, tract), (random.normal(size=size), band))
        )
        samples = (1 - share) * voice / voice.std() + share * hiss / hiss.std() + 0.01 * random.normal(size=size)
        cepstra.append(mel_cepstrum(Sound(samples, _RATE), TOP_HZ, count, parts))
    return _labelled(cepstra, rows, "phoneme")


def _labelled(vectors: list[np.ndarray], rows: list[tuple[str, str]], kind: str) -> Labelled:
    labels, groups = map(list, zip(*rows, strict=True))
    return Labelled(np.array(vectors), labels, groups, [f"The built-in {kind} {label}" for label in labels])
