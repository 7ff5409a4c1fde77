"""A claim, and how its verdict follows from its interval."""

import dataclasses
import math
from typing import Literal

from ..errors import InputError
from ..reports import Estimate

Verdict = Literal["reproduced", "not reproduced", "inconclusive", "measured", "needs data"]


@dataclasses.dataclass(frozen=True, kw_only=True)
class Expected:
    """Where a claim says that a value lies. Give both ends for a test of equivalence.

    Example:
        >>> print(Expected(above=-0.1, below=0.1))
        above -0.1 and below 0.1
    """

    above: float = -math.inf
    below: float = math.inf

    def __post_init__(self) -> None:
        is_in_order = self.above < self.below
        has_an_end = math.isfinite(self.above) or math.isfinite(self.below)
        if not (is_in_order and has_an_end):
            raise InputError("Expected needs `above`, `below` or both, with above the smaller.")

    def __str__(self) -> str:
        ends = {"above": self.above, "below": self.below}
        return " and ".join(f"{side} {value:g}" for side, value in ends.items() if math.isfinite(value))


POSITIVE = Expected(above=0)
NEGATIVE = Expected(below=0)


@dataclasses.dataclass(frozen=True)
class Claim:
    """One row of findings.csv.

    Attributes:
        name: a short name, such as "costs-prune".
        statement: what is measured and what is claimed of it, in a sentence.
        estimate: the value with its interval, or None if the user has not given the data that it needs.
        expected: None if nothing was predicted.
        origin: whether this is a paper's result, or our own test of something that it suggests.

    Example:
        >>> Claim("helps", "Selection raises fitness.", Estimate(0.3, 0.1, 0.5), POSITIVE).verdict
        'reproduced'
    """

    name: str
    statement: str
    estimate: Estimate | None
    expected: Expected | None = None
    origin: Literal["paper", "ours"] = "ours"

    @property
    def expectation(self) -> str:
        """What was predicted, in words; empty if nothing was."""
        return "" if self.expected is None else str(self.expected)

    @property
    def verdict(self) -> Verdict:
        """Whether all of the interval is as expected, none of it, or only a part."""
        if self.estimate is None:
            return "needs data"
        if self.expected is None:
            return "measured"
        if self.expected.above < self.estimate.low and self.estimate.high < self.expected.below:
            return "reproduced"
        if self.estimate.high <= self.expected.above or self.estimate.low >= self.expected.below:
            return "not reproduced"
        return "inconclusive"
