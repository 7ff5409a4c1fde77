"""The physics of what animals sense, and readers of field data."""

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
from ._caching import read_once
from ._call_finding import Call, find_calls, read_calls, whole_call
from ._call_synthesis import FrogCall
from ._contrast import equivalent_contrasts, linear_light
from ._example_files import Labelled, paired, read_labelled_images, read_labelled_sounds
from ._examples import Examples, draw_rows, held_out
from ._files import visible_files
from ._front_ends import Components, as_glyph, mel_cepstrum
from ._images import image_files, is_picture, read_image
from ._media import AbstractMedium, Air, ClearWater, TanninWater, TurbidWater
from ._recordings import Sound, read_sound, sound_files
from ._resampling import common_range, non_negative, resample
from ._sonogram import band_edges, sonogram
from .light import (
    LightUnits,
    Scale,
    brightness_distance,
    catch_table,
    colour_distance,
    photon_flux,
    pigment,
    quantum_catch,
    read_illuminants,
    read_reflectances,
    read_spectra,
    receptor_noise,
    von_kries,
    with_photon_noise,
)
from .tables import (
    CALL_COLUMNS,
    SHEET_SUFFIXES,
    Column,
    LabelCase,
    call_with,
    one_spelling,
    read_columns,
    read_examples,
    read_table,
)
from .trees import CallSpace, Clade, Tree, read_clade, read_tree, species_key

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
    "LabelCase",
    "Labelled",
    "LightUnits",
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
    "one_spelling",
    "paired",
    "photon_flux",
    "pigment",
    "quantum_catch",
    "read_calls",
    "read_clade",
    "read_columns",
    "read_examples",
    "read_illuminants",
    "read_image",
    "read_labelled_images",
    "read_labelled_sounds",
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
