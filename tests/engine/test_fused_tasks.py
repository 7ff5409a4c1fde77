"""Whole tasks and whole evolutions through our kernels: on the card if there is one, or else built for the host."""

import jax
import numpy as np
import pytest
from scipy import stats

from evojax_sensory._catalogue import registered
from evojax_sensory.compiler import Target
from evojax_sensory.engine import Batch, group_cells
from evojax_sensory.engine._keys import Purpose
from evojax_sensory.experiments.design import design_experiment
from tests.compiler.kernels import FUSED

PLAIN = Target("gpu", plain=True)
WITHOUT_LOOPS = {"bit-matching", "intensity-coding", "matched-filter", "retina", "sensory-drive"}


def batches(task, runs, **options):
    experiment = design_experiment(task, **options)
    (group,) = group_cells({cell: setup.evolution for cell, setup in enumerate(experiment.setups)})
    fused, plain = (Batch(group, runs, target=target) for target in (FUSED, PLAIN))
    cells = np.resize(list(group.cells), runs).tolist()
    return fused, plain, plain.slots_for(cells, [0] * runs, range(runs))


def scores(run, state):
    return [run.scores(role, state, run.key_for(role, Purpose.LIFE, state)) for role in run.tasks]


def assert_same_scores(fused, plain, slots, share=1.0):
    founders = plain.found(slots)
    ours, theirs = (jax.tree.leaves(batch.apply(scores, slots, founders)) for batch in (fused, plain))
    assert np.ptp(theirs[0]) > 0
    for one, other in zip(ours, theirs, strict=True):
        assert np.isclose(one, other, rtol=1e-3, atol=1e-4).mean() >= share


@pytest.mark.parametrize("task", sorted(set(registered("tasks")) - WITHOUT_LOOPS))
def test_every_task_with_a_loop_scores_as_under_vmap(task):
    has_maps = task in ("map-allocation", "multisensory")  # a warp is slow to imitate
    fused, plain, slots = batches(task, runs=3, population=5 if has_maps else 67)
    outcomes = FUSED.loop_outcomes(fused.traced["advance"].jaxpr)
    assert any(each.threads for each in outcomes)
    assert task == "multisensory" or not any(each.obstacle for each in outcomes)
    # Rounding decides a few lives: a chaotic network's, or a map's in which two units nearly tie.
    assert_same_scores(fused, plain, slots, share=0.85 if has_maps else 0.97)


@pytest.mark.parametrize("task", sorted(WITHOUT_LOOPS))
def test_the_other_tasks_have_none(task):
    fused, _, _ = batches(task, runs=2)
    assert FUSED.loop_outcomes(fused.traced["advance"].jaxpr) == []


def test_the_cells_of_a_sweep_share_one_kernel():
    sweep = {"top_turn": [0.1, 0.7], "noise": [0.0, 0.05]}  # both are read at every step
    fused, plain, slots = batches("path-integration", runs=8, population=9, sweep=sweep, settings={"steps": 128})
    (loop,) = FUSED.loop_outcomes(fused.traced["advance"].jaxpr)
    assert loop.threads == fused.per_device * 9 * 6
    assert_same_scores(fused, plain, slots, share=0.97)


def test_tungara_learns_through_the_kernels_as_it_does_without_them():
    """The paths part once rounding flips a tournament, so they are compared as samples of runs."""
    runs, generations = 12, 40
    fused, _, slots = batches("tungara", runs=runs, protocol="paper-stimuli")
    usual = Batch(fused.group, runs)
    first, last, champions = {}, {}, {}
    for name, batch in {"fused": fused, "usual": usual}.items():
        states, records = batch.advance(slots, batch.found(slots), np.full(runs, generations))
        recognition = batch.to_host(records, slots)[..., batch.columns.index("mean_recognition")]
        first[name], last[name] = recognition[:, 0], recognition[:, generations - 1]
        judged = batch.to_host(batch.judge(slots, states, np.ones(runs, bool)), slots)
        champions[name] = judged["focal"].score.measures["recognition"]
    np.testing.assert_allclose(first["fused"], first["usual"], rtol=0.01)
    assert np.median(first["fused"]) < 0.2 < 0.7 < np.median(last["fused"])
    assert np.median(champions["fused"]) > 0.8
    assert stats.mannwhitneyu(last["fused"], last["usual"]).pvalue > 0.01
    assert stats.mannwhitneyu(champions["fused"], champions["usual"]).pvalue > 0.01
