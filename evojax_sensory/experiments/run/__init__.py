"""Evolving an experiment's shards, here or on a cluster."""

from ._cluster_runner import ClusterRunner as ClusterRunner
from ._runner import Progress as Progress, Runner as Runner
from ._slurm import Slurm as Slurm
from ._status import Status as Status, status as status
