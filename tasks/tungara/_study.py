from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from jaxtyping import Float

from evojax_sensory import Illustration, InputError, Results, Task, setting
from evojax_sensory.reports import Estimate, mean_estimate, permutation_test, proportion
from evojax_sensory.studies import NEGATIVE, POSITIVE, Arm, Claim, Expected, Study, once_for_results

from . import _study_figures as figures
from ._figures import CLEAR_LEAD
from ._generalisation import Generalisation, generalisation
from ._histories import History
from ._phonotaxis import phonotaxis, resampled_fits
from ._task import Tungara

_HISTORIES = "mimetic", "mirrored", "modern"
_SELECTED_ARMS = *_HISTORIES, "mimetic-isolated", "mirrored-isolated"
_ALIKE = 0.05  # responses that differ by less count as equal
_DRIFT_GENERATIONS = 100  # twice what selection typically needs
_FEWEST_TESTS = 4

_phonotaxis_once = once_for_results(phonotaxis)


class TungaraHistory(Study):
    """Does a lineage's history leave vestigial preferences in the networks that recognise its call? (Phelps)"""

    replicates: int = setting(384, "independent runs of each history", ge=2)
    tree: Path | None = setting(None, "your clade's Newick tree; none: a synthetic clade")
    table: Path | None = setting(None, "its table of call parameters")
    species: str | None = setting(None, "the species whose history is followed")
    females: Path | None = setting(None, "a table of your phonotaxis tests")
    generations: int = setting(2000, "most generations for a whole history", ge=1)

    def arms(self) -> Mapping[str, Arm]:
        def arm(history: History, isolated: bool = False, generations: int = self.generations) -> Arm:
            settings = {
                "tree": self.tree,
                "table": self.table,
                "species": self.species,
                "stop_at_criterion": True,
                "history": history,
                "isolated": isolated,
                "generations": generations,
            }
            return Arm(Tungara, settings, protocol="paper-stimuli")

        return {
            "mimetic": arm("mimetic"),
            "mirrored": arm("mirrored"),
            "modern": arm("modern"),
            "mimetic-isolated": arm("mimetic", isolated=True),
            "mirrored-isolated": arm("mirrored", isolated=True),
            "drift": arm("modern", generations=_DRIFT_GENERATIONS).under_drift(),
        }

    def check_inputs(self, tasks: Mapping[str, Task]) -> None:
        if self.females is None:
            return
        task = tasks["modern"]
        assert isinstance(task, Tungara)
        outcomes = [test.observed for test in task.phonotaxis_tests(self.females) if not np.isnan(test.observed)]
        if len(outcomes) < _FEWEST_TESTS or min(outcomes) == max(outcomes):
            raise InputError(
                f"{self.females} needs {_FEWEST_TESTS} or more tests whose outcomes are not all alike, in the columns "
                f"chose and tested, or share. It has {len(outcomes)}."
            )

    def claims(self, results: Mapping[str, Results]) -> Sequence[Claim]:
        answers = _answers(results)
        return [
            *_claims_on_recognition(results),
            *_claims_on_learning(results["mimetic"], results["modern"]),
            *_claims_on_generalisation(answers["mimetic"], answers["mirrored"]),
            *_claims_on_vestiges(answers),
            *_claims_on_females(self._female_tests(results)),
        ]

    def report_tables(self, results: Mapping[str, Results]) -> Mapping[str, pd.DataFrame]:
        calls = results["modern"].task().named_calls()
        tables = {
            "calls": pd.DataFrame([{"call": name, **call.parameters()} for name, call in calls.items()]),
            "responses": _stacked({arm: answers.table() for arm, answers in _answers(results).items()}),
        }
        if self.females is not None:
            tables["females"] = _stacked(self._female_tests(results))
        return tables

    def report_figures(self, results: Mapping[str, Results]) -> Sequence[Illustration]:
        mimetic = results["mimetic"].task()
        mirrored = results["mirrored"].task()
        answers = _answers(results)
        drawn = [
            figures.histories(mimetic, mirrored),
            figures.call_space(mimetic, mirrored),
            figures.stage_lengths(results),
            figures.novel_calls(answers),
        ]
        if answers["mimetic"].has_series:
            drawn.append(figures.preference(answers))
        if self.females is not None:
            drawn.append(figures.females_and_networks(self._female_tests(results)))
        return drawn

    def _female_tests(self, results: Mapping[str, Results]) -> dict[str, pd.DataFrame]:
        """For each history, what its networks predict in the user's tests. It is empty if there are none."""
        if self.females is None:
            return {}
        return {history: _phonotaxis_once(results[history], self.females) for history in _HISTORIES}


def _answers(results: Mapping[str, Results]) -> dict[str, Generalisation]:
    return {arm: generalisation(results[arm]) for arm in _SELECTED_ARMS}


def _stacked(tables: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    return pd.concat(tables, names=["history"]).reset_index("history")


def _claims_on_recognition(results: Mapping[str, Results]) -> list[Claim]:
    def share_recognising(arm: str) -> Estimate:
        runs = results[arm].runs
        leads = runs["call_response"] - runs["noise_response"]
        return proportion(leads.dropna() >= CLEAR_LEAD)

    return [
        Claim(
            "recognition",
            "Networks evolve to tell the call from its matched noise. Statistic: the share of runs with no history "
            f"whose champion answers the call at least {CLEAR_LEAD} more than the noise.",
            share_recognising("modern"),
            Expected(above=0.75),
            origin="paper",
        ),
        Claim(
            "recognition-needs-selection",
            "Recognition does not arise without selection. Statistic: the share of runs under drift whose champion "
            f"answers the call at least {CLEAR_LEAD} more than the noise.",
            share_recognising("drift"),
            Expected(below=0.25),
        ),
    ]


def _claims_on_learning(mimetic: Results, modern: Results) -> list[Claim]:
    stages = range(mimetic.task().stage_count())
    generations = mimetic.generations_in_stages().reindex(mimetic.finished, columns=stages)
    for_first_call = generations[stages[0]]
    for_later_calls = generations.iloc[:, 1:].mean(axis=1, skipna=False)
    for_modern_call = generations[stages[-1]]
    without_history = modern.generations_to_criterion()[modern.finished]
    return [
        Claim(
            "history-eases-learning",
            "A lineage that recognises one call comes to recognise the next more quickly. Statistic: the mean "
            "generations for a later stage of the mimetic history, minus those for its first stage.",
            mean_estimate(for_later_calls - for_first_call),
            NEGATIVE,
            origin="paper",
        ),
        Claim(
            "history-eases-the-modern-call",
            "Having recognised the ancestors' calls makes the modern call easier. Statistic: the generations for the "
            "modern call after the mimetic history, minus those with no history.",
            mean_estimate(for_modern_call - without_history),
            NEGATIVE,
        ),
    ]


def _claims_on_generalisation(mimetic: Generalisation, mirrored: Generalisation) -> list[Claim]:
    return [
        Claim(
            "histories-equal-on-target",
            "Both histories end by answering the modern call alike. Statistic: the response to it after the mimetic "
            "history, minus that after the mirrored one.",
            mean_estimate(mimetic.modern - mirrored.modern),
            Expected(above=-_ALIKE, below=_ALIKE),
            origin="paper",
        ),
        Claim(
            "histories-generalise-differently",
            "The two histories answer other species' calls differently. Statistic: the p-value of a permutation test, "
            "over runs, of their answering alike.",
            permutation_test(mimetic.novel, mirrored.novel),
            Expected(below=0.05),
            origin="paper",
        ),
        Claim(
            "novel-call-difference",
            "Does one history answer other species' calls more strongly? Statistic: the mean response to them after "
            "the mimetic history, minus that after the mirrored one.",
            mean_estimate((mimetic.novel - mirrored.novel).mean(axis=1)),
        ),
    ]


def _claims_on_vestiges(answers: Mapping[str, Generalisation]) -> list[Claim]:
    def lean(arm: str) -> Estimate | None:
        if not answers[arm].has_series:
            return None
        return mean_estimate(answers[arm].lean())

    def lean_beyond_control(arm: str) -> Estimate | None:
        if not answers[arm].has_series:
            return None
        return mean_estimate(answers[arm].lean() - answers["modern"].lean())

    return [
        Claim(
            "vestigial-preference",
            "Mimetic networks keep a preference for calls like their ancestors'. Statistic: their lean, which is the "
            "response to calls whose time to half frequency lies on the ancestors' side, minus that on the other side.",
            lean("mimetic"),
            POSITIVE,
            origin="paper",
        ),
        Claim(
            "vestigial-mirrored",
            "Mirrored networks prefer the side away from the true ancestors. Statistic: their lean.",
            lean("mirrored"),
            NEGATIVE,
            origin="paper",
        ),
        Claim(
            "lean-without-history",
            "Do networks prefer one side even with no history? Statistic: the lean of those that met only the modern "
            "call.",
            lean("modern"),
        ),
        Claim(
            "vestigial-beyond-control",
            "The mimetic history itself draws preference toward the ancestors. Statistic: the lean of mimetic "
            "networks, minus the lean with no history.",
            lean_beyond_control("mimetic"),
            POSITIVE,
        ),
        Claim(
            "mirrored-beyond-control",
            "The mirrored history itself draws preference away from the true ancestors. Statistic: the lean of "
            "mirrored networks, minus the lean with no history.",
            lean_beyond_control("mirrored"),
            NEGATIVE,
        ),
        Claim(
            "isolated-beyond-control",
            "Ancestors that differ only in their time to half frequency still draw preference toward them. Statistic: "
            "the lean after such a mimetic history, minus the lean with no history.",
            lean_beyond_control("mimetic-isolated"),
            POSITIVE,
        ),
        Claim(
            "isolated-mirrored",
            "Mirrored networks prefer the other side if ancestors differ only in their time to half frequency. "
            "Statistic: the lean after such a mirrored history.",
            lean("mirrored-isolated"),
            NEGATIVE,
        ),
    ]


def _claims_on_females(tests: Mapping[str, pd.DataFrame]) -> list[Claim]:
    mimetic_fit = None
    modern_fit = None
    mimetic_advantage = None
    if tests:
        fits = {history: resampled_fits(table) for history, table in tests.items()}
        mimetic_fit = _from_resamples(fits["mimetic"])
        modern_fit = _from_resamples(fits["modern"])
        mimetic_advantage = _from_resamples(fits["mimetic"] - fits["mirrored"])
    return [
        Claim(
            "female-responses",
            "Networks with the true history predict real females better. Statistic: R² between the choices of females "
            "and of mimetic networks, minus R² for mirrored networks.",
            mimetic_advantage,
            POSITIVE,
            origin="paper",
        ),
        Claim(
            "female-fit-mimetic",
            "How well do mimetic networks predict real females? Statistic: R² between their choices.",
            mimetic_fit,
        ),
        Claim(
            "female-fit-modern",
            "How well do networks with no history predict real females? Statistic: R² between their choices, for "
            "which the paper found 0.88 over 34 stimuli.",
            modern_fit,
        ),
    ]


def _from_resamples(samples: Float[np.ndarray, " samples"]) -> Estimate:
    """The first sample is the data's own value, and the others give its percentile interval."""
    low, high = np.quantile(samples[1:], [0.025, 0.975])
    return Estimate(float(samples[0]), float(low), float(high))
