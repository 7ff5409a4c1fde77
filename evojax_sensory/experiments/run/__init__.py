"""Evolving an experiment's shards, here or on a cluster."""

from ._runner import Progress as Progress, Runner as Runner
from ._slurm import ClusterRunner as ClusterRunner, Slurm as Slurm
from ._status import Status as Status, status as status
