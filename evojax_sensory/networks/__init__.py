"""Networks, each written for one individual and one stimulus.

There are three families: layered networks (`FeedForward`, `Elman`, `Recurrent`), networks whose wiring evolves
(`CTRNN`, `ModCTRNN`), and maps that organise themselves within a lifetime (`Kohonen`, `Hebbian`). Their parts have
names, which `units_of` and `links_of` list, and which `record`, `tuning_curves`, `lesion`, `clamp` and `edit` use.
"""

from ._base import AbstractNetwork as AbstractNetwork, Response as Response
from ._circuit import Circuit as Circuit, CircuitState as CircuitState
from ._closed_loop import Brain as Brain, Life as Life, Moment as Moment, closed_loop as closed_loop
from ._continuous import AbstractContinuous as AbstractContinuous, Rewired as Rewired
from ._ctrnn import CTRNN as CTRNN, AbstractWired as AbstractWired, ModCTRNN as ModCTRNN
from ._elman import Elman as Elman, ElmanState as ElmanState
from ._feed_forward import FeedForward as FeedForward
from ._hebbian import Hebbian as Hebbian
from ._inspectable import AbstractInspectable as AbstractInspectable, Unit as Unit
from ._junction import Junction as Junction, Source as Source
from ._kohonen import Kohonen as Kohonen
from ._learning import learn_online as learn_online
from ._links import Link as Link
from ._map_genes import MapGenes as MapGenes
from ._map_quality import (
    label_information as label_information,
    magnification_exponent as magnification_exponent,
    patches as patches,
    quantisation_error as quantisation_error,
    topographic_error as topographic_error,
)
from ._maps import AbstractMap as AbstractMap
from ._plan import Plan as Plan
from ._recording import record as record, tuning_curves as tuning_curves
from ._recurrent import Recurrent as Recurrent
from ._schedule import LearningSchedule as LearningSchedule
from ._surgery import (
    clamp as clamp,
    edit as edit,
    lesion as lesion,
    links_of as links_of,
    network_in as network_in,
    units_of as units_of,
)
from ._vectors import first_smallest as first_smallest, on_sphere as on_sphere
