import itertools

import jax
import jax.numpy as jnp
import jax.random as jr
import numpy as np
import pytest
from scipy import integrate, special

from evojax_sensory import evolve
from evojax_sensory_tasks.decisions import Burrow, Conditioning, DeadReckoning, Foraging

OWL_TABLES = {
    "prior": "state,probability\nsafe,0.8\nowl,20%",
    "likelihood": "state,quiet,alarm,bang\nOwl,0.25,0.75,0\nsafe,0.75,0.25,0",
    "outcomes": "state,action,hungry,fed,dead\nsafe,stay,1,0,0\nsafe,go,0,1,0\nowl,stay,1,0,0\nowl,go,0,0,1",
    "values": "value,remark,Outcome\n-5,eaten,dead\n1,,fed\n0,,hungry",
}


def test_the_burrows_ideal_is_the_best_of_all_256_policies():
    warnings = np.array(list(itertools.product((0, 1), repeat=3))).sum(1)
    safe = 0.8 * 0.25**warnings * 0.75 ** (3 - warnings)
    doomed = 0.2 * 0.75**warnings * 0.25 ** (3 - warnings)
    best = max(policy @ (safe - 5 * doomed) for policy in itertools.product((0, 1), repeat=8))
    assert best == pytest.approx(0.51875)
    assert Burrow().yardstick(jnp.array([safe, doomed]), jr.key(0))[:2] == pytest.approx((best, 0))


def test_the_ants_ideal_and_blind_payoffs():
    task = DeadReckoning(trials=200_000)
    ideal, blind = jax.jit(lambda key: task.yardstick(task.stimuli(key), key)[:2])(jr.key(0))
    assert (ideal, blind) == (pytest.approx(0.5305, abs=0.002), pytest.approx(0.004975, abs=0.0004))


def test_the_foragers_ideal_is_the_best_of_all_policies():
    task = Foraging(steps=4, elsewhere=0.52)
    patches = np.array(list(itertools.product((0.0, 1.0), repeat=4)))
    chances = special.beta(1 + patches.sum(1), 5 - patches.sum(1))

    # A policy says whether to stay after each of the 15 histories of up to three steps, numbered as in a binary heap.
    histories = np.zeros((len(patches), 4), int)
    for step in range(3):
        histories[:, step + 1] = 2 * histories[:, step] + 1 + patches[:, step]
    policies = np.array(list(itertools.product((0, 1), repeat=15)))
    is_still_there = policies[:, histories].cumprod(2)
    gains = (is_still_there * (patches - 0.52)).sum(2)
    best = (gains @ chances).max()

    ours = jax.vmap(lambda patch: task.yardstick(patch[None], jr.key(0)).ideal)(patches)
    assert ours @ chances == pytest.approx(best, rel=1e-5)
    assert best > 0.05


def test_the_rats_ideal_is_the_posterior_chance_of_a_shock():
    task = Conditioning(trials=7, encounters=1, prior=0.3)
    trials = task.stimuli(jr.key(4))
    tones = np.asarray(trials.tones[0])
    shocks = np.asarray(trials.shocks[0])

    def chance(outcomes):
        def mean(own):
            return integrate.quad(lambda p: np.prod(np.where(own, p, 1 - p)), 0, 1)[0]

        return 0.7 * mean(outcomes) + 0.3 * mean(outcomes[tones == 1]) * mean(outcomes[tones == 0])

    shocked, spared = (chance(np.append(shocks[:-1], last)) for last in (1, 0))
    assert task.act_ideally(trials)[0, -1] == pytest.approx(shocked / (shocked + spared), rel=1e-4)


@pytest.mark.parametrize(
    ("task", "least"),
    [
        ("burrow", 0.8),
        ("dead-reckoning", 0.8),
        ("conditioning", 0.8),
        pytest.param("landmarks", 0.3, marks=pytest.mark.thorough),
        pytest.param("interception", 0.7, marks=pytest.mark.thorough),
        ("foraging", 0.7),
    ],
)
def test_networks_near_their_ideal_and_do_not_pass_it(task, least):
    efficiency = evolve(task, replicates=4).runs["efficiency"]
    assert least < efficiency.median() <= efficiency.max() < 1.04


def test_a_network_evolves_for_a_users_own_tables(tmp_path):
    for name, text in OWL_TABLES.items():
        (tmp_path / f"{name}.csv").write_text(text)
    runs = evolve(Burrow(tables=tmp_path), replicates=2).runs
    np.testing.assert_allclose(runs[["achieved", "ideal"]], 0.35, atol=0.04)
