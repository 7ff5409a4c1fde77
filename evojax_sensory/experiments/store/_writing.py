"""Writing files so that they are never half there."""

import contextlib
import io
import json
import os
import uuid
from collections.abc import Iterator
from pathlib import Path
from typing import Any

PARTIAL = ".partial"


@contextlib.contextmanager
def write_atomically(path: Path) -> Iterator[Path]:
    """Gives a temporary path to write to, which takes the place of `path` once it is whole and on disk."""
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f".{uuid.uuid4().hex}{PARTIAL}")
    try:
        yield temporary
        with temporary.open("rb+") as stream:
            os.fsync(stream.fileno())
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)


def write_json(path: Path, document: object, indent: int | None = None) -> None:
    with write_atomically(path) as file:
        file.write_text(json.dumps(document, indent=indent), encoding="utf-8")


class ErrorsOnClose(io.FileIO):
    """A file that keeps quiet about a failed write, as on a full disk, until it is closed.

    HDF5 would crash the process if it were told at once.
    """

    error: OSError | None = None

    def write(self, data: Any) -> int:
        unwritten = memoryview(data).cast("B")
        size = len(unwritten)
        try:
            while unwritten and self.error is None:
                written = super().write(unwritten)
                unwritten = unwritten[written:]
        except OSError as error:
            self.error = error
        return size

    def __exit__(self, *details: Any) -> None:
        super().__exit__(*details)
        if self.error is not None:
            raise self.error
