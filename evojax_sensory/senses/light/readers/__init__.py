"""Reading spectra: as the file has them, as reflectances, or as lights."""

from ._illuminants import LightUnits as LightUnits, read_illuminants as read_illuminants
from ._reflectances import Scale as Scale, read_reflectances as read_reflectances
from ._spectrum_files import read_spectra as read_spectra
