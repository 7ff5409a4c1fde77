from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from evojax_sensory import Illustration, InputError, Results, setting
from evojax_sensory.reports import mean_estimate, paired_difference
from evojax_sensory.studies import (
    NEGATIVE,
    POSITIVE,
    Arm,
    Claim,
    Expected,
    Study,
    finished_among,
    for_finished,
    once_for_results,
)

from . import _skin as skin
from ._cortex import BESIDE_TRAINED, TRAINED, Findings, examined
from ._figures import homunculus, learned_maps
from ._magnification import CONTROL, LAW, settled_lines
from ._study_figures import interventions, magnification_fits, prices_paid

_PRICES = 2.5e-4, 1e-3, 4e-3
_TOLERANCE = 0.05
_INDEX, _RING = map(skin.FINGERS.index, ("index", "ring"))  # which lie alike in the hand


class MapAllocationStudy(Study):
    """What decides how much of a map each part of a sense gets? (Suggested by Phelps)"""

    settling_steps: int = setting(600_000, "stimuli from which magnification is measured", ge=20_000, le=10**9)

    def arms(self) -> Mapping[str, Arm]:
        brief = {"generations": 4} if self.quick else {}
        ends = {"costs.neurons": _PRICES[::2]}
        return {
            "prices": Arm("map-allocation", brief, {"costs.neurons": _PRICES}),
            "even": Arm("map-allocation", brief | {"worth": (1.0,) * 5}),
            "hebbian": Arm("map-allocation", brief | {"rule": "hebbian"}, ends),
            "two-maps": Arm("map-allocation", brief | {"maps": 2}, ends),
        }

    def check_inputs(self, tasks: Mapping[str, Any]) -> None:
        if tasks["prices"].inputs is not None:
            raise InputError("This study experiments on the hand. For a table: run map-allocation --set inputs=FILE.")

    def _lines(self, results: Mapping[str, Results]) -> tuple[np.ndarray, list[np.ndarray]]:
        steps = self.settling_steps // (20 if self.quick else 1)
        return settled_lines((*LAW, *CONTROL), len(results["even"].runs), steps, self.seed)

    def claims(self, results: Mapping[str, Results]) -> Sequence[Claim]:
        valued = _examined(results["prices"], 1, self.seed, True)
        even = _examined(results["even"], 0, self.seed, False)
        cheap, _, dear = results["prices"].runs_by_cell()
        return [
            *_of_magnification(self._lines(results)[0]),
            Claim(
                "allocation-follows-value",
                "Doublings of the index finger's area over the ring finger's when it is worth three times as much, "
                "less those when it is not. Both are touched as often.",
                mean_estimate(_doublings(valued) - _doublings(even)),
                POSITIVE,
            ),
            Claim(
                "allocation-follows-frequency",
                "Doublings of the tips' area over the bases', when tips are touched twice as often at equal value.",
                mean_estimate(np.log2(even.areas[:, 2::3].sum(1) / even.areas[:, ::3].sum(1))),
                POSITIVE,
            ),
            Claim(
                "cost-shrinks-map",
                "Units when each costs 0.004, less those when each costs 0.00025.",
                paired_difference(dear, cheap, "neurons"),
                NEGATIVE,
            ),
            *_of_interventions(valued),
            *(
                Claim(
                    f"{name}-{price}",
                    f"Fitness with {what}, when units are {price}.",
                    paired_difference(runs, usual, "fitness"),
                )
                for name, arm, what in (
                    ("hebbian-versus-kohonen", "hebbian", "the Hebbian rule less that with Kohonen's"),
                    ("second-map-pays", "two-maps", "two maps less that with one"),
                )
                for price, runs, usual in zip(
                    ("cheap", "dear"), results[arm].runs_by_cell(), (cheap, dear), strict=True
                )
            ),
        ]

    def report_figures(self, results: Mapping[str, Results]) -> Sequence[Illustration]:
        valued = _examined(results["prices"], 1, self.seed, True)
        even = _examined(results["even"], 0, self.seed, False)
        maps = [
            learned_maps(results[arm].task(runs[0]), results[arm], runs)._replace(title=f"{arm_title} maps")
            for arm, arm_title in (("prices", "Kohonen"), ("hebbian", "Hebbian"))
            if (runs := finished_among(results[arm], results[arm].runs_by_cell()[0]["run"]))
        ]
        return [
            magnification_fits((*LAW, *CONTROL), *self._lines(results)),
            homunculus({"All fingers worth the same": even.areas, "The index worth three times as much": valued.areas}),
            *maps,
            interventions(valued),
            prices_paid({"Kohonen": results["prices"], "Hebbian": results["hebbian"], "Two maps": results["two-maps"]}),
        ]


@once_for_results
def _examined(results: Results, cell: int, seed: int, intervening: bool) -> Findings:
    runs = results.runs_by_cell()[cell]["run"]
    return for_finished(results, runs, lambda finished: examined(results, finished, seed, intervening))


def _doublings(found: Findings) -> np.ndarray:
    fingers = found.areas.reshape(len(found.areas), len(skin.FINGERS), -1).sum(2)
    return np.asarray(np.log2(fingers[:, _INDEX] / fingers[:, _RING]))


def _of_magnification(exponents: np.ndarray) -> list[Claim]:
    names = [f"magnification-law-{each.reach}" for each in LAW] + ["magnification-control", "magnification-control-up"]
    against_theory = [
        Claim(
            name,
            f"The exponent on a line with {each.reach} neighbours a side"
            + f" and a rate that goes as density to the power {each.control:g}" * bool(each.control)
            + f". Theory gives {each.theory:.3f}.",
            mean_estimate(found),
            Expected(above=round(each.theory - _TOLERANCE, 3), below=round(each.theory + _TOLERANCE, 3)),
        )
        for name, each, found in zip(names, (*LAW, *CONTROL), exponents, strict=True)
    ]
    statement = "The power of frequency that the density of units follows, on lines with 1 or 2 neighbours a side."
    bounds = Expected(above=round(1 / 3, 3), below=1)
    return [
        Claim("magnification-law", statement, mean_estimate(exponents[1:3].mean(0)), bounds, "paper"),
        *against_theory,
    ]


def _of_interventions(found: Findings) -> list[Claim]:
    change = found.adult_areas[:, 1] - found.adult_areas[:, 0]
    normal, fused, freed = found.two_finger_shares.T
    rows = {
        "innervation-predicts-area": (
            "The ring finger's share of the map when it is given the densest skin, less that with its evolved skin.",
            np.diff(found.denser_area)[:, 0],
            POSITIVE,
        ),
        "innervation-refines-touch": (
            "Likewise, discrimination on it.",
            np.diff(found.denser_discrimination)[:, 0],
            POSITIVE,
        ),
        "use-enlarges-area": (
            "A fingertip's share of an adult map after it is used 8 times as much, less that after usual use.",
            change[:, TRAINED],
            POSITIVE,
        ),
        "use-shrinks-neighbours": (
            "Likewise, the three segments beside it.",
            change[:, BESIDE_TRAINED].sum(1),
            NEGATIVE,
        ),
        "syndactyly": (
            "The share of two fingers' units that answer both when they are fused, less that when they are not.",
            fused - normal,
            POSITIVE,
        ),
        "syndactyly-undone": (
            "That share after they are freed, less that if they stay fused.",
            freed - fused,
            NEGATIVE,
        ),
    }
    return [Claim(name, text, mean_estimate(values), expected) for name, (text, values, expected) in rows.items()]
