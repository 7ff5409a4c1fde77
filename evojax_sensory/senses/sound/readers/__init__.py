"""Reading recordings: as samples, as calls, as cepstra, or as a habitat's background."""

from ._ambience import ambient_sonogram as ambient_sonogram, ambient_spectrum as ambient_spectrum
from ._calls import read_calls as read_calls, read_calls_by_file as read_calls_by_file
from ._recordings import read_cepstrum as read_cepstrum, read_sound as read_sound, sound_files as sound_files
