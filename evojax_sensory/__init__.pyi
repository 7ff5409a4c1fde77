from ._api import calibrate as calibrate, check as check, evolve as evolve
from ._probes import NamedStimuli as NamedStimuli
from .engine import configure as configure, jit_for_one_call as jit_for_one_call, population_map as population_map
from .errors import (
    InputError as InputError,
    Notice as Notice,
    RunsFailed as RunsFailed,
    TaskChanged as TaskChanged,
    notify as notify,
)
from .experiments import (
    Results as Results,
    Slurm as Slurm,
    load as load,
    rescore as rescore,
    score_lesions as score_lesions,
    status as status,
    strongest_stimulus as strongest_stimulus,
)
from .experiments.exporting import export as export
from .genes import Bits as Bits, Choice as Choice, Fixed as Fixed, Real as Real
from .reports import report as report, show as show
from .settings import derived as derived, setting as setting
from .task import (
    Illustration as Illustration,
    Score as Score,
    StimulusRange as StimulusRange,
    Task as Task,
    Yardstick as Yardstick,
)
