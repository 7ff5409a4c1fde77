"""Sound: its physics, the calls in it, and the files that hold it."""

from ._acoustics import (
    Habitat as Habitat,
    at_level as at_level,
    literal_sound_information as literal_sound_information,
    sound_energy as sound_energy,
    sound_information as sound_information,
    spectral_peak as spectral_peak,
    tuning_curve as tuning_curve,
)
from ._ambience import ambient_sonogram as ambient_sonogram, ambient_spectrum as ambient_spectrum
from ._call_finding import Call as Call, find_calls as find_calls, whole_call as whole_call
from ._call_synthesis import FrogCall as FrogCall
from ._cepstrum import mel_cepstrum as mel_cepstrum
from ._recordings import (
    read_calls as read_calls,
    read_cepstrum as read_cepstrum,
    read_sound as read_sound,
    sound_files as sound_files,
)
from ._sonogram import band_edges as band_edges, sonogram as sonogram
from ._sound import Sound as Sound
