"""Studies: experiments with their controls, and claims whose verdicts are computed from intervals over runs."""

from ._claims import NEGATIVE, POSITIVE, Claim, Expected
from ._finished import finished_among, for_finished
from ._remembering import once_for_results
from ._running import conclude, find_study, is_study, parts_of, run_study
from ._study import Arm, Study

__all__ = [
    "NEGATIVE",
    "POSITIVE",
    "Arm",
    "Claim",
    "Expected",
    "Study",
    "conclude",
    "find_study",
    "finished_among",
    "for_finished",
    "is_study",
    "once_for_results",
    "parts_of",
    "run_study",
]
