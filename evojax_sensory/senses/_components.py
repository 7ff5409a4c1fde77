"""Long vectors as short ones."""

from typing import NamedTuple, Self

import numpy as np
import scipy  # whose slow parts load only when used
from jaxtyping import Float


class Components(NamedTuple):
    """Principal components. Calling gives a vector's scores on them."""

    mean: Float[np.ndarray, " features"]
    axes: Float[np.ndarray, "features components"]

    @classmethod
    def of(cls, vectors: Float[np.ndarray, "examples features"], count: int) -> Self:
        """The first `count`, or all that there are. Each axis has its largest element positive."""
        mean = vectors.mean(0, dtype=float)
        size = vectors.shape[1]
        kept = max(1, min(count, size, len(vectors) - 1))
        scatter = (vectors - mean).T @ (vectors - mean)
        _, weakest_first = scipy.linalg.eigh(scatter, subset_by_index=(size - kept, size - 1))
        axes = weakest_first[:, ::-1]
        return cls(mean, axes * np.sign(axes[np.abs(axes).argmax(0), range(kept)]))

    def __call__(self, vectors: Float[np.ndarray, "*examples features"]) -> Float[np.ndarray, "*examples components"]:
        return np.asarray((vectors - self.mean) @ self.axes)
