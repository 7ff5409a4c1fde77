"""What every reader of sound gives, and every analysis takes."""

from typing import NamedTuple

import numpy as np
from jaxtyping import Float


class Sound(NamedTuple):
    """One channel, with full scale at ±1."""

    samples: Float[np.ndarray, " samples"]
    rate: int

    @property
    def duration(self) -> float:
        return len(self.samples) / self.rate
