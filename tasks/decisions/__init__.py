"""Problems whose best possible brain is known exactly (Worden)."""

from ._bayes import bayes_factor as bayes_factor
from ._bit_matching import BitMatching as BitMatching
from ._burrow import Burrow as Burrow
from ._conditioning import Conditioning as Conditioning
from ._foraging import Foraging as Foraging
from ._tracking import DeadReckoning as DeadReckoning, Interception as Interception, Landmarks as Landmarks
