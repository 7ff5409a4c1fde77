"""Playing new stimuli to evolved animals."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import equinox as eqx
import jax.random as jr
import numpy as np
import pandas as pd
from jaxtyping import Array, ArrayLike, Int, PyTree, Shaped

from ..._probes import NamedStimuli
from ...engine import our_programs, population_map
from ...errors import InputError
from ...evolution import Anatomy
from ...task import Task
from .._diagnosis import explained
from ..store import Arrays
from ._animals import StoredAnimals, population_size, stack_genes

Stimuli = Callable[[Task], Mapping[str, PyTree]]
"""What to play, by name, to the animals of a task with these settings."""


class _Subjects(NamedTuple):
    """The animals that are probed together. Each array has a row for each of them."""

    genes: Arrays
    columns: dict[str, Int[np.ndarray, " subjects"]]  # which say in the table who each one is


class _Played(NamedTuple):
    label: str  # which tells it from every other
    stimulus: PyTree
    origin: dict[str, str]  # columns that say where it came from


Playlist = Callable[[Task], list[_Played]]


def playlist_of(stimuli: Mapping[str, PyTree] | Stimuli) -> Playlist:
    """Stimuli that were made in Python."""

    def make(task: Task) -> list[_Played]:
        by_label = stimuli(task) if callable(stimuli) else stimuli
        return [_Played(label, stimulus, {}) for label, stimulus in by_label.items()]

    return make


def playlist_in(files: Sequence[Path]) -> Playlist:
    """The stimuli that a task reads from these files, with labels such as "frog.wav#2"."""
    if not files:
        raise InputError("Give a file to play.")
    distinct = list(dict.fromkeys(files))
    names_clash = len({file.name for file in distinct}) < len(distinct)

    def read(task: Task) -> list[_Played]:
        playlist = []
        for file in distinct:
            file_name = str(file) if names_clash else file.name
            stimuli = task.read_probe(file)
            for index, stimulus in enumerate(stimuli):
                name = stimuli.names[index] if isinstance(stimuli, NamedStimuli) else ""
                playlist.append(_Played(f"{file_name}#{index + 1}", stimulus, {"file": file_name, "name": name}))
        if not playlist:
            raise InputError(f"The task found no stimulus in {', '.join(map(str, distinct))}.")
        return playlist

    return read


@our_programs()
def play(
    animals: StoredAnimals, playlist: Playlist, runs: Sequence[int], whole_population: bool, generation: int | None
) -> pd.DataFrame:
    """A row for each stimulus, animal and output, in the order of the stimuli and then of the runs."""
    if not runs:
        raise InputError(f"{animals.folder} has no finished run to probe yet.")
    tables_by_stimulus: dict[str, list[pd.DataFrame]] = {}
    for runs_of_cell in animals.manifest.runs_by_cell(runs).values():
        task = animals.tasks.for_probing(runs_of_cell[0])
        if whole_population or generation is not None:
            subjects = _populations(animals, runs_of_cell, generation)
        else:
            subjects = _champions(animals, runs_of_cell)
        with explained(task):
            for played in playlist(task):
                tables_by_stimulus.setdefault(played.label, []).append(_responses(task, subjects, played))

    in_order = [pd.concat(tables).sort_values("run", kind="stable") for tables in tables_by_stimulus.values()]
    return pd.concat(in_order, ignore_index=True)


def _champions(animals: StoredAnimals, runs: list[int]) -> _Subjects:
    genes = stack_genes([animals.champion_genes(run) for run in runs])
    return _Subjects(genes, {"run": np.array(runs)})


def _populations(animals: StoredAnimals, runs: list[int], generation: int | None) -> _Subjects:
    populations = [animals.population_genes(run, generation) for run in runs]
    genes = {name: np.concatenate([population[name] for population in populations]) for name in populations[0]}
    size = population_size(populations[0])
    return _Subjects(genes, {"run": np.repeat(runs, size), "individual": np.tile(np.arange(size), len(runs))})


def _responses(task: Task, subjects: _Subjects, played: _Played) -> pd.DataFrame:
    tables = []
    for output, responses in _answers(task, subjects.genes, played.stimulus).items():
        columns = {"stimulus": played.label, **subjects.columns, "output": output, "response": np.asarray(responses)}
        tables.append(pd.DataFrame(columns | played.origin))
    return pd.concat(tables)


@eqx.filter_jit
def _answers(
    task: Task, genes: Mapping[str, Shaped[ArrayLike, "subjects ..."]], stimulus: PyTree
) -> dict[str, Shaped[Array, " subjects"]]:
    model = task.individual(jr.key(0))

    def answer(own_genes: dict[str, Array], stimulus: PyTree) -> PyTree:
        individual = Anatomy.assemble(model, own_genes)
        return dict(task.answer_probe(individual, stimulus))

    answers: dict[str, Array] = population_map(answer)(genes, stimulus)
    return answers
