"""A Python subprocess that runs pickled calls.

Unlike a process of `multiprocessing`, it does not import the program's main module again, can be
stopped in the middle of a task, and prints nothing on Ctrl-C.
"""

import os
import pickle
import sys
from collections.abc import Sequence
from contextlib import suppress
from queue import SimpleQueue
from subprocess import DEVNULL, PIPE, Popen
from threading import Thread
from typing import Any

# The parent's sys.path locates the package, which may be vendored or inside a zip archive.
WORKER_PROGRAM = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import serve; serve()"


class WorkerProcess:
    """The parent's handle on one worker."""

    def __init__(self) -> None:
        command = [sys.executable, "-c", WORKER_PROGRAM, *sys.path]
        self.process = Popen(command, stdin=PIPE, stdout=PIPE, stderr=DEVNULL)
        self.sent: dict[int, Any] = {}  # the items of the previous calls, by index

    def run(self, call: Sequence[Any]) -> Any:
        """Return `call[0](*call[1:])`. An item that the worker already has is not sent again."""
        assert self.process.stdin and self.process.stdout
        changes = {
            index: item
            for index, item in enumerate(call)
            if index not in self.sent or self.sent[index] is not item
        }
        self.sent |= changes
        self.process.stdin.write(pickle.dumps((len(call), changes)))
        self.process.stdin.flush()
        return pickle.load(self.process.stdout)

    def stop(self) -> None:
        self.process.kill()
        self.process.wait()
        for pipe in (self.process.stdin, self.process.stdout):
            assert pipe
            with suppress(OSError):  # unsent input
                pipe.close()


def serve() -> None:
    """Run the worker: read calls from standard input, and write results to standard output."""
    requests: SimpleQueue[tuple[int, dict[int, Any]]] = SimpleQueue()

    def read_requests() -> None:
        try:
            while True:
                requests.put(pickle.load(sys.stdin.buffer))
        finally:
            os._exit(1)  # the pipe closes when the parent ends, even if the parent was killed

    Thread(target=read_requests, daemon=True).start()
    items: dict[int, Any] = {}
    try:
        while True:
            item_count, changes = requests.get()
            items |= changes
            function, *arguments = [items[index] for index in range(item_count)]
            sys.stdout.buffer.write(pickle.dumps(function(*arguments)))
            sys.stdout.buffer.flush()
    finally:
        os._exit(1)  # a normal shutdown would abort on the other thread's lock on standard input
