"""How settings and their values are named in figures and tables."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ..experiments import Results
from ._style import literal


def setting_label(results: Results, name: str) -> str:
    unit = results.manifest.provenance["units"].get(name)
    return literal(f"{name} ({unit})" if unit else name)


def value_labels(values: Sequence[Any], longest: int = 24) -> list[str]:
    """Short names for a setting's values. Paths lose the folders that they share, and long text its middle."""
    paths = [value for value in values if isinstance(value, str) and Path(value).is_absolute()]
    shared = os.path.commonpath([Path(path).parent for path in paths]) if paths else ""
    labels = [
        os.path.relpath(value, shared) if value in paths else f"{value:.4g}" if isinstance(value, float) else str(value)
        for value in values
    ]
    return [label if len(label) <= longest else f"{label[: longest // 2]}…{label[-longest // 2 :]}" for label in labels]
