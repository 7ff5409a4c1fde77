"""Playing new stimuli to evolved animals."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import equinox as eqx
import jax.random as jr
import numpy as np
import pandas as pd
from jaxtyping import PyTree

from ..engine import population_map
from ..errors import InputError
from ..evolution import Anatomy
from ..task import Task
from ._diagnosis import explained

if TYPE_CHECKING:
    from ._results import Results


def probe(
    results: "Results", files: Sequence[Path], runs: Sequence[int], whole_population: bool, generation: int | None
) -> pd.DataFrame:
    if not runs or not files:
        raise InputError(f"{results.folder} has no finished run to probe yet." if files else "Give a file to play.")
    everyone = whole_population or generation is not None
    files = list(dict.fromkeys(files))
    names_clash = len({file.name for file in files}) < len(files)
    tables = []
    for members in results.manifest.runs_by_cell(runs).values():
        task = results.task(members[0])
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
            for order, file in enumerate(files):
                for number, stimulus in enumerate(task.read_probe(file), 1):
                    label = f"{file if names_clash else file.name}#{number}"
                    for output, response in _answers(task, arrays, stimulus).items():
                        columns = {"stimulus": label, **who, "output": output, "response": np.asarray(response)}
                        tables.append(pd.DataFrame(columns).assign(order=order, number=number))
    if not tables:
        raise InputError(f"The task found no stimulus in {', '.join(map(str, files))}.")
    table = pd.concat(tables).sort_values(["order", "number", "run"], kind="stable", ignore_index=True)
    return table.drop(columns=["order", "number"])


@eqx.filter_jit
def _answers(task: Task, arrays: dict[str, Any], stimulus: PyTree) -> dict[str, Any]:
    model = task.individual(jr.key(0))
    answer = population_map(lambda own, heard: dict(task.answer_probe(Anatomy.assemble(model, own), heard)))
    answers: dict[str, Any] = answer(arrays, stimulus)
    return answers
