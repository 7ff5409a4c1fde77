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
from ._call_tables import CALL_COLUMNS, call_with
from ._clade import CallSpace, Clade, read_clade
from ._colour import brightness_distance, catch_table, colour_distance, receptor_noise, von_kries, with_photon_noise
from ._contrast import equivalent_contrasts, linear_light
from ._example_files import Labelled, paired, read_labelled_images, read_labelled_sounds
from ._example_tables import read_examples
from ._examples import Examples, draw_rows, held_out
from ._front_ends import Components, as_glyph, mel_cepstrum
from ._images import image_files, is_picture, read_image
from ._light import photon_flux, pigment, quantum_catch
from ._measured_spectra import LightUnits, Scale, read_illuminants, read_reflectances
from ._media import AbstractMedium, Air, ClearWater, TanninWater, TurbidWater
from ._open_tables import read_columns
from ._phylogeny import Tree, read_tree, species_key
from ._recordings import Sound, read_sound, sound_files
from ._resampling import common_range, non_negative, resample
from ._sheets import SHEET_SUFFIXES, visible_files
from ._sonogram import band_edges, sonogram
from ._spectrum_files import read_spectra
from ._tables import Column, read_table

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
