"""The one test of whether today's code computes what a folder's runs were computed with.

1. If a cell's fingerprint equals a stored one, it does.
2. If it differs from one that was made in this very environment, it does not.
3. Otherwise the programs may differ only because JAX or this package has changed, and stored scores decide.
"""

import enum
from collections.abc import Callable
from typing import NamedTuple

from jaxtyping import PyTree

from ...engine import Evolution, cast
from ...errors import listed
from ..store import CellFingerprints, Fingerprint, Folder, Manifest, StoredRun, read_fingerprints
from ._environment import environment
from ._fingerprinting import Fingerprinter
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

    def compare_whole(self, number: int, today: CellFingerprints) -> Finding:
        """For resuming, when everything that the cell computes must be the same."""

        def difference(stored: CellFingerprints) -> str | None:
            return _difference(stored.life, today.life) or _difference(stored.evolution, today.evolution)

        return self._compare(number, difference)

    def compare_life(self, number: int, cell: Evolution) -> Finding:
        """For opening, when an animal must meet and do the same. A new measure changes neither."""
        life = life_only(cell.task, cell.population)

        def difference(stored: CellFingerprints) -> str | None:
            return _difference(stored.life, self._life.fingerprint(life, only=stored.life.programs))

        return self._compare(number, difference)

    def replay_champion(self, cell: Evolution, run: StoredRun, yardstick: bool) -> str | None:
        return _arrays_difference(cell, run) or self._replayer.champion(cell, run, self._seeds(run), yardstick)

    def replay_founders(self, cell: Evolution, run: StoredRun, inherited: PyTree) -> str | None:
        return _arrays_difference(cell, run) or self._replayer.founders(cell, run, self._seeds(run), inherited)

    def _compare(self, number: int, difference: Callable[[CellFingerprints], str | None]) -> Finding:
        finding = Finding(Likeness.UNKNOWN)
        for record in self.stored:
            found = difference(record.cells[number])
            if found is None:
                return Finding(Likeness.SAME)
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


def _difference(stored: Fingerprint, today: Fingerprint) -> str | None:
    """Parts come in the order in which they depend on each other, so the first that differs is the cause."""
    for name, program in stored.programs.items():
        if name not in today.programs:
            return f"{name} is gone"
        if today.programs[name] != program:
            return f"{name} has changed"
    if added := [name for name in today.programs if name not in stored.programs]:
        return f"{added[0]} is new"
    return None if stored.values == today.values else "a value that the task uses has changed"


def _arrays_difference(cell: Evolution, run: StoredRun) -> str | None:
    """Stored genes can be lived again only by individuals that have the same arrays, packed in the same way."""
    anatomies = cell.anatomies()
    if list(anatomies) != run.shard.roles:
        return f"the populations were {listed(run.shard.roles)} and are now {listed(list(anatomies))}"
    for role, task in cast(cell.task).items():
        stored = [(each.name, each.shape, type(each.kind)) for each in run.shard.genome(run.row, role).segments]
        today = [(each.name, each.shape, type(each.kind)) for each in anatomies[role].genome(task).segments]
        fixed = anatomies[role].arrays.keys() - {name for name, _, _ in today}
        if stored != today or not fixed <= run.shard.fixed(run.row, role).keys():
            return "the arrays of an individual have changed"
    return None
