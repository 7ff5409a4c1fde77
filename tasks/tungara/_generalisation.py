"""How the champions of a history answer calls that they never met."""

from typing import NamedTuple

import numpy as np
import pandas as pd
import scipy  # whose slow parts load only when used

from evojax_sensory import Results
from evojax_sensory.senses import FrogCall
from evojax_sensory.studies import once_for_results

from ._histories import half_frequency_share, is_ancestor, with_half_frequency_share
from ._task import Tungara

_OFFSETS = np.linspace(-1.5, 1.5, 13)  # of the series from the modern call, where the furthest ancestor lies at +1
_LEAST_OFFSET = 1e-6  # ancestors that all lie closer than this have no side
_MOST_NOVEL_CALLS = 200


class Generalisation(NamedTuple):
    """Responses, with a row for each run. The row is NaN for a run that did not complete its history.

    Attributes:
        modern: to the modern call.
        novel: to the calls of the other species, by their names.
        series: to the modern call with other times to half frequency, by those times. The ancestors' side is last.
            It has no columns if the ancestors do not differ in that time.
    """

    modern: "pd.Series[float]"
    novel: pd.DataFrame
    series: pd.DataFrame

    @property
    def has_series(self) -> bool:
        return not self.series.columns.empty

    def lean(self) -> "pd.Series[float]":
        """The mean response on the ancestors' side of the series, minus that on the other side."""
        ancestral_side = self.series.loc[:, _OFFSETS > 0]
        other_side = self.series.loc[:, _OFFSETS < 0]
        return ancestral_side.mean(axis=1) - other_side.mean(axis=1)

    def table(self) -> pd.DataFrame:
        """All responses, with a row for each run and stimulus."""
        series = self.series.rename(columns=lambda seconds: f"half frequency at {seconds:.4f} s")
        wide = pd.concat([self.modern, self.novel, series], axis=1).rename_axis(index="run", columns="stimulus")
        return wide.melt(value_name="response", ignore_index=False).reset_index()


@once_for_results
def generalisation(results: Results) -> Generalisation:
    task: Tungara = results.task()
    calls = task.named_calls()
    species = [name for name in calls if not is_ancestor(name)][: 1 + _MOST_NOVEL_CALLS]  # the modern one is first
    ancestors = [call for name, call in calls.items() if name.startswith("ancestor ")]
    series = _half_frequency_series(task.modern_call(), ancestors)

    responses = _responses(results, [calls[name] for name in species] + series)
    to_species = responses.iloc[:, : len(species)].set_axis(species, axis=1)
    to_series = responses.iloc[:, len(species) :].set_axis([call.half_frequency_s for call in series], axis=1)
    return Generalisation(modern=to_species.iloc[:, 0], novel=to_species.iloc[:, 1:], series=to_series)


def _responses(results: Results, calls: list[FrogCall]) -> pd.DataFrame:
    """A row for each run, and a column for each call."""
    task: Tungara = results.task()
    answers = results.play({str(number): task.hear(call) for number, call in enumerate(calls)})
    responses = answers.astype({"stimulus": int}).pivot(index="run", columns="stimulus", values="response")
    last_stage = task.stage_count() - 1
    completed = results.generations_to_criterion(last_stage).notna()
    return responses.reindex(completed.index).where(completed, axis=0)


def _half_frequency_series(modern: FrogCall, ancestors: list[FrogCall]) -> list[FrogCall]:
    """Calls at equal steps to either side of the modern one, on the logit scale on which histories are mirrored."""
    modern_logit = scipy.special.logit(half_frequency_share(modern))
    ancestors_logits = scipy.special.logit([half_frequency_share(call) for call in ancestors])
    furthest = max(ancestors_logits - modern_logit, key=abs)
    if abs(furthest) <= _LEAST_OFFSET:
        return []
    shares = scipy.special.expit(modern_logit + _OFFSETS * furthest)
    return [with_half_frequency_share(modern, float(share)) for share in shares]
