"""Sound: its physics, the calls in it, and in `readers` the files that hold it."""

from ._acoustics import (
    at_level as at_level,
    literal_sound_information as literal_sound_information,
    sound_energy as sound_energy,
    sound_information as sound_information,
    spectral_peak as spectral_peak,
    tuning_curve as tuning_curve,
)
from ._call import Call as Call, whole_call as whole_call
from ._call_finding import find_calls as find_calls
from ._call_synthesis import FrogCall as FrogCall, call_with as call_with
from ._cepstrum import mel_cepstrum as mel_cepstrum
from ._habitat import Habitat as Habitat
from ._sonogram import band_edges as band_edges, sonogram as sonogram
from ._sound import Sound as Sound
from .readers import (
    ambient_sonogram as ambient_sonogram,
    ambient_spectrum as ambient_spectrum,
    read_calls as read_calls,
    read_calls_by_file as read_calls_by_file,
    read_cepstrum as read_cepstrum,
    read_sound as read_sound,
    sound_files as sound_files,
)
