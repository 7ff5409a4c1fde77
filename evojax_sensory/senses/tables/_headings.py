"""The name and the unit in a column's heading."""

import re
import unicodedata
from typing import NamedTuple

AVERAGES = "mean", "average", "avg", "median"
SPREADS = "sd", "se", "sem", "std", "stdev", "stddev", "stderr", "standarddeviation", "standarderror", "variance"
_BRACKETED = re.compile(r"(.*?)\s*[(\[](.*)[)\]]")
_UNIT_WORD = re.compile(
    r"[kcmμun]?(?:m|s|g|hz|w|j|v|pa|mol)|å|db|spl|sr|px|deg|°|rad|sec|msec|min|h|au|bark|mel|erb|percent|proportion"
    r"|(?:count|pixel|second|degree|photon|frame|unit|watt)s?|quanta"
)
# The sign in "50% shade" or "Spectralon 99 %" belongs to a name.
_PERCENT = re.compile(r"(?<!\d)(?<!\d )%|(?<![^\W_])(?<!\d )(?:per ?cent(?:age)?|pct|pro[cz]ent)(?![^\W_])", re.I)


class Heading(NamedTuple):
    """A column's cell in the header, and its cell in the row of units if there is one."""

    name: str
    unit_below: str = ""

    def __str__(self) -> str:
        return f"{self.name} {self.unit_below}".strip()

    @property
    def stem(self) -> str:
        """The name without a unit in brackets, `squeezed`."""
        bracketed = _BRACKETED.fullmatch(self.name)
        return squeezed(bracketed[1] if bracketed and bracketed[1] else self.name)

    @property
    def unit(self) -> str:
        """What the row of units or else the name's brackets hold, `squeezed`."""
        return squeezed(self.written_unit)

    @property
    def written_unit(self) -> str:
        """The same as it is written, in which m/s is not ms."""
        if squeezed(self.unit_below):
            return self.unit_below.strip("()[] ")
        bracketed = _BRACKETED.fullmatch(self.name)
        return bracketed[2].strip() if bracketed else ""

    @property
    def says_percent(self) -> bool:
        return any(_PERCENT.search(part) for part in self)


def squeezed(text: str) -> str:
    """Without case, spaces and punctuation."""
    return "".join(words_in(text))


def words_in(text: str) -> list[str]:
    folded = unicodedata.normalize("NFKC", text).casefold()
    return re.findall(r"[^\W_]+", folded.replace("%", " percent "))


def is_unit(text: str) -> bool:
    """Whether a cell is in brackets, or has nothing but the symbols of units: Hz, %, W/m²/nm."""
    bracketed = _BRACKETED.fullmatch(text)
    if bracketed and not bracketed[1]:
        return True
    symbols = re.findall(r"[^\W\d_]+|°", " ".join(words_in(text)) or text)
    return bool(symbols) and all(map(_UNIT_WORD.fullmatch, symbols))
