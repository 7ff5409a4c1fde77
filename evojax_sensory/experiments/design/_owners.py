"""Every setting belongs to the task, the algorithm or the schedule. This finds out which from its name."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from ...errors import unknown_name
from ...evolution import AbstractAlgorithm
from ...settings import Configurable, declared_settings, describe_settings
from ...task import Task
from ._options import Schedule

ALGORITHM = "algorithm"
"""The name under which the algorithm itself is set or swept, unless the task has a setting of that name."""


class Address(NamedTuple):
    """Where a setting is: the field of `Owners` that has it, and its dotted name there."""

    owner: str
    name: str


class OwnedSettings(NamedTuple):
    """Values for each owner, by the names that they have within it."""

    task: dict[str, Any]
    algorithm: dict[str, Any]
    schedule: dict[str, Any]


class Owners(NamedTuple):
    """The three things that have settings. A class stands for its defaults.

    A name belongs to the first of them that declares it. The prefixes `task.`, `algorithm.` and `schedule.` reach
    a setting that another hides.
    """

    task: Task | type[Task]
    algorithm: AbstractAlgorithm
    schedule: Schedule | type[Schedule] = Schedule

    def address_of(self, name: str) -> Address | None:
        for owner, subject in self._asdict().items():
            if declares(subject, name):
                return Address(owner, name)
        prefix, _, rest = name.partition(".")
        if prefix in self._fields and rest:
            return Address(prefix, rest)
        return None

    def split(self, settings: Mapping[str, Any]) -> OwnedSettings:
        """Give each setting to its owner, and refuse one that has none."""
        by_owner: dict[str, dict[str, Any]] = {owner: {} for owner in self._fields}
        for name, value in settings.items():
            address = self.address_of(name)
            if address is None:
                raise unknown_name("setting", name, self._setting_names())
            by_owner[address.owner][address.name] = value
        return OwnedSettings(**by_owner)

    def _setting_names(self) -> list[str]:
        return [*describe_settings(self.task), *describe_settings(self.algorithm), *describe_settings(self.schedule)]


def declares(subject: Configurable | type[Configurable], name: str) -> bool:
    """Whether a dotted name begins with one of the subject's fields."""
    cls = subject if isinstance(subject, type) else type(subject)
    field, _, _ = name.partition(".")
    return field in declared_settings(cls)
