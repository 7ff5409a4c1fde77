"""Playing new stimuli to evolved animals."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import equinox as eqx
import jax.random as jr
import numpy as np
import pandas as pd
from jaxtyping import PyTree

from ...engine import population_map
from ...errors import InputError
from ...evolution import Anatomy
from ...task import Task
from .._diagnosis import explained

if TYPE_CHECKING:
    from ._results import Results


Stimuli = Callable[[Task], Mapping[str, PyTree]]
"""What to play, by name, to the animals of a task with these settings."""


def stimuli_in(files: Sequence[Path]) -> Stimuli:
    if not (files := list(dict.fromkeys(files))):
        raise InputError("Give a file to play.")
    names_clash = len({file.name for file in files}) < len(files)

    def read(task: Task) -> dict[str, PyTree]:
        stimuli = {
            f"{file if names_clash else file.name}#{number}": stimulus
            for file in files
            for number, stimulus in enumerate(task.read_probe(file), 1)
        }
        if not stimuli:
            raise InputError(f"The task found no stimulus in {', '.join(map(str, files))}.")
        return stimuli

    return read


def play(
    results: "Results", stimuli: Stimuli, runs: Sequence[int], whole_population: bool, generation: int | None
) -> pd.DataFrame:
    if not runs:
        raise InputError(f"{results.folder} has no finished run to probe yet.")
    everyone, order = whole_population or generation is not None, dict[str, int]()
    tables = []
    for members in results.manifest.runs_by_cell(runs).values():
        task = results.task(members[0], for_probing=True)
        genes = [
            results.population_genes(run, generation)
            if everyone
            else {name: array[None] for name, array in results.champion_genes(run).items()}
            for run in members
        ]
        arrays = {name: np.concatenate([each[name] for each in genes]) for name in genes[0]}
        size = len(next(iter(arrays.values()))) // len(members)
        who = {"run": np.repeat(members, size)} | (
            {"individual": np.tile(range(size), len(members))} if everyone else {}
        )
        with explained(task):
            for label, stimulus in stimuli(task).items():
                order.setdefault(label, len(order))
                for output, response in _answers(task, arrays, stimulus).items():
                    columns = {"stimulus": label, **who, "output": output, "response": np.asarray(response)}
                    tables.append(pd.DataFrame(columns).assign(order=order[label]))
    return pd.concat(tables).sort_values(["order", "run"], kind="stable", ignore_index=True).drop(columns="order")


@eqx.filter_jit
def _answers(task: Task, arrays: dict[str, Any], stimulus: PyTree) -> dict[str, Any]:
    model = task.individual(jr.key(0))
    answer = population_map(lambda own, heard: dict(task.answer_probe(Anatomy.assemble(model, own), heard)))
    answers: dict[str, Any] = answer(arrays, stimulus)
    return answers
