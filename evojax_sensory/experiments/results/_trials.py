"""The fresh rounds of one stored run, ready for any animal to live."""

import contextlib
import dataclasses
from collections.abc import Hashable
from typing import Any, NamedTuple

import equinox as eqx
import jax
import numpy as np
from jaxtyping import PyTree

from ...compiler import compiler_options, usual_target
from ...engine import Evolution, Group, History, Run, run_key, stand_ins_lives
from ...errors import InputError
from ...settings import derived_names, with_settings
from ...task import Score, Task
from .._diagnosis import explained
from ..identity import arguments_of, life_only, trace_or_settle
from ..store import Folder, StoredRuns
from ._restoring import restore_task
from ._results import Results


class _Program(NamedTuple):
    group: Group
    compiled: jax.stages.Compiled


class FreshTrials:
    """Animals of one form share a compiled program."""

    def __init__(self, results: Results, run: int, role: str) -> None:
        manifest = results.manifest
        _require_stored_precision(manifest.float_type)
        runs = StoredRuns(Folder(results.folder), manifest)
        cell = manifest.numbering.cell_of(run)
        self._task = results.task(run)
        self._role = role
        self._state = runs.locate(run, role).state()
        self._seed = np.uint32(manifest.schedule_of(cell, "seed"))
        self._replicate = np.uint32(manifest.numbering.replicate_of(run))
        life = life_only(self._task, manifest.schedule_of(cell, "population"))
        stages = _stages(self._task, runs, run)
        self._evolution = dataclasses.replace(life, history=History.of(stages, None, 1))
        self._target = usual_target(jax.local_devices()[0])
        self._programs: dict[Hashable, _Program] = {}

    def lives_of(self, animal: PyTree) -> Score:
        """Its score in each round."""
        arrays, rest = eqx.partition(animal, eqx.is_array)
        form = _form_of(animal)
        if form not in self._programs:
            with explained(self._task):
                self._programs[form] = self._program(arrays, rest)
        group, compiled = self._programs[form]
        arguments = arguments_of(self._evolution, group)
        lives: Score = compiled(arguments, self._seed, self._replicate, self._state, arrays)
        return lives

    def _program(self, arrays: PyTree, rest: PyTree) -> _Program:
        """It is made as the one that judged the champion was, so that both round alike."""
        group = Group({0: self._evolution})
        example = self._seed, self._replicate, self._state, arrays

        def lives(evolution: Evolution, seed: Any, replicate: Any, state: PyTree, own_arrays: PyTree) -> Score:
            run = Run(evolution, group.anatomies, run_key(seed, replicate), self._target)
            return stand_ins_lives(run, self._role, state, eqx.combine(own_arrays, rest))

        def compiled(settled: Group) -> jax.stages.Compiled:
            def program(arguments: dict[int, Any], *others: PyTree) -> Score:
                return lives(settled.with_arguments(arguments), *others)

            arguments = arguments_of(self._evolution, settled)
            traced = jax.jit(self._target.with_quick_kernels(program)).trace(arguments, *example)
            options = compiler_options(self._target, looping=False, program=traced.jaxpr)
            executable: jax.stages.Compiled = traced.lower().compile(options)
            return executable

        return _Program(*trace_or_settle(compiled, group, lambda evolution: lives(evolution, *example)))


def _form_of(animal: PyTree) -> Hashable:
    leaves, structure = jax.tree.flatten(animal)
    return structure, tuple((leaf.shape, leaf.dtype) if eqx.is_array(leaf) else leaf for leaf in leaves)


def _stages(task: Task, runs: StoredRuns, run: int) -> list[Task]:
    """The task in each stage that the experiment lists."""
    stage_settings = runs.manifest.stage_settings
    ended_early = runs.locate(run).state().stages_passed < len(stage_settings) - 1
    if ended_early and derived_names(type(task)):
        # Only the last stage's inputs are stored. Those of the others may differ, and are read again if they can be.
        with contextlib.suppress(InputError, OSError):
            return [with_settings(task, settings) for settings in stage_settings]
    return [restore_task(task, runs, run, settings) for settings in stage_settings]


def _require_stored_precision(float_type: str) -> None:
    if jax.dtypes.canonicalize_dtype(float) != np.dtype(float_type):
        wanted = int(float_type == "float64")
        raise InputError(
            f"These runs were scored in {float_type}, and other floats would draw other stimuli. Start Python with "
            f"JAX_ENABLE_X64={wanted}."
        )
