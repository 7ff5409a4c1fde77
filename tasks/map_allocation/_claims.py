"""The claims of the study `map-allocation`. Each states its hypothesis, and then the statistic that tests it."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from jaxtyping import Float

from evojax_sensory import Results
from evojax_sensory.reports import mean_estimate, paired_difference
from evojax_sensory.studies import NEGATIVE, POSITIVE, Claim, Expected

from . import _skin as skin
from ._cortex import Interventions
from ._magnification import SettledLines

_TOLERANCE = 0.05  # of an exponent, about the theory's

_Areas = Float[np.ndarray, "runs regions"]


def of_magnification(lines_by_claim: Mapping[str, SettledLines]) -> list[Claim]:
    with_neighbours = [lines_by_claim[name].exponents for name in ("magnification-law-1", "magnification-law-2")]
    law = Claim(
        "magnification-law",
        "The density of units follows the frequency of stimuli to a power between ⅓ and 1. That power, on lines of "
        "units with 1 or 2 neighbours a side.",
        mean_estimate(np.mean(with_neighbours, axis=0)),
        Expected(above=round(1 / 3, 3), below=1),
        origin="paper",
    )
    return [law, *(_against_theory(name, lines) for name, lines in lines_by_claim.items())]


def _against_theory(name: str, lines: SettledLines) -> Claim:
    condition = lines.condition
    setup = f"neighbours that reach {condition.reach} a side"
    if condition.control:
        setup += f" and a learning rate that goes as density to the power {condition.control:g}"
    return Claim(
        name,
        f"With {setup}, the exponent of magnification is {condition.theory:.3f}, as theory says. The exponent that "
        "is measured on a line of units.",
        mean_estimate(lines.exponents),
        Expected(above=round(condition.theory - _TOLERANCE, 3), below=round(condition.theory + _TOLERANCE, 3)),
    )


def of_allocation(index_valued: _Areas, even: _Areas) -> list[Claim]:
    """The areas are those of runs in which the index finger is worth more, and of runs in which no finger is."""
    bases, _, tips = _by_finger_and_segment(even).sum(axis=1).T
    return [
        Claim(
            "allocation-follows-value",
            "A finger gets more of the map if it is worth more, though it is touched no more often. log₂ of the "
            "index finger's area over the ring finger's: when it is worth three times as much, minus when it is not.",
            mean_estimate(_index_over_ring(index_valued) - _index_over_ring(even)),
            POSITIVE,
        ),
        Claim(
            "allocation-follows-frequency",
            "Skin gets more of the map if it is touched more often. log₂ of the tips' area over the bases', when "
            "tips are touched twice as often and worth the same.",
            mean_estimate(np.log2(tips / bases)),
            POSITIVE,
        ),
    ]


def _by_finger_and_segment(areas: _Areas) -> Float[np.ndarray, "runs fingers segments"]:
    return areas.reshape(len(areas), len(skin.FINGERS), len(skin.SEGMENTS))


def _index_over_ring(areas: _Areas) -> Float[np.ndarray, " runs"]:
    """In doublings. These two fingers lie alike in the hand."""
    _, index, _, ring, _ = _by_finger_and_segment(areas).sum(axis=2).T
    return np.asarray(np.log2(index / ring))


def of_cost(cheap: pd.DataFrame, dear: pd.DataFrame) -> Claim:
    return Claim(
        "cost-shrinks-map",
        "Dearer neurons make smaller maps. Units when each costs 0.004, minus units when each costs 0.00025.",
        paired_difference(dear, cheap, "neurons"),
        NEGATIVE,
    )


def of_interventions(found: Interventions) -> list[Claim]:
    evolved_area, denser_area = found.finger_areas.T
    evolved_discrimination, denser_discrimination = found.finger_discriminations.T
    usual_tip, trained_tip = found.trained_areas.T
    beside_usual, beside_trained = found.areas_beside_trained.swapaxes(0, 1)
    normal, fused, freed = found.two_finger_shares.T
    return [
        Claim(
            "innervation-predicts-area",
            "Denser skin gets more of the map. The ring finger's share with the densest skin, minus its share with "
            "its evolved skin.",
            mean_estimate(denser_area - evolved_area),
            POSITIVE,
        ),
        Claim(
            "innervation-refines-touch",
            "Denser skin tells touches apart better. Discrimination on the ring finger with the densest skin, minus "
            "discrimination with its evolved skin.",
            mean_estimate(denser_discrimination - evolved_discrimination),
            POSITIVE,
        ),
        Claim(
            "use-enlarges-area",
            "Training enlarges a fingertip's part of an adult map. Its share after 8 times the usual use, minus its "
            "share after the usual use.",
            mean_estimate(trained_tip - usual_tip),
            POSITIVE,
        ),
        Claim(
            "use-shrinks-neighbours",
            "A trained fingertip grows at its neighbours' expense. The share of the three segments beside it after "
            "that training, minus their share after the usual use.",
            mean_estimate((beside_trained - beside_usual).sum(axis=1)),
            NEGATIVE,
        ),
        Claim(
            "syndactyly",
            "Fused fingers share their units. The share of two fingers' units that answer both: when the fingers "
            "are fused, minus when they are not.",
            mean_estimate(fused - normal),
            POSITIVE,
        ),
        Claim(
            "syndactyly-undone",
            "Fingers that are freed get units of their own again. The share of their units that answer both: after "
            "they are freed, minus if they stay fused.",
            mean_estimate(freed - fused),
            NEGATIVE,
        ),
    ]


def of_other_brains(hebbian: Results, two_maps: Results, cheap: pd.DataFrame, dear: pd.DataFrame) -> list[Claim]:
    """`cheap` and `dear` are the runs with a single Kohonen map, at the two prices that the others were run at."""

    def at_both_prices(name: str, question: str, statistic: str, results: Results) -> list[Claim]:
        prices = zip(("cheap", "dear"), results.runs_by_cell(), (cheap, dear), strict=True)
        return [
            Claim(
                f"{name}-{price}",
                f"{question} when units are {price}? {statistic}.",
                paired_difference(runs, usual_runs, "fitness"),
            )
            for price, runs, usual_runs in prices
        ]

    return [
        *at_both_prices(
            "hebbian-versus-kohonen",
            question="Which rule of learning wins",
            statistic="Fitness with the Hebbian rule minus fitness with Kohonen's",
            results=hebbian,
        ),
        *at_both_prices(
            "second-map-pays",
            question="Does a second map earn its keep",
            statistic="Fitness with two maps minus fitness with one",
            results=two_maps,
        ),
    ]
