"""The folder of an experiment that was given none."""

import contextlib
import shutil
import tempfile
import time
import weakref
from collections.abc import Iterator
from pathlib import Path

from ..errors import notify

WORTH_KEEPING_SECONDS = 60.0


class Unsaved:
    """A temporary folder that goes when this object does, unless filling it took long enough to be missed."""

    def __init__(self) -> None:
        self.folder = Path(tempfile.mkdtemp(prefix="evojax-sensory-")).absolute()
        self._removal = weakref.finalize(self, shutil.rmtree, self.folder, ignore_errors=True)

    @contextlib.contextmanager
    def filling(self) -> Iterator[None]:
        """Time the evolution, and keep the folder if it was long, even if it was interrupted."""
        began = time.monotonic()
        try:
            yield
        finally:
            if time.monotonic() - began > WORTH_KEEPING_SECONDS:
                self._removal.detach()
                notify(
                    f"No `out` was given, so these runs are kept in {self.folder} until the system clears it. Give "
                    "that as `out` to resume them, or keep them for good with results.save(DIR)."
                )
