"""Evolved animals as plain files, which NumPy alone or base R alone can run."""

from ._writing import export as export, export_champions as export_champions
