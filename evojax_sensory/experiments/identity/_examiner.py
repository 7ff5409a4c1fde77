"""The one test of whether today's code computes what a folder's runs were computed with.

1. If a cell's fingerprint equals a stored one, it does.
2. If it differs from one that was made in this very environment, it does not.
3. Otherwise the programs may differ only because JAX or this package has changed, and the fingerprints cannot tell.
   Nor can they for a program that calls back to Python. Then stored scores decide: see `_replaying`.
"""

import enum
from collections.abc import Callable, Collection
from typing import NamedTuple

import jax

from ...engine import Evolution
from ...errors import listed
from ..design import former_values, gained_settings
from ..store import CellFingerprints, Fingerprint, Folder, Manifest, read_fingerprints
from ._environment import environment
from ._fingerprinting import Fingerprinter, is_opaque
from ._parts import life_only, parts_of_evolution, parts_of_life
from ._tracing import Places


class Likeness(enum.Enum):
    SAME = enum.auto()
    DIFFERENT = enum.auto()
    UNKNOWN = enum.auto()


class Finding(NamedTuple):
    likeness: Likeness
    difference: str = ""  # in words, if there is one


class Examiner:
    """Compares today's fingerprints with a folder's.

    Attributes:
        environment: today's.
        stored: the folder's fingerprints from each environment, the earliest first.
    """

    def __init__(self, folder: Folder, manifest: Manifest) -> None:
        self.environment = environment(manifest.task)
        self.stored = read_fingerprints(folder)
        self._manifest = manifest
        self._of_life = Fingerprinter(parts_of_life)
        self._of_evolution = Fingerprinter(parts_of_evolution)

    @property
    def stored_code(self) -> dict[str, str]:
        """Digests of the user's own code, as it was last accepted."""
        digests: dict[str, str] = {}
        for record in self.stored:
            digests |= record.own_code
        return digests

    def fingerprints(self, evolution: Evolution) -> CellFingerprints:
        life = life_only(evolution.task, evolution.population)
        return CellFingerprints(self._of_life.fingerprint(life), self._of_evolution.fingerprint(evolution))

    def compare_whole(self, cell: int, evolution: Evolution, today: CellFingerprints) -> Finding:
        """For resuming, when everything that the cell computes must be the same."""
        life = life_only(evolution.task, evolution.population)

        def difference(stored: CellFingerprints) -> str | None:
            if stored == today:
                return None
            in_life = self._difference(self._of_life, life, stored.life, new_parts_count=True)
            if in_life is not None:
                return in_life
            return self._difference(self._of_evolution, evolution, stored.evolution, new_parts_count=True)

        return self._compare(cell, difference)

    def compare_life(self, cell: int, evolution: Evolution) -> Finding:
        """For opening, when an animal must meet and do the same. A new measure changes neither."""
        life = life_only(evolution.task, evolution.population)

        def difference(stored: CellFingerprints) -> str | None:
            return self._difference(self._of_life, life, stored.life, new_parts_count=False)

        finding = self._compare(cell, difference)
        # With a setting's former value, a task may compute the same by another program, as in adding no noise.
        if finding.likeness is Likeness.DIFFERENT and former_values(self._manifest, evolution.task):
            return Finding(Likeness.UNKNOWN)
        return finding

    def _compare(self, cell: int, difference: Callable[[CellFingerprints], str | None]) -> Finding:
        finding = Finding(Likeness.UNKNOWN)
        for record in self.stored:
            stored = record.cells[cell]
            found = difference(stored)
            if found is None:
                return Finding(Likeness.UNKNOWN if is_opaque(stored.life) else Likeness.SAME)
            if record.environment == self.environment:
                finding = Finding(Likeness.DIFFERENT, found)
        return finding

    def _difference(
        self, fingerprinter: Fingerprinter, evolution: Evolution, stored: Fingerprint, *, new_parts_count: bool
    ) -> str | None:
        def with_constants(constants: Places) -> str | None:
            today = fingerprinter.fingerprint(
                evolution, stored.programs, with_other_parts=new_parts_count, constants=constants
            )
            return _first_difference(stored, today)

        found = with_constants(frozenset())
        if found is None:
            return None
        # A new setting may only have given a name to a constant.
        new_settings = _places_of(gained_settings(self._manifest, evolution.task), evolution)
        return with_constants(new_settings) if new_settings else found


def in_cell(difference: str, manifest: Manifest, cell: int) -> str:
    """Add to a difference in which cell of a sweep it was found."""
    values = [f"{name}={value}" for name, value in manifest.cells[cell].items()]
    if not values:
        return difference
    return f"{difference} where {listed(values, most=4)}"


def _places_of(settings: Collection[str], evolution: Evolution) -> Places:
    """The leaves that hold the task's settings of these dotted names."""
    prefixes = tuple(f"task.{name}." for name in settings)
    places = set()
    for place, (path, _) in enumerate(jax.tree.leaves_with_path(evolution)):
        dotted = jax.tree_util.keystr(path, simple=True, separator=".")
        if f"{dotted}.".startswith(prefixes):
            places.add(place)
    return frozenset(places)


def _first_difference(stored: Fingerprint, today: Fingerprint) -> str | None:
    """Parts come in the order in which they depend on each other, so the first that differs is the cause."""
    for name, program in stored.programs.items():
        if name not in today.programs:
            return f"{name} is gone"
        if today.programs[name] != program:
            return f"{name} has changed"
    for name in today.programs:
        if name not in stored.programs:
            return f"{name} is new"
    if stored.values != today.values:
        return "an array or a number that the task holds has changed"
    return None
