"""Who may write to a result folder, or to one of its shards.

A lock has two parts. The system lifts `flock` the moment that a process dies, but on GPFS, and on NFS with local
locks, other nodes do not see it. Those see the lease: a file that its holder keeps touching.
"""

import contextlib
import dataclasses
import os
import socket
import time
from collections.abc import Iterator
from pathlib import Path

import filelock

from ...errors import InputError
from ._writing import PARTIAL

FOREVER = -1
"""A patience that never runs out."""

_WHOLE_FOLDER = "folder"
_LEASE_SECONDS = 30.0  # for which a lease must be seen to stand still before it is taken over
_FORSAKEN_SECONDS = 120.0  # a lease this old needs no watching, even allowing for caches and for clocks that differ
_LEASES_TO_WAIT = 1.2  # a little over one, so that a dead holder's lease is seen to lapse
_POLL_SECONDS = 0.05
_PARTIAL_SECONDS = 3600.0  # nothing that is still being written rests for so long


@dataclasses.dataclass(frozen=True)
class LockableFolder:
    """A folder with locks that are known by name."""

    path: Path

    @contextlib.contextmanager
    def lock(self, name: str = _WHOLE_FOLDER, patience: float = 0.5) -> Iterator[None]:
        """Be the only writer of the folder, or of one shard. Another writer is awaited for `patience` seconds."""
        with contextlib.ExitStack() as held:
            try:
                held.enter_context(filelock.FileLock(self._locks / name, timeout=patience))
                held.enter_context(self._take_lease(name, patience))
            except filelock.Timeout:
                raise InputError(
                    f"Another process is writing to {self.path}. Wait for it to end, or stop it."
                ) from None
            yield

    @contextlib.contextmanager
    def sole_writer(self) -> Iterator[None]:
        """Lock the folder, and make sure that no shard is locked. Jobs on a cluster lock only their own shards."""
        with self.lock():
            for shard in self._locks.glob("[0-9]*"):
                with self.lock(shard.name):
                    pass
            yield

    def is_locked(self, name: str = _WHOLE_FOLDER) -> bool:
        if self._is_leased_by_another_node(name):
            return True
        if not os.access(self._locks / name, os.W_OK):
            return False
        try:
            with filelock.FileLock(self._locks / name, timeout=0):
                return False
        except filelock.Timeout:
            return True

    def remove_partial_files(self) -> None:
        """Remove those that a killed process left. A fresh one may be a report's, which is written without a lock."""
        for file in self.path.rglob(f".*{PARTIAL}"):
            if _seconds_untouched(file) > _PARTIAL_SECONDS:
                file.unlink(missing_ok=True)

    @property
    def _locks(self) -> Path:
        return self.path / ".locks"

    def _lease(self, name: str) -> filelock.SoftFileLease:
        return filelock.SoftFileLease(self._locks / "leases" / name, lease_duration=_LEASE_SECONDS)

    def _take_lease(self, name: str, patience: float) -> contextlib.AbstractContextManager[object]:
        lease = self._lease(name)
        marker = Path(lease.lock_file)
        if _seconds_untouched(marker) > _FORSAKEN_SECONDS or _stays_unsigned(lease):
            marker.unlink(missing_ok=True)
        if patience < 0:
            return lease.acquire(timeout=FOREVER)
        long_enough_to_lapse = patience + _LEASES_TO_WAIT * _LEASE_SECONDS
        return lease.acquire(timeout=long_enough_to_lapse)

    def _is_leased_by_another_node(self, name: str) -> bool:
        lease = self._lease(name)
        owner = lease.owner
        if owner is None or owner.hostname == socket.gethostname():
            return False
        return _seconds_untouched(Path(lease.lock_file)) <= _FORSAKEN_SECONDS


def _stays_unsigned(lease: filelock.SoftFileLease) -> bool:
    """A process that is killed between making the file and signing it leaves a lease that would never lapse."""
    marker = Path(lease.lock_file)
    deadline = time.monotonic() + _LEASE_SECONDS
    while marker.exists() and lease.owner is None:
        if _seconds_untouched(marker) > _LEASE_SECONDS or time.monotonic() > deadline:
            return True
        time.sleep(_POLL_SECONDS)
    return False


def _seconds_untouched(file: Path) -> float:
    """Gives 0 for a file that is not there, since another process may be about to make it."""
    try:
        return time.time() - file.stat().st_mtime
    except FileNotFoundError:
        return 0.0
