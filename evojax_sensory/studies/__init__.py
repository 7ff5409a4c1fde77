"""Studies: experiments with their controls, and claims whose verdicts are computed from intervals over runs."""

from ._claims import Claim, Expected
from ._running import conclude, find_study, is_study, parts_of, run_study
from ._study import Arm, Study

__all__ = ["Arm", "Claim", "Expected", "Study", "conclude", "find_study", "is_study", "parts_of", "run_study"]
