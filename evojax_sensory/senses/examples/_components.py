"""Principal components, which turn long vectors into short ones."""

from typing import NamedTuple, Self

import numpy as np
import scipy  # whose slow parts load only when used
from jaxtyping import Float, Real


class PrincipalAxes(NamedTuple):
    """Axes of unit length, the strongest first, and the sum of the squared scores on each."""

    axes: Float[np.ndarray, "features components"]
    sums_of_squares: Float[np.ndarray, " components"]


def principal_axes(vectors: Real[np.ndarray, "examples features"], count: int) -> PrincipalAxes:
    """The first `count` eigenvectors of the vectors' scatter about their mean.

    The sign of an eigenvector is arbitrary, so each is given the one that makes its largest element positive.
    """
    mean = vectors.mean(0, dtype=float)
    scatter = (vectors - mean).T @ (vectors - mean)
    features = len(scatter)
    eigenvalues, eigenvectors = scipy.linalg.eigh(scatter, subset_by_index=(features - count, features - 1))
    axes = eigenvectors[:, ::-1]
    largest_elements = axes[np.abs(axes).argmax(0), range(count)]
    return PrincipalAxes(axes * np.sign(largest_elements), np.maximum(eigenvalues[::-1], 0))


class Components(NamedTuple):
    """The principal components of some vectors. Calling gives a vector's scores on them.

    Example:
        >>> on_a_line = np.array([[0.0, 0.0], [3.0, 4.0], [6.0, 8.0]])
        >>> Components.of(on_a_line, 1)(np.array([6.0, 8.0])).round(6)
        array([5.])
    """

    mean: Float[np.ndarray, " features"]
    axes: Float[np.ndarray, "features components"]

    @classmethod
    def of(cls, vectors: Real[np.ndarray, "examples features"], count: int) -> Self:
        """The first `count` components, or as many as the vectors can span."""
        examples, features = vectors.shape
        kept = max(1, min(count, features, examples - 1))
        return cls(vectors.mean(0, dtype=float), principal_axes(vectors, kept).axes)

    def __call__(self, vectors: Real[np.ndarray, "*examples features"]) -> Float[np.ndarray, "*examples components"]:
        return np.asarray((vectors - self.mean) @ self.axes)
