"""The two kinds of field that a task declares."""

import dataclasses
from typing import Any

import equinox as eqx


def setting(default: Any, meaning: str, *, unit: str = "", formerly: Any = dataclasses.MISSING, **limits: float) -> Any:
    """Declare a setting with its meaning, its unit and any of the limits `ge`, `gt`, `le` and `lt`.

    Where it holds several numbers, the limits are those of each.

    Args:
        formerly: for a new setting whose default changes the task, the value under which it is as it was. Results
            that were stored before the setting existed open with that value.
    """
    metadata = {"meaning": meaning, "unit": unit, "limits": limits, "formerly": formerly}
    return eqx.field(default=default, metadata=metadata)


def derived() -> Any:
    """Declare a field that is no setting, but is filled by `Task.read_inputs`."""
    return eqx.field(default=None, kw_only=True, repr=False, metadata={"derived": True})


def derived_names(cls: type) -> list[str]:
    return [field.name for field in dataclasses.fields(cls) if field.metadata.get("derived")]


def setting_fields(cls: type) -> list[dataclasses.Field[Any]]:
    return [field for field in dataclasses.fields(cls) if field.init and not field.metadata.get("derived")]


def default_of(field: dataclasses.Field[Any]) -> Any:
    """Or `dataclasses.MISSING`, if it has none."""
    if field.default_factory is dataclasses.MISSING:
        return field.default
    return field.default_factory()
