"""Opening users' files and folders."""

from pathlib import Path

from ..errors import InputError

MOST_BYTES = 2**27
_HIDDEN = ".", "~$", "Thumbs.db", "desktop.ini"  # how the names of hidden files begin, on any system


def read_bytes(path: Path, most: int = MOST_BYTES) -> bytes:
    try:
        if path.stat().st_size > most:
            raise InputError(f"{path} is larger than the limit of {most // 2**20:,} MiB. Split it.")
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"{path} cannot be opened: {error.strerror}. Check the path.") from None


def read_text(path: Path) -> str:
    from charset_normalizer import from_bytes

    # No text is too odd to read: only its numbers, and the names that it shares with other files, matter.
    readings = from_bytes(read_bytes(path), cp_isolation=["utf_8", "utf_16", "cp1252", "latin_1"], threshold=10)
    return str(min(readings, key=lambda each: each.encoding != "utf_8", default="")).removeprefix("\ufeff")


def visible_files(folder: Path) -> list[Path]:
    """The files in a folder and its subfolders, in order, without hidden ones."""

    def is_hidden(file: Path) -> bool:
        return any(part.startswith(_HIDDEN) for part in file.relative_to(folder).parts)

    return sorted(each for each in folder.rglob("*") if each.is_file() and not is_hidden(each))
