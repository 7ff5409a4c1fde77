"""Light, receptors and colour, and the files that spectra come in."""

from ._catches import photon_flux as photon_flux, pigment as pigment, quantum_catch as quantum_catch
from ._colour import (
    brightness_distance as brightness_distance,
    catch_table as catch_table,
    colour_distance as colour_distance,
    receptor_noise as receptor_noise,
    von_kries as von_kries,
    with_photon_noise as with_photon_noise,
)
from ._measured_spectra import (
    LightUnits as LightUnits,
    Scale as Scale,
    read_illuminants as read_illuminants,
    read_reflectances as read_reflectances,
)
from ._media import (
    AbstractMedium as AbstractMedium,
    Air as Air,
    ClearWater as ClearWater,
    TanninWater as TanninWater,
    TurbidWater as TurbidWater,
)
from ._resampling import (
    Negatives as Negatives,
    common_range as common_range,
    non_negative as non_negative,
    resample as resample,
)
from ._spectrum_files import read_spectra as read_spectra
