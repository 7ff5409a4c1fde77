from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from evojax_sensory import Illustration, InputError, Results, setting
from evojax_sensory.reports import Estimate, mean_estimate, permutation_test, proportion
from evojax_sensory.studies import NEGATIVE, POSITIVE, Arm, Claim, Expected, Study

from ._generalisation import Generalisation, generalisation
from ._phonotaxis import phonotaxis, read_tests, resampled_fits
from ._study_figures import call_space, females_and_networks, histories, novel_calls, preference, stage_lengths
from ._task import Tungara

_HISTORIES = "mimetic", "mirrored", "modern"
_LEAD, _ALIKE = 0.7, 0.05
_ISOLATED = "mimetic-isolated", "mirrored-isolated"
_DRIFT_GENERATIONS = 100  # twice what selection typically needs
_FEWEST_TESTS = 4


class TungaraHistory(Study):
    """Does a lineage's history leave vestigial preferences in the networks that recognise its call? (Phelps)"""

    replicates: int = setting(384, "independent runs of each history", ge=2)
    tree: Path | None = setting(None, "your clade's Newick tree; none: a synthetic clade")
    table: Path | None = setting(None, "its table of call parameters")
    species: str | None = setting(None, "the species whose history is followed")
    females: Path | None = setting(None, "a table of your phonotaxis tests")
    generations: int = setting(2000, "most generations for a whole history", ge=1)

    def arms(self) -> Mapping[str, Arm]:
        shared = {"tree": self.tree, "table": self.table, "species": self.species, "stop_at_criterion": True}

        def arm(name: str, generations: int) -> Arm:
            own = {"history": name.removesuffix("-isolated"), "isolated": name in _ISOLATED}
            return Arm(Tungara, shared | own | {"generations": generations})

        selected = {name: arm(name, self.generations) for name in (*_HISTORIES, *_ISOLATED)}
        return selected | {"drift": arm("modern", _DRIFT_GENERATIONS).under_drift()}

    def check_inputs(self, tasks: Mapping[str, Any]) -> None:
        if self.females is None:
            return
        observed = np.array([test.observed for test in read_tests(self.females, tasks["modern"])])
        if len(observed := observed[~np.isnan(observed)]) < _FEWEST_TESTS or np.ptp(observed) == 0:
            raise InputError(
                f"{self.females} needs {_FEWEST_TESTS} or more tests whose outcomes are not all alike, in the columns "
                f"chose and tested, or share. It has {len(observed)}."
            )

    def claims(self, results: Mapping[str, Results]) -> Sequence[Claim]:
        heard = _heard(results)
        return [*_learning(results), *_generalising(heard), *_vestiges(heard), *_females(self._tests(results))]

    def report_tables(self, results: Mapping[str, Results]) -> Mapping[str, pd.DataFrame]:
        calls = results["modern"].task().named_calls()
        responses = {history: each.table() for history, each in _heard(results).items()}
        tables = {
            "calls": pd.DataFrame([{"call": name, **call.parameters()} for name, call in calls.items()]),
            "responses": _stacked(responses),
        }
        return tables | ({"females": _stacked(tests)} if (tests := self._tests(results)) else {})

    def report_figures(self, results: Mapping[str, Results]) -> Sequence[Illustration]:
        evolved = {history: results[history] for history in _HISTORIES}
        heard = _heard(results)
        figures = [
            histories(evolved),
            call_space(evolved),
            stage_lengths(evolved),
            novel_calls({history: heard[history] for history in _HISTORIES}),
        ]
        figures += [preference(heard)] if heard["mimetic"].lean is not None else []
        return figures + ([females_and_networks(tests)] if (tests := self._tests(results)) else [])

    def _tests(self, results: Mapping[str, Results]) -> dict[str, pd.DataFrame]:
        return {history: phonotaxis(results[history], self.females) for history in _HISTORIES} if self.females else {}


def _heard(results: Mapping[str, Results]) -> dict[str, Generalisation]:
    return {history: generalisation(results[history]) for history in (*_HISTORIES, *_ISOLATED)}


def _stacked(tables: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    return pd.concat(tables, names=["history"]).reset_index("history")


def _learning(results: Mapping[str, Results]) -> list[Claim]:
    def recognising(arm: str) -> Estimate:
        leads = results[arm].runs["call_response"] - results[arm].runs["noise_response"]
        return proportion(leads.dropna() >= _LEAD)

    stages = range(results["mimetic"].task().stage_count())
    spent = results["mimetic"].generations_in_stages().reindex(results["mimetic"].finished, columns=stages)
    return [
        Claim(
            "recognition",
            f"The share of runs with no history whose champion answers the call {_LEAD} or more above its noise.",
            recognising("modern"),
            Expected(above=0.75),
            "paper",
        ),
        Claim(
            "recognition-needs-selection", "The same share, under drift.", recognising("drift"), Expected(below=0.25)
        ),
        Claim(
            "history-eases-learning",
            "Generations for a later stage of the mimetic history, less those for its first.",
            mean_estimate(spent.iloc[:, 1:].mean(axis=1, skipna=False) - spent[0]),
            NEGATIVE,
            "paper",
        ),
        Claim(
            "history-eases-the-modern-call",
            "Generations for the modern call after the mimetic history, less those for it with no history.",
            mean_estimate(spent[stages[-1]] - results["modern"].generations_to_criterion()[results["modern"].finished]),
            NEGATIVE,
        ),
    ]


def _generalising(heard: Mapping[str, Generalisation]) -> list[Claim]:
    mimetic, mirrored = heard["mimetic"], heard["mirrored"]
    return [
        Claim(
            "histories-equal-on-target",
            "The response to the modern call after the mimetic history, less that after the mirrored.",
            mean_estimate(mimetic.modern - mirrored.modern),
            Expected(above=-_ALIKE, below=_ALIKE),
            "paper",
        ),
        Claim(
            "histories-generalise-differently",
            "The p-value for both histories answering the other species' calls alike, by permutation over runs.",
            permutation_test(mimetic.novel, mirrored.novel),
            Expected(below=0.05),
            "paper",
        ),
        Claim(
            "novel-call-difference",
            "The mean response to those calls after the mimetic history, less that after the mirrored.",
            mean_estimate((mimetic.novel - mirrored.novel).mean(axis=1)),
        ),
    ]


def _vestiges(heard: Mapping[str, Generalisation]) -> list[Claim]:
    def lean(history: str, less: str | None = None) -> Estimate | None:
        if (own := heard[history].lean) is None:
            return None
        return mean_estimate(own if less is None else own - heard[less].lean)  # type: ignore[operator]

    meaning = "The lean of mimetic networks: their response on the ancestors' side of the time to half frequency, "
    return [
        Claim("vestigial-preference", meaning + "less that on the other.", lean("mimetic"), POSITIVE, "paper"),
        Claim("vestigial-mirrored", "The lean of mirrored networks.", lean("mirrored"), NEGATIVE, "paper"),
        Claim("lean-without-history", "The lean of networks that met only the modern call.", lean("modern")),
        Claim("vestigial-beyond-control", "The mimetic lean, less that one.", lean("mimetic", "modern"), POSITIVE),
        Claim("mirrored-beyond-control", "The mirrored lean, less that one.", lean("mirrored", "modern"), NEGATIVE),
        Claim(
            "isolated-beyond-control",
            "The mimetic lean if ancestors differ in this time alone, less that one.",
            lean("mimetic-isolated", "modern"),
            POSITIVE,
        ),
        Claim(
            "isolated-mirrored",
            "The mirrored lean if ancestors differ in this time alone.",
            lean("mirrored-isolated"),
            NEGATIVE,
        ),
    ]


def _females(tests: Mapping[str, pd.DataFrame]) -> list[Claim]:
    fits = {history: resampled_fits(table) for history, table in tests.items()}

    def fit(history: str, less: str | None = None) -> Estimate | None:
        if not fits:
            return None
        value, *resampled = fits[history] - (0 if less is None else fits[less])
        return Estimate(float(value), *map(float, np.quantile(resampled, [0.025, 0.975])))

    return [
        Claim(
            "female-responses",
            "R² between females' choices and mimetic networks', less that for mirrored networks.",
            fit("mimetic", less="mirrored"),
            POSITIVE,
            "paper",
        ),
        Claim("female-fit-mimetic", "R² for mimetic networks.", fit("mimetic")),
        Claim("female-fit-modern", "R² with no history. The paper found 0.88, over 34 stimuli.", fit("modern")),
    ]
