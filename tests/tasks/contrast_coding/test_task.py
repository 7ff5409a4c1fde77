import numpy as np
import pytest
from scipy import stats

from evojax_sensory_tasks.contrast_coding import ContrastCoding
from evojax_sensory_tasks.contrast_coding._code import LOG_CONTRASTS
from evojax_sensory_tasks.contrast_coding._measures import measure


def test_information_is_what_a_plain_simulation_gives():
    task = ContrastCoding(neurons=3)
    random = np.random.default_rng(0)
    log_rhos = np.array([-1.4, -1.0, -0.55])
    means = 10 / (1 + 10 ** (2 * (log_rhos - LOG_CONTRASTS[:, None])))
    hidden = np.arange(60)
    chances = stats.poisson.pmf(hidden, means[..., None]) @ stats.poisson.pmf(hidden, hidden[:, None])
    shown = random.choice(311, 40_000, p=task.chances / task.chances.sum(dtype=float))
    counts = random.poisson(random.poisson(means[shown]))
    guesses = sum(np.log(chances[:, neuron, counts[:, neuron]]) for neuron in range(3)).argmax(0)
    joint = np.histogram2d(shown, guesses, [np.arange(0, 316, 5), np.arange(0, 316, 5)])[0]
    of_shown = stats.entropy(joint.sum(1), base=2)
    of_guesses = stats.entropy(joint.sum(0), base=2)
    bits = of_shown + of_guesses - stats.entropy(joint.ravel(), base=2)
    assert measure(task, log_rhos[None], 131_072, 0)["flat"].bits[0] == pytest.approx(bits, abs=0.04)


def test_counts_have_twice_their_mean_as_variance():
    chances = np.exp(ContrastCoding().table[:, [320, 350, 660]])
    counts = np.arange(len(chances))
    means = counts @ chances
    variances = counts**2 @ chances - means**2
    np.testing.assert_allclose([means[1:], variances[1:]], [[5, 10], [10, 20]], rtol=1e-3)


def test_the_reference_sets_bits_before_and_after_their_bias_is_taken_off():
    task = ContrastCoding()
    shares = (np.arange(16) + 0.5) / 16
    sets = np.array([task.quantiles(shares), np.log10(shares), np.linspace(-3, 0.1, 16)])
    flat, natural = measure(task, sets, 100_000, 0).values()
    np.testing.assert_allclose(flat.uncorrected_bits, [2.17, 1.96, 1.77], atol=0.03)
    np.testing.assert_allclose(natural.bits, flat.bits, atol=0.02)
    assert flat.bits[0] == pytest.approx(measure(task, sets[:1], 10**6, 1)["flat"].bits[0], abs=0.015)
