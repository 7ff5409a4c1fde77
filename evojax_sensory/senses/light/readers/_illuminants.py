"""Reading lights as photon flux, whether the file has that or energy."""

import re
import unicodedata
from typing import Literal, get_args

import numpy as np
import pandas as pd

from ...._user_paths import user_path
from ....errors import InputError, listed
from ...files import StrPath
from ...tables import Heading
from .._catches import photon_flux
from ._choosing import NAMES_SHOWN, ArgumentNames, check_headings_agree, chosen_spectra, joined

LightUnits = Literal["auto", "photons", "energy"]

# A short symbol such as W or mol counts only before a divisor, as in W/m² or mol s⁻¹ m⁻²: "NW meadow" has no unit.
_WORD_START = r"(?<![a-z])"
_PER_SECOND = r"([\W_]*s[\W_\d]*)?"
_PER_AREA_OR_NM = r"[\W_]*(per[\W_]*)?(sr[\W_\d]*)?(c?m[\W_]*2|nm|sq)"
_ENERGY_WORD = r"(micro|milli)?watts?(?![a-z])"
_ENERGY_SYMBOL = r"[μumnk]?[wj]"
_PHOTON_WORD = r"photons?|quanta|(μ|u|micro)(mol|einstein)"
_PHOTON_SYMBOL = r"([mn]?mol|[μu]e)"
_ENERGY = re.compile(f"{_WORD_START}({_ENERGY_WORD}|{_ENERGY_SYMBOL}{_PER_SECOND}{_PER_AREA_OR_NM})")
_PHOTONS = re.compile(f"{_WORD_START}({_PHOTON_WORD}|{_PHOTON_SYMBOL}{_PER_SECOND}{_PER_AREA_OR_NM})")


def read_illuminants(
    path: StrPath, columns: str = "*", units: LightUnits | str = "auto", *, prefix: str | None = ""
) -> pd.DataFrame:
    """Lights as photon flux in any unit, indexed by nm, from a file or a folder. Those in watts are converted.

    `units` are those of lights whose headings name none, which "auto" refuses. The rest is as for `read_reflectances`.
    """
    if units not in get_args(LightUnits):
        raise InputError(f"The units are auto, photons or energy, not {units!r}.")
    arguments = ArgumentNames(prefix)
    spectra = chosen_spectra(user_path(path), columns, arguments)
    headed = {name: _units_in(spectrum.heading) for name, spectrum in spectra.items()}
    check_headings_agree(path, headed, units, arguments.of("units"))
    unmarked = [name for name in spectra if headed[name] is None]
    if units == "auto" and unmarked:
        raise InputError(
            f"In {path}, nothing says whether {listed(unmarked, NAMES_SHOWN)} counts photons or energy. Head the "
            f"readings with (µmol/s/m²/nm) or (W/m²/nm){arguments.or_set('units', 'photons or energy')}."
        )
    table = joined(path, {name: spectrum.values for name, spectrum in spectra.items()})
    in_watts = [name for name in spectra if units == "energy" or headed[name] == "energy"]
    photons_per_watt = np.asarray(photon_flux(1.0, table.index.to_numpy()), float)
    table[in_watts] = table[in_watts].mul(photons_per_watt, axis=0)
    return table


def _units_in(heading: Heading) -> LightUnits | None:
    """None if the heading names neither kind of unit, or both."""
    text = unicodedata.normalize("NFKC", str(heading)).casefold()
    says_energy = _ENERGY.search(text) is not None
    says_photons = _PHOTONS.search(text) is not None
    if says_energy == says_photons:
        return None
    return "energy" if says_energy else "photons"
