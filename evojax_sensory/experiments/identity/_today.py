"""What an experiment computes under today's code."""

import functools

from ..design import Experiment
from ..store import CellFingerprints
from ._examiner import Examiner
from ._methods import evolving_code, probing_code


class Today:
    """Each digest is made when it is first needed, since a new folder needs none before it is written."""

    def __init__(self, experiment: Experiment, examiner: Examiner) -> None:
        self.setups = experiment.setups
        self._examiner = examiner

    @functools.cached_property
    def fingerprints(self) -> list[CellFingerprints]:
        return [self._examiner.fingerprints(setup.evolution) for setup in self.setups]

    @functools.cached_property
    def evolving_code(self) -> dict[str, str]:
        return evolving_code(self.setups[0].evolution)

    @functools.cached_property
    def probing_code(self) -> dict[str, str]:
        return probing_code(self.setups[0].task)
