"""Writes and upgrades a student's workspace, and gives hints."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from ..errors import KNNError
from ..records.files import write_files_atomically
from .exercise import PACKAGE_NAME, Exercise, exercise_names, load_exercise
from .released_files import is_released_file

CHECKER_FILENAME = "test_exercises.py"
HINT_LOG_FILENAME = ".hints"
SUPPORT_FILES = {
    "README.md": """\
# pureknn exercises

Each file here whose name starts with `ex` is an exercise. Its docstring, the text in triple
quotes, is the task. Replace the line `raise NotImplementedError` with your code, save the file,
and run this in a terminal, in this directory:

    python -m pytest

(If that finds no pytest, run `python -m pip install pytest` first.) It shows your progress, and
what to do next. The exercises follow the lessons, but you can do them in any order. Both
`python -m pytest -k ex5` and `python -m pytest ex05_write_the_axioms.py` check just the fifth.

## Writing functions

The checker calls your function on many inputs. If any result is wrong, you see the smallest such
input, and whatever your code printed for it, so `print` is a good way to find a bug. Use anything
in Python's standard library, or import your own earlier answers. Do not have pureknn or another
library do the work.

## Writing tests

In exercises 5, 10, 12, 15 and 20, you write pytest tests, and the checker supplies the code under
test. It runs your file against correct implementations, on which every test must pass, and against
mutants, which have a deliberate bug that some test must detect. Keep the tests, and any fixtures
that they need, in the exercise's file. Give pytest that file's name to see its full failure report.

You can also add test files of your own, such as `test_scratch.py`. They run as they would anywhere.

## Help

    pureknn exercises . --hint 5        a hint; ask again for a stronger one
    pureknn exercises . --solution 5    the solution

`pureknn course .` writes the lessons as notebooks, in the directory `lessons`, if they are not
there. To start an exercise again, delete its file and run `pureknn exercises .`
""",
    "pytest.ini": "# This file makes the workspace pytest's root directory.\n[pytest]\n",
    "conftest.py": '''\
"""Adds the progress report, and the fixtures of the test exercises, to pytest."""

from pathlib import Path

from pureknn.exercises.pytest_plugin import WorkspacePlugin


def pytest_configure(config):
    config.pluginmanager.register(WorkspacePlugin(Path(__file__).parent))
''',
    CHECKER_FILENAME: """\
from pathlib import Path

import pytest

from pureknn.exercises.exercise import exercise_names
from pureknn.exercises.progress import check


@pytest.mark.parametrize("name", exercise_names())
def test_exercise(name):
    problem = check(Path(__file__).parent, name)
    if problem:
        pytest.fail(problem, pytrace=False)
""",
}


@dataclass(slots=True, kw_only=True)
class WorkspaceChanges:
    """The paths, relative to the workspace, that `write_workspace` wrote."""

    created: list[str] = field(default_factory=list)
    upgraded: list[str] = field(default_factory=list)


def write_workspace(workspace: Path, lesson_files: Mapping[str, str] = {}) -> WorkspaceChanges:
    """Create the missing files, and upgrade those that are as an earlier release wrote them.

    `lesson_files` maps more relative paths to their text. An edited file is never modified, and
    a failed write leaves no partial file, so a second call completes the workspace.
    """
    is_occupied = workspace.is_file() or any(workspace.glob("[!.]*"))
    if is_occupied and not (workspace / CHECKER_FILENAME).exists():
        raise KNNError(f"{workspace} exists and is not a workspace. Name a new or empty directory")
    texts = {
        name: text.replace("from pureknn.", f"from {PACKAGE_NAME}.")
        for name, text in SUPPORT_FILES.items()
    }
    for exercise in map(Exercise, exercise_names()):
        texts[exercise.filename] = exercise.stub
    texts.update(lesson_files)

    changes = WorkspaceChanges()
    texts_by_directory: dict[Path, dict[Path, str]] = {workspace: {}}
    for name, text in texts.items():
        path = workspace / name
        if not path.exists():
            changes.created.append(name)
        elif is_released_file(path) and path.read_text("utf-8") != text:
            changes.upgraded.append(name)
        else:
            continue
        texts_by_directory.setdefault(path.parent, {})[path] = text
    # The top level is first: a directory that holds only `lessons` is not accepted as a workspace.
    for directory, texts_by_path in texts_by_directory.items():
        directory.mkdir(parents=True, exist_ok=True)
        write_files_atomically(texts_by_path)
    return changes


def is_plugin_registered(workspace: Path) -> bool:
    """Return False if conftest.py predates the plugin, and was not upgraded because of an edit."""
    return b"WorkspacePlugin" in (workspace / "conftest.py").read_bytes()


def reveal_next_hint(workspace: Path, number: int) -> str:
    """Return the hints already given for an exercise, and one more. Log the request."""
    exercise = load_exercise(number)
    if not (workspace / CHECKER_FILENAME).exists():
        raise KNNError(f"{workspace} is not a workspace. Name the directory with your exercises")
    log_path = workspace / HINT_LOG_FILENAME
    with open(log_path, "a", encoding="utf-8") as log:
        print(exercise.name, file=log)
    request_count = log_path.read_text("utf-8", "replace").split().count(exercise.name)

    hint_count = len(exercise.hints)
    lines = [
        f"Hint {hint_number} of {hint_count}: {hint}"
        for hint_number, hint in enumerate(exercise.hints[:request_count], start=1)
    ]
    if request_count < hint_count:
        lines.append("Ask again for a stronger one.")
    else:
        lines.append(f"--solution {number} prints the solution.")
    return "\n".join(lines)
