"""Tests a task against the contract, and says what to change."""

from pathlib import Path
from tempfile import TemporaryDirectory

import jax.random as jr

from ...engine import Batch, Run, choose_path
from ...errors import InputError
from ...task import FOCAL
from .._diagnosis import explained
from ..design import Experiment
from ..run import Runner
from ._first_generation import FirstGeneration
from ._loops import PythonLoop, longest_python_loop
from ._randomness import check_keys, check_purity
from ._scores import check_scores
from ._verdicts import Check

_LONG_LOOP_TURNS = 100
_UNBEARABLE_LOOP_TURNS = 250
_SKIPPED = Check("other checks", "skipped", "Each would compile that loop again. Change it, and check once more.")


def check_experiment(experiment: Experiment) -> list[Check]:
    """Check the task of the first cell, and its partners. A check is left out if an earlier one makes it pointless."""
    try:
        with TemporaryDirectory() as scratch:
            batch = Runner(experiment, Path(scratch)).batches[0]
    except InputError as error:
        return [Check("shapes", "failed", str(error))]
    checks = [Check("shapes", "passed")]

    evolution = experiment.setups[0].evolution
    run = Run(evolution, evolution.anatomies(), jr.key(0), batch.target)
    with explained(evolution.task):
        loop = longest_python_loop(run)
        if loop is not None and loop.turns >= _LONG_LOOP_TURNS:
            checks.append(_warning_of(loop))
            if loop.turns >= _UNBEARABLE_LOOP_TURNS:
                return [*checks, _SKIPPED]
        for role in run.tasks:
            checks += [_named_for(role, check) for check in _check_role(run, role)]
    checks.append(_check_path(batch))
    return checks


def _warning_of(loop: PythonLoop) -> Check:
    return Check(
        "Python loops",
        "warning",
        f"{loop.file}, line {loop.line}, is run {loop.turns:,} times, and each is compiled on its own, which can take "
        "minutes. Write the loop as state, outputs = jax.lax.scan(step, state, inputs), or use jax.vmap if its turns "
        "are independent.",
    )


def _check_role(run: Run, role: str) -> list[Check]:
    founders = FirstGeneration(run, role)
    methods = founders.methods()
    purity = check_purity(methods)
    if purity.outcome == "failed":  # the other checks compare one call with another
        return [purity]
    return [purity, check_keys(methods), *check_scores(founders)]


def _named_for(role: str, check: Check) -> Check:
    if role == FOCAL:
        return check
    return check._replace(name=f"{check.name} ({role})")


def _check_path(usual: Batch) -> Check:
    choice = choose_path(usual)
    advice = f"{choice.batch.target.path}. {choice.reason}"
    return Check("path", "warning" if choice.is_fault else "passed", advice)
