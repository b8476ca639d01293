"""The subprocess: reads the file `job`, and writes one line of JSON to `results` for each step."""

import json
import os
import pickle
import sys
from contextlib import suppress
from threading import Timer, main_thread
from types import FrameType
from typing import TextIO

from .execution import JobRunner, run_reproducibly
from .protocol import Job, StepResult

MAX_MEMORY_BYTES = 2 << 30


def limit_memory() -> None:
    with suppress(ImportError, ValueError, OSError):  # not every platform has this limit
        import resource

        resource.setrlimit(resource.RLIMIT_DATA, (MAX_MEMORY_BYTES, MAX_MEMORY_BYTES))


def find_current_line(filename: str) -> int:
    """Return the line of `filename` that the main thread is executing, or 0 if there is none."""
    frame: FrameType | None = sys._current_frames()[main_thread().ident or 0]
    while frame:
        if os.path.basename(frame.f_code.co_filename) == filename:
            return frame.f_lineno or 0
        frame = frame.f_back
    return 0


def write_result(result: StepResult, results_file: TextIO) -> None:
    results_file.write(json.dumps(result) + "\n")
    results_file.flush()


def start_timer(timeout: float, runner: JobRunner, results_file: TextIO) -> Timer:
    """Start a timer that records where the student's code is, and then ends the process."""

    def abort() -> None:
        result = StepResult(
            line_number=find_current_line(runner.job.filename),
            output=runner.output.getvalue(),
            aborted=True,
            timed_out=True,
        )
        write_result(result, results_file)
        os._exit(0)

    timer = Timer(timeout, abort)
    timer.start()
    return timer


def main() -> None:
    with open("job", "rb") as job_file:
        request = pickle.load(job_file)
    sys.path.insert(1, request["package_root"])
    sys.path.extend(request["import_directories"])
    limit_memory()
    runner = JobRunner(Job(**request["job"]))
    with open("results", "w", encoding="ascii") as results_file:
        timer = start_timer(request["timeout"], runner, results_file)
        try:
            for result in run_reproducibly(runner):
                write_result(result, results_file)
                if runner.job.implementations:  # each pytest session gets the whole timeout
                    timer.cancel()
                    timer = start_timer(request["timeout"], runner, results_file)
        finally:
            os._exit(0)  # do not wait for the timer, or for a thread that the student started


if __name__ == "__main__":
    main()
