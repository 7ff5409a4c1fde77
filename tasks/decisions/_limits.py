"""Worden's arguments (§59–63) about what holds evolution back: local maxima do not, and a speed limit does."""

from typing import NamedTuple

import numpy as np
from jaxtyping import Float
from scipy.special import entr

from evojax_sensory import Results
from evojax_sensory.observers import decide

_STATES = 6  # of a random problem
_DATA = 24
_ACTIONS = 4
_PLACES = 101  # along a line

_VARIATION_PER_BIT = 20  # percent


class Lines(NamedTuple):
    """Fitness along straight lines that start at random genes."""

    to_best: Float[np.ndarray, "problems places"]
    to_random: Float[np.ndarray, "problems places"]


def fitness_along_lines(problems: int, seed: int) -> Lines:
    """In random problems, for a brain whose worth F(A, D) = Σ H(q, A) G(q, D) is linear in its genes H."""
    random = np.random.default_rng(seed)
    lines = [_lines_in_random_problem(random) for _ in range(problems)]
    to_best, to_random = np.swapaxes(lines, 0, 1)
    return Lines(to_best, to_random)


def _lines_in_random_problem(random: np.random.Generator) -> Float[np.ndarray, "2 places"]:
    prior = random.dirichlet(np.ones(_STATES))
    likelihood = random.dirichlet(np.ones(_DATA), _STATES)
    payoffs = random.normal(size=(_STATES, _ACTIONS))
    ideal = decide(np.log(prior), np.log(likelihood.T), payoffs)

    basis = random.normal(size=(_DATA, _DATA))  # G
    start, random_genes = random.normal(size=(2, _DATA, _ACTIONS)) / _DATA**0.5
    best_genes = np.linalg.solve(basis, ideal.worth)
    ends = np.array([best_genes, random_genes])[:, None]
    way = np.linspace(0, 1, _PLACES)[:, None, None]
    genes = start + way * (ends - start)

    actions = (basis @ genes).argmax(axis=-1)  # for each datum
    true_worth = ideal.worth[np.arange(_DATA), actions]
    return np.asarray(true_worth @ np.exp(ideal.log_evidence))


def largest_falls(lines: Float[np.ndarray, "problems places"]) -> Float[np.ndarray, " problems"]:
    """How far fitness ever lies below its best so far, along each line."""
    best_so_far = np.maximum.accumulate(lines, axis=1)
    return np.asarray((best_so_far - lines).max(axis=1))


def speed_against_limit(results: Results) -> Float[np.ndarray, "replicates cells"]:
    """The bits that runs of bit-matching gain a generation, over X/20, where survival varies by X % of its mean.

    A genome that is right at a share r of its N loci holds N (1 − H₂(r)) bits.
    """
    history = results.history
    share_right = history["mean_right"].to_numpy().astype(float)
    entropy = (entr(share_right) + entr(1 - share_right)) / np.log(2)
    bits = results.manifest.settings["loci"] * (1 - entropy)
    gained = bits[:, -1] - bits[:, 0]

    variation = 100 * (history["sd_fitness"] / history["mean_fitness"]).to_numpy()
    allowed = variation[:, :-1].sum(axis=1) / _VARIATION_PER_BIT  # the last generation has no children
    return results.by_cell(gained / allowed)
