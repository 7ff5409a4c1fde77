import itertools

import jax
import numpy as np
import pytest

from evojax_sensory import evolve, load
from evojax_sensory._catalogue import registered
from evojax_sensory.compiler import Target
from evojax_sensory.engine import Batch, _batch, group_cells
from evojax_sensory.experiments.design import design_experiment

SMALL = {"steps": 10, "features": 3, "context": 3, "bands": 4}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("population", "replicates", "used"), [(10, 3, 3), pytest.param(259, 2, 4, marks=pytest.mark.thorough)]
)
def test_the_first_generation_does_not_depend_on_the_devices(command, tmp_path, population, replicates, used):
    small = ["--set", "steps=10", "--set", "features=3", "--set", "context=3", "--set", "bands=4", "--generations", 2]
    script = tmp_path / "sitecustomize.py"  # leave out the report, which is slow and not under test
    script.write_text("import evojax_sensory.reports as reports; reports.report = lambda results: None")
    histories = {}
    for devices in (1, 4):
        environment = {"JAX_NUM_CPU_DEVICES": str(devices), "JAX_PLATFORMS": "cpu", "PYTHONPATH": str(tmp_path)}
        sizes = ["--population", population, "--replicates", replicates]
        command("run", "tungara", *small, *sizes, "--out", devices, environment=environment)
        results = load(tmp_path / str(devices))
        histories[devices] = results.history
        assert len(results.population(replicates - 1)) == population
    assert histories[4].attrs["devices"] == f"{used} × cpu"
    for name in ("best_fitness", "mean_fitness", "sd_fitness", "mean_call_response", "mean_signalling", "diversity"):
        assert histories[4][name].shape == (replicates, 2)
        np.testing.assert_allclose(histories[4][name][:, 0], histories[1][name][:, 0], rtol=1e-4, atol=1e-5)


def test_one_large_population_is_spread_over_the_devices():
    options = {"settings": SMALL, "population": 1001, "generations": 2}
    alone, among = (evolve("tungara", replicates=count, **options).history for count in (1, jax.device_count()))
    assert alone.attrs["devices"].startswith(f"{jax.device_count()} ×")
    for name in ("best_fitness", "mean_fitness", "mean_signalling"):
        np.testing.assert_allclose(alone[name][0, 0], among[name][0, 0], rtol=1e-4)


def test_the_accelerators_way_of_batching_gives_the_same_first_generation(monkeypatch):
    options = {
        "settings": SMALL | {"criterion_generations": 1},
        "population": 21,
        "generations": 3,
        "replicates": 5,
        "stop_at_criterion": True,
    }
    sweep = {"criterion_best": [-1.0, 9.0], "criterion_mean": [-1.0]}  # half the runs stop at once
    usual = evolve("tungara", sweep=sweep, **options)
    monkeypatch.setattr(_batch, "usual_target", lambda device: Target("tpu"))
    batched = evolve("tungara", sweep=sweep, **options)
    assert batched.runs["generations"].tolist() == [1, 3] * 5
    for name in ("best_fitness", "mean_fitness", "mean_signalling", "diversity"):
        np.testing.assert_allclose(batched.history[name][:, 0], usual.history[name][:, 0], rtol=1e-4)


@pytest.mark.parametrize("task", list(registered("tasks")))
def test_every_task_lowers_for_accelerators(task):
    (group,) = group_cells({0: design_experiment(task).base.evolution})
    for traced, platform in itertools.product(Batch(group, 5, target=Target("tpu")).traced.values(), ("cuda", "tpu")):
        text = traced.lower(lowering_platforms=(platform,)).as_text()
        assert "stablehlo" in text
        assert "callback" not in text
