"""From what a user asks for to a result folder, and back. Each of its rooms imports only from those after it here.

- `checks` tries a task out, prices its costs and times it.
- `run` evolves an experiment's shards, here or on a cluster.
- `results` reads tables and animals back, and probes them.
- `exporting` writes animals as plain files, for NumPy or R alone.
- `identity` tells whether today's code computes what a folder's did.
- `design` resolves settings, sweeps and task files into an `Experiment`.
- `store` knows the folder and its format.
"""

from .results import (
    Results as Results,
    load as load,
    rescore as rescore,
    score_lesions as score_lesions,
    strongest_stimulus as strongest_stimulus,
)
from .run import Slurm as Slurm, status as status
