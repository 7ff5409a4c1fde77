"""Settings are converted and checked as a module is made, however many numbers they hold."""

import dataclasses
import inspect
import math
from pathlib import Path

import equinox as eqx
import jax.numpy as jnp
import numpy as np
import pytest

from evojax_sensory import Bits, InputError, Real, Score, derived, evolve, load, setting
from evojax_sensory.evolution import Anatomy
from evojax_sensory.settings import Configurable, with_settings
from evojax_sensory.task import with_inputs, without_inputs
from tests.toys import Peak


class Several(Configurable):
    shares: tuple[float, ...] = setting((0.5,), "", ge=0, le=1)
    band: tuple[float, float] | None = setting(None, "", gt=0)
    ends: tuple[float, float] = (0.0, math.inf)
    levels: tuple[float, ...] = ()
    listed: list[float] | None = None
    gains: np.ndarray | None = setting(None, "", ge=0)
    data: np.ndarray | None = None
    single: float = setting(1.0, "", ge=0)
    files: tuple[Path, ...] = ()


@pytest.mark.parametrize(
    ("name", "value", "rule"),
    [
        ("shares", "0.2,1.5", "less than or equal to 1"),
        ("shares", jnp.array([-0.1, 0.5]), "greater than or equal to 0"),
        ("band", "0 5", "greater than 0"),
        ("levels", "1,nan", "finite"),
        ("levels", (1, math.inf), "finite"),
        ("ends", (math.nan, 1), "finite"),
        ("listed", [1.0] * 5000 + [math.nan], "finite"),
        ("gains", np.array([[1.0, -1.0]]), "greater than or equal to 0"),
        ("single", jnp.float32(-1), "greater than or equal to 0"),
    ],
)
def test_nonsense_is_refused_briefly(name, value, rule):
    with pytest.raises(InputError, match=f"The setting {name} cannot be .*{rule}") as refusal:
        with_settings(Several, {name: value})
    assert len(str(refusal.value)) < 150


def test_text_is_not_handed_to_a_task_that_expects_a_list():
    with pytest.raises(InputError, match="listed cannot be given as text"):
        with_settings(Several, {"listed": "1,2"})


def test_sense_is_taken():
    made = with_settings(Several, {"shares": "0, 1", "band": "2,5", "ends": "1 inf", "data": np.array([np.nan])})
    assert (made.shares, made.band, made.ends) == ((0, 1), (2, 5), (1, math.inf))


def test_each_of_several_paths_is_made_whole():
    assert Several(files=("~/a", "~old.csv")).files == (Path.home() / "a", Path.cwd() / "~old.csv")


@pytest.mark.parametrize(
    ("kind", "cause"),
    [
        (Real(np.array([0, 2, 0]), np.ones(3)), "low bound above"),
        (Real(np.array([0, np.nan, 0]), np.ones(3)), "NaN"),
        (Real(scale=np.array([1, -1, 1])), "scale that is negative"),
        (Bits(4, 0, math.inf), "finite bounds"),
    ],
)
def test_the_bounds_of_genes_are_checked_one_by_one(kind, cause):
    class Bounded(Peak):
        def gene_kinds(self):
            return kind

    with pytest.raises(InputError, match=cause):
        Anatomy.of(Bounded()).genome(Bounded())


def test_a_classes_own_checks_meet_converted_values():
    seen = []

    class Ear(Configurable):
        bands: int = eqx.field(static=True, default=3)
        gain: float = eqx.field(default=1.0, converter=abs)

        def __check_init__(self):
            seen.append((self.bands, self.gain))

    Ear(bands="12", gain=-2)
    assert seen == [(12, 2.0)]
    assert type(seen[0][1]) is float


def test_settings_of_a_plain_base_and_of_an_own_constructor_are_checked():
    class Noisy(eqx.Module):
        noise: float = setting(0.1, "", ge=0)

    class Listener(Noisy, Peak):
        pass

    class Doubled(Configurable):
        size: int = setting(1, "", le=10)

        def __init__(self, half):
            self.size = 2 * half

    assert Listener(noise="0.5").noise == 0.5
    with pytest.raises(InputError, match="noise cannot be -1"):
        Listener(noise=-1)
    with pytest.raises(InputError, match="size cannot be 12"):
        Doubled(6)


def test_a_task_keeps_its_own_default_beside_a_plain_base_and_any_subclass_hook():
    class Plain(eqx.Module):
        gain: "float" = 1.0

    class Own(Peak):
        gain: float = setting(2.0, "", ge=0)

        def __init_subclass__(cls):
            pass

    class Both(Own, Plain):
        reach: float = setting(1.0, "", ge=0)

    assert Both().gain == 2
    assert inspect.signature(Both).parameters["reach"].annotation is float
    with pytest.raises(InputError, match="reach cannot be '-2'"):
        Both(reach="-2")


def test_a_users_converter_is_applied_once_in_a_sweep_and_in_stored_results(tmp_path):
    class Turned(Peak):
        angle: float = eqx.field(default=90.0, converter=math.radians)
        gain: float = 1.0

        def score(self, individual, stimuli, key):
            return Score(self.gain * self.angle)

    results = evolve(Turned, sweep={"gain": [1, 2]}, generations=1, population=2, replicates=1, progress=False)
    assert results.runs["fitness"].tolist() == pytest.approx([math.pi / 2, math.pi])
    assert load(results.folder, task=Turned).task(1).angle == pytest.approx(math.pi / 2)


def test_inputs_are_read_once_for_each_task_and_never_inherited(tmp_path):
    opened = []

    class Recorded(Peak):
        file: Path = tmp_path / "a"
        name: str = derived()

        def read_inputs(self):
            opened.append(self.file.name)
            return {"name": self.file.name}

    first = Recorded()
    second = dataclasses.replace(first, file=str(tmp_path / "b"))
    restored = with_inputs(without_inputs(Recorded), {"name": np.array("stored")})
    assert (first.name, second.name, restored.name) == ("a", "b", "stored")
    assert opened == ["a", "b"]
