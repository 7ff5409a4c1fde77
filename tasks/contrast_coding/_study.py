"""The study `contrast-coding`. Each claim states its hypothesis, and then the statistic that tests it."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from jaxtyping import Float

from evojax_sensory import Illustration, Results, Task, setting
from evojax_sensory.reports import mean_estimate, paired_difference
from evojax_sensory.studies import NEGATIVE, POSITIVE, Arm, Claim, Expected, Study, once_for_results

from . import _figures as figures
from ._code import HIGHEST, LOWEST
from ._inputs import read_rhos
from ._measures import ByPrior, measure

_HAZE = 0.5  # decades


class _Sets(NamedTuple):
    """What was measured with each kind of set of ρ, once for each replicate."""

    clustered: ByPrior  # at even quantiles of the natural contrasts
    uniform: ByPrior
    log_uniform: ByPrior
    evolved: ByPrior
    animals: dict[str, ByPrior]  # from the user's table

    def by_title(self) -> dict[str, ByPrior]:
        synthetic = {
            "Clustered": self.clustered,
            "Uniform": self.uniform,
            "Uniform in log": self.log_uniform,
            "Evolved": self.evolved,
        }
        return synthetic | {f"Measured: {animal}": by_prior for animal, by_prior in self.animals.items()}

    def gain_of(self, other: ByPrior) -> Float[np.ndarray, " replicates"]:
        """The bits of another set minus those of the uniform one, under a flat prior."""
        return np.asarray(other["flat"].bits - self.uniform["flat"].bits)


class ContrastCodingStudy(Study):
    """Do the half-saturation constants of V1 neurons encode the contrasts of natural scenes?"""

    rho: Path | None = setting(None, "a table of measured ρ, with perhaps a column animal")
    measured_trials: int = setting(131_072, "trials from which each set's information is found", ge=8192, le=10**8)

    def arms(self) -> Mapping[str, Arm]:
        usual = {"generations": 10} if self.quick else {}
        evolved = Arm("contrast-coding", usual)
        return {
            "evolved": evolved,
            "hazy": Arm("contrast-coding", usual | {"haze": _HAZE}),
            "drift": evolved.under_drift(),
        }

    def check_inputs(self, tasks: Mapping[str, Task]) -> None:
        if self.rho is not None:
            read_rhos(self.rho)

    def claims(self, results: Mapping[str, Results]) -> Sequence[Claim]:
        sets = self._sets(results)
        median = results["evolved"].task().quantiles(0.5)
        return [
            *_of_animals(sets),
            *_of_synthetic_sets(sets, median),
            *_of_evolution(results, sets),
        ]

    def report_tables(self, results: Mapping[str, Results]) -> Mapping[str, pd.DataFrame]:
        tables = []
        for title, by_prior in self._sets(results).by_title().items():
            for prior, measured in by_prior.items():
                columns = {
                    "set": title,
                    "prior": prior,
                    "replicate": results["evolved"].finished,  # the arm has one cell, so each run is a replicate
                    "bits": measured.bits,
                    "uncorrected_bits": measured.uncorrected_bits,
                    "peak_contrast": 10**measured.peak,
                }
                tables.append(pd.DataFrame(columns))
        return {"information": pd.concat(tables, ignore_index=True)}

    def report_figures(self, results: Mapping[str, Results]) -> Sequence[Illustration]:
        sets = self._sets(results).by_title()
        arms = {"Natural contrasts": results["evolved"], "In haze": results["hazy"], "Under drift": results["drift"]}
        champions = {title: figures.Evolved.of(arm.task(), arm, arm.finished) for title, arm in arms.items()}
        return [
            figures.accuracy_curves(results["evolved"].task().chances, sets),
            figures.information(sets),
            figures.evolved_rhos(champions),
        ]

    def _sets(self, results: Mapping[str, Results]) -> _Sets:
        trials = self.measured_trials // 8 if self.quick else self.measured_trials
        return _measure_sets(results["evolved"], self.rho, trials, self.seed)


@once_for_results
def _measure_sets(results: Results, rho_table: Path | None, trials: int, seed: int) -> _Sets:
    """Replicates of a synthetic set differ only in their spikes. Those of an animal also draw other neurons."""
    task = results.task()
    evolved = results.champions().stacked["log_rho"]
    even_shares = np.broadcast_to((np.arange(task.neurons) + 0.5) / task.neurons, evolved.shape)
    uniform_rhos = 10**LOWEST + even_shares * (1 - 10**LOWEST)

    animals = {}
    if rho_table is not None:
        random = np.random.default_rng(seed)
        for animal, log_rhos in read_rhos(rho_table).items():
            animals[animal] = measure(task, random.choice(log_rhos, evolved.shape), trials, seed)

    return _Sets(
        clustered=measure(task, task.quantiles(even_shares), trials, seed),
        uniform=measure(task, np.log10(uniform_rhos), trials, seed),
        log_uniform=measure(task, LOWEST + even_shares * (HIGHEST - LOWEST), trials, seed),
        evolved=measure(task, evolved, trials, seed),
        animals=animals,
    )


def _of_animals(sets: _Sets) -> list[Claim]:
    gains = {animal: sets.gain_of(by_prior) for animal, by_prior in sets.animals.items()}
    overall = Claim(
        "animal-sets-carry-more",
        "Real animals' ρ carry more information about natural contrasts than uniform ρ. Bits with measured ρ minus "
        "bits with uniform ρ; the paper has 0.3 for cat and 0.1 for monkey.",
        mean_estimate(np.mean(list(gains.values()), axis=0)) if gains else None,
        POSITIVE,
        origin="paper",
    )
    by_animal = [
        Claim(
            f"gain-of-{animal}",
            "How much more does this one animal's set carry? Bits with its ρ minus bits with uniform ρ.",
            mean_estimate(gain),
        )
        for animal, gain in gains.items()
    ]
    return [overall, *by_animal]


def _of_synthetic_sets(sets: _Sets, median: Float[np.ndarray, ""]) -> list[Claim]:
    def pull_of_prior(by_prior: ByPrior) -> Float[np.ndarray, " replicates"]:
        """How much nearer to the median log contrast the peak of accuracy lies under the natural prior."""
        under_flat = abs(by_prior["flat"].peak - median)
        under_natural = abs(by_prior["natural"].peak - median)
        return np.asarray(under_flat - under_natural)

    return [
        Claim(
            "clustered-sets-carry-more",
            "Neurons carry more information if their ρ cluster at natural contrasts. Bits with synthetic ρ at even "
            "quantiles of those contrasts, minus bits with uniform ρ.",
            mean_estimate(sets.gain_of(sets.clustered)),
            POSITIVE,
        ),
        Claim(
            "accuracy-peaks-at-natural-contrast",
            "Clustered ρ are most accurate near the usual natural contrast. Decades from the median contrast to "
            "their peak of accuracy.",
            mean_estimate(sets.clustered["flat"].peak - median),
            Expected(above=-0.3, below=0.3),
            origin="paper",
        ),
        Claim(
            "prior-shifts-peak",
            "With uniform ρ, a natural prior draws the peak of accuracy towards natural contrasts. Decades between "
            "the peak and the median contrast: with a flat prior minus with a natural one.",
            mean_estimate(pull_of_prior(sets.uniform)),
            POSITIVE,
            origin="paper",
        ),
        Claim(
            "prior-shifts-peak-log",
            "The prior also draws the peak if ρ is uniform in its logarithm, which may be what the paper means. The "
            "same difference in decades, for that set.",
            mean_estimate(pull_of_prior(sets.log_uniform)),
            POSITIVE,
        ),
        Claim(
            "prior-adds-no-information",
            "A natural prior adds no information. The uniform set's bits with it, minus its bits with a flat prior.",
            mean_estimate(sets.uniform["natural"].bits - sets.uniform["flat"].bits),
            Expected(above=-0.05, below=0.05),
            origin="paper",
        ),
    ]


def _of_evolution(results: Mapping[str, Results], sets: _Sets) -> list[Claim]:
    evolved = results["evolved"].runs
    return [
        Claim(
            "evolved-rho-encodes-prior",
            "Selection gathers ρ at natural contrasts. Decades between a neuron's ρ and the mean contrast: under "
            "selection minus under drift.",
            paired_difference(evolved, results["drift"].runs, "rho_distance"),
            NEGATIVE,
        ),
        Claim(
            "evolved-rho-follows-contrast",
            f"Evolved ρ follow the contrasts when these fall. Mean log₁₀ ρ in a haze that lowers them by {_HAZE} "
            "decades, minus mean log₁₀ ρ without it.",
            paired_difference(results["hazy"].runs, evolved, "mean_log_rho"),
            NEGATIVE,
        ),
        Claim(
            "evolved-sets-carry-more",
            "Do ρ that evolved for accuracy also carry more information? Their bits minus bits with uniform ρ.",
            mean_estimate(sets.gain_of(sets.evolved)),
        ),
    ]
