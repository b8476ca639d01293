"""The --jobs option, and the parallel work that it limits."""

import os
import sys
from argparse import ArgumentParser
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from itertools import batched
from typing import Any

from ..errors import Option
from ..model.validation import validate_integer
from .progress import show_progress

CHUNKS_PER_CORE = 25
MIN_PROGRESS_BAR_ITEMS = 11


def add_jobs_option(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--jobs",
        type=int,
        metavar="N",
        help="the maximum number of processes (default: a long run uses all available cores)",
    )


def count_cores() -> int:
    """Return the number of cores that this program can use."""
    # WebAssembly has no subprocesses, and a frozen application has no interpreter to start.
    if sys.platform in ("emscripten", "wasi") or hasattr(sys, "frozen") or not sys.executable:
        return 1
    return os.process_cpu_count() or 1


def open_executor(jobs: int | None) -> AbstractContextManager[Any]:
    """Return a context with an executor for the value of --jobs, or with None for one process."""
    core_count = count_cores()
    if jobs is not None:
        core_count = min(core_count, validate_integer(jobs, Option("jobs")))
    if core_count == 1:
        return nullcontext()
    from .executor import AdaptiveExecutor

    return AdaptiveExecutor(core_count, may_oversubscribe=jobs is None)


def map_chunk[Item, Result](
    function: Callable[[Item], Result], chunk: Sequence[Item]
) -> list[Result]:
    return list(map(function, chunk))


def map_in_parallel[Item, Result](
    function: Callable[[Item], Result], items: Sequence[Item], jobs: int | None
) -> Iterator[Result]:
    """Yield `function(item)` for each item in order, with a progress bar, and workers if needed."""
    chunk_size = len(items) // (CHUNKS_PER_CORE * count_cores()) + 1
    chunks = list(batched(items, chunk_size, strict=False))
    if jobs is None and len(chunks) == 1:
        jobs = 1  # a single query need not wait for the executor's imports
    with open_executor(jobs) as executor:
        if executor:
            tasks = [executor.submit(map_chunk, function, chunk) for chunk in chunks]
            chunk_results = (task.result() for task in tasks)
        else:
            chunk_results = (map_chunk(function, chunk) for chunk in chunks)
        completed_count = 0
        for results in chunk_results:
            completed_count += len(results)
            if len(items) >= MIN_PROGRESS_BAR_ITEMS:
                show_progress(completed_count, len(items))
            yield from results
