"""Limits the number of worker processes to what fits in the available memory."""

import os
import sys
from contextlib import suppress
from math import inf
from pathlib import Path

# A worker's memory, as a multiple of this process's so far. Its first task may be unfinished.
WORKER_MEMORY_FACTOR = 2
KIBIBYTE = 1024
# Under cgroups v2 and v1: a container's memory limit, its statistics, and the one that counts
# memory in use. The total usage would include the page cache, which the kernel can reclaim.
CGROUP_FILES = [
    ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory.stat", "anon"),
    ("/sys/fs/cgroup/memory/memory.limit_in_bytes", "/sys/fs/cgroup/memory/memory.stat", "rss"),
]


def count_affordable_workers(max_count: int) -> int:
    """Return how many workers fit in memory, up to `max_count`."""
    if sys.platform == "win32":
        # Windows does not overcommit: a worker gets MemoryError, and its task is run again.
        return max_count
    worker_memory = WORKER_MEMORY_FACTOR * measure_peak_memory()
    return int(min(max_count, measure_available_memory() / worker_memory))


def measure_peak_memory() -> int:
    """Return this process's peak resident set size, in bytes."""
    import resource

    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak if sys.platform == "darwin" else peak * KIBIBYTE


def measure_available_memory() -> float:
    """Return the bytes that new processes can use without swapping or exceeding a cgroup limit."""
    available = inf
    with suppress(OSError, ValueError):  # macOS reports only the total, so assume that half is free
        available = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2
    with suppress(OSError, ValueError):
        available = read_statistic("/proc/meminfo", "MemAvailable:") * KIBIBYTE
    for limit_path, statistics_path, name in CGROUP_FILES:
        with suppress(OSError, ValueError):  # there is no such cgroup, or its limit is "max"
            unused = int(Path(limit_path).read_text()) - read_statistic(statistics_path, name)
            available = min(available, max(0, unused))
    return available


def read_statistic(path: str, name: str) -> int:
    """Return the integer that follows `name` in a file. Raise ValueError if there is none."""
    words = Path(path).read_text().split()
    return int(words[words.index(name) + 1])
