"""The call and the ear that each run ended with."""

from typing import NamedTuple

import jax
import numpy as np
import pandas as pd
from jaxtyping import Array, ArrayLike, Float

from ._animals import Ear
from ._task import MatchedFilter


class Pairs(NamedTuple):
    """A call and an ear for each run: the champions, or the fixed one of a side that did not evolve."""

    call_hz: Float[ArrayLike, " runs"]
    best_hz: Float[ArrayLike, " runs"]
    bandwidth_hz: Float[ArrayLike, " runs"]

    @classmethod
    def of(cls, task: MatchedFilter, runs: pd.DataFrame) -> "Pairs":
        call_hz = runs["caller.call_hz" if task.evolving == "both" else "call_hz"].to_numpy()
        if task.evolving == "calls":
            return cls(call_hz, np.full(len(runs), task.ear_hz), np.full(len(runs), task.ear_bandwidth_hz))
        return cls(call_hz, runs["best_hz"].to_numpy(), runs["bandwidth_hz"].to_numpy())

    def call_spectra(self, task: MatchedFilter) -> Float[Array, "runs bins"]:
        return jax.vmap(task.call_spectrum)(self.call_hz)

    def sensitivities(self, task: MatchedFilter) -> Float[Array, "runs bins"]:
        ears = jax.vmap(Ear.tuned)(self.best_hz, self.bandwidth_hz)
        return jax.vmap(lambda ear: ear(task.hertz))(ears)  # type: ignore[no-any-return]
