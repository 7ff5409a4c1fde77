"""Reading results back: their tables, and the evolved animals."""

from ._individuals import Individuals
from ._results import Results, load
from ._stored_tasks import TaskLike
from ._strongest import Strongest, strongest_stimulus

__all__ = ["Individuals", "Results", "Strongest", "TaskLike", "load", "strongest_stimulus"]
