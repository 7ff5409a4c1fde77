from collections.abc import Sequence

import jax
import jax.numpy as jnp
import jax.random as jr
import numpy as np
from jaxtyping import Array, Float
from matplotlib.axes import Axes
from matplotlib.image import AxesImage

from evojax_sensory import Illustration, Results
from evojax_sensory.reports import COLOURS, jit_for_one_call, new_figure

from ._task import Tungara

_PAIRS_SHOWN, _RUNS_SHOWN = 3, 100


def draw_sonogram(axes: Axes, sound: Float[np.ndarray, "steps bands"], task: Tungara) -> AxesImage:
    extent = 0, len(sound) * task.seconds_per_step, task.edges_hz[0], task.edges_hz[-1]
    axes.set(xlabel="Time (s)", ylabel="Frequency (Hz)")
    return axes.imshow(
        sound.T, "magma_r", vmin=0, vmax=1, origin="lower", aspect="auto", extent=extent, interpolation="nearest"
    )


def sonograms(task: Tungara) -> Illustration:
    def trials() -> Float[Array, "2 pairs steps bands"]:
        return task.at_moment(jnp.int32(0), jnp.int32(-1)).stimuli(jr.key(0))[:, :_PAIRS_SHOWN]

    sounds = np.asarray(jit_for_one_call(trials)())
    figure = new_figure(height=3.8)
    panels = figure.subplots(*sounds.shape[:2], sharex=True, sharey=True, squeeze=False)
    for name, row, row_panels in zip(("Call", "Matched noise"), sounds, panels, strict=True):
        for sound, panel in zip(row, row_panels, strict=True):
            image = draw_sonogram(panel, sound, task)
            panel.set(title=name)
            panel.label_outer()
    figure.colorbar(image, ax=panels, label="Amplitude (loudest cell ≈ 1)")
    source = "the synthetic call" if task.call is None else "one of the recorded calls"
    source = source if task.history is None else f"the call of the last stage ({task.call_names[-1]})"
    caption = (
        f"Trials as the networks hear them, one column at a time. Above, {source} at a random place in the window. "
        "Below, its matched noise: the same amplitudes at each step, moved to random bands. In both, "
        f"{100 * task.speckle:g} % of the cells are replaced at random."
    ) + " A call and its noise are heard against the same stretch of the background." * (task.background is not None)
    return Illustration("What the networks heard", caption, figure)


def responses(task: Tungara, results: Results, finished: Sequence[int]) -> Illustration:
    runs = results.runs.loc[list(finished[:_RUNS_SHOWN])]
    champions = results.champions(runs["run"]).stacked
    quiet = np.zeros((2, task.steps, task.bands), np.float32)
    to_silence = jax.vmap(lambda champion: task.answer_probe(champion, quiet)["call"])
    silence = np.asarray(jit_for_one_call(to_silence)(champions))
    figure = new_figure()
    axes = figure.subplots()
    calls, noises = runs["call_response"], runs["noise_response"]
    axes.vlines(runs["replicate"], noises, calls, color="0.8", zorder=1)
    axes.scatter(runs["replicate"], calls, color=COLOURS[0], label="Call")
    axes.scatter(runs["replicate"], noises, color=COLOURS[1], marker="s", label="Matched noise")
    axes.scatter(runs["replicate"], silence, color="black", marker="x", s=18, linewidth=0.9, label="Silence")
    axes.set(xlabel="Replicate", ylabel="Response (0 to 1)", ylim=(-0.05, 1.05))
    axes.locator_params(axis="x", integer=True, min_n_ticks=1)
    figure.legend(loc="outside upper right", ncols=3)
    caption = (
        "Each champion's mean response to fresh calls and to their matched noise, which played no part in choosing "
        f"it. In {(calls - noises >= 0.7).sum()} of {len(runs)} runs the call leads by at least 0.7. "
        "Silence is never met in evolution, so a network may answer everything that is not noise."
    )
    return Illustration("Responses to call and noise", caption, figure)


def report_figures(task: Tungara, results: Results, runs: Sequence[int]) -> Sequence[Illustration]:
    return [sonograms(task), responses(task, results, runs)]
