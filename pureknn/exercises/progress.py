"""The progress report that pytest prints in a workspace.

Existing workspaces import `RESULTS`, `check` and `summary`, so those names cannot change.
"""

from collections.abc import Mapping
from pathlib import Path
from textwrap import indent

from .checker import check_answer
from .exercise import Exercise
from .feedback import CheckFailure, Reason

MISSING_MESSAGE = "The file is not in this directory. `pureknn exercises .` writes it."
CHECKBOXES = {Reason.NOT_STARTED: "[ ]", Reason.MISSING: "[-]"}
# The next exercise is one in progress (priority 0), or else a new one, or else a missing one.
PRIORITIES = {Reason.NOT_STARTED: 1, Reason.MISSING: 2}

# The exercises checked so far in this pytest session, by name. None means that it passed.
RESULTS: dict[str, CheckFailure | None] = {}


def check(workspace: Path, name: str) -> str | None:
    """Check one exercise, record it in RESULTS, and return the failure message or None."""
    exercise = Exercise(name)
    try:
        source = (workspace / exercise.filename).read_bytes()
    except FileNotFoundError:
        from unittest import SkipTest

        # Not a failure: the workspace may predate the exercise, or a teacher left it out.
        RESULTS[name] = CheckFailure(MISSING_MESSAGE, Reason.MISSING)
        raise SkipTest(MISSING_MESSAGE) from None
    failure = RESULTS[name] = check_answer(exercise, source, import_directory=workspace)
    return str(failure) if failure else None


def summary(results: Mapping[str, CheckFailure | None]) -> str:
    """Return a checklist of `results` and the feedback for the next exercise, or "" if empty."""
    if not results:
        return ""
    lines = []
    failures = {}
    for name, failure in sorted(results.items()):
        exercise = Exercise(name)
        checkbox = "[x]"
        if failure:
            failures[exercise] = failure
            checkbox = CHECKBOXES.get(failure.reason, "[!]")
        lines.append(f"{checkbox} {exercise.number:2}  {exercise.title}")
    lines += ["", f"{len(results) - len(failures)} of {len(results)} done."]
    if failures:
        exercise = min(failures, key=lambda exercise: PRIORITIES.get(failures[exercise].reason, 0))
        lines += [
            f"Next: edit {exercise.filename}, then run pytest again.",
            "",
            indent(str(failures[exercise]), "    "),
            "",
            f"For a hint, in the workspace: pureknn exercises . --hint {exercise.number}",
        ]
    return "\n".join(lines)
