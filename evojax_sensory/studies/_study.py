"""What a study declares."""

import abc
import dataclasses
from collections.abc import Mapping, Sequence
from typing import Any

from ..experiments import Results
from ..settings import Configurable, setting
from ..task import Illustration, Task
from ._claims import Claim


@dataclasses.dataclass(frozen=True)
class Arm:
    """One experiment of a study. The fields are as for `evolve`; `settings` also takes `generations` and the like."""

    task: Task | type[Task] | str
    settings: Mapping[str, Any] = dataclasses.field(default_factory=dict)
    sweep: Mapping[str, Any] = dataclasses.field(default_factory=dict)
    cells: Sequence[Mapping[str, Any]] = ()
    protocol: str | None = None

    def under_drift(self) -> "Arm":
        """The control: the same experiment with selection switched off."""
        kept = {
            name: x for name, x in self.settings.items() if not name.removeprefix("algorithm.").startswith("selection")
        }
        return dataclasses.replace(self, settings=kept | {"algorithm.selection": "drift"})


class Study(Configurable):
    """Experiments, controls and claims. The fields are its settings.

    All arms share their replicates' random numbers, so comparisons between them are paired.
    """

    replicates: int = setting(32, "independent runs of each cell of each arm", ge=2)
    seed: int = setting(0, "decides all random numbers", ge=0, lt=2**32)
    quick: bool = setting(False, "a rehearsal, with at most 8 replicates and whatever else the study cuts")

    @abc.abstractmethod
    def arms(self) -> Mapping[str, Arm]:
        """The experiments, by the names of their folders."""

    @abc.abstractmethod
    def claims(self, results: Mapping[str, Results]) -> Sequence[Claim]:
        """The claims, estimated from each arm's results."""

    def report_figures(self, results: Mapping[str, Results]) -> Sequence[Illustration]:
        """The study's own figures."""
        return ()
