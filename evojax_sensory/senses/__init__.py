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
from ._call_finding import Call, find_calls, read_calls, whole_call
from ._call_synthesis import FrogCall
from ._call_tables import CALL_COLUMNS, call_with
from ._clade import CallSpace, Clade, read_clade
from ._phylogeny import Tree, read_tree, species_key
from ._recordings import Sound, read_sound, sound_files
from ._sheets import SHEET_SUFFIXES
from ._sonogram import band_edges, sonogram
from ._tables import Column, read_table

__all__ = [
    "CALL_COLUMNS",
    "SHEET_SUFFIXES",
    "Call",
    "CallSpace",
    "Clade",
    "Column",
    "FrogCall",
    "Habitat",
    "Sound",
    "Tree",
    "ambient_sonogram",
    "ambient_spectrum",
    "at_level",
    "band_edges",
    "call_with",
    "find_calls",
    "literal_sound_information",
    "read_calls",
    "read_clade",
    "read_sound",
    "read_table",
    "read_tree",
    "sonogram",
    "sound_energy",
    "sound_files",
    "sound_information",
    "species_key",
    "spectral_peak",
    "tuning_curve",
    "whole_call",
]
