"""Writing animals to a folder, without replacing any file."""

import os
from collections.abc import Mapping
from pathlib import Path

import pandas as pd
from jaxtyping import PyTree

from ..._user_paths import user_path
from ...errors import notify
from ..store import Folder, as_csv
from ._parts import animal_files
from ._text import Files


def export(animal: PyTree, out: str | os.PathLike[str]) -> Path:
    """Write one animal to a new or empty folder, as plain files that NumPy alone or base R alone can read.

    An `Elman`, `FeedForward`, `Recurrent`, `CTRNN` or `ModCTRNN` gets its real weights, time constants, activation and
    equations, also inside a dict or a Module. Any other arrays are written as they are, and labelled so.
    """
    folder = user_path(out)
    Folder(folder).require_empty()
    files, notices = animal_files(animal)
    _write_new(files, folder)
    for notice in notices:
        notify(notice)
    return folder


def export_champions(champions: Mapping[int, PyTree], runs: pd.DataFrame, folder: Path) -> None:
    """A folder for the champion of each run, and a table with those runs' rows."""
    Folder(folder).require_empty()
    distinct_notices: dict[str, None] = {}
    for run, champion in champions.items():
        files, notices = animal_files(champion)
        _write_new(files, folder / f"run-{run}")
        distinct_notices |= dict.fromkeys(notices)
    _write_new({"champions.csv": as_csv(runs.take(sorted(champions)))}, folder)
    for notice in distinct_notices:
        notify(notice)


def _write_new(files: Files, folder: Path) -> None:
    for name, text in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("x", encoding="utf-8", newline="\n") as stream:
            stream.write(text)
