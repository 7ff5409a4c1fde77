from types import SimpleNamespace
from unittest.mock import Mock

import pytest
from matplotlib.figure import Figure

from evojax_sensory import Illustration, InputError, _catalogue
from evojax_sensory.experiments.results import Results
from evojax_sensory.reports import own_drawings
from tests.toys import Peak


def with_bad_mathematics():
    figure = Figure()
    figure.suptitle(r"$\nonsense$")
    return [Illustration("Tuning", "", figure)]


@pytest.mark.parametrize(
    ("draw", "cause"),
    [
        (lambda: 1 / 0, "ZeroDivisionError"),
        (lambda: None, "must return a list of Illustration"),
        (lambda: [Figure()], "must return a list of Illustration"),
        (with_bad_mathematics, "'Tuning' cannot be drawn"),
    ],
)
def test_a_fault_in_a_tasks_figures_has_its_file_and_line(draw, cause):
    class Misdrawn(Peak):
        def report_figures(self, results, runs):
            return draw()

    with pytest.raises(InputError, match=rf"(?s)test_own_drawings\.py, line \d+\).*{cause}"):
        own_drawings(Misdrawn(), "svg", None, [])


@pytest.mark.parametrize(
    ("draw", "cause"),
    [
        (lambda: [Illustration("Tuning", "", None)], "must return a list"),
        (with_bad_mathematics, "'Tuning' cannot be drawn"),
    ],
)
def test_a_fault_in_registered_figures_is_placed_in_the_registered_function(monkeypatch, draw, cause):
    def draw_peak(task, results, runs):
        return draw()

    entry_points = {
        "tasks": {"peak": SimpleNamespace(module=Peak.__module__, attr="Peak")},
        "figures": {"peak": SimpleNamespace(load=lambda: draw_peak)},
    }
    monkeypatch.setattr(_catalogue, "registered", entry_points.get)
    with pytest.raises(InputError, match=rf"(?s)Peak, in draw_peak \(\S*test_own_drawings\.py, line \d+\).*{cause}"):
        own_drawings(Peak(), "svg", Mock(spec=Results, runs=None, champion=Mock(), population=Mock()), [])
