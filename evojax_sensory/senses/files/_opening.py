"""Opening users' files."""

import os
from pathlib import Path

from ...errors import InputError

StrPath = str | os.PathLike[str]
"""A path as a user gives it."""

_MIB = 2**20
_MOST_BYTES = 128 * _MIB
_ENCODINGS = ["utf_8", "utf_16", "cp1252", "latin_1"]
_BYTE_ORDER_MARK = "\ufeff"


def read_bytes(path: Path, most: int = _MOST_BYTES) -> bytes:
    """The contents of a file, which is refused if it has more than `most` bytes."""
    try:
        if path.stat().st_size > most:
            raise InputError(f"{path} is larger than the limit of {most // _MIB:,} MiB. Split it.")
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"{path} cannot be opened: {error.strerror}. Check the path.") from None


def read_text(path: Path) -> str:
    """The text of a file, as UTF-8 if it can be that, and otherwise in the likeliest common encoding."""
    from charset_normalizer import from_bytes

    # No text is too odd to read: only its numbers, and the names that it shares with other files, matter.
    readings = from_bytes(read_bytes(path), cp_isolation=_ENCODINGS, threshold=10)
    in_utf_8 = [reading for reading in readings if reading.encoding == "utf_8"]
    best = in_utf_8[0] if in_utf_8 else readings.best()
    if best is None:
        return ""
    return str(best).removeprefix(_BYTE_ORDER_MARK)
