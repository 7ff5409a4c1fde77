import itertools
import subprocess
import sys

import jax.numpy as jnp
import jax.random as jr
import numpy as np
import pytest
from hypothesis import given, settings, strategies as st
from scipy import special, stats

from evojax_sensory import InputError
from evojax_sensory.observers import DecisionProblem, decide, decide_by_sampling
from evojax_sensory_tasks.decisions import bayes_factor

FILES = {
    "prior": "state,probability\nsafe,0.8\nowl,20%",
    "likelihood": "state,quiet,alarm,bang\nOwl,0.25,0.75,0\nsafe,0.75,0.25,0",
    "outcomes": "state,action,hungry,fed,dead\nsafe,stay,1,0,0\nsafe,go,0,1,0\nowl,stay,1,0,0\nowl,go,0,0,1",
    "values": "value,remark,Outcome\n-5,eaten,dead\n1,,fed\n0,,hungry",
}


def saved(folder, **changed):
    for name, text in (FILES | changed).items():
        (folder / f"{name}.csv").write_text(text)
    return folder


@settings(max_examples=25)
@given(st.integers(0, 10**6), *[st.integers(1, 4)] * 4)
def test_the_solver_equals_a_search_over_all_policies(seed, states, data, actions, results):
    random = np.random.default_rng(seed)
    prior, likelihood = random.dirichlet(np.ones(states)), random.dirichlet(np.ones(data), states)
    outcomes = random.dirichlet(np.ones(results), (states, actions))
    values = random.normal(size=results)

    def value(policy):
        return sum(prior[s] * likelihood[s, d] * outcomes[s, policy[d]] @ values for s, d in np.ndindex(states, data))

    solution = DecisionProblem(prior, likelihood, outcomes, values).solve()
    assert solution.value == pytest.approx(max(map(value, itertools.product(range(actions), repeat=data))))
    assert solution.value == pytest.approx(value(solution.policy.tolist()))
    assert solution.blind_value == pytest.approx(max(value([action] * data) for action in range(actions)))


def test_tables_are_matched_by_their_labels(tmp_path, command):
    done = command("solve", saved(tmp_path))
    assert "worth 0.35; without senses, 0." in done.stderr
    assert [line.split(",")[::2][:2] for line in done.stdout.splitlines()[1:]] == [
        ["quiet", "go"],
        ["alarm", "stay"],
        ["bang", ""],
    ]


def test_importing_the_observers_does_not_import_the_readers():
    code = "import sys, evojax_sensory.observers; assert 'evojax_sensory.senses' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_long_sequences_and_tiny_probabilities_do_not_underflow(tmp_path):
    problem = DecisionProblem.read(saved(tmp_path))
    decision = problem.after(["quiet", "alarm"] * 50_000 + ["alarm"])
    np.testing.assert_allclose(decision.posterior, [0.2 / 0.35, 0.15 / 0.35], rtol=1e-6)
    assert decision.log_evidence == pytest.approx(50_000 * np.log(0.1875) + np.log(0.35))
    rare = DecisionProblem([1, 1e-300], [[1, 0], [1, 1e-300]], [np.eye(2), np.eye(2)[::-1]], [1, 0]).solve()
    assert (rare.policy.tolist(), rare.posterior.iloc[1].tolist()) == ([0, 1], [0, 1])
    with pytest.raises(InputError, match=r"Observation 2, 'bang', is impossible: in the table likelihood.*safe, owl"):
        problem.after(["quiet", "bang"])
    with pytest.raises(InputError, match=r"called 'alram'. Did you mean 'alarm'"):
        problem.after(["quiet", "alram"])


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        ("prior", "0.8", "0.7", "table prior, the probabilities of rows 'safe', 'owl' sum to 0.9"),
        ("likelihood", "0.25,0.75", "0.25,0.85", "table likelihood, the probabilities of row 'Owl' sum to 1.1"),
        ("likelihood", "0.25,0.75,0", "0.5,0.75,-0.25", "table likelihood, row 'Owl', has a probability of -0.25"),
        ("likelihood", "Owl", "hawk", "table likelihood lacks the row 'owl'"),
        ("likelihood", "Owl", "safe", "table likelihood has the row 'safe' twice"),
        ("outcomes", "\nowl,go,0,0,1", "", "table outcomes lacks the row 'owl, go'"),
        ("outcomes", "go,0,0,1", "go,0,,1", "table outcomes, row 'owl, go', column 'fed', is empty"),
        ("values", "1,,fed", "1,,fed\n2,,cold", "table values has the row 'cold'"),
    ],
)
def test_a_fault_is_named_by_table_and_row(tmp_path, name, old, new, message):
    with pytest.raises(InputError, match=message):
        DecisionProblem.read(saved(tmp_path, **{name: FILES[name].replace(old, new)}))


def test_arrays_whose_shapes_disagree_are_named():
    with pytest.raises(InputError, match="table likelihood lacks the row '2'"):
        DecisionProblem([0.5, 0.25, 0.25], np.eye(2), np.ones((3, 1, 1)), [1])
    with pytest.raises(InputError, match="table outcomes should have"):
        DecisionProblem([0.5, 0.5], np.eye(2), np.eye(2), [1, 0])


def test_the_ants_reference_values():
    legs = np.stack(np.meshgrid(*[np.arange(-150, 150.1)] * 2), -1).reshape(-1, 2)
    log_prior, runs = stats.norm.logpdf(legs, 0, 30).sum(1), np.arange(-110, 10, 0.5)
    value = np.exp(-np.square(legs.sum(1)[:, None] + np.append(runs, [-45 * 900 / 904, 0])) / 18)
    worth = decide(log_prior, stats.norm.logpdf([20, 25], legs, 2).sum(1), value).worth
    assert np.average(runs, weights=worth[:-2]) == pytest.approx(-45 * 900 / 904, abs=1e-4)
    assert np.sqrt(np.cov(runs, aweights=worth[:-2], bias=True)) == pytest.approx(4.119, abs=5e-4)
    assert worth[-2] ** 2 == pytest.approx(0.5305, abs=5e-5)  # the two axes are independent
    assert decide(log_prior, 0 * log_prior, value).worth[-1] ** 2 == pytest.approx(0.004975, abs=5e-7)


def test_sampling_gives_a_gaussians_posterior_mean():
    guesses = jnp.linspace(-2, 2, 81)
    decision = decide_by_sampling(
        jr.normal(jr.key(0), (20_000,)),
        jnp.array([-1.0, 2.0]),
        guesses,
        lambda x, s: -((x - s) ** 2) / 2,
        lambda a, s: -((a - s) ** 2),
    )
    np.testing.assert_allclose(guesses[decision.action], [-0.5, 1], atol=0.051)
    np.testing.assert_allclose(np.exp(decision.log_evidence), np.exp(-np.array([1, 4]) / 4) / 2**0.5, rtol=0.03)


@pytest.mark.parametrize(
    ("counts", "factor", "posterior"),
    [
        ((0, 0, 5, 5), 77.0, 0.4375),
        ((0, 0, 6, 6), 245.14, 0.7123),
        ((3, 3, 3, 3), 0.6129, None),
        ((2, 1, 7, 9), 38.17, None),
    ],
)
def test_the_rats_reference_values(counts, factor, posterior):
    assert bayes_factor(np.array(counts)) == pytest.approx(factor, rel=2e-4)
    a, b, c, d = counts
    grid, weights = special.roots_sh_legendre(16)
    usual, after_tone = np.concatenate([[grid, grid], np.reshape(np.meshgrid(grid, grid), (2, -1))], axis=1)
    prior = np.append(0.99 * weights, 0.01 * np.outer(weights, weights))
    linked = np.arange(len(usual)) >= 16
    likelihood = usual**b * (1 - usual) ** d * after_tone**c * (1 - after_tone) ** a
    (belief,) = decide(np.log(prior), np.log(likelihood), linked[:, None] * 1.0).worth
    assert 99 * belief / (1 - belief) == pytest.approx(factor, rel=2e-4)
    assert posterior is None or belief == pytest.approx(posterior, abs=5e-5)
