import itertools
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from jaxtyping import Float

from evojax_sensory import Illustration, InputError, Results, setting
from evojax_sensory.reports import Estimate, bootstrap_estimate, mean_estimate
from evojax_sensory.senses.tables import Column, read_table
from evojax_sensory.studies import NEGATIVE, POSITIVE, Arm, Claim, Expected, Study

from . import _analysis as analysis, _study_figures as figures
from ._analysis import HABITATS, swept
from ._task import MatchedFilter

_SPECIES_COLUMNS = (
    Column("species", "text", ("taxon", "sp", "name"), required=True),
    Column("dominant_hz", "hz", ("dominant frequency", "df"), required=True),
)
_FEWEST_SPECIES = 3
_DISTANCES_M = 2, 5, 10, 20
_SIZE_PRICE = 1.0
_PREDATOR_WEIGHT = 0.6  # at which the pull of predators is tested
_CRICKET_FROGS_HZ = 80, 740  # their ears' distance from their calls, in pine forest and in the open


class MatchedFilterStudy(Study):
    """Do ears come to match calls, and calls their habitat? (Field results and suggestions in Phelps)"""

    species: Path | None = setting(None, "a table of species and dominant_hz; none: 36 synthetic species")

    def arms(self) -> Mapping[str, Arm]:
        def arm(cells: list[dict[str, float]], generations: int = 150, **settings: object) -> Arm:
            if self.quick:
                generations //= 3
            return Arm(MatchedFilter, {"generations": generations, **settings}, cells=cells)

        predator_weights = np.linspace(0, 1, 6 if self.quick else 51).round(2).tolist()
        distances = [
            {"distance_m": metres, "habitat.excess_db": excess_db}
            for excess_db, metres in itertools.product((0.0, HABITATS["forest"]["habitat.excess_db"]), _DISTANCES_M)
        ]
        habitats = [
            {**habitat, "size_price": price}
            for price, habitat in itertools.product((_SIZE_PRICE, 0.0), HABITATS.values())
        ]
        species = arm(_cells("dominant_hz", self._dominant_frequencies()))
        window = arm(_cells("dominant_hz", (400, 6000)), generations=2400, evolving="both", size_price=0)
        chuck = arm(_cells("ear_hz", (1500, 2100, 3000, 4200)), evolving="calls", older_hz=700)
        return {
            "species": species,
            "background": arm(_cells("habitat.noise_db", (30, 40, 50, 60, 70, 80))),
            "distance": arm(distances),
            "predators": arm(_cells("predator_weight", predator_weights)),
            "window": window,
            "habitats": arm(habitats, generations=1200, evolving="both"),
            "chuck": chuck,
            "species-drift": species.under_drift(),
            "window-drift": window.under_drift(),
            "chuck-drift": chuck.under_drift(),
        }

    def _dominant_frequencies(self) -> list[float]:
        if self.species is None:
            return [float(hz) for hz in np.geomspace(400, 6000, 9 if self.quick else 36).round()]
        distinct = sorted(set(read_table(self.species, _SPECIES_COLUMNS)["dominant_hz"]))
        if len(distinct) < _FEWEST_SPECIES:
            raise InputError(f"{self.species} needs three or more species with different dominant frequencies.")
        return distinct

    def claims(self, results: Mapping[str, Results]) -> Sequence[Claim]:
        return [
            *_claims_on_species(results["species"], results["species-drift"]),
            _claim_on_background(results["background"]),
            _claim_on_distance(results["distance"]),
            *_claims_on_predators(results["predators"]),
            _claim_on_window(results["window"], results["window-drift"]),
            *_claims_on_transplants(analysis.transplants(results["habitats"])),
            *_claims_on_chuck(results["chuck"], results["chuck-drift"]),
        ]

    def report_tables(self, results: Mapping[str, Results]) -> Mapping[str, pd.DataFrame]:
        tables = {"transplants": analysis.transplants(results["habitats"])}
        if self.species is not None:
            tuning = results["species"].runs.groupby("dominant_hz")[["best_hz", "bandwidth_hz", "information"]].mean()
            tables["species"] = read_table(self.species, _SPECIES_COLUMNS).join(tuning, on="dominant_hz")
        return tables

    def report_figures(self, results: Mapping[str, Results]) -> Sequence[Illustration]:
        return [
            figures.species(results["species"], results["species-drift"], is_synthetic=self.species is None),
            figures.tuning_of_species(results["species"]),
            figures.listening(results["background"], results["distance"], results["predators"], _CRICKET_FROGS_HZ),
            figures.window(results["window"], results["window-drift"]),
            figures.transplants(analysis.transplants(results["habitats"])),
            figures.new_component(results["chuck"]),
        ]


def _cells(name: str, values: Iterable[float]) -> list[dict[str, float]]:
    return [{name: value} for value in values]


def _smaller_mean(gains: Float[np.ndarray, "replicates 2"]) -> Estimate:
    """The smaller of two columns' means, which is positive only if both are."""
    return bootstrap_estimate(lambda first, second: min(first.mean(), second.mean()), gains[:, 0], gains[:, 1])


def _claims_on_species(selected: Results, drift: Results) -> list[Claim]:
    correlations = analysis.tuning_correlations(selected)
    return [
        Claim(
            "bef-tracks-df",
            "Each species' ear becomes tuned to its own call. Statistic: the correlation, over species, between log "
            "best frequency and log dominant frequency.",
            mean_estimate(correlations),
            Expected(above=0.9),
        ),
        Claim(
            "bef-needs-selection",
            "The match between ear and call is the work of selection. Statistic: their correlation over species, "
            "minus the one for the best ears that drift leaves.",
            mean_estimate(correlations - analysis.tuning_correlations(drift)),
            POSITIVE,
        ),
    ]


def _claim_on_background(results: Results) -> Claim:
    return Claim(
        "louder-background-less-information",
        "A louder background lowers information, even for ears that evolved in it. Statistic: the change in bits for "
        "every 10 dB of background.",
        mean_estimate(10 * analysis.bits_per_db(results)),
        NEGATIVE,
    )


def _claim_on_distance(results: Results) -> Claim:
    best_hz = results.by_cell("best_hz")
    in_forest = swept(results, "habitat.excess_db") > 0

    def shift_with_distance(by_distance: Float[np.ndarray, "replicates distances"]) -> Float[np.ndarray, " replicates"]:
        return np.asarray(by_distance[:, -1] - by_distance[:, 0])

    return Claim(
        "distance-shifts-tuning",
        "Forest absorbs high frequencies, so ears that listen from further away are tuned lower. Statistic: the shift "
        f"in best frequency from {_DISTANCES_M[0]} to {_DISTANCES_M[-1]} m in forest, minus the shift with spreading "
        "loss alone, in Hz.",
        mean_estimate(shift_with_distance(best_hz[:, in_forest]) - shift_with_distance(best_hz[:, ~in_forest])),
        NEGATIVE,
    )


def _claims_on_predators(results: Results) -> list[Claim]:
    weights = swept(results, "predator_weight")
    hz_below_call = -results.by_cell("mismatch_hz")
    with_predators = hz_below_call[:, np.abs(weights - _PREDATOR_WEIGHT).argmin()]
    without_predators = hz_below_call[:, 0]
    claims = [
        Claim(
            "predator-mismatch",
            "Listening for predators pulls the ear's tuning below the call. Statistic: the Hz by which it lies below "
            f"when predators have a weight of {_PREDATOR_WEIGHT}, minus the Hz when they have none.",
            mean_estimate(with_predators - without_predators),
            POSITIVE,
        )
    ]
    for hz in _CRICKET_FROGS_HZ:
        crossings = [analysis.first_crossing(weights, replicate, hz) for replicate in hz_below_call]
        statement = (
            f"How much must predators matter to explain a cricket frog's mismatch of {hz} Hz? Statistic: the weight "
            "of predators at which the ear first lies that far below the call."
        )
        claims.append(Claim(f"predator-weight-for-{hz}-hz", statement, mean_estimate(crossings)))
    return claims


def _claim_on_window(selected: Results, drift: Results) -> Claim:
    gains_db = analysis.window_quality(selected) - analysis.window_quality(drift)
    return Claim(
        "acoustic-window",
        "Coevolving calls move to quiet frequencies that carry well, whether they begin in the wind or in the insects' "
        "chorus. Statistic: transmission over noise at the call's frequency, minus that under drift, in dB, for the "
        "beginning that gains less.",
        _smaller_mean(gains_db),
        POSITIVE,
    )


def _claims_on_transplants(transplants: pd.DataFrame) -> list[Claim]:
    def forest_advantage(size_price: float) -> Estimate:
        runs = transplants[transplants["size_price"] == size_price].set_index("replicate")
        from_forest = runs.loc[runs["evolved_in"] == "forest", list(HABITATS)]
        from_open = runs.loc[runs["evolved_in"] == "open", list(HABITATS)]
        return _smaller_mean((from_forest - from_open).to_numpy())

    return [
        Claim(
            "harder-habitat-transfers",
            "Calls and ears that evolved in forest do better in both habitats than those from the open. Statistic: "
            "the forest pairs' bits minus the open pairs' bits, in the habitat where that difference is smaller.",
            forest_advantage(_SIZE_PRICE),
            POSITIVE,
        ),
        Claim(
            "transfer-without-size-price",
            "Do forest pairs do better in both habitats if callers change size freely? Statistic: their bits minus "
            "the open pairs' bits, in the habitat where that difference is smaller.",
            forest_advantage(0.0),
        ),
    ]


def _claims_on_chuck(selected: Results, drift: Results) -> list[Claim]:
    octaves = analysis.octaves_off_tuning(selected)
    return [
        Claim(
            "call-finds-old-tuning",
            "A new component of a call moves onto the tuning that the ear already has. Statistic: the octaves between "
            "it and the fixed ear's best frequency, minus those under drift.",
            mean_estimate(octaves - analysis.octaves_off_tuning(drift)),
            NEGATIVE,
        ),
        Claim(
            "component-off-tuning",
            "How close does the new component come? Statistic: the octaves that remain between it and the fixed ear's "
            "best frequency.",
            mean_estimate(octaves),
        ),
    ]
