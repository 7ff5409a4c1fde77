"""Evolving an experiment's shards, here or on a cluster."""

from ._runner import Progress, Runner
from ._slurm import ClusterRunner, Slurm
from ._status import Status, status

__all__ = ["ClusterRunner", "Progress", "Runner", "Slurm", "Status", "status"]
