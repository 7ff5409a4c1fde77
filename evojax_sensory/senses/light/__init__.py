"""Light, receptors and colour, and the files that spectra come in."""

from ._catches import photon_flux, pigment, quantum_catch
from ._colour import brightness_distance, catch_table, colour_distance, receptor_noise, von_kries, with_photon_noise
from ._measured_spectra import LightUnits, Scale, read_illuminants, read_reflectances
from ._media import AbstractMedium, Air, ClearWater, TanninWater, TurbidWater
from ._resampling import Negatives, common_range, non_negative, resample
from ._spectrum_files import read_spectra

__all__ = [
    "AbstractMedium",
    "Air",
    "ClearWater",
    "LightUnits",
    "Negatives",
    "Scale",
    "TanninWater",
    "TurbidWater",
    "brightness_distance",
    "catch_table",
    "colour_distance",
    "common_range",
    "non_negative",
    "photon_flux",
    "pigment",
    "quantum_catch",
    "read_illuminants",
    "read_reflectances",
    "read_spectra",
    "receptor_noise",
    "resample",
    "von_kries",
    "with_photon_noise",
]
