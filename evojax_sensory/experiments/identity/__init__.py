"""An experiment is what it computes. This tells whether today's code computes what a folder's runs were made with.

`_examiner` holds the test, which `Admission` applies before resuming, and `Recognition` before stored animals are used.
"""

from ._admission import Admission as Admission
from ._describing import manifest_of as manifest_of
from ._genomes import genomes_of as genomes_of
from ._parts import life_only as life_only
from ._recognition import Recognition as Recognition
from ._tracing import arguments_of as arguments_of, trace_or_settle as trace_or_settle
