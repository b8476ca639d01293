"""The pytest plugin of a workspace. It leaves a student's other test files alone."""

import re
from pathlib import Path

import pytest

from .exercise import Exercise, exercise_names
from .progress import RESULTS, summary
from .runner.pytest_session import create_fixture_plugin, load_implementation
from .workspace import CHECKER_FILENAME

CHECKER_NODE_ID = re.compile(rf"{re.escape(CHECKER_FILENAME)}::test_exercise\[(\w+)\]$")
ONE_DIGIT_KEYWORD = re.compile(r"(?<![^\s(])ex(\d)(?![^\s)])", re.IGNORECASE)


class WorkspacePlugin:
    """Selects exercises by file or number, supplies their fixtures, and prints the progress."""

    def __init__(self, workspace: Path) -> None:
        self.workspace = workspace.resolve()
        self.exercises = [Exercise(name) for name in exercise_names()]

    def pytest_configure(self, config: pytest.Config) -> None:
        config.option.keyword = expand_keywords(config.option.keyword)
        config.args = self.expand_paths(config.args)
        for exercise in self.exercises:
            if exercise.is_test_exercise:
                name = exercise.fixture_name
                function = load_implementation(exercise.reference_implementation, name)
                plugin = create_fixture_plugin(name, function)
                if not config.pluginmanager.has_plugin(plugin.__name__):  # from another workspace
                    config.pluginmanager.register(plugin)

    def expand_paths(self, arguments: list[str]) -> list[str]:
        """Replace each exercise file with its check. A test exercise's tests also run as usual."""
        exercises_by_path = {
            (self.workspace / exercise.filename).resolve(): exercise for exercise in self.exercises
        }
        expanded = []
        for argument in arguments:
            exercise = exercises_by_path.get(Path(argument).resolve())
            if exercise is None or exercise.is_test_exercise:
                expanded.append(argument)
            if exercise is not None:
                checker_path = self.workspace / CHECKER_FILENAME
                expanded.append(f"{checker_path}::test_exercise[{exercise.name}]")
        return expanded

    @pytest.hookimpl(tryfirst=True)
    def pytest_report_teststatus(self, report: pytest.TestReport) -> tuple[str, str, str] | None:
        """Count an unfinished exercise as "to do", so that only the summary reports it."""
        match = CHECKER_NODE_ID.search(report.nodeid)
        if report.failed and match and RESULTS.get(match[1]):
            return "to do", "-", "TO DO"
        return None

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        if RESULTS:
            terminalreporter.write_line("\n" + summary(RESULTS))


def expand_keywords(expression: str) -> str:
    """Rewrite a `-k` expression so that ex1 selects exercise 1, and not exercises 10 to 19.

    >>> expand_keywords("ex1 or ex12")
    '(ex01 or (ex1 and not test_exercises.py)) or ex12'
    """
    return ONE_DIGIT_KEYWORD.sub(rf"(ex0\1 or (ex\1 and not {CHECKER_FILENAME}))", expression)
