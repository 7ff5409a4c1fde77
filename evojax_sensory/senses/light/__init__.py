"""Light, receptors and colour, and in `readers` the files that spectra come in."""

from ._catch_table import catch_table as catch_table
from ._catches import photon_flux as photon_flux, quantum_catch as quantum_catch
from ._colour import (
    brightness_distance as brightness_distance,
    colour_distance as colour_distance,
    receptor_noise as receptor_noise,
    von_kries as von_kries,
    with_photon_noise as with_photon_noise,
)
from ._media import (
    AbstractMedium as AbstractMedium,
    Air as Air,
    ClearWater as ClearWater,
    TanninWater as TanninWater,
    TurbidWater as TurbidWater,
)
from ._negatives import Negatives as Negatives, non_negative as non_negative
from ._pigments import pigment as pigment
from ._resampling import common_range as common_range, resample as resample
from .readers import (
    LightUnits as LightUnits,
    Scale as Scale,
    read_illuminants as read_illuminants,
    read_reflectances as read_reflectances,
    read_spectra as read_spectra,
)
