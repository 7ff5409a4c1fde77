"""Finding the files in a folder: all that are visible, or just its recordings or its pictures."""

from pathlib import Path
from typing import NamedTuple

from ...errors import InputError, listed

_HIDDEN = ".", "~$", "Thumbs.db", "desktop.ini"  # how the names of hidden files begin, on any system


def visible_files(folder: Path) -> list[Path]:
    """The files in a folder and its subfolders, in order, without hidden ones."""

    def is_hidden(file: Path) -> bool:
        return any(part.startswith(_HIDDEN) for part in file.relative_to(folder).parts)

    return sorted(entry for entry in folder.rglob("*") if entry.is_file() and not is_hidden(entry))


def has_suffix(path: Path, suffixes: str) -> bool:
    """Whether a name ends in one of `suffixes`, which are in lower case and separated by spaces."""
    return path.suffix.lower() in suffixes.split()


class MediaKind(NamedTuple):
    """A kind of file that users collect in folders, such as recordings or pictures.

    Attributes:
        name: what messages call the files.
        formats: the formats that messages recommend.
        readable: the suffixes that can be read, separated by spaces.
        unreadable: the suffixes of files that are of this kind, but have to be converted first.
    """

    name: str
    formats: str
    readable: str
    unreadable: str

    def files_in(self, path: Path) -> list[Path]:
        """The file itself, or those of this kind in a folder and its subfolders, without hidden ones."""
        if not path.is_dir():
            return [path]
        everything = visible_files(path)
        files = [file for file in everything if has_suffix(file, self.readable)]
        converted = {file.with_suffix("") for file in files}
        unconverted = [
            str(file.relative_to(path))
            for file in everything
            if has_suffix(file, self.unreadable) and file.with_suffix("") not in converted
        ]
        if unconverted:
            raise InputError(
                f"The folder {path} holds {self.name} in a format that cannot be read: {listed(unconverted, 3)}. "
                f"Convert them to {self.formats}, or take them out."
            )
        if not files:
            raise InputError(f"The folder {path} holds no {self.name}. Put {self.formats} files in it.")
        return files
