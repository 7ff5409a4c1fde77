"""Finding the recordings or the pictures in a folder."""

from pathlib import Path
from typing import NamedTuple

from ..errors import InputError, listed
from ._files import visible_files


def has_suffix(path: Path, suffixes: str) -> bool:
    return path.suffix.lower() in suffixes.split()


class MediaKind(NamedTuple):
    """Recordings or pictures. Suffixes are parted by spaces, and the `unreadable` have to be converted first."""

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
