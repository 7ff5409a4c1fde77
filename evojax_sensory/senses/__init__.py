"""The physics of what animals sense, and readers of field data."""

from ._call_finding import Call, find_calls, whole_call
from ._call_synthesis import FrogCall
from ._recordings import Sound, read_sound, sound_files
from ._sonogram import band_edges, sonogram

__all__ = [
    "Call",
    "FrogCall",
    "Sound",
    "band_edges",
    "find_calls",
    "read_sound",
    "sonogram",
    "sound_files",
    "whole_call",
]
