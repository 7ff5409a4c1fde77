"""A folder on a file system that several nodes share."""

import contextlib
import errno
import io
import os
import socket
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest

from evojax_sensory import InputError
from evojax_sensory.experiments.store import DamagedFile, Folder, _locks, write_atomically
from evojax_sensory.experiments.store._arrays import read_arrays, write_arrays

LEASE_SECONDS = 0.5
HOLDER = """
import socket, sys
socket.gethostname = lambda: sys.argv[2]
import filelock
with filelock.SoftFileLease(sys.argv[1], lease_duration=float(sys.argv[3]), heartbeat_interval=0.02):
    print(flush=True)
    sys.stdin.read()
"""


@contextlib.contextmanager
def job_on(node, folder, lease_seconds):
    """Holds a shard as a job does whose `flock` cannot be seen from here."""
    with folder.lock("0-00003"):
        (lease,) = folder.path.glob(".locks/leases/*")
    command = [sys.executable, "-c", HOLDER, lease, node, str(lease_seconds)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as job:
        job.stdout.readline()
        yield job


def waits_for_the_folder(folder):
    began = time.monotonic()
    with folder.sole_writer():
        return time.monotonic() - began


def test_a_job_on_another_node_keeps_its_shard_until_it_dies(tmp_path, monkeypatch):
    monkeypatch.setattr(_locks, "_LEASE_SECONDS", LEASE_SECONDS)
    folder = Folder(tmp_path)
    with job_on("elsewhere", folder, LEASE_SECONDS) as job:
        assert folder.is_locked("0-00003")
        with pytest.raises(InputError, match="Another process is writing"):
            waits_for_the_folder(folder)
        job.kill()
    waits_for_the_folder(folder)
    assert not folder.is_locked("0-00003")


@pytest.mark.parametrize(("node", "seconds_ago"), [(socket.gethostname(), 0), ("elsewhere", 600)])
def test_a_job_that_died_here_or_long_ago_is_not_waited_for(tmp_path, node, seconds_ago):
    folder = Folder(tmp_path)
    with job_on(node, folder, _locks._LEASE_SECONDS) as job:
        job.kill()
    died = time.time() - seconds_ago
    os.utime(tmp_path / ".locks/leases/0-00003", (died, died))
    assert not folder.is_locked("0-00003")
    assert waits_for_the_folder(folder) < 10


def test_a_process_that_was_killed_before_it_signed_its_lease_holds_nothing(tmp_path, monkeypatch):
    monkeypatch.setattr(_locks, "_LEASE_SECONDS", LEASE_SECONDS)
    folder = Folder(tmp_path)
    with folder.lock("0-00003"):
        (lease,) = tmp_path.glob(".locks/leases/*")
    lease.touch()
    waits_for_the_folder(folder)
    assert not lease.exists()


def test_only_partial_files_that_nobody_is_writing_are_removed(tmp_path):
    left_behind = tmp_path / ".old.partial"
    left_behind.touch()
    os.utime(left_behind, (0, 0))
    with write_atomically(tmp_path / "report.html") as partial:
        partial.write_text("whole")
        Folder(tmp_path).remove_partial_files()
    assert [file.read_text() for file in tmp_path.iterdir()] == ["whole"]


@pytest.mark.parametrize("good_reads", [0, 1, 4])
def test_a_file_that_is_replaced_while_it_is_read_is_read_again(tmp_path, monkeypatch, good_reads):
    class Replaced(io.FileIO):
        reads = 0

        def read(self, *size):
            self.reads += 1
            if self.reads > good_reads:
                raise OSError(errno.ESTALE, "Stale file handle")
            return super().read(*size)

    path = tmp_path / "shard.npz"
    write_arrays(path, {"runs": np.arange(3)})
    streams = [Replaced(path), io.FileIO(path), io.BytesIO(b"PK\x03\x04 and no more")]
    monkeypatch.setattr(Path, "open", lambda path, mode: streams.pop(0))
    assert read_arrays(path)["runs"].tolist() == [0, 1, 2]
    with pytest.raises(DamagedFile):
        read_arrays(path)
