"""The limits that containers, systemd and Slurm set."""

import io
import os

import psutil
import pytest
from loky.backend import context

from evojax_sensory.engine import _machine

MIB = 2**20


@pytest.fixture(autouse=True)
def cgroups(tmp_path, monkeypatch):
    for name in [name for name in os.environ if name.startswith("SLURM_")]:
        monkeypatch.delenv(name)
    monkeypatch.setattr(_machine, "_OWN_CGROUPS", tmp_path / "own")
    monkeypatch.setattr(_machine, "_CGROUP_ROOT", tmp_path)


@pytest.mark.parametrize(
    ("own", "files"),
    [
        ("0::/", {"memory.max": 300 * MIB}),
        ("0::/job/step/task", {"job/memory.max": 300 * MIB, "job/step/memory.max": "max", "other/memory.max": MIB}),
        ("4:memory:/docker/a:b\n1:cpu:/\n0::/", {"memory/memory.limit_in_bytes": 300 * MIB}),
        (
            "4:memory:/job/step",
            {"memory/job/memory.limit_in_bytes": 300 * MIB, "memory/job/step/memory.limit_in_bytes": 2**63 - 4096},
        ),
    ],
)
def test_memory_is_the_tightest_limit_of_any_group_above_us(tmp_path, own, files):
    for name, text in (files | {"own": own}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{text}\n")
    assert _machine.usable_memory() == 300 * MIB


@pytest.mark.parametrize(
    ("variables", "memory"),
    [
        ({"SLURM_MEM_PER_NODE": "600", "SLURM_CPUS_ON_NODE": "3"}, 600 * MIB),
        ({"SLURM_MEM_PER_CPU": "200", "SLURM_CPUS_ON_NODE": "3"}, 600 * MIB),
        ({"SLURM_MEM_PER_GPU": "300", "SLURM_GPUS_ON_NODE": "2"}, 600 * MIB),
        ({"SLURM_MEM_PER_NODE": "0"}, psutil.virtual_memory().total),
    ],
)
def test_memory_is_the_slurm_jobs(monkeypatch, variables, memory):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    assert _machine.usable_memory() == memory


def test_cores_are_those_of_the_containers_quota_or_of_the_job(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(os, "cpu_count", lambda: 64)
        patch.setattr(os, "sched_getaffinity", lambda process: set(range(64)))
        patch.setattr(os.path, "exists", lambda path: path == "/sys/fs/cgroup/cpu.max")
        patch.setattr(context, "open", lambda path: io.StringIO("400000 100000\n"), raising=False)
        in_container = _machine.usable_cores()
        patch.setenv("SLURM_CPUS_ON_NODE", "3")
        in_job = _machine.usable_cores()
    assert (in_container, in_job) == (4, 3)
