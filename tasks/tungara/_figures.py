"""The figures in the report of a run."""

from collections.abc import Sequence
from typing import Any

import jax.numpy as jnp
import jax.random as jr
import numpy as np
import pandas as pd
from jaxtyping import Array, Float

from evojax_sensory import Illustration, Results
from evojax_sensory.reports import COLOURS, jit_for_one_call, new_figure

from ._responses import responses_of_cell
from ._task import Tungara

CLEAR_LEAD = 0.7
"""A network recognises the call if it answers it this much more than its noise."""

_ANSWERED = 0.7  # a sound is answered if the response is above this,
_IGNORED = 0.3  # and ignored if it is below this
_TRIALS_SHOWN = 3  # of each kind
_RUNS_SHOWN = 100
_TITLES = {"call": "Call", "noise": "Matched noise", "reject": "Call to reject"}
_SOUNDS = {
    "training_call": "Training\ncalls",
    "held_out_call": "Held-out\ncalls",
    "training_reject": "Training calls\nto reject",
    "held_out_reject": "Held-out calls\nto reject",
    "noise": "Matched\nnoise",
    "silence": "Silence",
}
_TO_ANSWER = "training_call", "held_out_call"


def report_figures(task: Tungara, results: Results, runs: Sequence[int]) -> Sequence[Illustration]:
    return [_trials(task), _responses(task, results, runs)]


def _trials(task: Tungara) -> Illustration:
    def trials_of_last_stage() -> Float[Array, "trials steps bands"]:
        last_stage = task.at_moment(jnp.int32(0), jnp.int32(-1))
        return last_stage.stimuli(jr.key(0))

    by_kind = task.by_kind(np.asarray(jit_for_one_call(trials_of_last_stage)()))
    shown = {title: by_kind[kind] for kind, title in _TITLES.items() if kind in by_kind}
    columns = min(_TRIALS_SHOWN, *(len(sounds) for sounds in shown.values()))
    figure = new_figure(height=0.6 + 1.6 * len(shown))
    panels = figure.subplots(len(shown), columns, sharex=True, sharey=True, squeeze=False)
    for (title, sounds), row in zip(shown.items(), panels, strict=True):
        for sound, panel in zip(sounds[:columns], row, strict=True):
            task.draw_stimulus(panel, sound[None])
            panel.set(title=title)
            panel.label_outer()
    figure.colorbar(panels[-1, -1].images[0], ax=panels, label="Amplitude (loudest cell ≈ 1)")

    sentences = [
        f"Trials as the networks hear them, one column at a time. At the top, {_call_in_words(task)} at a random place "
        "in the window. Below it, its matched noise: the same amplitudes at each step, moved to random bands."
    ]
    if task.reject is not None:
        sentences.append("At the bottom, one of the calls to reject.")
    if task.silence:
        sentences.append("Silent trials are not shown.")
    sentences.append(f"In every trial, {100 * task.speckle:g} % of the cells are replaced at random.")
    if task.background is not None:
        sentences.append("A call and its noise are heard against the same stretch of the background.")
    return Illustration("What the networks heard", " ".join(sentences), figure)


def _call_in_words(task: Tungara) -> str:
    if task.history is not None:
        return f"the call of the last stage ({task.call_names[-1]})"
    if task.call is not None:
        return "one of the recorded calls"
    return "the synthetic call"


def _responses(task: Tungara, results: Results, runs: Sequence[int]) -> Illustration:
    table = responses_of_cell(task, results, runs).dropna(axis="columns", how="all")
    shown = table.iloc[:_RUNS_SHOWN]
    nudges = np.linspace(-0.25, 0.25, len(shown) + 2)[1:-1]  # so that like responses do not hide each other

    figure = new_figure()
    axes = figure.subplots()
    for place, sound in enumerate(table.columns):
        axes.scatter(place + nudges, shown[sound], s=16, **_style_of(sound))
    for level in (_IGNORED, _ANSWERED):
        axes.axhline(level, color="0.8", linewidth=0.8, linestyle="--", zorder=0)
    labels = [f"{_SOUNDS[sound]}\nmean {table[sound].mean():.2f}{_caveat(sound, table)}" for sound in table.columns]
    axes.set_xticks(range(len(labels)), labels)
    axes.set(xlim=(-0.5, len(labels) - 0.5), ylabel="Response (0 to 1)", ylim=(-0.05, 1.05))

    sentences = [_outcome(table), *_limits(task)]
    which = "each champion" if len(shown) == len(table) else f"each of the first {len(shown)} champions"
    sentences.append(f"A point is the mean response of {which}, in the same order in every group.")
    return Illustration("Responses to call and noise", " ".join(sentences), figure)


def _style_of(sound: str) -> dict[str, Any]:
    """Sounds to answer have one colour and sounds to ignore another. Held-out calls are hollow."""
    colour = COLOURS[0] if sound in _TO_ANSWER else COLOURS[1]
    return {"edgecolor": colour, "facecolor": "none" if sound.startswith("held_out") else colour}


def _caveat(sound: str, table: pd.DataFrame) -> str:
    held_out = sound.replace("training", "held_out")
    return "" if held_out in table else "\n(none held out)"


def _outcome(table: pd.DataFrame) -> str:
    """How many champions pass. Each kind of call is judged by those that were held out, if any were."""
    call = "held_out_call"
    call_in_words = "held-out calls"
    if call not in table:
        call = "training_call"
        call_in_words = "training calls (none was held out)"

    foils = ["noise", "silence"]
    foils_in_words = "noise and silence"
    if "held_out_reject" in table:
        foils.append("held_out_reject")
        foils_in_words = f"the held-out calls to reject, {foils_in_words}"
    elif "training_reject" in table:
        foils.append("training_reject")
        foils_in_words = f"the training calls to reject (none was held out), {foils_in_words}"

    passes = (table[call] > _ANSWERED) & (table[foils].max(axis=1) < _IGNORED)
    return (
        f"{passes.sum()} of {len(table)} champions answer the {call_in_words} above {_ANSWERED}, and "
        f"{foils_in_words} below {_IGNORED}."
    )


def _limits(task: Tungara) -> list[str]:
    """What a reader must know before taking the responses for recognition of a species."""
    held_out = task.held_out_calls(to_reject=False)
    sentences = ["Training calls are those that the networks evolved with."]
    if not held_out:
        sentences.append("Responses to them do not show whether other calls of the species would be recognised.")
    if any(call.shares_recording for call in held_out + task.held_out_calls(to_reject=True)):
        sentences.append(
            "Some held-out calls come from the same recording as training calls, and so may be the same animal's."
        )
    if not task.silence:
        sentences.append("Silence was never met in evolution, so a network may answer everything that is not noise.")
    return sentences
