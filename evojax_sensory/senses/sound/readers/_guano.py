"""GUANO, the notes that bat detectors leave in a WAV file, which say whether it was slowed down."""

import math
import re
from pathlib import Path

from ....errors import InputError

_FASTEST_RATE = 1_500_000  # of any detector


def true_rate(notes: bytes, stored_rate: int, path: Path) -> int:
    """The rate at which the sound was sampled. By the standard, `Samplerate` is `TE` times the file's own rate."""
    fields = _fields(notes)
    expansion = _number(fields, "TE", path) or 1
    declared = _number(fields, "Samplerate", path)
    restored = round(stored_rate * expansion)
    if declared is None:
        return restored
    if math.isclose(declared, restored, rel_tol=1e-3):
        return round(declared) if expansion > 1 else stored_rate
    if declared == stored_rate and restored > _FASTEST_RATE:
        return stored_rate  # a program has already undone the expansion
    raise InputError(
        f"{path} plays at {stored_rate} Hz, but its GUANO notes give Samplerate {declared:g} and a time expansion "
        f"(TE) of {expansion:g}, so its true frequencies are unclear. Correct them, or save it at its true rate "
        "without them."
    )


def _fields(notes: bytes) -> dict[str, str]:
    text = notes.decode(errors="replace").replace("\0", " ")
    fields = {}
    for line in text.splitlines():
        name, _, value = line.partition(":")
        fields[name.strip()] = value.strip()
    return fields


def _number(fields: dict[str, str], field: str, path: Path) -> float | None:
    value = fields.get(field)
    if not value:
        return None
    if not re.fullmatch(r"[0-9]{1,9}(\.[0-9]*)?", value) or 0 < float(value) < 1:
        raise InputError(f"{path} has {value[:20]!r} as its GUANO {field}, which should be a whole number. Correct it.")
    number = float(value)
    return None if number == 0 else number
