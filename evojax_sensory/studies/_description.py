"""study.toml, which says what study a folder holds."""

from pathlib import Path
from typing import Any, NamedTuple

import tomli_w

from ..experiments.design import as_file
from ..experiments.store import FORMAT, as_toml_value, is_plain, read_document, write_atomically
from ..settings import describe_settings
from ._study import Study

_FILE = "study.toml"


class Description(NamedTuple):
    """A study as its folder keeps it."""

    source: str  # its registered name or its file; empty if it has neither
    class_name: str
    arms: list[str]
    settings: dict[str, Any]  # those that TOML can hold

    @property
    def is_installed(self) -> bool:
        return bool(self.source) and as_file(self.source) is None


def is_study(folder: Path) -> bool:
    """Whether a folder holds a study, and not a single experiment or something else."""
    return (folder / _FILE).is_file()


def parts_of(folder: Path) -> list[Path]:
    """The result folders of a study's arms."""
    return [folder / name for name in read_description(folder).arms]


def read_description(folder: Path) -> Description:
    document = read_document(folder / _FILE)
    return Description(document["study"], document["class"], document["arms"], document["settings"])


def write_description(study: Study, source: str | None, folder: Path) -> None:
    values = {name: described.value for name, described in describe_settings(study).items()}
    document = {
        "format": FORMAT,
        "study": "" if source is None else source,
        "class": type(study).__qualname__,
        "arms": list(study.arms()),
        "settings": {name: as_toml_value(value) for name, value in values.items() if is_plain(value)},
    }
    with write_atomically(folder / _FILE) as path:
        path.write_text(tomli_w.dumps(document), encoding="utf-8")
