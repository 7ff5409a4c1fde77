"""Users' tables. `find_table` finds the header, the units and the cells, for every reader."""

from ._call_tables import CALL_COLUMNS, call_with
from ._cells import Cell, as_text, counts_rows, is_missing, is_number
from ._columns import Column, read_table
from ._example_tables import LabelCase, read_examples
from ._headings import AVERAGES, SPREADS, Heading, squeezed, words_in
from ._labels import one_spelling
from ._numbers import HIGHEST_PROPORTION, check_percent_is_shown, percent_signs, read_numbers
from ._open_tables import read_columns
from ._sheets import SHEET_SUFFIXES, dialects, text_lines
from ._table import Table, find_table

__all__ = [
    "AVERAGES",
    "CALL_COLUMNS",
    "HIGHEST_PROPORTION",
    "SHEET_SUFFIXES",
    "SPREADS",
    "Cell",
    "Column",
    "Heading",
    "LabelCase",
    "Table",
    "as_text",
    "call_with",
    "check_percent_is_shown",
    "counts_rows",
    "dialects",
    "find_table",
    "is_missing",
    "is_number",
    "one_spelling",
    "percent_signs",
    "read_columns",
    "read_examples",
    "read_numbers",
    "read_table",
    "squeezed",
    "text_lines",
    "words_in",
]
