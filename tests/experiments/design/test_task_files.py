import contextlib
import sys

import pytest

from evojax_sensory import InputError
from evojax_sensory.experiments.design import find_task

TASK = """
import lab_helpers
from evojax_sensory import Score, Task

class Mine(Task):
    def individual(self, key):
        return 0.0

    def score(self, individual, stimuli, key):
        return Score(lab_helpers.TARGET)
"""


@pytest.mark.parametrize(
    ("helpers", "outcome"),
    [("TARGET = 2.0", contextlib.nullcontext()), ("TARGET = 1 / 0", pytest.raises(InputError, match="ZeroDivision"))],
)
def test_reading_a_file_changes_nothing_that_the_user_would_import(tmp_path, helpers, outcome):
    (tmp_path / "lab_helpers.py").write_text(helpers)
    (tmp_path / "lab_task.py").write_text(TASK)
    path = list(sys.path)
    modules = dict(sys.modules)
    with outcome:
        find_task(str(tmp_path / "lab_task.py"))

    assert sys.path == path
    assert all(sys.modules[name] is module for name, module in modules.items())
    added = set(sys.modules) - set(modules)
    assert all(name.startswith("_task_folder_") for name in added)
