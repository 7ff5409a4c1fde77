"""The contract between the framework and an animal: `Task` and `Score`."""

import abc
import dataclasses
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Protocol, TypeVar, dataclass_transform, runtime_checkable

import equinox as eqx
import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, ArrayLike, Bool, Float, Int, PRNGKeyArray, PyTree

from ._catalogue import registered_figures
from .errors import InputError
from .genes import Gene
from .settings import Configurable, ConfigurableType, derived_names

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    _Values = Float[Array, "*population"]
else:  # scores that are on their way to a result folder hold NumPy arrays, which no task ever meets
    _Values = Float[ArrayLike, "*population"]


FOCAL = "focal"
"""The name by which partners know the population of the task that is being run."""


class Score(eqx.Module):
    """How well one individual did: its fitness (higher is fitter), and named measures to record beside it."""

    fitness: Float[Array, "*population"]
    _names: tuple[str, ...] = eqx.field(static=True)  # a dict would lose their order under `jit`
    _values: tuple[Float[Array, "*population"], ...]

    def __init__(self, /, fitness: ArrayLike, **measures: ArrayLike) -> None:
        self.fitness = jnp.asarray(fitness, float)
        self._names = tuple(measures)
        self._values = tuple(jnp.asarray(value, float) for value in measures.values())

    @property
    def measures(self) -> dict[str, _Values]:
        return dict(zip(self._names, self._values, strict=True))

    @property
    def columns(self) -> dict[str, _Values]:
        """The fitness and then the measures, as tables have them."""
        return {"fitness": self.fitness} | self.measures


class Yardstick(NamedTuple):
    """The payoff of the best possible brain, and of one without the sense, on the same stimuli.

    Attributes:
        measure: what they are compared with: the fitness, or a measure of `Score`, such as one before neural costs.
        survival: whether payoffs are chances of survival. Otherwise they add to its logarithm.
    """

    ideal: Float[ArrayLike, ""]
    blind: Float[ArrayLike, ""]
    measure: str = "fitness"
    survival: bool = False


class StimulusRange(NamedTuple):
    """A usual stimulus, as `answer_probe` takes it, and the bounds within which each of its elements may vary."""

    usual: Float[ArrayLike, "*shape"]
    low: Float[ArrayLike, "*#shape"]
    high: Float[ArrayLike, "*#shape"]


class Illustration(NamedTuple):
    """A figure for the report. Its title also names the files that it is saved in."""

    title: str
    caption: str
    figure: "Figure"


@runtime_checkable
class EvolvedRuns(Protocol):
    """What a task's figures most often ask of the `Results` that they are given."""

    @property
    def runs(self) -> "pd.DataFrame": ...

    def champion(self, run: int) -> PyTree: ...

    def population(self, run: int) -> Sequence[PyTree]: ...


@dataclass_transform(field_specifiers=(dataclasses.field, eqx.field))
class _TaskType(ConfigurableType):
    """A task is made in two steps: Equinox sets and checks its settings, and then it reads its inputs."""

    def __call__(cls: Any, /, *args: Any, **settings: Any) -> Any:
        task = without_inputs(cls, *args, **settings)
        inputs = task.read_inputs()
        if set(inputs) != set(derived_names(cls)):
            raise InputError(
                f"{cls.__name__}.read_inputs must fill exactly the fields declared with derived(), "
                f"{derived_names(cls)}, but it gave {list(inputs)}."
            )
        return with_inputs(task, inputs)


class Task(Configurable, metaclass=_TaskType):
    """The life of one animal. The fields are its settings; no method has a population axis.

    `individual` and `score` make a whole task, usually with `stimuli`. All else is optional.
    """

    protocols: ClassVar[Mapping[str, Mapping[str, Any]]] = {}
    """Named sets of settings for the task and its evolution. "default" applies unless another is asked for."""

    @abc.abstractmethod
    def individual(self, key: PRNGKeyArray) -> PyTree:
        """One random founder: any pytree. Its arrays are the genes."""

    def stimuli(self, key: PRNGKeyArray) -> PyTree:
        """One generation's trials, the same for every individual."""
        return None

    @abc.abstractmethod
    def score(self, individual: PyTree, stimuli: PyTree, key: PRNGKeyArray) -> Score:
        """One lifetime. `key` differs between individuals and between generations."""

    def gene_kinds(self) -> Gene | Mapping[str, Gene]:
        """How the arrays are inherited: one kind for all, or kinds by dotted path (`"ear.weight"`).

        Floats are unbounded reals unless declared, and booleans single bits unless declared by their own path.
        `Fixed` arrays do not evolve.
        """
        return {}

    def read_inputs(self) -> Mapping[str, Any]:
        """Read files and do other slow work, once, when the task is made.

        Returns a value for each field declared with `derived()`: an array, a number or a string. They are
        stored with the results, which therefore open without the files.
        """
        return {}

    def at_moment(self, generation: Int[Array, ""], stage: Int[Array, ""]) -> "Task":
        """The task as it is in this generation and stage; usually `eqx.tree_at` on a few of its settings."""
        return self

    def stage_count(self) -> int:
        """How many stages a run passes through, each when the run meets the criterion."""
        return 1

    def meets_criterion(self, scores: Score) -> Bool[ArrayLike, ""]:
        """Whether a population with these scores has mastered its stage. Non-finite fitness is -inf here."""
        return False

    def partner_tasks(self) -> "Mapping[str, Task]":
        """Other populations that evolve alongside this one, by name, each with its own genes and fitness."""
        return {}

    def partners_met(self) -> int:
        """How many individuals of each other population are drawn for `meet_partners`."""
        return 8

    def meet_partners(self, stimuli: PyTree, partners: Mapping[str, PyTree]) -> PyTree:
        """What `score` gets as stimuli, given a sample of each other population, stacked on a first axis."""
        return stimuli

    def objectives_of(self, score: Score) -> Float[Array, " objectives"]:
        """What an algorithm with several objectives should raise."""
        return score.fitness[None]

    def yardstick(self, stimuli: PyTree, key: PRNGKeyArray) -> Yardstick | None:
        """The ideal and the blind payoff, where known. They give each run's `efficiency`."""
        return None

    def read_probe(self, path: Path) -> Sequence[PyTree]:
        """The stimuli in a user's file, in order, for `answer_probe`."""
        raise InputError(f"{type(self).__name__} cannot be probed: it needs read_probe and answer_probe.")

    def answer_probe(self, individual: PyTree, stimulus: PyTree) -> Mapping[str, Float[Array, ""]]:
        """One individual's response to one probe, for each named output."""
        raise InputError(f"{type(self).__name__} cannot be probed: it needs answer_probe.")

    def stimulus_range(self) -> StimulusRange | None:
        """Where to search for an individual's strongest stimulus."""
        return None

    def draw_stimulus(self, axes: "Axes", stimulus: Float[np.ndarray, "*shape"]) -> None:
        """As a line, or as a picture of its last axis against all the others."""
        values = np.squeeze(stimulus)
        if values.ndim < 2:
            axes.plot(np.atleast_1d(values), marker=".")
        else:
            axes.imshow(values.reshape(-1, values.shape[-1]), cmap="gray", aspect="auto", interpolation="nearest")

    def report_facts(self) -> Mapping[str, str]:
        """What the task made of its inputs, in words, for the report."""
        return {}

    def report_figures(self, results: EvolvedRuns, runs: Sequence[int]) -> Sequence[Illustration]:
        """The task's own figures, of the finished `runs` that had these settings.

        By default they are those that an installed package registers for this task, if any.
        """
        draw = registered_figures(type(self))
        return () if draw is None else draw(self, results, runs)

    def __check_init__(self) -> None:
        for field in dataclasses.fields(self):
            if callable(getattr(Task, field.name, None)):
                raise InputError(f"{type(self).__name__}.{field.name} hides a method of Task. Rename the setting.")


T = TypeVar("T", bound=Task)


def without_inputs(cls: type[T], /, *args: Any, **settings: Any) -> T:
    """A task whose `derived()` fields are still empty. No file is opened."""
    task: T = ConfigurableType.__call__(cls, *args, **settings)
    return task


def with_inputs(task: T, inputs: Mapping[str, Any]) -> T:
    """A copy of a task whose `derived()` fields hold these inputs."""
    if not inputs:
        return task
    values = {name: _as_input(value, f"{type(task).__name__}.{name}") for name, value in inputs.items()}
    fields, structure = jax.tree.flatten_with_path(task, is_leaf=lambda node: node is not task)
    leaves = [values.get(attribute.name, old) for (attribute,), old in fields]
    filled: T = jax.tree.unflatten(structure, leaves)
    return filled


def _as_input(value: Any, name: str) -> Any:
    """In the form that it will have when it is read back from a result folder."""
    array = np.asarray(value)
    if array.dtype == object:
        raise InputError(f"{name} must be an array, a number or a string.")
    if array.ndim == 0:
        return array.item()
    is_text = array.dtype.kind == "U"
    return tuple(array.tolist()) if is_text else array
