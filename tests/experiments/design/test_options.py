import inspect
import re

import pytest

from evojax_sensory import InputError, evolve
from evojax_sensory.experiments.design import RunOptions, design_experiment
from evojax_sensory.experiments.design._options import Schedule, ScheduleOptions
from evojax_sensory.experiments.store import CRITERION_DEFAULTS, SCHEDULE_KEYS
from evojax_sensory.settings import declared_settings
from tests.toys import Peak


def test_the_schedules_settings_are_keywords_and_are_stored():
    settings = set(declared_settings(Schedule))
    assert set(ScheduleOptions.__annotations__) == settings
    assert {*SCHEDULE_KEYS, *CRITERION_DEFAULTS} == settings


def test_the_help_of_evolve_gives_every_keyword():
    arguments, _, _ = inspect.getdoc(evolve).partition("Raises:")
    documented = re.findall(r"^    (\w+): ", arguments, re.MULTILINE)
    own = set(inspect.signature(evolve).parameters) - {"options"}
    assert set(documented) == own | set(RunOptions.__annotations__)


@pytest.mark.parametrize(
    ("function", "misspelt", "meant"),
    [
        (evolve, "generatoins", "generations"),
        (evolve, "progres", "progress"),
        (design_experiment, "sweeps", "sweep"),
    ],
)
def test_a_misspelt_keyword_is_refused_with_the_nearest(function, misspelt, meant):
    with pytest.raises(InputError, match=f"no option '{misspelt}'. Did you mean '{meant}'"):
        function(Peak(), **{misspelt: None})
