from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from evojax_sensory import Illustration, Results, Task, setting
from evojax_sensory.reports import mean_estimate, paired_difference
from evojax_sensory.studies import NEGATIVE, POSITIVE, Arm, Claim, Expected, Study, once_for_results

from ._code import HIGHEST, LOWEST
from ._figures import accuracy_curves, evolved_rhos, information
from ._inputs import read_rhos
from ._measures import Measured, measured

_HAZE = 0.5
_CLUSTERED, _UNIFORM, _LOG_UNIFORM, _EVOLVED = "Clustered", "Uniform", "Uniform in log", "Evolved"


class ContrastCodingStudy(Study):
    """Do the half-saturation constants of V1 neurons encode the contrasts of natural scenes?"""

    rho: Path | None = setting(None, "a table of measured ρ, with perhaps a column animal")
    measured_trials: int = setting(131_072, "trials from which each set's information is found", ge=8192, le=10**8)

    def arms(self) -> Mapping[str, Arm]:
        brief = {"generations": 10} if self.quick else {}
        usual = Arm("contrast-coding", brief)
        return {"evolved": usual, "hazy": Arm("contrast-coding", brief | {"haze": _HAZE}), "drift": usual.under_drift()}

    def check_inputs(self, tasks: Mapping[str, Task]) -> None:
        if self.rho is not None:
            read_rhos(self.rho)

    def _sets(self, results: Mapping[str, Results]) -> dict[str, dict[str, Measured]]:
        return _measured_sets(results["evolved"], self.rho, self.measured_trials // (8 if self.quick else 1), self.seed)

    def claims(self, results: Mapping[str, Results]) -> Sequence[Claim]:
        sets, median = self._sets(results), results["evolved"].task().quantiles(0.5)
        uniform = sets[_UNIFORM]["flat"]
        natural = sets[_UNIFORM]["natural"]
        clustered = sets[_CLUSTERED]["flat"]
        gains = {name: each["flat"].bits - uniform.bits for name, each in sets.items()}
        animals = {name: gain for name, gain in gains.items() if name.startswith("Measured")}
        evolved, hazy, drift = (results[name].runs for name in ("evolved", "hazy", "drift"))
        return [
            Claim(
                "animal-sets-carry-more",
                "Bits with measured ρ, less those with uniform ρ. The paper has 0.3 for cat and 0.1 for monkey.",
                mean_estimate(np.mean(list(animals.values()), axis=0)) if animals else None,
                POSITIVE,
                "paper",
            ),
            *(
                Claim(f"gain-of-{name.split(': ', 1)[1]}", "The same, for one animal.", mean_estimate(gain))
                for name, gain in animals.items()
            ),
            Claim(
                "clustered-sets-carry-more",
                "Bits with synthetic ρ at even quantiles of the natural contrasts, less those with uniform ρ.",
                mean_estimate(gains[_CLUSTERED]),
                POSITIVE,
            ),
            Claim(
                "accuracy-peaks-at-natural-contrast",
                "Decades from the median natural contrast to where those are most accurate.",
                mean_estimate(clustered.peak - median),
                Expected(above=-0.3, below=0.3),
                "paper",
            ),
            Claim(
                "prior-shifts-peak",
                "Decades by which a natural prior brings the uniform set's peak nearer to that median.",
                mean_estimate(abs(uniform.peak - median) - abs(natural.peak - median)),
                POSITIVE,
                "paper",
            ),
            Claim(
                "prior-shifts-peak-log",
                "The same, for ρ uniform in its logarithm. The paper does not say which it used.",
                mean_estimate(np.subtract(*(abs(each.peak - median) for each in sets[_LOG_UNIFORM].values()))),
                POSITIVE,
            ),
            Claim(
                "prior-adds-no-information",
                "The uniform set's bits with a natural prior, less those with a flat one.",
                mean_estimate(natural.bits - uniform.bits),
                Expected(above=-0.05, below=0.05),
                "paper",
            ),
            Claim(
                "evolved-rho-encodes-prior",
                "Decades between an evolved ρ and the mean natural contrast, less those under drift.",
                paired_difference(evolved, drift, "rho_distance"),
                NEGATIVE,
            ),
            Claim(
                "evolved-rho-follows-contrast",
                f"The shift in mean log₁₀ ρ when all contrasts are {_HAZE} decades lower.",
                paired_difference(hazy, evolved, "mean_log_rho"),
                NEGATIVE,
            ),
            Claim(
                "evolved-sets-carry-more",
                "Bits with evolved ρ, less those with uniform ρ.",
                mean_estimate(gains[_EVOLVED]),
            ),
        ]

    def report_tables(self, results: Mapping[str, Results]) -> Mapping[str, pd.DataFrame]:
        rows = [
            (name, prior, replicate, *row)
            for name, each in self._sets(results).items()
            for prior, found in each.items()
            for replicate, *row in zip(
                results["evolved"].finished, found.bits, found.uncorrected_bits, 10**found.peak, strict=True
            )
        ]
        return {
            "information": pd.DataFrame(
                rows, columns=["set", "prior", "replicate", "bits", "uncorrected_bits", "peak_contrast"]
            )
        }

    def report_figures(self, results: Mapping[str, Results]) -> Sequence[Illustration]:
        arms = {"Natural contrasts": results["evolved"], "In haze": results["hazy"], "Under drift": results["drift"]}
        evolved = evolved_rhos({title: (arm.task(), arm.champions().stacked["log_rho"]) for title, arm in arms.items()})
        return [
            accuracy_curves(results["evolved"].task(), self._sets(results)),
            information(self._sets(results)),
            evolved,
        ]


@once_for_results
def _measured_sets(results: Results, rho: Path | None, trials: int, seed: int) -> dict[str, dict[str, Measured]]:
    """Replicates of a synthetic set differ only in their spikes. Those of an animal also draw other neurons."""
    task, evolved = results.task(), results.champions().stacked["log_rho"]
    shares = np.broadcast_to((np.arange(task.neurons) + 0.5) / task.neurons, evolved.shape)
    random = np.random.default_rng(seed)
    sets = {
        _CLUSTERED: task.quantiles(shares),
        _UNIFORM: np.log10(10**LOWEST + shares * (1 - 10**LOWEST)),
        _LOG_UNIFORM: LOWEST + shares * (HIGHEST - LOWEST),
        _EVOLVED: evolved,
    } | {
        f"Measured: {name}": random.choice(own, evolved.shape) for name, own in (read_rhos(rho) if rho else {}).items()
    }
    return {name: measured(task, own, trials, seed) for name, own in sets.items()}
