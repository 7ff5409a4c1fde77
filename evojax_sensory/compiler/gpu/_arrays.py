"""Arrays whose elements are worked out only when they are asked for.

A thread asks only for those of its own individual and trial, so the population's arrays are never taken apart.
"""

from collections.abc import Callable

from ._errors import NotFusable
from ._indices import Index
from ._scalars import Scalar

_MOST_READS = 400_000  # about a second's work


class Budget:
    """Gives up early on a loop whose step is too long to write out."""

    def __init__(self) -> None:
        self.reads = 0

    def count_read(self) -> None:
        self.reads += 1
        if self.reads > _MOST_READS:
            raise NotFusable("one step of one trial is too long to write out")


class LazyArray:
    """`array[index]` is the formula for an element. Every position must lie within the array."""

    def __init__(self, shape: tuple[int, ...], element: Callable[[Index], Scalar], budget: Budget) -> None:
        self.shape = shape
        self._element = element
        self.budget = budget
        self._elements_so_far: dict[Index, Scalar] = {}

    def __getitem__(self, index: Index) -> Scalar:
        self.budget.count_read()
        # An axis of length one is read at 0 wherever it is asked for, which is also how operands broadcast.
        index = tuple(0 if length == 1 else position for position, length in zip(index, self.shape, strict=True))
        if index not in self._elements_so_far:
            self._elements_so_far[index] = self._element(index)
        return self._elements_so_far[index]
