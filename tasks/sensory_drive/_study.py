import math
from collections.abc import Iterable, Mapping, Sequence

import numpy as np
import pandas as pd
from jaxtyping import Float

from evojax_sensory import Illustration, Results, setting
from evojax_sensory.reports import Estimate, mean_estimate, paired_difference
from evojax_sensory.studies import NEGATIVE, POSITIVE, Arm, Claim, Expected, Study, finished_among, for_finished

from ._figures import Group, cone_counts, male_colours, mosaics, sensitivities
from ._ideal import DichromatGrid, d_primes
from ._study_figures import evolved_and_ideal_tuning
from ._task import SensoryDrive

# The cells of three arms, by the titles that they have in figures.
_WATERS: dict[str, dict[str, float]] = {
    "Clear water": {},
    "Tannin-stained water": {"medium.tannin": 2.0},
    "Tannin, background valued": {"medium.tannin": 2.0, "background_value": 0.5},
}
_FOOD_VALUES = {
    "Food worth 0.2": {"food_value": 0.2, "mate_value": 1.8},
    "Food worth 1": {"food_value": 1.0, "mate_value": 1.0},
    "Food worth 1.8": {"food_value": 1.8, "mate_value": 0.2},
}
_COURTSHIPS: dict[str, dict[str, float]] = {
    "No foraging": {"food_value": 0.0},
    "Foraging": {},
    "Foraging, lured": {"lure": 0.5},
    "No foraging, lured": {"lure": 0.5, "food_value": 0.0},
    "Foraging, errors free": {"confusion": 0.0},
    "No foraging, errors free": {"confusion": 0.0, "food_value": 0.0},
}
_COURTSHIPS_DRAWN = "No foraging", "Foraging", "Foraging, lured"
_FIXED_PEAKS_NM = 440.0, 530.0, 610.0  # mates stand out to the first, and food to the last
_TURBIDITIES = 0.05, 0.5, 1.0
_NEARBY_NM = 40


class SensoryDriveStudy(Study):
    """Do habitats shape eyes, and eyes shape ornaments? (Field results and questions in Phelps)"""

    replicates: int = setting(96, "independent runs of each cell of each arm", ge=2)

    def arms(self) -> Mapping[str, Arm]:
        generations = 50 if self.quick else 600

        def arm(cells: Iterable[Mapping[str, float]] = (), **settings: object) -> Arm:
            return Arm(SensoryDrive, {"generations": generations, **settings}, cells=list(cells))

        fruit = arm(classes=2, mate_value=0, confusion=0)
        turbidities = [{"medium.turbidity": turbidity} for turbidity in _TURBIDITIES]
        return {
            "light": arm(_WATERS.values(), medium="clear"),
            "classes": arm([{"classes": 2}, {"classes": 3}]),
            "fruit": fruit,
            "fruit-drift": fruit.under_drift(),
            "mosaic": arm(_FOOD_VALUES.values(), peaks_nm=_FIXED_PEAKS_NM, places="apart"),
            "courtship": arm(_COURTSHIPS.values(), males=True, snapshot_every=generations // 5),
            "turbidity": arm(turbidities, medium="clear", rival_nm=490),
        }

    def claims(self, results: Mapping[str, Results]) -> Sequence[Claim]:
        return [
            _claim_on_light(results["light"]),
            *_claims_on_classes(results["classes"], results["fruit"]),
            _claim_on_turbidity(results["turbidity"]),
            *_claims_on_background(results["light"]),
            *_claims_on_tuning(results["fruit"], results["fruit-drift"]),
            *_claims_on_mosaics(results["mosaic"]),
            *_claims_on_males(results["courtship"]),
        ]

    def report_figures(self, results: Mapping[str, Results]) -> Sequence[Illustration]:
        courtships = _groups(results["courtship"], _COURTSHIPS)
        return [
            sensitivities(_groups(results["light"], _WATERS)),
            evolved_and_ideal_tuning(DichromatGrid.of(results["fruit"].task()), _evolved_peaks(results["fruit"])),
            mosaics(_groups(results["mosaic"], _FOOD_VALUES)),
            male_colours({title: courtships[title] for title in _COURTSHIPS_DRAWN}),
        ]


def _groups(results: Results, titles: Iterable[str]) -> dict[str, Group]:
    cells = zip(titles, results.runs_by_cell(), strict=True)
    return {title: Group(results, finished_among(results, runs["run"])) for title, runs in cells}


def _evolved_peaks(results: Results) -> Float[np.ndarray, "runs 2"]:
    """Those of each run's champion, the shorter first."""
    return np.sort(results.history["champion.peaks"].to_numpy())


def _claim_on_light(results: Results) -> Claim:
    clear, tannin, _ = results.runs_by_cell()
    return Claim(
        "cones-follow-light",
        "Cones shift to longer waves in tannin-stained water, as its light does. Statistic: the mean cone's peak "
        "there, minus that in clear water, in nm.",
        paired_difference(tannin, clear, "mean_peak_nm"),
        POSITIVE,
    )


def _claims_on_classes(results: Results, fruit_alone: Results) -> list[Claim]:
    dichromats, trichromats = results.runs_by_cell()
    return [
        Claim(
            "trichromat-finds-fruit",
            "Among eyes that also seek mates, three cone classes find fruit in dappled leaves better than two. "
            "Statistic: the trichromats' detection of fruit, minus the dichromats'.",
            paired_difference(trichromats, dichromats, "food_detection"),
            POSITIVE,
        ),
        Claim(
            "dichromat-for-fruit-alone",
            "Does the third class still help, against dichromats that seek nothing but fruit? Statistic: the "
            "trichromats' detection of fruit, minus those dichromats'.",
            paired_difference(trichromats, fruit_alone.runs, "food_detection"),
        ),
    ]


def _claim_on_turbidity(results: Results) -> Claim:
    clear, *_, turbid = results.runs_by_cell()
    return Claim(
        "turbidity-breaks-isolation",
        "Females tell their own males from another species' less well in turbid water. Statistic: the lead of their "
        "response to their own males in turbid water, minus that lead in clear water.",
        paired_difference(turbid, clear, "isolation"),
        NEGATIVE,
    )


def _claims_on_background(results: Results) -> list[Claim]:
    def with_detection(runs: pd.DataFrame) -> pd.DataFrame:
        return runs.assign(detection=(runs["mate_detection"] + runs["food_detection"]) / 2)

    _, unvalued, valued = results.runs_by_cell()
    return [
        Claim(
            "background-versus-target",
            "What does seeing the background cost an eye in tannin-stained water? Statistic: its mean detection of "
            "mates and food when the background has a value, minus that when it has none.",
            paired_difference(with_detection(valued), with_detection(unvalued), "detection"),
        ),
        Claim(
            "background-bits-gained",
            "How much better does such an eye see the background? Statistic: its bits on the background's brightness "
            "when that has a value, minus its bits when it has none.",
            paired_difference(valued, unvalued, "background_bits"),
        ),
    ]


def _claims_on_tuning(selected: Results, drift: Results) -> list[Claim]:
    task: SensoryDrive = selected.task()
    grid = DichromatGrid.of(task)
    best = grid.d_primes.max()
    best_nearby = grid.best_near(_evolved_peaks(selected), _NEARBY_NM)
    share_of_best = np.asarray(d_primes(task, _evolved_peaks(selected))) / best
    share_under_drift = np.asarray(d_primes(task, _evolved_peaks(drift))) / best
    return [
        Claim(
            "tuning-near-ideal",
            "A dichromat's cones evolve to nearly the best pair for finding food. Statistic: d′ with the evolved "
            "peaks, as a share of the best d′ on a 5 nm grid.",
            mean_estimate(share_of_best),
            Expected(above=0.9),
        ),
        Claim(
            "tuning-near-local-best",
            "Its cones evolve to nearly the best pair in their neighbourhood. Statistic: d′ with the evolved peaks, as "
            f"a share of the best within {_NEARBY_NM} nm of each.",
            mean_estimate(share_of_best * best / best_nearby),
            Expected(above=0.9),
        ),
        Claim(
            "tuning-beyond-drift",
            "Good tuning is the work of selection. Statistic: d′ with the evolved peaks, minus d′ with those that "
            "drift leaves, as a share of the best on the grid.",
            mean_estimate(share_of_best - share_under_drift),
            POSITIVE,
        ),
    ]


def _claims_on_mosaics(results: Results) -> list[Claim]:
    def long_wave_shares(runs: list[int]) -> Float[np.ndarray, "runs pixels"]:
        counts = np.asarray(cone_counts(results.champions(runs).stacked))
        return np.asarray(counts[..., -1] / counts.sum(-1))

    by_cell = [for_finished(results, runs["run"], long_wave_shares) for runs in results.runs_by_cell()]
    cheap_food, even_values, dear_food = by_cell
    side = math.isqrt(even_values.shape[1])
    pixels_in_half = side * (side // 2)
    in_upper_half = even_values[:, :pixels_in_half].mean(1)
    in_lower_half = even_values[:, -pixels_in_half:].mean(1)
    return [
        Claim(
            "allocation-follows-value",
            "The more food is worth, the more cones go to the long-wave class that detects it. Statistic: that class's "
            "share when food is worth 1.8 and mates 0.2, minus its share for the reverse.",
            mean_estimate((dear_food - cheap_food).mean(1)),
            POSITIVE,
        ),
        Claim(
            "allocation-follows-place",
            "Long-wave cones gather where food appears. Statistic: their share of the retina's lower half, which sees "
            "food, minus their share of the upper half, which sees mates.",
            mean_estimate(in_lower_half - in_upper_half),
            POSITIVE,
        ),
    ]


def _claims_on_males(results: Results) -> list[Claim]:
    in_last_generation = results.by_cell(results.history["male.mean_food_likeness"][:, -1])
    likeness = dict(zip(_COURTSHIPS, in_last_generation.T, strict=True))

    def difference(foraging: str, control: str) -> Estimate:
        return mean_estimate(likeness[foraging] - likeness[control])

    statistic = "Statistic: the males' likeness in colour to food where females forage, minus that where they do not."
    return [
        Claim(
            "sensory-exploitation",
            f"Males evolve toward the colour of the females' food. {statistic}",
            difference("Foraging", "No foraging"),
            POSITIVE,
        ),
        Claim(
            "exploitation-if-errors-are-free",
            f"Males evolve toward the colour of food if courting food costs females nothing. {statistic}",
            difference("Foraging, errors free", "No foraging, errors free"),
            POSITIVE,
        ),
        Claim(
            "exploitation-if-lured",
            f"Males evolve toward the colour of food if half their success comes from being taken for it. {statistic}",
            difference("Foraging, lured", "No foraging, lured"),
            POSITIVE,
        ),
    ]
