"""The physics of what animals sense, and readers of field data.

The commonest names are here, and the rest are in the folders:

- `light`, `sound`, `images` and `trees` compute on arrays, and each keeps the reading of its files in `readers`.
- `tables` reads CSV files and workbooks.
- `examples` turns labelled pictures, sounds and rows into vectors to learn from.
- `files` has what all readers share: opening files, listing folders, and caching.
"""

from .examples import (
    Components as Components,
    Examples as Examples,
    Labelled as Labelled,
    draw_rows as draw_rows,
    held_out as held_out,
    paired as paired,
    read_examples as read_examples,
    read_labelled_images as read_labelled_images,
    read_labelled_sounds as read_labelled_sounds,
)
from .files import read_once as read_once, visible_files as visible_files
from .images import (
    as_glyph as as_glyph,
    equivalent_contrasts as equivalent_contrasts,
    read_image as read_image,
    read_luminance as read_luminance,
)
from .light import (
    Air as Air,
    ClearWater as ClearWater,
    TanninWater as TanninWater,
    TurbidWater as TurbidWater,
    brightness_distance as brightness_distance,
    catch_table as catch_table,
    colour_distance as colour_distance,
    photon_flux as photon_flux,
    pigment as pigment,
    quantum_catch as quantum_catch,
    read_illuminants as read_illuminants,
    read_reflectances as read_reflectances,
    read_spectra as read_spectra,
    receptor_noise as receptor_noise,
    resample as resample,
    von_kries as von_kries,
    with_photon_noise as with_photon_noise,
)
from .sound import (
    FrogCall as FrogCall,
    Habitat as Habitat,
    at_level as at_level,
    mel_cepstrum as mel_cepstrum,
    read_calls as read_calls,
    read_calls_by_file as read_calls_by_file,
    read_cepstrum as read_cepstrum,
    read_sound as read_sound,
    sound_information as sound_information,
    spectral_peak as spectral_peak,
    tuning_curve as tuning_curve,
)
from .trees import read_clade as read_clade, read_tree as read_tree
