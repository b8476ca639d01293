"""Runs a student's tests with pytest, against one implementation of the code under test."""

import sys
from collections.abc import Callable, Generator
from contextlib import chdir, redirect_stderr, redirect_stdout
from io import StringIO
from pathlib import Path
from tempfile import TemporaryDirectory
from types import ModuleType
from typing import Any
from warnings import WarningMessage

import pytest

from .monitoring import MAX_TEXT_LENGTH, create_library_detector
from .protocol import Job, SessionReport, StepResult

PYTEST_OPTIONS = [
    "--exitfirst",
    "--tb=short",
    "--color=no",
    "--capture=sys",
    "--import-mode=importlib",
    "--config-file=pytest.ini",
    "--noconftest",
    "-pno:cacheprovider",
    "-pno:doctest",
    "-pno:faulthandler",
    "-pno:junitxml",
    "-pno:pastebin",
    "-pno:unraisableexception",  # its garbage collection would take most of a session's time
]


def load_implementation(source: str, function_name: str) -> Callable[..., Any]:
    """Execute `source`, and return the function that it defines as `function_name`."""
    namespace: dict[str, Callable[..., Any]] = {}
    exec(compile(source, "<code under test>", "exec"), namespace)
    return namespace[function_name]


def create_fixture_plugin(fixture_name: str, function: Callable[..., Any]) -> ModuleType:
    """Return a pytest plugin with one fixture, `fixture_name`, whose value is `function`."""

    # Session scope lets a student's fixtures of any scope depend on this one.
    @pytest.fixture(name=fixture_name, scope="session")
    def provide_function() -> Callable[..., Any]:
        """The code under test of an exercise."""
        return function

    plugin = ModuleType(f"exercise_fixture_{fixture_name}")
    vars(plugin)[fixture_name] = provide_function
    return plugin


class CallRecorder:
    """Wraps the code under test and remembers its last call. Mutants get the same wrapper."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function
        self.__name__ = function.__name__
        self.last_arguments: tuple[tuple[Any, ...], dict[str, Any]] | None = None
        self.last_outcome: object = None  # the return value or the exception
        self.invalid_call = ""  # the description of the last call that raised

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        __tracebackhide__ = True
        self.last_arguments = arguments, keywords
        try:
            self.last_outcome = self._function(*arguments, **keywords)
        except Exception as error:
            self.last_outcome = error
            self.invalid_call = self.describe_last_call()
            raise
        return self.last_outcome

    def __repr__(self) -> str:
        return self.__name__

    def describe_last_call(self) -> str:
        """Return text such as "f(1, k=2) returned 3", or "" if there was no call."""
        if self.last_arguments is None:
            return ""
        arguments, keywords = self.last_arguments
        texts = [repr(argument) for argument in arguments]
        texts += [f"{name}={value!r}" for name, value in keywords.items()]
        call = f"{self.__name__}({', '.join(texts)})"[:MAX_TEXT_LENGTH]
        if isinstance(self.last_outcome, Exception):
            return f"{call} raised {type(self.last_outcome).__name__}: {self.last_outcome}"
        return f"{call} returned {self.last_outcome!r}"


class SessionObserver:
    """A pytest plugin that records what the checker needs to know about a session."""

    def __init__(self, package_name: str) -> None:
        self.detector = create_library_detector(package_name)
        self.test_count = 0
        self.failure_report = ""
        self.output = ""
        self.test_returned_value = False

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed:
            self.failure_report = report.longreprtext

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        self.test_count = len(session.items)

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_call(self) -> Generator[None]:
        with self.detector:
            return (yield)

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if report.failed and not self.failure_report:
            self.failure_report = f"FAILED {report.head_line}\n{report.longreprtext}"
            self.output = report.capstdout

    def pytest_warning_recorded(self, warning_message: WarningMessage) -> None:
        if warning_message.category.__name__ == "PytestReturnNotNoneWarning":
            self.test_returned_value = True


def run_pytest_session(job: Job, implementation: str) -> StepResult:
    """Run the tests in `job.source`, with `implementation` as their fixture.

    Each session imports the file anew, so no module-level state survives from the one before.
    """
    recorder = CallRecorder(load_implementation(implementation, job.fixture_name))
    observer = SessionObserver(job.package_name)
    plugins = [create_fixture_plugin(job.fixture_name, recorder), observer]
    source = job.source.encode() if isinstance(job.source, str) else job.source
    with (
        TemporaryDirectory(dir=".", ignore_cleanup_errors=True) as directory,
        chdir(directory),
        redirect_stdout(StringIO()),
        redirect_stderr(StringIO()),
    ):
        Path(job.filename).write_bytes(source)
        Path("pytest.ini").write_text("[pytest]\n")
        exit_code = pytest.main([job.filename, *PYTEST_OPTIONS], plugins)
    sys.modules.pop(Path(job.filename).stem, None)
    report = SessionReport(
        passed=exit_code == pytest.ExitCode.OK,
        test_count=observer.test_count,
        failure_report=observer.failure_report[:MAX_TEXT_LENGTH],
        last_call=recorder.describe_last_call(),
        last_call_raised=isinstance(recorder.last_outcome, Exception),
        test_returned_value=observer.test_returned_value,
        invalid_call=recorder.invalid_call,
    )
    return StepResult(
        value=report,
        output=observer.output[:MAX_TEXT_LENGTH],
        forbidden_module=observer.detector.module_name,
    )
