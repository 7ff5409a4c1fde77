"""The figures in the report of a run."""

from collections.abc import Sequence

import jax
import jax.numpy as jnp
import jax.random as jr
import numpy as np
from jaxtyping import Array, Float

from evojax_sensory import Illustration, Results
from evojax_sensory.networks import Elman
from evojax_sensory.reports import COLOURS, jit_for_one_call, new_figure

from ._task import Tungara

CLEAR_LEAD = 0.7
"""A network recognises the call if it answers it this much more than its noise."""

_PAIRS_SHOWN = 3
_RUNS_SHOWN = 100


def report_figures(task: Tungara, results: Results, runs: Sequence[int]) -> Sequence[Illustration]:
    return [_trials(task), _responses(task, results, runs[:_RUNS_SHOWN])]


def _trials(task: Tungara) -> Illustration:
    def trials_of_last_stage() -> Float[Array, "2 pairs steps bands"]:
        last_stage = task.at_moment(jnp.int32(0), jnp.int32(-1))
        return last_stage.stimuli(jr.key(0))[:, :_PAIRS_SHOWN]

    trials = np.asarray(jit_for_one_call(trials_of_last_stage)())
    figure = new_figure(height=3.8)
    panels = figure.subplots(*trials.shape[:2], sharex=True, sharey=True, squeeze=False)
    for title, sounds, row in zip(("Call", "Matched noise"), trials, panels, strict=True):
        for sound, panel in zip(sounds, row, strict=True):
            task.draw_stimulus(panel, sound[None])
            panel.set(title=title)
            panel.label_outer()
    figure.colorbar(panels[-1, -1].images[0], ax=panels, label="Amplitude (loudest cell ≈ 1)")

    caption = (
        f"Trials as the networks hear them, one column at a time. Above, {_call_in_words(task)} at a random place in "
        "the window. Below, its matched noise: the same amplitudes at each step, moved to random bands. In both, "
        f"{100 * task.speckle:g} % of the cells are replaced at random."
    )
    if task.background is not None:
        caption += " A call and its noise are heard against the same stretch of the background."
    return Illustration("What the networks heard", caption, figure)


def _call_in_words(task: Tungara) -> str:
    if task.history is not None:
        return f"the call of the last stage ({task.call_names[-1]})"
    if task.call is not None:
        return "one of the recorded calls"
    return "the synthetic call"


def _responses(task: Tungara, results: Results, runs: Sequence[int]) -> Illustration:
    def response_to_silence(champion: Elman) -> Float[Array, ""]:
        silence = np.zeros((2, task.steps, task.bands), np.float32)  # one trial begins early, and one does not
        return task.answer_probe(champion, silence)["call"]

    champions = results.champions(runs).stacked
    to_silence = np.asarray(jit_for_one_call(jax.vmap(response_to_silence))(champions))
    rows = results.runs.loc[list(runs)]
    replicates = rows["replicate"]
    to_calls = rows["call_response"]
    to_noises = rows["noise_response"]

    figure = new_figure()
    axes = figure.subplots()
    axes.vlines(replicates, to_noises, to_calls, color="0.8", zorder=1)
    axes.scatter(replicates, to_calls, color=COLOURS[0], label="Call")
    axes.scatter(replicates, to_noises, color=COLOURS[1], marker="s", label="Matched noise")
    axes.scatter(replicates, to_silence, color="black", marker="x", s=18, linewidth=0.9, label="Silence")
    axes.set(xlabel="Replicate", ylabel="Response (0 to 1)", ylim=(-0.05, 1.05))
    axes.locator_params(axis="x", integer=True, min_n_ticks=1)
    figure.legend(loc="outside upper right", ncols=3)

    recognising = (to_calls - to_noises >= CLEAR_LEAD).sum()
    caption = (
        "Each champion's mean response to fresh calls and to their matched noise, which played no part in choosing "
        f"it. In {recognising} of {len(runs)} runs the call leads by at least {CLEAR_LEAD}. "
        "Silence is never met in evolution, so a network may answer everything that is not noise."
    )
    return Illustration("Responses to call and noise", caption, figure)
