"""Sound: its physics, the calls in it, and the files that hold it."""

from ._acoustics import (
    Habitat,
    at_level,
    literal_sound_information,
    sound_energy,
    sound_information,
    spectral_peak,
    tuning_curve,
)
from ._ambience import ambient_sonogram, ambient_spectrum
from ._call_finding import Call, find_calls, whole_call
from ._call_synthesis import FrogCall
from ._cepstrum import mel_cepstrum
from ._recordings import read_calls, read_cepstrum, read_sound, sound_files
from ._sonogram import band_edges, sonogram
from ._sound import Sound

__all__ = [
    "Call",
    "FrogCall",
    "Habitat",
    "Sound",
    "ambient_sonogram",
    "ambient_spectrum",
    "at_level",
    "band_edges",
    "find_calls",
    "literal_sound_information",
    "mel_cepstrum",
    "read_calls",
    "read_cepstrum",
    "read_sound",
    "sonogram",
    "sound_energy",
    "sound_files",
    "sound_information",
    "spectral_peak",
    "tuning_curve",
    "whole_call",
]
