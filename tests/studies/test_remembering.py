import gc
import warnings
import weakref

import numpy as np
import pytest

from evojax_sensory import Notice, load, notify
from evojax_sensory.experiments.design import design_experiment
from evojax_sensory.experiments.run import Runner
from evojax_sensory.studies import once_for_results
from tests.toys import Peak


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("swept")
    experiment = design_experiment(Peak, sweep={"target": [1.0, 2.0]}, generations=2, population=16, replicates=3)
    Runner(experiment, folder).run()
    return folder


def test_results_are_analysed_once_for_as_long_as_they_are_open(folder):
    asked = []
    answers = []

    @once_for_results
    def table(results, name):
        answer = results.by_cell(name)
        asked.append(name)
        answers.append(weakref.ref(answer))
        return answer

    results = load(folder)
    np.testing.assert_array_equal(table(results, "run"), table(results, "run"))
    assert table(results, "target")[0].tolist() == [1, 2]
    assert asked == ["run", "target"]
    assert all(answer() is not None for answer in answers)
    del results
    gc.collect()
    assert all(answer() is None for answer in answers)


def test_one_callers_edits_do_not_reach_the_next(folder):
    @once_for_results
    def analysis(results):
        return {"runs": results.runs, "targets": results.by_cell("target")}

    results = load(folder)
    for _ in range(2):
        found = analysis(results)
        assert found["runs"].equals(results.runs)
        assert found["targets"][0].tolist() == [1, 2]
        found["runs"]["fitness"] = 0.0
        found["targets"][0] = 0
        found.clear()


def test_every_caller_gets_the_notices_even_if_the_first_ignored_them(folder):
    @once_for_results
    def analysis(results):
        notify("Two runs are left out.")

    results = load(folder)
    with warnings.catch_warnings(action="ignore"):
        analysis(results)
    with pytest.warns(Notice, match="Two runs are left out"):
        analysis(results)


def test_an_analysis_that_fails_still_gives_its_warnings(folder):
    @once_for_results
    def analysis(results):
        notify("Two runs are left out.")
        warnings.warn("overflow", RuntimeWarning, stacklevel=1)
        raise ZeroDivisionError

    with pytest.warns() as given, pytest.raises(ZeroDivisionError):
        analysis(load(folder))
    assert {Notice, RuntimeWarning} <= {warning.category for warning in given}
