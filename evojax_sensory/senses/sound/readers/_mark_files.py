"""Reading the marks in a selection table of Raven, or in a label file of Audacity."""

from pathlib import Path, PureWindowsPath
from typing import NamedTuple

import numpy as np

from ....errors import InputError
from ...tables import (
    Cell,
    Heading,
    Table,
    as_text,
    dialects,
    find_table,
    is_missing,
    is_number,
    quoted,
    read_numbers,
    squeezed,
    text_lines,
    words_in,
)
from .._marks import Box

# Raven's columns, `squeezed`, and their units.
_UNITS = {"begintime": "s", "endtime": "s", "fileoffset": "s", "lowfreq": "hz", "highfreq": "hz", "channel": ""}
_FILE_COLUMNS = "beginfile", "beginpath"
_OTHER_COLUMNS_BEGIN = "selection", "view", "channel", "begin", "end"
_OFFSET_ROUNDING_S = 0.001  # Raven writes File Offset with fewer decimals than Begin Time

_FREQUENCY_ROW = "\\"  # in Audacity, this begins a row with the frequencies of the label above it
_AUDACITY_HEADINGS = [Heading(name) for name in ("start", "end", "low frequency", "high frequency")]


class Mark(NamedTuple):
    """One row of a file of marks.

    Attributes:
        box: its times and frequencies, as the recording plays.
        texts: its label and any other annotations, by the heading of their column.
        recording: the name of the sound file, or "" if the table gives none.
        channel: counted from 0, or None if the table gives none.
    """

    box: Box
    texts: dict[str, str]
    recording: str = ""
    channel: int | None = None


def read_marks(path: Path) -> list[Mark]:
    """The format is told by the contents. Raven has a row for each view and channel, and so a mark for each."""
    table = find_table(path, "named", _count_raven_columns)
    return _audacity_marks(path) if table is None else _raven_marks(table)


def _raven_column(heading: Heading) -> str | None:
    """Which of the columns that we read this is. R turns Begin Time (s) into Begin.Time..s., which will do."""
    name = heading.stem.replace("frequency", "freq")
    for column, unit in _UNITS.items():
        if name in (column, column + unit):
            return column
    return name if name in _FILE_COLUMNS else None


def _count_raven_columns(cells: list[str]) -> int:
    columns = {_raven_column(Heading(cell)) for cell in cells} - {None}
    return len(columns) if "begintime" in columns else 0


def _raven_places(table: Table) -> dict[str, int]:
    places: dict[str, int] = {}
    for place, heading in enumerate(table.headings):
        column = _raven_column(heading)
        if column is None:
            continue
        if heading.unit not in ("", _UNITS.get(column)):
            raise InputError(f"{table.path} has a column {str(heading)!r}. Give times in s and frequencies in Hz.")
        if column in places and table.columns[place] != table.columns[places[column]]:
            raise InputError(f"{table.path} has two columns called {heading.name!r}, which differ. Keep one.")
        places[column] = place
    if "endtime" not in places:
        raise InputError(f"{table.path} has no column End Time (s). Add it in Raven, and save the table again.")
    return places


def _raven_marks(table: Table) -> list[Mark]:
    places = _raven_places(table)
    numeric = {column: place for column, place in places.items() if column in _UNITS}
    by_place = read_numbers(table, list(numeric.values()), from_instrument=True)
    numbers = {column: by_place[place] for column, place in numeric.items()}
    recordings = _recording_names(table, places)
    annotations = [place for place in range(len(table.headings)) if _is_annotation(table, place)]

    marks = []
    for row, recording in enumerate(recordings):
        values = {column: float(numbers[column][row]) for column in numbers}
        for column in ("begintime", "endtime", "fileoffset"):
            if np.isnan(values.get(column, 0)):
                raise table.refusal(places[column], row, "is missing")
        earlier_s = _length_of_earlier_files(values, recording, table.where(row))
        box = _box(
            onset=values["begintime"] - earlier_s,
            offset=values["endtime"] - earlier_s,
            low_hz=values.get("lowfreq", np.nan),
            high_hz=values.get("highfreq", np.nan),
            where=table.where(row),
        )
        texts = {table.headings[place].name: _text(table.columns[place][row]) for place in annotations}
        channel = values.get("channel", np.nan)
        marks.append(Mark(box, texts, recording, None if np.isnan(channel) else int(channel) - 1))
    return marks


def _recording_names(table: Table, places: dict[str, int]) -> list[str]:
    """The sound file of each row, without its folders, which are those of another computer as often as not."""
    place = next((places[column] for column in _FILE_COLUMNS if column in places), None)
    if place is None:
        return [""] * len(table.lines)
    names = [PureWindowsPath(_text(cell)).name for cell in table.columns[place]]  # which takes either slash
    if any(names) and not all(names):
        raise table.refusal(place, names.index(""), "is missing")
    if len(set(names)) > 1 and "fileoffset" not in places:
        raise InputError(
            f"{table.path} marks several recordings, but does not say where in each. In Raven, add the measurement "
            "File Offset, and save the table again."
        )
    return names


def _length_of_earlier_files(values: dict[str, float], recording: str, where: str) -> float:
    """Where several files were open as one sound, Begin Time and End Time run on from each file into the next."""
    earlier_s = values["begintime"] - values.get("fileoffset", values["begintime"])
    if abs(earlier_s) < _OFFSET_ROUNDING_S:
        return 0.0
    if not recording:
        raise InputError(
            f"{where}: File Offset is not Begin Time, so the table marks several recordings, but it does not name "
            "them. In Raven, add the measurement Begin File, and save the table again."
        )
    return earlier_s


def _is_annotation(table: Table, place: int) -> bool:
    """Whether a column is one that the user added, and neither Raven's own nor a measurement with a unit."""
    heading = table.headings[place]
    words = words_in(heading.name)
    if not words or words[0] in _OTHER_COLUMNS_BEGIN or _raven_column(heading) is not None:
        return False
    return not heading.unit or not any(map(_begins_with_number, table.columns[place]))


def _begins_with_number(cell: Cell) -> bool:
    """A contour is a list of numbers, with semicolons between them."""
    return is_number(as_text(cell).partition(";")[0])


def _text(cell: Cell) -> str:
    """R writes NA for an empty cell. But a question mark is a label."""
    text = as_text(cell)
    return "" if is_missing(cell) and squeezed(text) in ("na", "nan") else text


def _audacity_marks(path: Path) -> list[Mark]:
    table, labels = _audacity_table(path)
    numbers = read_numbers(table, range(len(table.columns)), from_instrument=True)
    marks = []
    for row, label in enumerate(labels):
        onset, offset, low_hz, high_hz = (float(column[row]) for column in numbers.values())
        marks.append(Mark(_box(onset, offset, low_hz, high_hz, table.where(row)), {"label": label}))
    return marks


def _audacity_table(path: Path) -> tuple[Table, list[str]]:
    """The times and frequencies of each label, and its text. The file has no header."""
    for sheet in dialects(path, text_lines(path)):
        if any(_are_times(row.cells) for row in sheet.rows()):
            break
    else:
        raise InputError(
            f"{path} holds no marks. Give a selection table from Raven, with Begin Time (s) and End Time (s), or "
            "labels from Audacity, which are a start, an end and a text on each line."
        )

    lines = []
    labels = []
    records: list[list[Cell]] = []
    for row in sheet.rows():
        if row.at(0) == _FREQUENCY_ROW and records:
            records[-1][2:] = row.at(1), row.at(2)
            continue
        has_more_cells = sheet.separator != " " and row.filled[-1] > 2
        if has_more_cells or not _are_times(row.cells):
            raise InputError(f"{path}, line {row.line}, is not a start, an end and a label: {quoted(row.text)}.")
        lines.append(row.line)
        labels.append(" ".join(map(as_text, row.cells[2:])).strip())
        records.append([row.at(0), row.at(1), "", ""])
    return Table(path, sheet, [], _AUDACITY_HEADINGS, lines, list(zip(*records, strict=True))), labels


def _are_times(cells: list[Cell]) -> bool:
    return len(cells) >= 2 and is_number(cells[0]) and is_number(cells[1])


def _box(onset: float, offset: float, low_hz: float, high_hz: float, where: str) -> Box:
    """A frequency that is missing is no limit. Nor is Audacity's −1, or the one frequency at which a user clicked."""
    is_clicked = low_hz == high_hz
    if is_clicked or not low_hz > 0:
        low_hz = 0.0
    if is_clicked or not high_hz > 0:
        high_hz = np.inf
    return Box(onset, offset, low_hz, high_hz, where)
