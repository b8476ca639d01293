"""Observes running code: what it prints, and whether it calls a forbidden library."""

import sys
from io import StringIO
from types import FrameType
from typing import Self

MAX_TEXT_LENGTH = 2000  # characters kept of any output, repr or error message
RUNNER_PREFIX = __name__.rpartition(".")[0] + "."


class BoundedOutput(StringIO):
    """A text stream that keeps only its first MAX_TEXT_LENGTH characters."""

    def write(self, text: str) -> int:
        super().write(text[: MAX_TEXT_LENGTH - self.tell()])
        return len(text)

    def clear(self) -> None:
        self.seek(0)
        self.truncate()


class LibraryDetector:
    """A context manager that records in `module_name` the first forbidden module to run."""

    def __init__(self, *forbidden_packages: str) -> None:
        self.prefixes = tuple(f"{package}." for package in forbidden_packages)
        self.module_name = ""

    def __enter__(self) -> Self:
        self.previous_tracer = sys.gettrace()
        sys.settrace(self.trace_call)
        return self

    def __exit__(self, *exception_info: object) -> None:
        sys.settrace(self.previous_tracer)

    def trace_call(self, frame: FrameType, event: str, argument: object) -> None:
        prefix = f"{frame.f_globals.get('__name__')}."
        if prefix.startswith(self.prefixes) and not prefix.startswith(RUNNER_PREFIX):
            self.module_name = prefix.removesuffix(".")
            sys.settrace(None)


def create_library_detector(package_name: str) -> LibraryDetector:
    """Return a detector for the libraries that could solve an exercise for the student."""
    return LibraryDetector(package_name, "sklearn", "scipy")
