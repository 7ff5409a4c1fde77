import os
import subprocess
import sys
from pathlib import Path

import hypothesis
import pytest

from evojax_sensory.engine import configure, our_programs

os.environ.setdefault("EVOJAX_SENSORY_PLAIN", "0")  # so that our rewrites are tested on a JAX that has just come out
configure(cores=int(os.environ.get("TEST_DEVICES", "2")))

hypothesis.settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis.settings.load_profile("seeded")

ROOT = Path(__file__).parents[1]


@pytest.fixture(scope="session", autouse=True)
def compiled_as_our_programs():
    """Tests that call the engine directly then share the cache on disk, and multiply in full float32 on a GPU."""
    with our_programs():
        yield


@pytest.fixture(scope="session")
def field_data():
    """Real recordings, whose licences keep them out of this repository."""
    folder = ROOT.parent / "shared" / "data"
    if not folder.is_dir():
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"no field data at {folder}")
    return folder


@pytest.fixture
def command(tmp_path):
    """Runs `evojax-sensory` in a process of its own, in the test's folder."""

    def run(*arguments, succeeds=True, environment=None):
        done = subprocess.run(
            [sys.executable, "-m", "evojax_sensory", *map(str, arguments)],
            cwd=tmp_path,
            env=os.environ | (environment or {}),
            capture_output=True,
            text=True,
            timeout=600,
        )
        assert (done.returncode == 0) == succeeds, done.stdout + done.stderr
        assert "Traceback" not in done.stderr, done.stderr
        return done

    return run
