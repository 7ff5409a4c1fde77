"""Which column of a table holds its wavelengths, and in which unit."""

import re

import numpy as np
import pandas as pd
from jaxtyping import Float

from ....errors import InputError
from ..._series import FloatIndex
from ...tables import Heading, Table, words_in
from .._spectra import NM

_MICROMETRES = "μm", "um", "micron", "microns", "micrometer", "micrometers", "micrometre", "micrometres"
_ANGSTROMS = "å", "angstrom", "angstroms", "ångström", "ångströms"
_NANOMETRES = "nm", "nanometer", "nanometers", "nanometre", "nanometres"
_IN_NM = dict.fromkeys(_NANOMETRES, 1.0) | dict.fromkeys(_MICROMETRES, 1000.0) | dict.fromkeys(_ANGSTROMS, 0.1)
_NAME = re.compile(
    r"wl|wvl|wave|wavelengths?|wlength|lambda|λ|wellenlänge|wellenlaenge|longueurdonde|longituddeonda|golflengte"
    r"|våglängd|bølgelængde|bølgelengde|aallonpituus|lunghezzadonda|comprimentodeonda|длинаволны|波长|波長"
)
_NOT_WAVELENGTH = re.compile(r"wavenumbers?|pixels?|frequency|energy|ramanshift|cm1|1cm|ev|thz")
_SHORTEST_NM = 100
_LATEST_START_NM = 2000
_ORDERLINESS = 0.8  # the share of steps that go the usual way, minus the share that go back


def names_wavelengths(name: str) -> bool:
    """Whether a heading is a word for wavelength, a unit of it, or both."""
    words = words_in(name)
    rest = "".join(word for word in words if word not in _IN_NM and word != "in")
    if not rest:
        return "nm" in words
    return _NAME.fullmatch(rest.removesuffix("nm")) is not None


def is_headed_as_wavelengths(heading: Heading) -> bool:
    return names_wavelengths(heading.name) or heading.unit in _NANOMETRES


def wavelengths(table: Table, place: int, values: Float[np.ndarray, " rows"]) -> FloatIndex:
    """A column's numbers in nm, after a check that they are wavelengths of light, and each there once."""
    heading = table.headings[place]
    scales = {_IN_NM[word] for word in words_in(str(heading)) if word in _IN_NM}
    if len(scales) > 1:
        raise InputError(f"In {table.path}, the wavelengths have two units: {heading}. Keep one.")
    scale = scales.pop() if scales else 1.0
    nm: FloatIndex = pd.Index(np.round(values * scale, 9), name=NM)  # so that 0.3005 µm is 300.5 nm exactly
    if nm.isna().any():
        raise InputError(f"{table.where(int(nm.isna().argmax()))}, has no wavelength.")
    if nm.has_duplicates:
        row = int(nm.duplicated().argmax())
        raise InputError(f"{table.where(row)}, repeats {nm[row]:g} nm. Give each spectrum a column.")
    is_other_quantity = any(_NOT_WAVELENGTH.fullmatch(part) for part in (heading.stem, heading.unit))
    if is_other_quantity or not _SHORTEST_NM <= nm.min() < _LATEST_START_NM:
        raise InputError(
            f"In {table.path}, {heading.name or 'the first column'} runs from {values.min():g} to {values.max():g}, "
            "which is not light in nm. Head the wavelengths wl, and name any other unit: wl (µm) or wl (Å)."
        )
    if not is_headed_as_wavelengths(heading) and not _is_mostly_in_order(values):
        raise InputError(f"In {table.path}, the first column neither rises nor falls. Head the wavelengths wl.")
    return nm


def _is_mostly_in_order(values: Float[np.ndarray, " rows"]) -> bool:
    """An instrument with several detectors steps back where their ranges overlap."""
    if len(values) < 2:
        return False
    directions = np.sign(np.diff(values))
    return bool(abs(directions.mean()) >= _ORDERLINESS)
