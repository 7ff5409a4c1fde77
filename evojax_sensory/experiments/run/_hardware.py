"""What shards are sized for: this machine, or a job that has yet to start."""

import math
from typing import NamedTuple, Self

from ...engine import all_devices, usable_memory

UNKNOWN = math.inf
"""Memory that only the job will know. Nothing is refused for the want of it."""


class Hardware(NamedTuple):
    devices: int
    platform: str
    most_runs: int | None = None  # in a shard, if the user has chosen
    host_bytes: float = UNKNOWN
    card_bytes: float = UNKNOWN  # of each accelerator

    @property
    def is_cpu(self) -> bool:
        return self.platform == "cpu"

    @classmethod
    def here(cls) -> Self:
        devices = all_devices()
        statistics = [device.memory_stats() for device in devices]  # a CPU has none
        limits = [entry.get("bytes_limit", UNKNOWN) for entry in statistics if entry is not None]
        card_bytes = min(limits, default=UNKNOWN)
        return cls(len(devices), devices[0].platform, host_bytes=usable_memory(), card_bytes=card_bytes)
