"""The physics of what animals sense, and readers of field data."""

from ._caching import read_once
from ._call_tables import CALL_COLUMNS, call_with
from ._clade import CallSpace, Clade, read_clade
from ._colour import brightness_distance, catch_table, colour_distance, receptor_noise, von_kries, with_photon_noise
from ._components import Components
from ._example_files import Labelled, paired, read_labelled_images, read_labelled_sounds
from ._example_tables import read_examples
from ._examples import Examples, draw_rows, held_out
from ._light import photon_flux, pigment, quantum_catch
from ._measured_spectra import LightUnits, Scale, read_illuminants, read_reflectances
from ._media import AbstractMedium, Air, ClearWater, TanninWater, TurbidWater
from ._open_tables import read_columns
from ._phylogeny import Tree, read_tree, species_key
from ._resampling import common_range, non_negative, resample
from ._sheets import SHEET_SUFFIXES, visible_files
from ._spectrum_files import read_spectra
from ._tables import Column, read_table
from .images import (
    Luminance,
    as_glyph,
    equivalent_contrasts,
    image_files,
    is_picture,
    linear_light,
    read_image,
    read_luminance,
)
from .sound import (
    Call,
    FrogCall,
    Habitat,
    Sound,
    ambient_sonogram,
    ambient_spectrum,
    at_level,
    band_edges,
    find_calls,
    literal_sound_information,
    mel_cepstrum,
    read_calls,
    read_cepstrum,
    read_sound,
    sonogram,
    sound_energy,
    sound_files,
    sound_information,
    spectral_peak,
    tuning_curve,
    whole_call,
)

__all__ = [
    "CALL_COLUMNS",
    "SHEET_SUFFIXES",
    "AbstractMedium",
    "Air",
    "Call",
    "CallSpace",
    "Clade",
    "ClearWater",
    "Column",
    "Components",
    "Examples",
    "FrogCall",
    "Habitat",
    "Labelled",
    "LightUnits",
    "Luminance",
    "Scale",
    "Sound",
    "TanninWater",
    "Tree",
    "TurbidWater",
    "ambient_sonogram",
    "ambient_spectrum",
    "as_glyph",
    "at_level",
    "band_edges",
    "brightness_distance",
    "call_with",
    "catch_table",
    "colour_distance",
    "common_range",
    "draw_rows",
    "equivalent_contrasts",
    "find_calls",
    "held_out",
    "image_files",
    "is_picture",
    "linear_light",
    "literal_sound_information",
    "mel_cepstrum",
    "non_negative",
    "paired",
    "photon_flux",
    "pigment",
    "quantum_catch",
    "read_calls",
    "read_cepstrum",
    "read_clade",
    "read_columns",
    "read_examples",
    "read_illuminants",
    "read_image",
    "read_labelled_images",
    "read_labelled_sounds",
    "read_luminance",
    "read_once",
    "read_reflectances",
    "read_sound",
    "read_spectra",
    "read_table",
    "read_tree",
    "receptor_noise",
    "resample",
    "sonogram",
    "sound_energy",
    "sound_files",
    "sound_information",
    "species_key",
    "spectral_peak",
    "tuning_curve",
    "visible_files",
    "von_kries",
    "whole_call",
    "with_photon_noise",
]
