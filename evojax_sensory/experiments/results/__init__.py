"""Reading results back: their tables, and the evolved animals."""

from ._animals import RunNumber as RunNumber
from ._ascent import strongest_stimulus as strongest_stimulus
from ._individuals import Individuals as Individuals
from ._rescoring import rescore as rescore, score_lesions as score_lesions
from ._results import Results as Results, load as load
from ._strongest import Strongest as Strongest
