import numpy as np
import pytest

from evojax_sensory import load


@pytest.mark.parametrize(
    ("population", "replicates", "used"), [(10, 3, 3), (16, 7, 4), (259, 1, 4), (131, 2, 4)]
)
def test_the_first_generation_does_not_depend_on_the_devices(command, tmp_path, population, replicates, used):
    small = [
        "--set",
        "steps=10",
        "--set",
        "features=3",
        "--set",
        "context=3",
        "--set",
        "bands=4",
        "--generations",
        2,
    ]
    script = tmp_path / "sitecustomize.py"  # leave out the report, which is slow and not under test
    script.write_text("import evojax_sensory.reports as reports; reports.report = lambda results: None")
    histories = {}
    for devices in (1, 4):
        environment = {
            "JAX_NUM_CPU_DEVICES": str(devices),
            "JAX_PLATFORMS": "cpu",
            "PYTHONPATH": str(tmp_path),
        }
        sizes = ["--population", population, "--replicates", replicates]
        command("run", "tungara", *small, *sizes, "--out", devices, environment=environment)
        results = load(tmp_path / str(devices))
        histories[devices] = results.history
        assert len(results.population(replicates - 1)) == population
    assert histories[4].attrs["devices"] == f"{used} × cpu"
    for name in (
        "best_fitness",
        "mean_fitness",
        "sd_fitness",
        "mean_call_response",
        "mean_signalling",
        "diversity",
    ):
        assert histories[4][name].shape == (replicates, 2)
        np.testing.assert_allclose(histories[4][name][:, 0], histories[1][name][:, 0], rtol=1e-4, atol=1e-5)
