"""The examples that a map learns: touches on the synthetic hand, or the rows of a user's table."""

from typing import Any

import numpy as np
from jaxtyping import Float

from evojax_sensory import InputError
from evojax_sensory.errors import listed
from evojax_sensory.senses import Examples, read_examples, read_once

from . import _skin as skin

_TOUCHES, _RIVALS, _MOST_LABELS = 2700, 2, 2000
_read_examples = read_once(read_examples)


def region_use(task: Any) -> Float[np.ndarray, " regions"]:
    return np.outer(task.use, [1, 1, task.tip_use]).ravel()


def skin_inputs(task: Any) -> dict[str, Any]:
    if task.label or task.value or task.group or task.features:
        raise InputError("label, value, group and features name columns of a table. Give one as inputs.")
    if min(task.use) <= 0 or min(task.worth) < 0 or max(task.worth) == 0:
        raise InputError(
            f"Every finger needs a use above 0, and some a worth above 0, not {task.use} and {task.worth}."
        )
    finger, along = skin.touches(region_use(task), _TOUCHES)
    spots = skin.stretch_of(finger, along, skin.SPOTS)
    examples = Examples.of(skin.felt(finger, along), [f"{spot:02}" for spot in spots])
    if len(examples.names) < len(skin.FINGERS) * skin.SPOTS:
        raise InputError("With this use and tip_use, some spots are never touched. Make them less uneven.")
    place = np.arange(len(examples.names))
    beside = np.stack(
        [np.where(place % skin.SPOTS == end, place - way, place + way) for end, way in ((0, -1), (skin.SPOTS - 1, 1))],
        1,
    )
    return _derived(task, examples, np.take(task.worth, finger), usual_noise=0.5) | {
        "rivals": beside,
        "regions": np.repeat(np.eye(len(skin.REGIONS), dtype=np.float32), skin.PATCHES // len(skin.SEGMENTS), axis=0),
        "region_names": skin.REGIONS,
        "feature_units": ("",),
        "scaling": np.zeros((2, 0)),
        "account": "Touches on a synthetic hand, each to be told from one on the next of a finger's 9 spots.",
    }


def table_inputs(task: Any) -> dict[str, Any]:
    table = _read_examples(task.inputs, task.label, task.value, task.group, task.features, task.label_case)
    examples, width, count = table.examples, len(table.features), len(table.examples.names)
    if "label" in table.roles and not 2 <= count <= min(_MOST_LABELS, len(examples.labels) // 2):
        raise InputError(
            f"In {task.inputs}, {table.roles['label']} has {count} labels for {len(examples.labels)} rows. There "
            f"must be 2 to {_MOST_LABELS:,}, with two rows each on average. Set label to another column, or to absent."
        )
    units, kind = (
        (examples.groups, "groups") if examples.groups else (np.bincount(examples.labels).max(), "rows of a label")
    )
    if task.held_out and min(task.held_out, 1 - task.held_out) * units < 0.999:
        raise InputError(f"{task.inputs} has {units} {kind}, too few for held_out={task.held_out:.3g}. Try 0.5, or 0.")
    means = (
        np.add.reduceat(examples.vectors, np.searchsorted(examples.labels, range(count)))
        / np.bincount(examples.labels)[:, None]
    )
    apart = np.square(means).sum(1) - 2 * means @ means.T + np.diag(np.full(count, np.inf))
    roles = "".join(f" The {role} is {column}." for role, column in table.roles.items())
    return _derived(task, examples._replace(vectors=examples.vectors / width**0.5), table.values, usual_noise=0.1) | {
        "rivals": np.argsort(apart, axis=1, kind="stable")[:, : max(1, min(_RIVALS, count - 1))],
        "regions": np.eye(width, dtype=np.float32),
        "region_names": table.features,
        "feature_units": table.units,
        "scaling": np.array([table.means, table.deviations * width**0.5]),
        "account": f"{len(examples.labels):,} rows of {listed(table.features)}.{roles}",
    }


def _derived(
    task: Any, examples: Examples, values: Float[np.ndarray, " examples"], usual_noise: float
) -> dict[str, Any]:
    return {
        "vectors": examples.vectors,
        "labels": examples.labels,
        "label_names": examples.names,
        "turns": examples.turns,
        "values": np.float32(values / values.mean()),
        "noise_sd": (usual_noise if task.noise is None else task.noise) * float(examples.vectors.std(0).mean()),
    }
