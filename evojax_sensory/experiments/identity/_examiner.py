"""The one test of whether today's code computes what a folder's runs were computed with.

1. If a cell's fingerprint equals a stored one, it does.
2. If it differs from one that was made in this very environment, it does not.
3. Otherwise the programs may differ only because JAX or this package has changed, and stored scores decide. They
   also decide for a program that calls back to Python.
"""

import enum
from collections.abc import Callable, Collection
from typing import NamedTuple

import jax
from jaxtyping import PyTree

from ...engine import Evolution, tasks_by_role
from ...errors import listed
from ..design import former_values, gained_settings
from ..store import CellFingerprints, Fingerprint, Folder, Manifest, StoredRun, read_fingerprints
from ._environment import environment
from ._fingerprinting import CALLBACK, Fingerprinter, Places
from ._parts import life_only, parts_of_evolution, parts_of_life
from ._replaying import Replayer


class Likeness(enum.Enum):
    SAME = enum.auto()
    DIFFERENT = enum.auto()
    UNKNOWN = enum.auto()


class Finding(NamedTuple):
    likeness: Likeness
    difference: str = ""


class Examiner:
    def __init__(self, folder: Folder, manifest: Manifest) -> None:
        self.manifest = manifest
        self.environment = environment(manifest.task)
        self.stored = read_fingerprints(folder)
        self._life = Fingerprinter(parts_of_life)
        self._evolution = Fingerprinter(parts_of_evolution)
        self._replayer = Replayer()

    def fingerprints(self, cell: Evolution) -> CellFingerprints:
        life = self._life.fingerprint(life_only(cell.task, cell.population))
        return CellFingerprints(life, self._evolution.fingerprint(cell))

    @property
    def stored_code(self) -> dict[str, str]:
        """Digests of the user's own code, as it was last accepted."""
        return {name: digest for record in self.stored for name, digest in record.own_code.items()}

    def compare_whole(self, number: int, cell: Evolution, today: CellFingerprints) -> Finding:
        """For resuming, when everything that the cell computes must be the same."""
        life = life_only(cell.task, cell.population)

        def difference(stored: CellFingerprints) -> str | None:
            if stored == today:
                return None
            found = self._difference(self._life, life, stored.life, only=False)
            return found or self._difference(self._evolution, cell, stored.evolution, only=False)

        return self._compare(number, difference)

    def compare_life(self, number: int, cell: Evolution) -> Finding:
        """For opening, when an animal must meet and do the same. A new measure changes neither."""
        life = life_only(cell.task, cell.population)
        finding = self._compare(number, lambda stored: self._difference(self._life, life, stored.life, only=True))
        # With a setting's former value, a task may compute the same by another program, as in adding no noise.
        if finding.likeness is Likeness.DIFFERENT and former_values(self.manifest, cell.task):
            return Finding(Likeness.UNKNOWN)
        return finding

    def _difference(self, maker: Fingerprinter, cell: Evolution, stored: Fingerprint, only: bool) -> str | None:
        found = _first_difference(stored, maker.fingerprint(cell, stored.programs, only))
        # A new setting may only have given a name to a constant.
        if found and (constants := _places_of(gained_settings(self.manifest, cell.task), cell)):
            return _first_difference(stored, maker.fingerprint(cell, stored.programs, only, constants))
        return found

    def replay_champion(self, cell: Evolution, run: StoredRun, yardstick: bool) -> str | None:
        return _arrays_difference(cell, run) or self._replayer.champion(cell, run, self._seeds(run), yardstick)

    def replay_founders(self, cell: Evolution, run: StoredRun, inherited: PyTree) -> str | None:
        return _arrays_difference(cell, run) or self._replayer.founders(cell, run, self._seeds(run), inherited)

    def _compare(self, number: int, difference: Callable[[CellFingerprints], str | None]) -> Finding:
        finding = Finding(Likeness.UNKNOWN)
        for record in self.stored:
            found = difference(record.cells[number])
            if found is None:
                is_opaque = CALLBACK in record.cells[number].life.programs
                return Finding(Likeness.UNKNOWN if is_opaque else Likeness.SAME)
            if record.environment == self.environment:
                finding = Finding(Likeness.DIFFERENT, found)
        return finding

    def _seeds(self, run: StoredRun) -> tuple[int, int]:
        replicate, cell = divmod(run.number, len(self.manifest.cells))
        return self.manifest.schedule_of(cell, "seed"), replicate


def where(manifest: Manifest, number: int) -> str:
    """Names a cell of a sweep at the end of a clause."""
    values = [f"{name}={value}" for name, value in manifest.cells[number].items()]
    return f" where {listed(values, most=4)}" if values else ""


def _places_of(settings: Collection[str], cell: Evolution) -> Places:
    """Where the task's settings of these names are among the cell's leaves."""
    starts = tuple(f"task.{name}." for name in settings)
    paths = [jax.tree_util.keystr(path, simple=True, separator=".") for path, _ in jax.tree.leaves_with_path(cell)]
    return frozenset(place for place, path in enumerate(paths) if f"{path}.".startswith(starts))


def _first_difference(stored: Fingerprint, today: Fingerprint) -> str | None:
    """Parts come in the order in which they depend on each other, so the first that differs is the cause."""
    for name, program in stored.programs.items():
        if name not in today.programs:
            return f"{name} is gone"
        if today.programs[name] != program:
            return f"{name} has changed"
    if added := [name for name in today.programs if name not in stored.programs]:
        return f"{added[0]} is new"
    return None if stored.values == today.values else "an array or a number that the task holds has changed"


def _arrays_difference(cell: Evolution, run: StoredRun) -> str | None:
    """Stored genes can be lived again only by individuals that have the same arrays, packed in the same way."""
    anatomies = cell.anatomies()
    if list(anatomies) != run.shard.roles:
        return f"the populations were {listed(run.shard.roles)} and are now {listed(list(anatomies))}"
    for role, task in tasks_by_role(cell.task).items():
        stored = [(each.name, each.shape, type(each.kind)) for each in run.shard.genome(run.row, role).segments]
        today = [(each.name, each.shape, type(each.kind)) for each in anatomies[role].genome(task).segments]
        fixed = anatomies[role].arrays.keys() - {name for name, _, _ in today}
        if stored != today or not fixed <= run.shard.fixed(run.row, role).keys():
            return "the arrays of an individual have changed"
    return None
