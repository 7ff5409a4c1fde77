"""JAX's settings, the user's choices among them, and the cache of compiled programs."""

import contextlib
import os
import subprocess
import sys
from pathlib import Path

import jax
import jax.numpy as jnp
import pytest

from evojax_sensory import InputError, Notice, Score, configure, evolve
from evojax_sensory.engine import Batch, _compile_cache, group_cells, our_programs
from evojax_sensory.experiments.checks import measure_throughput
from evojax_sensory.experiments.design import design_experiment
from tests.toys import Peak


@pytest.fixture
def start_anew(tmp_path, monkeypatch):
    """Gives a function that sets the cache up as a new process would, in the test's folder."""
    monkeypatch.setattr(_compile_cache.platformdirs, "user_cache_path", lambda name: tmp_path / name)
    monkeypatch.setattr(_compile_cache, "_SECONDS_WORTH_CACHING", 0)

    with contextlib.ExitStack() as scopes:

        def start():
            _compile_cache._our_folder.cache_clear()
            scopes.enter_context(_compile_cache._cache_settings(jax_compilation_cache_dir=None))
            scopes.enter_context(our_programs())
            return tmp_path / "evojax-sensory/compiled"

        yield start
    _compile_cache._our_folder.cache_clear()


def compile_a_program(number):
    jax.jit(lambda x: x + number).lower(1.0).compile()


@pytest.mark.filterwarnings("error")
def test_the_cache_recovers_from_an_interrupted_write(start_anew):
    folder = start_anew()
    compile_a_program(1)
    (entry,) = folder.glob("*-cache")
    entry.write_bytes(entry.read_bytes()[:100])
    next(folder.glob("*-atime")).unlink()

    start_anew()
    compile_a_program(2)
    compile_a_program(1)
    assert [file.stat().st_size > 100 for file in folder.glob("*-cache")] == [True, True]


def test_a_cache_that_cannot_be_made_is_named(start_anew, tmp_path):
    (tmp_path / "evojax-sensory").touch()
    with pytest.warns(Notice, match="cannot be kept in .*JAX_COMPILATION_CACHE_DIR"):
        start_anew()
    assert jax.config.jax_compilation_cache_dir is None


def test_bench_leaves_the_cache_out_and_then_as_it_was(start_anew):
    folder = start_anew()
    compile_a_program(1)  # after which JAX no longer looks at its switch
    measure_throughput(design_experiment(Peak(), population=4, replicates=1), seconds=0)
    assert not any(folder.glob("jit_rewritten*"))
    before = len(list(folder.glob("*-cache")))
    compile_a_program(2)
    assert len(list(folder.glob("*-cache"))) == before + 1


USERS_PROGRAM = """
import os, sys
from pathlib import Path

import jax
import evojax_sensory as es

def process():
    settings = {name: value for name, value in jax.config.values.items() if "compil" in name or "precision" in name}
    return settings, jax.config.jax_default_matmul_precision, dict(os.environ), list(sys.path)

before = process()
es.configure(2)
results = es.evolve(sys.argv[1], generations=2, population=4, replicates=1, out="out", progress=False)
es.load("out", task=sys.argv[1]).champion(0)
assert process() == before
assert jax.device_count("cpu") == 2

cache = Path("cache/evojax-sensory/compiled")
ours = set(cache.iterdir())
assert any("jit_rewritten" in file.name for file in ours)
jax.config.update("jax_persistent_cache_min_compile_time_secs", 0)
jax.jit(lambda x: x * 3 + 1)(2.0)
assert set(cache.iterdir()) == ours
"""


def test_evolving_leaves_the_users_process_as_it_was(tmp_path):
    environment = os.environ | {"XDG_CACHE_HOME": str(tmp_path / "cache")}
    environment.pop("JAX_COMPILATION_CACHE_DIR", None)
    task = Path(__file__).parents[2] / "examples/tuning.py"
    subprocess.run([sys.executable, "-c", USERS_PROGRAM, task], cwd=tmp_path, env=environment, check=True)


def test_flags_in_a_file_are_kept(tmp_path):
    (tmp_path / "flags").write_text("--xla_cpu_enable_fast_math=false\n--xla_force_host_platform_device_count=3\n")
    program = "import evojax_sensory, jax; evojax_sensory.configure(); print(jax.device_count('cpu'))"
    environment = os.environ | {"XLA_FLAGS": str(tmp_path / "flags")}
    assert subprocess.check_output([sys.executable, "-c", program], env=environment, text=True) == "3\n"


def test_a_missing_file_of_flags_is_refused(monkeypatch):
    monkeypatch.setenv("XLA_FLAGS", "xla_dump_to=here")
    with pytest.raises(InputError, match="names the file 'xla_dump_to=here'"):
        configure()


class Product(Peak):
    def score(self, individual, stimuli, key):
        return Score(jnp.vdot(jnp.eye(3) @ individual["x"], stimuli))


@pytest.mark.parametrize(("chosen", "used"), [(None, "HIGHEST"), ("bfloat16", "DEFAULT"), ("tensorfloat32", "HIGH")])
def test_evolution_multiplies_in_the_chosen_precision_or_else_in_full(monkeypatch, chosen, used):
    monkeypatch.setenv("EVOJAX_SENSORY_PLAIN", "1")
    (group,) = group_cells({0: design_experiment(Product(), population=4).base.evolution})
    with jax.default_matmul_precision(chosen):
        program = str(Batch(group, 1).traced["advance"].jaxpr)
    assert f"precision=(Precision.{used}, Precision.{used})" in program


def test_several_hosts_are_refused(monkeypatch, tmp_path):
    monkeypatch.setattr(jax, "process_count", lambda: 4)
    with pytest.raises(InputError, match="4 hosts, as on a TPU slice"):
        evolve(Peak(), out=tmp_path / "out")
    assert not any(tmp_path.iterdir())
