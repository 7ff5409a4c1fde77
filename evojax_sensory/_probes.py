"""Stimuli that keep the names which a user's file gave them."""

from collections.abc import Iterable
from typing import Any


class NamedStimuli(list[Any]):
    """What `Task.read_probe` may return in place of a plain list. `probe` then shows each stimulus's name.

    Names may repeat, and may be empty.

    Example:
        >>> stimuli = NamedStimuli([("quiet", 40.0), ("loud", 90.0)])
        >>> stimuli.names, stimuli[1]
        (('quiet', 'loud'), 90.0)
    """

    def __init__(self, names_and_stimuli: Iterable[tuple[object, Any]]) -> None:
        pairs = list(names_and_stimuli)
        super().__init__(stimulus for _, stimulus in pairs)
        self.names = tuple(str(name) for name, _ in pairs)
