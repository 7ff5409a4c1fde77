"""Users' tables. `find_table` finds the header, the units and the cells, for every reader."""

from ._call_tables import CALL_COLUMNS as CALL_COLUMNS
from ._cells import (
    Cell as Cell,
    as_text as as_text,
    counts_rows as counts_rows,
    is_missing as is_missing,
    is_number as is_number,
    quoted as quoted,
)
from ._columns import Column as Column, read_table as read_table
from ._headings import (
    AVERAGES as AVERAGES,
    SPREADS as SPREADS,
    Heading as Heading,
    squeezed as squeezed,
    words_in as words_in,
)
from ._labels import LabelCase as LabelCase, one_spelling as one_spelling, with_case_settled as with_case_settled
from ._numbers import (
    HIGHEST_PROPORTION as HIGHEST_PROPORTION,
    check_percent_is_shown as check_percent_is_shown,
    percent_signs as percent_signs,
    read_numbers as read_numbers,
)
from ._open_tables import columns_and_units as columns_and_units, read_columns as read_columns
from ._sheets import SHEET_SUFFIXES as SHEET_SUFFIXES, dialects as dialects, text_lines as text_lines
from ._table import Table as Table, find_table as find_table
