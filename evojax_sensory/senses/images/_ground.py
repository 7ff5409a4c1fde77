"""Whether a mark is drawn on a light ground or a dark one."""

import numpy as np
from jaxtyping import Real


def light_share_of_border(picture: Real[np.ndarray, "height width"], lighter_than: float = 0.5) -> float:
    """The share of a picture's outermost pixels that are light. It is near 1 for a drawing on paper."""
    top_and_bottom = picture[[0, -1]]
    sides = picture[:, [0, -1]]
    border = np.concatenate([top_and_bottom.ravel(), sides.ravel()])
    return float(np.mean(border > lighter_than))
