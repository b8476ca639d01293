"""An executor that runs a long job on several cores, and a short job in this process alone.

A job is a queue of tasks. This process runs them in order, while a monitor thread extrapolates
the time that the rest will take. If that is long, it starts worker processes, which take tasks
from the same queue. If a worker fails for any reason, such as lack of memory, its task returns
to the queue. Results and errors are therefore those of a run without workers.
"""

import sys
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from math import ceil
from threading import Condition, Thread
from time import process_time
from typing import TYPE_CHECKING, Any, Self

if TYPE_CHECKING:
    from .worker_process import WorkerProcess

MIN_PARALLEL_SECONDS = 1.5  # of estimated remaining CPU time, below which no worker starts
POLL_INTERVAL = 0.05  # seconds between estimates
# Seconds. Python's default of 0.005 would delay each system call of the threads that feed workers.
THREAD_SWITCH_INTERVAL = 0.0005
MAX_BALANCED_ROUNDS = 3  # tasks per core, beyond which idle cores at the end cost little


def count_processes(task_count: int, core_count: int) -> int:
    """Return the number of processes that finishes equal tasks soonest.

    Two processes need three rounds for five tasks, and a core is idle in the last. Three
    processes share two cores evenly, and need the time of two and a half rounds.

    >>> [count_processes(task_count, core_count=2) for task_count in (1, 4, 5, 6, 101)]
    [1, 2, 3, 2, 2]
    """
    round_count = max(1, task_count // core_count)
    if round_count > MAX_BALANCED_ROUNDS:
        return core_count
    return ceil(task_count / round_count)


def start_optional_thread(target: Callable[[], None]) -> None:
    """Start a daemon thread, unless the system has no more. The main thread then runs the tasks."""
    with suppress(RuntimeError):
        Thread(target=target, daemon=True).start()


class Task:
    """A deferred call. `result` and `cancel` are those of `concurrent.futures.Future`."""

    def __init__(self, executor: AdaptiveExecutor, call: tuple[Any, ...]) -> None:
        self.executor = executor
        self.call = call  # the function, and then its arguments
        self.is_done = False
        self.value: Any = None
        self.error: Exception | None = None

    def result(self) -> Any:
        self.executor.run_until_done(self)
        if self.error:
            raise self.error
        return self.value

    def cancel(self) -> None:
        with self.executor.condition, suppress(ValueError):  # it has already started
            self.executor.pending.remove(self)


class AdaptiveExecutor:
    """A context manager with `submit`. A task runs when a result is needed, or a worker is free.

    It uses at most `core_count` processes, unless `may_oversubscribe` allows `count_processes`.
    """

    def __init__(self, core_count: int, may_oversubscribe: bool) -> None:
        self.core_count = core_count
        self.may_oversubscribe = may_oversubscribe
        self.original_switch_interval = sys.getswitchinterval()
        self.condition = Condition()  # guards the queue, and signals each change to it
        self.pending: deque[Task] = deque()
        self.workers: list[WorkerProcess] = []
        self.is_closed = False
        # For the estimate. Both are reset when tasks arrive at an empty queue.
        self.start_time = process_time()
        self.started_count = 0

    def submit(self, function: Callable[..., Any], *arguments: Any) -> Task:
        task = Task(self, (function, *arguments))
        with self.condition:
            if not self.pending:
                self.start_time = process_time()
                self.started_count = 0
            self.pending.append(task)
            self.condition.notify_all()
        return task

    def run_until_done(self, awaited: Task) -> None:
        """Run pending tasks in this process until `awaited` is done, here or in a worker."""
        while task := self.take_task(until=lambda: awaited.is_done):
            function, *arguments = task.call
            try:
                task.value = function(*arguments)
            except Exception as error:  # `result` raises it, so errors keep the tasks' order
                task.error = error
            task.is_done = True

    def take_task(self, until: Callable[[], bool]) -> Task | None:
        """Wait for a pending task and dequeue it, or return None as soon as `until()` is true."""
        with self.condition:
            self.condition.wait_for(lambda: until() or self.pending)
            if until():
                return None
            self.started_count += 1
            return self.pending.popleft()

    def estimate_remaining_seconds(self) -> float:
        """Extrapolate from the CPU time so far. An unfinished task makes this a lower bound."""
        return (process_time() - self.start_time) / max(1, self.started_count) * len(self.pending)

    def monitor(self) -> None:
        """Wait until the remaining work is long, and then start the workers."""
        with self.condition:
            while not self.is_closed and not (
                self.pending and self.estimate_remaining_seconds() >= MIN_PARALLEL_SECONDS
            ):
                self.condition.wait(POLL_INTERVAL)
            if self.is_closed:
                return
            task_count = len(self.pending) + 1  # one is running
        from .memory import count_affordable_workers

        if self.may_oversubscribe:
            process_count = count_processes(task_count, self.core_count)
        else:
            process_count = min(task_count, self.core_count)
        for _ in range(count_affordable_workers(process_count - 1)):
            start_optional_thread(self.feed_worker)

    def feed_worker(self) -> None:
        """Start a worker, and give it tasks until the executor closes or the worker fails."""
        from .worker_process import WorkerProcess

        with self.condition:
            if self.is_closed:
                return
            try:
                worker = WorkerProcess()
            except OSError:
                return
            self.workers.append(worker)
        while task := self.take_task(until=lambda: self.is_closed):
            try:
                task.value = worker.run(task.call)
                task.is_done = True
            except Exception:  # if the task itself is at fault, running it again raises its error
                worker.stop()
                return
            finally:
                with self.condition:
                    if not task.is_done:
                        self.pending.appendleft(task)
                    self.condition.notify_all()

    def __enter__(self) -> Self:
        sys.setswitchinterval(THREAD_SWITCH_INTERVAL)
        start_optional_thread(self.monitor)
        return self

    def __exit__(self, *exception_info: object) -> None:
        """Stop the workers without waiting for their tasks."""
        with self.condition:
            self.is_closed = True
            self.condition.notify_all()
        for worker in self.workers:
            worker.stop()
        sys.setswitchinterval(self.original_switch_interval)
