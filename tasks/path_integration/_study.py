"""The study `path-integration`. Each claim states its hypothesis, and then the statistic that tests it."""

from collections.abc import Mapping, Sequence
from typing import Protocol, runtime_checkable

import numpy as np
import pandas as pd

from evojax_sensory import Illustration, Results
from evojax_sensory.reports import (
    Estimate,
    bootstrap_estimate,
    mean_estimate,
    median_run,
    paired_difference,
    proportion,
)
from evojax_sensory.studies import NEGATIVE, POSITIVE, Arm, Claim, Expected, Study, once_for_results

from . import _figures as figures
from ._home_vector import find_home_vector
from ._inspection import JOURNEYS, watch, with_states_clamped
from ._l_journeys import LENGTH_CONSTANTS_M, NO_LEAK, LeakFit, fit_leak
from ._published import published_network
from ._task import HOMED, PathIntegration

_RELIABLE = 0.8  # a champion homes if it does so on this share of journeys
_RINGS = np.linspace(0, 0.2, 5)  # about the nest


class PathIntegrationStudy(Study):
    """Does path integration evolve from random wiring, and behave as ants do? (Vickerstaff and Di Paolo)"""

    def arms(self) -> Mapping[str, Arm]:
        usual = {"generations": 20} if self.quick else {}
        return {
            "modctrnn": Arm(PathIntegration, usual),
            "no-compass": Arm(PathIntegration, usual | {"compass": 0}),
            "ctrnn": Arm(PathIntegration, usual | {"network": "ctrnn", "links": 24, "interneurons": 4}),
        }

    def claims(self, results: Mapping[str, Results]) -> Sequence[Claim]:
        evolved = results["modctrnn"]
        return [
            *_of_published_network(evolved.task(), evolved.manifest.numbering.replicates, self.seed),
            *_of_evolution(results),
            *_of_champions(_inspected(evolved, self.seed), _inspected(results["no-compass"], self.seed)),
            *_of_l_journeys(_leak_fit(evolved, self.seed)),
        ]

    def report_tables(self, results: Mapping[str, Results]) -> Mapping[str, pd.DataFrame]:
        return {"champions": _inspected(results["modctrnn"], self.seed).copy()}

    def report_figures(self, results: Mapping[str, Results]) -> Sequence[Illustration]:
        evolved = results["modctrnn"]
        typical = median_run(evolved.runs, "homed")
        networks = {"Published": published_network(), "Evolved": evolved.champion(typical)}
        watched = {title: watch(evolved.task(), network, seed=self.seed) for title, network in networks.items()}

        control = results["no-compass"]
        typical_control = control.champion(median_run(control.runs, "homed"))
        watched_control = watch(control.task(), typical_control, seed=self.seed)

        whose = f"The champion of run {typical}, which is the median one,"
        return [
            figures.routes(watched | {"No compass": watched_control}),
            figures.journey_in_motion(watched["Evolved"], whose),
            figures.search_density(watched),
            figures.home_vector(watched["Evolved"], networks["Evolved"], whose),
            figures.wiring(networks),
            figures.l_journey_errors(_leak_fit(evolved, self.seed)),
        ]


@once_for_results
def _inspected(results: Results, seed: int) -> pd.DataFrame:
    """A row for each champion: whether it has a home vector, whether it needs it, and how it searches."""
    rows = []
    for run in results.finished:
        task = results.task(run)
        network = results.champion(run)
        watched = watch(task, network, seed=seed)
        home_vector = find_home_vector(watched)
        clamped = watch(task, with_states_clamped(network, home_vector.states), seed=seed)
        densities = watched.search_densities(_RINGS)
        never_rises = (np.diff(densities) <= 0).all()
        rows.append(
            {
                "run": run,
                "position_r2": home_vector.r_squared,
                "homed_if_clamped": clamped.homed(HOMED).mean(),
                "search_falls": never_rises and densities[0] > densities[-1],
            }
        )
    return pd.DataFrame(rows).join(results.runs["homed"], on="run")


@once_for_results
def _leak_fit(results: Results, seed: int) -> LeakFit:
    return fit_leak(results.task().arena, results.manifest.numbering.replicates, seed)


def _of_published_network(task: PathIntegration, replicates: int, seed: int) -> list[Claim]:
    """Nothing evolves here, so the intervals are over journeys."""
    journeys = 3 * JOURNEYS * min(replicates, 8)  # one in three has three beacons
    with_decay = watch(task, published_network(), journeys, seed)
    without_decay = watch(task, published_network(compensated=False), journeys, seed)
    is_longest = with_decay.used == with_decay.used.max()
    homed = with_decay.homed(HOMED)[is_longest]
    homed_without_decay = without_decay.homed(HOMED)[is_longest]
    return [
        Claim(
            "published-network-homes",
            "The published network finds its way home. The share of three-beacon journeys on which it comes within "
            f"{HOMED} of the nest.",
            proportion(homed),
            Expected(above=0.75),
            origin="paper",
        ),
        Claim(
            "published-straightness",
            "How straight is its way home? The distance to the nest over the distance that it walks, on those "
            "journeys.",
            mean_estimate(with_decay.straightness()[is_longest]),
        ),
        Claim(
            "leak-compensated",
            "A gain that decays makes up for an integrator that leaks. The share of journeys that the published "
            "network homes on, minus the share with the same leak and no decay.",
            mean_estimate(homed.astype(float) - homed_without_decay.astype(float)),
            POSITIVE,
            origin="paper",
        ),
        Claim(
            "homes-without-decay",
            "Does it still home without that decay? The share of journeys on which it does.",
            proportion(homed_without_decay),
        ),
    ]


@runtime_checkable
class _HasRuns(Protocol):
    @property
    def runs(self) -> pd.DataFrame: ...


def _of_evolution(results: Mapping[str, _HasRuns]) -> list[Claim]:
    modctrnn = results["modctrnn"].runs
    no_compass = results["no-compass"].runs
    ctrnn = results["ctrnn"].runs
    return [
        Claim(
            "evolves-from-scratch",
            "In most runs, homing evolves from random wiring. The share of runs whose champion comes within "
            f"{HOMED} of the nest on {_RELIABLE:.0%} of unseen journeys.",
            _share_reliable(modctrnn, "homed"),
            Expected(above=0.5),
            origin="paper",
        ),
        Claim(
            "homes-within-0.01",
            "How often does homing evolve that is as fine as the nest itself? The same share of runs, for 0.01.",
            _share_reliable(modctrnn, "homed_0_01"),
        ),
        Claim(
            "needs-a-compass",
            f"Without a compass, homing does not evolve. The share of such runs whose champion comes within {HOMED} "
            f"on {_RELIABLE:.0%} of journeys.",
            _share_reliable(no_compass, "homed"),
            Expected(below=0.25),
        ),
        Claim(
            "modctrnn-beats-ctrnn",
            "Networks whose links can change other links home better than plain ones. The share of journeys homed by "
            "ModCTRNNs, minus the share by CTRNNs with four interneurons and twice the links.",
            paired_difference(modctrnn, ctrnn, "homed"),
            POSITIVE,
        ),
        Claim(
            "ctrnn-solves-in-part",
            "Plain CTRNNs solve the task in part. Their closest approach to the nest, minus that of networks with no "
            "compass.",
            paired_difference(ctrnn, no_compass, "closest_approach"),
            NEGATIVE,
        ),
    ]


def _share_reliable(runs: pd.DataFrame, measure: str) -> Estimate:
    """The share of the runs that have a champion in which it homes reliably."""
    return proportion(runs[measure].dropna() >= _RELIABLE)


def _of_champions(evolved: pd.DataFrame, no_compass: pd.DataFrame) -> list[Claim]:
    """Both tables are from `_inspected`."""
    homing = evolved[evolved["homed"] >= _RELIABLE]
    return [
        Claim(
            "home-vector-inside",
            "Champions that home hold a home vector in two states. R² for their position, read linearly from those.",
            mean_estimate(homing["position_r2"]),
            Expected(above=0.9),
            origin="paper",
        ),
        Claim(
            "position-without-compass",
            "As a control, can position be read from champions with no compass? The same R², in all of those.",
            mean_estimate(no_compass["position_r2"]),
        ),
        Claim(
            "clamping-ends-homing",
            "Champions need those two states to home. The share of journeys that they home on when both are clamped.",
            mean_estimate(homing["homed_if_clamped"]),
            Expected(below=0.2),
        ),
        Claim(
            "search-is-bell-shaped",
            "An ant searches most densely where its nest should be. The share of homing champions whose search thins "
            "out over four rings of 0.05 about the nest.",
            proportion(homing["search_falls"]),
            Expected(above=0.5),
            origin="paper",
        ),
    ]


def _of_l_journeys(fit: LeakFit) -> list[Claim]:
    def miss_with_best_leak(replicates: np.ndarray) -> float:
        return float(fit.misses(replicates)[fit.best_leak(replicates)])

    def miss_without_leak(replicates: np.ndarray) -> float:
        return float(fit.misses(replicates)[NO_LEAK])

    def length_of_best_leak(replicates: np.ndarray) -> float:
        return float(LENGTH_CONSTANTS_M[fit.best_leak(replicates)])

    return [
        Claim(
            "l-journey-errors",
            "One leak explains ants' errors after L-shaped journeys. Degrees RMS between Müller and Wehner's fit to "
            "ants and the published network, with a fitted leak and no decay.",
            bootstrap_estimate(miss_with_best_leak, fit.replicates),
            Expected(below=2),
            origin="paper",
        ),
        Claim(
            "l-journey-without-leak",
            "As a control, how far from the ants is a network that does not leak? The same degrees RMS.",
            bootstrap_estimate(miss_without_leak, fit.replicates),
        ),
        Claim(
            "leak-length",
            "Over what distance does the ants' home vector fade? The fitted leak's length constant, in m.",
            bootstrap_estimate(length_of_best_leak, fit.replicates),
        ),
    ]
