import dataclasses
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from jaxtyping import Float

from evojax_sensory import Illustration, Results
from evojax_sensory.reports import Estimate, mean_estimate, proportion
from evojax_sensory.studies import NEGATIVE, POSITIVE, Arm, Claim, Expected, Study

from ._analysis import responses_to_versions, supernormal_gains
from ._figures import Population, evolved_signals, response_to_tails
from ._study_figures import symmetry, tails_over_generations
from ._task import Retina

_PATTERNS = 4
_GOOD_RECOGNITION = 0.7


class HiddenPreferences(Study):
    """Does selection for recognition leave preferences for signals that were never met? (Enquist and Arak)"""

    def arms(self) -> Mapping[str, Arm]:
        def arm(**settings: object) -> Arm:
            return Arm(Retina, {"generations": 150 if self.quick else 1500, **settings})

        birds = arm()
        two_signals = arm(signal="pattern", signallers="two")
        patterns = range(1 if self.quick else _PATTERNS)
        return {
            "birds": birds,
            "birds-drift": birds.under_drift(),
            "patterns": dataclasses.replace(arm(signal="pattern"), sweep={"pattern": patterns}),
            "coevolution": arm(signallers="one"),
            "comparing": arm(signallers="one", comparing=True),
            "frozen": arm(signallers="one", frozen=True),
            "two-signals": two_signals,
            "two-signals-drift": two_signals.under_drift(),
        }

    def claims(self, results: Mapping[str, Results]) -> Sequence[Claim]:
        return [
            *_claims_on_tails(results["birds"], results["birds-drift"]),
            *_claims_on_symmetry(results["patterns"]),
            *_claims_on_exaggeration(results["coevolution"], results["comparing"], results["frozen"]),
            *_claims_on_antithesis(results["two-signals"], results["two-signals-drift"]),
        ]

    def report_tables(self, results: Mapping[str, Results]) -> Mapping[str, pd.DataFrame]:
        return {"symmetry": responses_to_versions(results["patterns"]).reset_index()}

    def report_figures(self, results: Mapping[str, Results]) -> Sequence[Illustration]:
        birds = {"Selection": results["birds"], "Drift": results["birds-drift"]}
        receivers = {
            "Receivers accept or reject": results["coevolution"],
            "They compare": results["comparing"],
            "One is frozen": results["frozen"],
        }
        signallers = {
            "Coevolving": Population(results["coevolution"], "signaller"),
            "Frozen": Population(results["frozen"], "signaller"),
            "Accepted": Population(results["two-signals"], "signaller"),
            "Rejected": Population(results["two-signals"], "rival"),
        }
        return [
            response_to_tails(birds, _finished_in_all(list(birds.values()))),
            symmetry(results["patterns"]),
            tails_over_generations(receivers),
            evolved_signals(signallers, _finished_in_all([population.results for population in signallers.values()])),
        ]


def _finished_in_all(arms: Sequence[Results]) -> list[int]:
    finished = [set(arm.finished) for arm in arms]
    return sorted(set.intersection(*finished))


def _in_last_generation(results: Results, name: str) -> Float[np.ndarray, " runs"]:
    return np.asarray(results.history[name][:, -1])


def _claims_on_tails(selected: Results, drift: Results) -> list[Claim]:
    gains = supernormal_gains(selected)
    return [
        Claim(
            "recognition",
            "Networks evolve to accept only the long-tailed bird. Statistic: the share of runs whose champion answers "
            f"it at least {_GOOD_RECOGNITION} more than both the short-tailed bird and the empty scene.",
            proportion(selected.runs["recognition"].dropna() >= _GOOD_RECOGNITION),
            Expected(above=0.75),
            origin="paper",
        ),
        Claim(
            "supernormal-tail",
            "Networks prefer tails longer than any that they met. Statistic: the share of runs whose champion is "
            "driven harder by longer tails than by the one that it evolved to accept.",
            proportion(gains > 0),
            Expected(above=0.5),
            origin="paper",
        ),
        Claim(
            "supernormal-beyond-drift",
            "The preference for longer tails is the work of selection. Statistic: the extra drive that they give a "
            "champion, minus the extra drive in the best networks that drift leaves.",
            mean_estimate(gains - supernormal_gains(drift)),
            POSITIVE,
        ),
    ]


def _claims_on_symmetry(results: Results) -> list[Claim]:
    responses = responses_to_versions(results)
    return [
        Claim(
            "symmetry-preference",
            "Networks that evolved to accept an asymmetric pattern prefer it made symmetric. Statistic: the response "
            "to the symmetric version, minus that to the original.",
            mean_estimate(responses["symmetric"] - responses["own"]),
            POSITIVE,
            origin="paper",
        ),
        Claim(
            "symmetry-beyond-uniformity",
            "Networks prefer symmetry itself, and not just the more even greys that come with it (after Bullock and "
            "Cliff). Statistic: the response to the symmetric version, minus that to the original faded to the same "
            "contrast.",
            mean_estimate(responses["symmetric"] - responses["uniform"]),
            POSITIVE,
        ),
    ]


def _claims_on_exaggeration(accepting: Results, comparing: Results, frozen: Results) -> list[Claim]:
    founders_tail = accepting.task().tail
    longest_tails = accepting.history["signaller.mean_tail"].max("generation", skipna=False)

    def growth(results: Results) -> Estimate:
        return mean_estimate(_in_last_generation(results, "signaller.mean_tail") - founders_tail)

    return [
        Claim(
            "coevolution-exaggerates",
            "Tails that coevolve with their receivers lengthen, despite their cost to survival. Statistic: the mean "
            "tail in the last generation, minus the founders' tail, in pixels.",
            growth(accepting),
            POSITIVE,
            origin="paper",
        ),
        Claim(
            "greatest-exaggeration",
            "How far do coevolving tails lengthen on the way? Statistic: the longest mean tail of any generation, "
            "minus the founders' tail, in pixels.",
            mean_estimate(longest_tails - founders_tail),
        ),
        Claim(
            "comparing-exaggerates",
            "Tails lengthen if receivers compare signallers, and do not just accept or reject them. Statistic: the "
            "last mean tail before such receivers, minus the founders' tail, in pixels.",
            growth(comparing),
            POSITIVE,
        ),
        Claim(
            "frozen-does-not-exaggerate",
            "Tails shorten before a receiver that was never selected. Statistic: the last mean tail before one frozen, "
            "random receiver, minus the founders' tail, in pixels.",
            growth(frozen),
            NEGATIVE,
        ),
    ]


def _claims_on_antithesis(selected: Results, drift: Results) -> list[Claim]:
    def mean_signals(results: Results, role: str) -> Float[np.ndarray, "runs rows columns"]:
        return np.array([results.population_genes(run, role=role)["signal"].mean(0) for run in results.finished])

    def difference_in_grey(results: Results) -> "pd.Series[float]":
        differences = np.abs(mean_signals(results, "signaller") - mean_signals(results, "rival"))
        return pd.Series(differences.mean((1, 2)), index=results.finished)

    def extremity(results: Results) -> Float[np.ndarray, " runs"]:
        of_signallers = _in_last_generation(results, "signaller.mean_extremity")
        of_rivals = _in_last_generation(results, "rival.mean_extremity")
        return np.asarray((of_signallers + of_rivals) / 2)

    return [
        Claim(
            "antithesis",
            "Two signals that must be told apart evolve to be opposites. Statistic: the mean difference in grey "
            "between their pixels, minus that under drift.",
            mean_estimate(difference_in_grey(selected) - difference_in_grey(drift)),
            POSITIVE,
            origin="paper",
        ),
        Claim(
            "antithesis-extremes",
            "Two such signals evolve toward black and white. Statistic: their pixels' distance from mid-grey, on "
            "which black and white are 1, minus that under drift.",
            mean_estimate(extremity(selected) - extremity(drift)),
            POSITIVE,
            origin="paper",
        ),
    ]
