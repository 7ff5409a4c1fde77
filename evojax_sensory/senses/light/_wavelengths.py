"""Which column of a table holds its wavelengths, and in which unit."""

import re

import numpy as np
import pandas as pd
from jaxtyping import Float

from ...errors import InputError
from ..tables import Heading, Table, words_in
from ._resampling import NM

_MICROMETRES = "μm", "um", "micron", "microns", "micrometer", "micrometers", "micrometre", "micrometres"
_ANGSTROMS = "å", "angstrom", "angstroms", "ångström", "ångströms"
_NANOMETRES = "nm", "nanometer", "nanometers", "nanometre", "nanometres"
_IN_NM = dict.fromkeys(_NANOMETRES, 1.0) | dict.fromkeys(_MICROMETRES, 1000.0) | dict.fromkeys(_ANGSTROMS, 0.1)
_NAME = re.compile(
    r"wl|wvl|wave|wavelengths?|wlength|lambda|λ|wellenlänge|wellenlaenge|longueurdonde|longituddeonda|golflengte"
    r"|våglängd|bølgelængde|bølgelengde|aallonpituus|lunghezzadonda|comprimentodeonda|длинаволны|波长|波長"
)
_NOT_WAVELENGTH = re.compile(r"wavenumbers?|pixels?|frequency|energy|ramanshift|cm1|1cm|ev|thz")
_SHORTEST_NM, _LATEST_START_NM = 100, 2000


def names_wavelengths(name: str) -> bool:
    """Whether a heading is a word for wavelength, a unit of it, or both."""
    words = words_in(name)
    rest = "".join(word for word in words if word not in _IN_NM and word != "in")
    return bool(_NAME.fullmatch(rest.removesuffix("nm"))) or (not rest and "nm" in words)


def is_headed_as_wavelengths(heading: Heading) -> bool:
    return names_wavelengths(heading.name) or heading.unit in _NANOMETRES


def wavelengths(table: Table, place: int, values: Float[np.ndarray, " rows"]) -> "pd.Index[float]":
    heading = table.headings[place]
    scales = {_IN_NM[word] for word in words_in(str(heading)) if word in _IN_NM}
    if len(scales) > 1:
        raise InputError(f"In {table.path}, the wavelengths have two units: {heading}. Keep one.")
    nm: pd.Index[float] = pd.Index(np.round(values * next(iter(scales), 1.0), 9), name=NM)
    if nm.isna().any():
        raise InputError(f"{table.where(int(nm.isna().argmax()))}, has no wavelength.")
    if nm.has_duplicates:
        row = int(nm.duplicated().argmax())
        raise InputError(f"{table.where(row)}, repeats {nm[row]:g} nm. Give each spectrum a column.")
    is_other = any(map(_NOT_WAVELENGTH.fullmatch, (heading.stem, heading.unit)))
    if is_other or not _SHORTEST_NM <= nm.min() < _LATEST_START_NM:
        raise InputError(
            f"In {table.path}, {heading.name or 'the first column'} runs from {values.min():g} to {values.max():g}, "
            "which is not light in nm. Head the wavelengths wl, and name any other unit: wl (µm) or wl (Å)."
        )
    if not is_headed_as_wavelengths(heading) and not is_mostly_in_order(values):
        raise InputError(f"In {table.path}, the first column neither rises nor falls. Head the wavelengths wl.")
    return nm


def is_mostly_in_order(values: Float[np.ndarray, " rows"]) -> bool:
    """An instrument with several detectors steps back where their ranges overlap."""
    return len(values) > 1 and abs(float(np.sign(np.diff(values)).mean())) >= 0.8
