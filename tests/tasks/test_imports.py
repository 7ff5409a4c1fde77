import subprocess
import sys

PROGRAM = """
import sys
from evojax_sensory._catalogue import registered

for entry in registered("tasks").values():
    entry.load()
print([name for name in ("matplotlib", "evojax_sensory.experiments") if name in sys.modules])
"""


def test_no_task_imports_its_figures_or_the_results():
    assert subprocess.check_output([sys.executable, "-c", PROGRAM], text=True) == "[]\n"
