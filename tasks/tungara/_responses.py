"""How champions answer the calls that they evolved with, those that were held out, noise and silence."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import jax
import numpy as np
import pandas as pd
from jaxtyping import Float, Int

from evojax_sensory import InputError, jit_for_one_call

from ._ear import at_every_place
from ._task import Tungara

if TYPE_CHECKING:
    from evojax_sensory import Results

_SOUNDS = "training_call", "held_out_call", "training_reject", "held_out_reject", "noise", "silence"

_Sonogram = Float[np.ndarray, "_length _bands"]


def responses(results: "Results") -> pd.DataFrame:
    """A row for each finished run, with its replicate, its swept settings and its champion's mean responses.

    The columns are `to_training_call`, `to_held_out_call`, `to_training_reject`, `to_held_out_reject`, `to_noise` and
    `to_silence`. They are NaN where a run had no such sound. Recorded calls are played as `Results.probe` plays them.
    """
    results = results.as_stored()
    if not results.finished:
        raise InputError(f"{results.folder} has no finished run yet.")
    tables = []
    for runs in results.manifest.runs_by_cell(results.finished).values():
        task = results.task(runs[0], for_probing=True)
        if not isinstance(task, Tungara):
            raise InputError(f"These responses need the results of tungara, and not of {type(task).__name__}.")
        tables.append(responses_of_cell(task, results, runs))
    design = results.runs.loc[results.finished, :"generations"].drop(columns="generations")
    return design.join(pd.concat(tables).add_prefix("to_")).reset_index(drop=True)


def responses_of_cell(task: Tungara, results: "Results", runs: Sequence[int]) -> pd.DataFrame:
    """A row for each of these runs, which evolved with this task, and a column for each kind of sound."""
    judged = results.runs.loc[list(runs)]
    table = pd.DataFrame({"training_call": judged["call_response"], "noise": judged["noise_response"]})

    champions = results.champions(runs).stacked
    answer = jit_for_one_call(jax.vmap(lambda champion, probe: task.answer_probe(champion, probe)["call"], (0, None)))
    for sound, sonograms in _sounds_to_play(task).items():
        answers = [answer(champions, at_every_place(sonogram, task.steps)) for sonogram in sonograms]
        if answers:
            table[sound] = np.mean(answers, axis=0, dtype=float)
    return table.reindex(columns=list(_SOUNDS))


def _sounds_to_play(task: Tungara) -> dict[str, list[_Sonogram]]:
    """A synthetic call is not among them: runs.csv has the response to that of the stage which a run reached."""
    sounds = {"silence": [np.zeros((task.steps, task.bands), np.float32)]}
    if task.call is not None:
        sounds["training_call"] = _trimmed(task.sonograms, task.call_steps)
    if task.reject is not None:
        sounds["training_reject"] = _trimmed(task.reject_sonograms, task.reject_steps)
    sounds["held_out_call"] = [call.sonogram for call in task.held_out_calls(to_reject=False)]
    sounds["held_out_reject"] = [call.sonogram for call in task.held_out_calls(to_reject=True)]
    return sounds


def _trimmed(windows: Float[np.ndarray, "calls steps bands"], lengths: Int[np.ndarray, " calls"]) -> list[_Sonogram]:
    return [window[:length] for window, length in zip(windows, lengths, strict=True)]
