"""Tests a task against the contract, and says what to change."""

import functools
from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal, NamedTuple

import equinox as eqx
import jax
import jax.numpy as jnp
import jax.random as jr
import numpy as np
from jax.extend import core
from jaxtyping import PRNGKeyArray, PyTree

from ...engine import Batch, Run, choose_path, jit_for_one_call, population_map
from ...errors import InputError
from ...task import FOCAL, Score
from .._diagnosis import explained
from ..design import Experiment
from ..run import Runner
from ._loops import PythonLoop, longest_python_loop

_ROUNDS = 3
_LONG_LOOP_TURNS = 100
_UNBEARABLE_LOOP_TURNS = 250


class Check(NamedTuple):
    name: str
    outcome: Literal["passed", "warning", "failed", "skipped"]
    advice: str = ""


_SKIPPED = Check("other checks", "skipped", "Each would compile that loop again. Change it, and check once more.")


def check_experiment(experiment: Experiment) -> list[Check]:
    try:
        with TemporaryDirectory() as scratch:
            batch = Runner(experiment, Path(scratch)).batches[0]
    except InputError as error:
        return [Check("shapes", "failed", str(error))]
    evolution = experiment.setups[0].evolution
    run = Run(evolution, evolution.anatomies(), jr.key(0), batch.target)
    checks = [Check("shapes", "passed")]
    with explained(evolution.task):
        loop = longest_python_loop(run)
        if loop is not None and loop.turns >= _LONG_LOOP_TURNS:
            checks.append(_advice_on(loop))
            if loop.turns >= _UNBEARABLE_LOOP_TURNS:
                return [*checks, _SKIPPED]
        for role in run.tasks:
            of_role = "" if role == FOCAL else f" ({role})"
            checks += [each._replace(name=each.name + of_role) for each in _Examination(run, role).checks()]
    return [*checks, _path(batch)]


def _advice_on(loop: PythonLoop) -> Check:
    return Check(
        "Python loops",
        "warning",
        f"{loop.file}, line {loop.line}, is run {loop.turns:,} times, and each is compiled on its own, which can take "
        "minutes. Write the loop as state, outputs = jax.lax.scan(step, state, inputs), or use jax.vmap if its turns "
        "are independent.",
    )


def _path(usual: Batch) -> Check:
    choice = choose_path(usual)
    return Check("path", "warning" if choice.is_fault else "passed", f"{choice.batch.target.path}. {choice.reason}")


class _Examination:
    def __init__(self, run: Run, role: str) -> None:
        self.task, self.state = run.tasks[role], jit_for_one_call(lambda: run.found({}))()
        self.live = functools.partial(run.live, role, self.state)
        self.stimuli = functools.partial(run.stimuli, role, self.state)
        self.genes = self.state.populations[role].genes
        stimuli = jit_for_one_call(self.stimuli)(jr.key(0))
        self.methods: dict[str, Callable[[PRNGKeyArray], PyTree]] = {
            "individual": lambda key: self.task.individual(key),
            "stimuli": lambda key: self.task.stimuli(key),
            # Keys among the stimuli must be arguments: JAX's check of reuse fails on those that are closed over.
            "score": eqx.Partial(lambda met, key: self.live((self.genes.of(0), key), met), stimuli),
        }

    def checks(self) -> Iterator[Check]:
        impure = [name for name, method in self.methods.items() if not _same(_call(method, 1), _call(method, 1))]
        yield _verdict(
            "purity",
            [
                f"{name} gives another result each time, for the same key. It is run only once, to compile it, so "
                "np.random, the clock and counters are frozen at their first value. Draw with jax.random and the key."
                for name in impure
            ],
        )
        if impure:
            return
        yield self._keys()
        ours, plain = self._scores(population_map), self._scores(lambda live: jax.vmap(live, (0, None)))
        yield self._finite(ours)
        agreeing = np.isclose(ours.fitness, plain.fitness, rtol=1e-3, atol=1e-4, equal_nan=True).mean()
        differing = (
            f"Only {agreeing:.0%} of lives get the same fitness as under plain jax.vmap. The two round differently, "
            "so this fitness is decided by rounding: look for chaos, or for a test of floats for equality."
        )
        yield _verdict("agreement with vmap", [differing] * bool(agreeing < 0.9))
        flat = "All founders have the same fitness, so selection has nothing to act on. Does score use the individual?"
        is_flat = (ours.fitness == ours.fitness[:, :1]).all()
        yield _verdict("variation", [], [flat] * bool(is_flat))

    def _keys(self) -> Check:
        faults, doubts = list[str](), list[str]()
        for name, method in self.methods.items():
            try:
                with jax.debug_key_reuse(True):
                    eqx.filter_eval_shape(eqx.filter_jit(lambda call, key: call(key)), method, jr.key(0))
            except jax.errors.KeyReuseError:
                faults.append(
                    f"{name} uses one key for two draws, which are then alike, not independent. Split it: "
                    "first, second = jax.random.split(key)."
                )
            if _makes_its_own_key(eqx.filter_make_jaxpr(method)(jr.key(0))[0].jaxpr):
                ignores = all(_same(_call(method, 1), _call(method, seed)) for seed in (2, 3))
                (faults if ignores else doubts).append(
                    f"{name} makes a key of its own, which gives the same numbers every time. Use the key it is given."
                )
        if not faults and all(
            _same(_call(self.task.individual, 1), _call(self.task.individual, seed)) for seed in (2, 3)
        ):
            doubts.append("individual does not use its key, so all founders are clones until they mutate.")
        return _verdict("use of keys", faults, doubts)

    def _scores(self, mapper: Callable[[Any], Any]) -> Score:
        def one_round(key: PRNGKeyArray) -> Score:
            stimuli_key, life_key = jr.split(key)
            scores: Score = mapper(self.live)(
                (self.genes, jr.split(life_key, len(self.genes.reals))), self.stimuli(stimuli_key)
            )
            return scores

        scores: Score = jax.jit(lambda keys: jax.lax.map(one_round, keys))(jr.split(jr.key(0), _ROUNDS))
        return scores

    @staticmethod
    def _finite(scores: Score) -> Check:
        shares = {name: 1 - np.isfinite(x).mean() for name, x in {"fitness": scores.fitness, **scores.measures}.items()}
        return _verdict(
            "finite scores",
            [
                f"{name} is NaN or infinite in {share:.1%} of founders' lives. Look for a division by zero, a log or "
                "root of a negative number, or activity that grows without bound."
                for name, share in shares.items()
                if share
            ],
        )


def _verdict(name: str, faults: list[str], doubts: list[str] | None = None) -> Check:
    return Check(name, "failed" if faults else "warning" if doubts else "passed", "\n".join(faults + (doubts or [])))


def _call(method: Callable[[PRNGKeyArray], PyTree], seed: int) -> list[Any]:
    """The arrays from one call. The method is traced anew, and random keys among them are left out."""
    result = jit_for_one_call(lambda key: eqx.filter(method(key), eqx.is_array))(jr.key(seed))
    return [leaf for leaf in jax.tree.leaves(result) if not jnp.issubdtype(leaf.dtype, jax.dtypes.prng_key)]


def _same(one: list[Any], other: list[Any]) -> bool:
    return all(np.array_equal(a, b, equal_nan=True) for a, b in zip(one, other, strict=True))


def _makes_its_own_key(jaxpr: Any) -> bool:
    seeded = any(
        each.primitive.name == "random_seed" and isinstance(each.invars[0], core.Literal) for each in jaxpr.eqns
    )
    return seeded or any(map(_makes_its_own_key, core.subjaxprs(jaxpr)))
