"""Shows progress on standard error, if that is a terminal."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

BAR_WIDTH = 30
UPDATE_INTERVAL = 1.0  # seconds


def draw_status_line(text: str) -> None:
    print(f"\r{text}", end="", file=sys.stderr, flush=True)


def erase_status_line(text: str) -> None:
    draw_status_line(" " * len(text) + "\r")


def show_progress(completed_count: int, total_count: int) -> None:
    """Draw a progress bar, or erase it if the work is complete."""
    if not sys.stderr.isatty():
        return
    filled = "#" * (BAR_WIDTH * completed_count // total_count)
    bar = f"[{filled:<{BAR_WIDTH}}] {completed_count}/{total_count}"
    if completed_count < total_count:
        draw_status_line(bar)
    else:
        erase_status_line(bar)


@contextmanager
def show_elapsed_time(activity: str, input_path: str | None = None) -> Iterator[None]:
    """Count the seconds of a step that cannot report its progress.

    Nothing is shown if `input_path` is not a regular file, because the user may be typing it.
    """
    if not sys.stderr.isatty() or (input_path and not os.path.isfile(input_path)):
        yield
        return
    from threading import Event, Thread

    finished = Event()

    def count_seconds() -> None:
        seconds = 0
        while not finished.wait(UPDATE_INTERVAL):
            seconds += 1
            draw_status_line(f"{activity}: {seconds} s")
        if seconds:
            erase_status_line(f"{activity}: {seconds} s")

    thread = Thread(target=count_seconds, daemon=True)
    thread.start()
    try:
        yield
    finally:
        finished.set()
        thread.join()
