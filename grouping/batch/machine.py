"""The cores and memory that this process may use, also in a container or under Slurm."""

import math
import os
from pathlib import Path

_CGROUPS = Path("/sys/fs/cgroup")


def usable_cores() -> int:
    has_affinity = hasattr(os, "sched_getaffinity")
    cores = len(os.sched_getaffinity(0)) if has_affinity else os.cpu_count() or 1
    quotas = [math.ceil(quota / period) for quota, period in _limits("cpu.max")]
    return min([cores, *quotas])


def free_memory() -> int:
    """In bytes."""
    import psutil  # here, since a run on one image does not need it

    return min([psutil.virtual_memory().available, *(limit for (limit,) in _limits("memory.max"))])


def _limits(name: str) -> list[list[int]]:
    """The numbers in the file `name` of this process's control group and of those above it."""
    membership = Path("/proc/self/cgroup")
    if not membership.exists():
        return []
    own = Path(membership.read_text().splitlines()[-1].split(":", 2)[2].lstrip("/"))
    files = [_CGROUPS / group / name for group in (own, *own.parents)]
    words = [file.read_text().split() for file in files if file.exists()]
    return [list(map(int, numbers)) for numbers in words if numbers[0] != "max"]
