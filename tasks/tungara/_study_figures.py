"""The figures of the study `tungara-history`. Each takes what it draws by the names of the arms."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from evojax_sensory import Illustration, Results
from evojax_sensory.reports import COLOURS, literal, new_figure, plot_means
from evojax_sensory.senses import FrogCall
from evojax_sensory.senses.tables import CALL_COLUMNS
from evojax_sensory.senses.trees import CallSpace

from ._generalisation import Generalisation
from ._histories import is_ancestor
from ._phonotaxis import resampled_fits
from ._task import Tungara

_STYLES: dict[str, dict[str, Any]] = {
    "mimetic": {"color": COLOURS[0], "label": "Mimetic history", "marker": "o"},
    "mirrored": {"color": COLOURS[1], "label": "Mirrored history", "marker": "s"},
    "modern": {"color": "0.4", "label": "No history", "marker": "^"},
}
_MOST_STAGES = 6
_MOST_NAMES = 20
_INTERVALS = "Means over runs, with 95 % intervals."


def histories(mimetic: Tungara, mirrored: Tungara) -> Illustration:
    stages = np.unique(np.linspace(0, mimetic.stage_count() - 1, _MOST_STAGES).round().astype(int))
    longest = max(mimetic.call_steps.max(), mirrored.call_steps.max())
    figure = new_figure(3.8)
    panels = figure.subplots(2, len(stages), sharex=True, sharey=True)
    for row, title, task in zip(panels, ("Mimetic", "Mirrored"), (mimetic, mirrored), strict=True):
        for panel, stage in zip(row, stages, strict=True):
            task.draw_stimulus(panel, task.sonograms[None, stage, :longest])
            panel.set(ylabel=f"{title}\nFrequency (Hz)")
            panel.set_title(literal(task.call_names[stage].removeprefix("mirrored ")), fontsize=8)
            panel.label_outer()
    figure.colorbar(panels[-1, -1].images[0], ax=panels, label="Amplitude")

    clade = "a synthetic clade" if mimetic.tree is None else mimetic.tree.name
    caption = (
        f"The call of each stage as the networks heard it, from the root of {clade} to the modern species. Above, the "
        "reconstructed ancestors. Below, the same path turned about the modern call. calls.csv has their parameters."
    )
    return Illustration("The two histories", caption, figure)


def call_space(mimetic: Tungara, mirrored: Tungara) -> Illustration:
    calls = mimetic.named_calls()
    species = [name for name in calls if not is_ancestor(name)]
    space = _space_of([calls[name] for name in species])
    # A space of one dimension is drawn with zero for the second.
    places = {name: np.append(space.place(call), 0)[:2] for name, call in calls.items()}
    first_share, second_share = np.append(space.explained, 0)[:2]

    figure = new_figure(3.6)
    axes = figure.subplots()
    for history, task in {"mimetic": mimetic, "mirrored": mirrored}.items():
        x, y = np.transpose([places[name] for name in task.call_names])
        axes.plot(x, y, **_STYLES[history])
    x, y = np.transpose([places[name] for name in species])
    axes.plot(x, y, "k.", label="Species")
    for number, name in enumerate(species[:_MOST_NAMES]):
        lift = -8 if number % 3 == 0 else 4  # so that neighbours' names overlap less often
        axes.annotate(literal(name), tuple(places[name]), xytext=(5, lift), textcoords="offset points", fontsize=8)
    axes.set(xlabel=f"First component ({first_share:.0%} of variance)", ylabel=f"Second ({second_share:.0%})")
    axes.margins(0.12)
    figure.legend(loc="outside upper center", ncols=3)
    caption = "The principal components of the species' standardised call parameters, and the two paths through them."
    return Illustration("The clade's call space", caption, figure)


def _space_of(calls: list[FrogCall]) -> CallSpace:
    """The space of the parameters in which these calls differ."""
    varying = []
    for column in CALL_COLUMNS:
        values = {getattr(call, column.name) for call in calls}
        if len(values) > 1:
            varying.append(column.name)
    return CallSpace.of(calls, varying if varying else ["start_hz"])


def stage_lengths(results: Mapping[str, Results]) -> Illustration:
    figure = new_figure()
    axes = figure.subplots()
    last_stage = results["mimetic"].task().stage_count()
    for history, nudge in {"mimetic": -0.04, "mirrored": 0.04, "modern": 0}.items():
        arm = results[history]
        generations = arm.generations_in_stages().loc[arm.finished]
        first_stage = last_stage - arm.task().stage_count() + 1
        plot_means(axes, first_stage + nudge + np.arange(generations.shape[1]), generations, **_STYLES[history])
    axes.set(xlabel="Stage (the last is the modern call)", ylabel="Generations to the criterion", ylim=(0, None))
    axes.locator_params(axis="x", integer=True)
    figure.legend(loc="outside upper center", ncols=3)
    shortest = results["mimetic"].manifest.schedule["criterion_generations"]
    caption = f"{_INTERVALS} The criterion must hold for {shortest} generations in a row, so no stage is shorter."
    return Illustration("How long each stage took", caption, figure)


def novel_calls(answers: Mapping[str, Generalisation]) -> Illustration:
    figure = new_figure(3.2)
    axes = figure.subplots()
    for history, nudge in {"mimetic": -0.15, "mirrored": 0, "modern": 0.15}.items():
        responses = pd.concat([answers[history].modern, answers[history].novel], axis=1).iloc[:, :_MOST_NAMES]
        plot_means(axes, np.arange(responses.shape[1]) + nudge, responses, linestyle="none", **_STYLES[history])
    species = [literal(name) for name in responses.columns]
    axes.set_xticks(range(len(species)), species, rotation=25, ha="right")
    axes.set(ylabel="Response (0 to 1)", ylim=(0, 1.03))
    figure.legend(loc="outside upper center", ncols=3)
    caption = f"Responses to the modern call, first, and to other species' calls, which no network met. {_INTERVALS}"
    return Illustration("Responses to novel calls", caption, figure)


def preference(answers: Mapping[str, Generalisation]) -> Illustration:
    times_ms = 1000 * answers["modern"].series.columns.to_numpy(float)
    modern_ms = times_ms[len(times_ms) // 2]
    arms_by_title = {
        "Whole ancestors": ("mimetic", "mirrored", "modern"),
        "Ancestors that differ in this time alone": ("mimetic-isolated", "mirrored-isolated", "modern"),
    }
    figure = new_figure(3.2)
    panels = figure.subplots(1, 2, sharey=True)
    for panel, (title, arms) in zip(panels, arms_by_title.items(), strict=True):
        for arm, style in zip(arms, _STYLES.values(), strict=True):
            plot_means(panel, times_ms, answers[arm].series, **style)
        panel.axvspan(modern_ms, times_ms[-1], color="0.93", zorder=0, label="The ancestors' side")
        panel.set(title=title, xlabel="Time to half frequency (ms)", ylabel="Response (0 to 1)", ylim=(0, 1.03))
        panel.label_outer()
    figure.legend(*panels[-1].get_legend_handles_labels(), loc="outside upper center", ncols=4)
    caption = f"One-choice tests with the modern call, changed only in this time, which is {modern_ms:.0f} ms in it."
    return Illustration("Preference along time to half frequency", f"{caption} {_INTERVALS}", figure)


def females_and_networks(tests: Mapping[str, pd.DataFrame]) -> Illustration:
    figure = new_figure(2.9)
    panels = figure.subplots(1, len(tests), sharey=True)
    for panel, (history, table) in zip(panels, tests.items(), strict=True):
        style = _STYLES[history]
        means = table.groupby("test")[["predicted", "observed"]].mean()
        fit = resampled_fits(table)[0]
        panel.plot([0, 1], [0, 1], color="0.8", linewidth=0.8)
        panel.plot(means["predicted"], means["observed"], linestyle="none", markersize=4, **style)
        panel.set(title=f"{style['label']}: R² = {fit:.2f}", xlabel="Networks")
    panels[0].set(ylabel="Share of females")
    caption = "A point for each of your tests. R² has the sign of the correlation. females.csv has every run."
    return Illustration("Females against networks", caption, figure)
