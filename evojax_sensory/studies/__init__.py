"""Studies: experiments with their controls, and claims whose verdicts are computed from intervals over runs."""

from ._claims import NEGATIVE as NEGATIVE, POSITIVE as POSITIVE, Claim as Claim, Expected as Expected
from ._concluding import conclude as conclude
from ._description import is_study as is_study, parts_of as parts_of
from ._designing import find_study as find_study
from ._finished import finished_among as finished_among, for_finished as for_finished
from ._remembering import once_for_results as once_for_results
from ._running import run_study as run_study
from ._study import Arm as Arm, Study as Study
