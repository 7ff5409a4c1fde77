"""Who may write to a result folder, or to one of its shards."""

import contextlib
import dataclasses
import os
from collections.abc import Iterator
from pathlib import Path

import filelock

from ...errors import InputError
from ._writing import PARTIAL

_LOCKS = ".locks"


@dataclasses.dataclass(frozen=True)
class LockableFolder:
    path: Path

    def remove_partial_files(self) -> None:
        for file in self.path.rglob(f".*{PARTIAL}"):
            file.unlink(missing_ok=True)

    @contextlib.contextmanager
    def lock(self, name: str = "folder", patience: float = 0.5) -> Iterator[None]:
        """Be the only writer of the folder, or of one shard. The system lifts a lock when its process dies."""
        lock = filelock.FileLock(self.path / _LOCKS / name)
        try:
            lock.acquire(timeout=patience)
        except filelock.Timeout:
            raise InputError(f"Another process is writing to {self.path}. Wait for it to end, or stop it.") from None
        try:
            yield
        finally:
            lock.release()

    @contextlib.contextmanager
    def sole_writer(self) -> Iterator[None]:
        with self.lock():
            for shard in (self.path / _LOCKS).glob("[0-9]*"):  # jobs on a cluster lock only their own shards
                with self.lock(shard.name):
                    pass
            yield

    def is_locked(self, name: str = "folder") -> bool:
        if not os.access(self.path / _LOCKS / name, os.W_OK):
            return False
        try:
            with self.lock(name, patience=0):
                return False
        except InputError:
            return True
