"""Reading results back: their tables, and the evolved animals."""

from ._individuals import Individuals as Individuals
from ._results import Results as Results, load as load
from ._stored_tasks import TaskLike as TaskLike
from ._strongest import Strongest as Strongest, strongest_stimulus as strongest_stimulus
