from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from evojax_sensory import Illustration, Results
from evojax_sensory.reports import (
    COLOURS,
    Estimate,
    bootstrap_estimate,
    mean_estimate,
    median_run,
    new_figure,
    paired_difference,
    plot_means,
    proportion,
)
from evojax_sensory.studies import NEGATIVE, POSITIVE, Arm, Claim, Expected, Study, once_for_results

from . import _figures as figures
from ._inspection import watch
from ._l_journeys import LENGTH_CONSTANTS_M, TURNS, Fit, fit_leak, mueller_wehner, true_direction
from ._published import published_network
from ._task import PathIntegration

_RADIUS, _RELIABLE = 0.03, 0.8
_JOURNEYS = 48


class PathIntegrationStudy(Study):
    """Does path integration evolve from random wiring, and behave as ants do? (Vickerstaff and Di Paolo)"""

    def arms(self) -> Mapping[str, Arm]:
        def arm(**settings: object) -> Arm:
            return Arm(PathIntegration, ({"generations": 20} if self.quick else {}) | settings)

        return {
            "modctrnn": arm(),
            "no-compass": arm(compass=0),
            "ctrnn": arm(network="ctrnn", links=24, interneurons=4),
        }

    def claims(self, results: Mapping[str, Results]) -> Sequence[Claim]:
        return [
            *_of_published(results["modctrnn"], self.seed),
            *_of_evolution(results),
            *_of_insides(*(_inspected(results[arm], self.seed) for arm in ("modctrnn", "no-compass"))),
            *_of_l_journeys(_fit(results["modctrnn"], self.seed)),
        ]

    def report_tables(self, results: Mapping[str, Results]) -> Mapping[str, pd.DataFrame]:
        return {"champions": _inspected(results["modctrnn"], self.seed)}

    def report_figures(self, results: Mapping[str, Results]) -> Sequence[Illustration]:
        task = results["modctrnn"].task()
        typical = {arm: median_run(each.runs, "homed") for arm, each in results.items()}
        networks = {"Published": published_network(), "Evolved": results["modctrnn"].champion(typical["modctrnn"])}
        watched = {title: watch(task, network, _JOURNEYS, self.seed) for title, network in networks.items()}
        blind = results["no-compass"]
        control = {"No compass": watch(blind.task(), blind.champion(typical["no-compass"]), _JOURNEYS, self.seed)}
        whose = f"The champion of run {typical['modctrnn']}, which is the median one,"
        return [
            figures.routes(watched | control),
            figures.journey_in_motion(watched["Evolved"], whose),
            figures.search_density({title: each.places[each.searching] for title, each in watched.items()}),
            figures.home_vector(watched["Evolved"], networks["Evolved"], whose),
            figures.wiring(networks),
            _l_figure(_fit(results["modctrnn"], self.seed)),
        ]


def _of_published(results: Results, seed: int) -> list[Claim]:
    journeys = 3 * _JOURNEYS * min(len(results.runs), 8)
    whole, uncompensated = (
        watch(results.task(), published_network(compensated=x), journeys, seed) for x in (True, False)
    )
    longest = whole.journeys.used == whole.journeys.used.max()
    homed, without = (each.homed(_RADIUS)[longest] for each in (whole, uncompensated))
    return [
        Claim(
            "published-network-homes",
            f"The share of three-beacon journeys on which the published network comes within {_RADIUS} of the nest.",
            proportion(homed),
            Expected(above=0.75),
            "paper",
        ),
        Claim(
            "published-straightness",
            "The distance home on those, over the way that it walks.",
            mean_estimate(whole.straightness()[longest]),
        ),
        Claim(
            "leak-compensated",
            "Its share of journeys homed, less that with the same leak and no decay of the gain.",
            mean_estimate(homed.astype(float) - without),
            POSITIVE,
            "paper",
        ),
        Claim("homes-without-decay", "The latter share itself.", proportion(without)),
    ]


def _share_reliable(homed: "pd.Series[float]") -> Estimate:
    """Of the runs that have a champion."""
    return proportion(homed.dropna() >= _RELIABLE)


def _of_evolution(results: Mapping[str, Results]) -> list[Claim]:
    runs, blind, plain = (results[arm].runs for arm in ("modctrnn", "no-compass", "ctrnn"))
    return [
        Claim(
            "evolves-from-scratch",
            f"The share of runs whose champion homes to within {_RADIUS} on {_RELIABLE:.0%} of unseen journeys.",
            _share_reliable(runs["homed"]),
            Expected(above=0.5),
            "paper",
        ),
        Claim("homes-within-0.01", "The same share, for 0.01.", _share_reliable(runs["homed_0_01"])),
        Claim(
            "needs-a-compass",
            f"The share for {_RADIUS}, with no compass.",
            _share_reliable(blind["homed"]),
            Expected(below=0.25),
        ),
        Claim(
            "modctrnn-beats-ctrnn",
            "The share of journeys homed, less that for CTRNNs with four interneurons and twice the links.",
            paired_difference(runs, plain, "homed"),
            POSITIVE,
        ),
        Claim(
            "ctrnn-solves-in-part",
            "Those CTRNNs' closest approach, less that of networks with no compass.",
            paired_difference(plain, blind, "closest_approach"),
            NEGATIVE,
        ),
    ]


@once_for_results
def _inspected(results: Results, seed: int) -> pd.DataFrame:
    def inspect(run: int) -> dict[str, Any]:
        task, network = results.task(run), results.champion(run)
        watched = watch(task, network, _JOURNEYS, seed)
        (pair, fit, _), densities = watched.home_vector(), watched.ring_densities()
        clamped = watch(task, network, _JOURNEYS, seed, clamped=pair).homed(_RADIUS).mean()
        falls = densities[0] > densities[-1] and (np.diff(densities) <= 0).all()
        return {"run": run, "position_r2": fit, "homed_if_clamped": clamped, "search_falls": falls}

    return pd.DataFrame(map(inspect, results.finished)).join(results.runs["homed"], on="run")


def _of_insides(evolved: pd.DataFrame, blind: pd.DataFrame) -> list[Claim]:
    homing = evolved[evolved["homed"] >= _RELIABLE]
    return [
        Claim(
            "home-vector-inside",
            "R² for position, read linearly from two states, in the champions that home.",
            mean_estimate(homing["position_r2"]),
            Expected(above=0.9),
            "paper",
        ),
        Claim(
            "position-without-compass",
            "The same, in all champions with no compass.",
            mean_estimate(blind["position_r2"]),
        ),
        Claim(
            "clamping-ends-homing",
            "The share of journeys that the former home on when those two states are clamped.",
            mean_estimate(homing["homed_if_clamped"]),
            Expected(below=0.2),
        ),
        Claim(
            "search-is-bell-shaped",
            "The share of them whose search thins out over four rings of 0.05 about the nest.",
            proportion(homing["search_falls"]),
            Expected(above=0.5),
            "paper",
        ),
    ]


@once_for_results
def _fit(results: Results, seed: int) -> Fit:
    return fit_leak(results.task(), len(results.runs), seed)


def _of_l_journeys(fit: Fit) -> list[Claim]:
    def estimate(statistic: Any) -> Estimate:
        return bootstrap_estimate(statistic, np.arange(fit.scoring.shape[1]))

    return [
        Claim(
            "l-journey-errors",
            "Degrees RMS from Müller and Wehner's fit to ants, for that network with one fitted leak and no decay.",
            estimate(lambda some: fit.misses(fit.scoring, some)[fit.best(some)]),
            Expected(below=2),
            "paper",
        ),
        Claim(
            "l-journey-without-leak",
            "The same, with no leak.",
            estimate(lambda some: fit.misses(fit.scoring, some)[-1]),
        ),
        Claim(
            "leak-length",
            "The fitted leak's length constant, in m.",
            estimate(lambda some: LENGTH_CONSTANTS_M[fit.best(some)]),
        ),
    ]


def _l_figure(fit: Fit) -> Illustration:
    figure = new_figure(3.2)
    axes = figure.subplots()
    turns = np.linspace(0, TURNS[-1], 56)
    axes.plot(turns, true_direction(turns), color="0.5", label="True direction")
    axes.plot(turns, list(map(mueller_wehner, turns)), color=COLOURS[1], label="Müller and Wehner's fit to ants")
    plot_means(
        axes,
        TURNS,
        fit.scoring[fit.best(range(fit.scoring.shape[1]))],
        marker="o",
        linestyle="none",
        color=COLOURS[0],
        label="Leaky network",
    )
    axes.set(xlabel="Turn between the legs (°)", ylabel="Direction taken, from the first leg's (°)")
    figure.legend(loc="outside upper center", ncols=3)
    caption = (
        "Homing after legs of 10 and 5 m. The ants' measured points are not available, so a published fit to them "
        "stands in. The network's are means with 95 % intervals."
    )
    return Illustration("Errors after L-shaped journeys", caption, figure)
