"""Write a workspace of exercises, or give a hint."""

from argparse import ArgumentParser, Namespace
from collections.abc import Mapping
from pathlib import Path

from ...formatting import format_count

EXAMPLES = [
    "exercises my_course",
    "exercises my_course --hint 1",
    "exercises my_course --solution 1",
]


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("directory", metavar="DIR", help="a new directory, or a workspace")
    group = parser.add_mutually_exclusive_group()
    group.add_argument(
        "--hint", type=int, metavar="N", help="a hint for exercise N; ask again for a stronger one"
    )
    group.add_argument("--solution", type=int, metavar="N", help="print the solution to exercise N")


def run(args: Namespace) -> None:
    # The imports are lazy, because `pureknn --help` loads this module.
    from ...exercises.exercise import load_exercise
    from ...exercises.workspace import reveal_next_hint

    workspace = Path(args.directory)
    if args.hint is not None:
        print(reveal_next_hint(workspace, args.hint))
    elif args.solution is not None:
        print(load_exercise(args.solution).solution, end="")
    else:
        write_and_report(workspace, lesson_files={})


def write_and_report(workspace: Path, lesson_files: Mapping[str, str]) -> None:
    """Write or upgrade the workspace, and print what changed."""
    from ...exercises.workspace import is_plugin_registered, write_workspace

    changes = write_workspace(workspace, lesson_files)
    created = format_count(len(changes.created), "file")
    if changes.upgraded:
        upgraded = format_count(len(changes.upgraded), "unedited file")
        print(f"Wrote {created} in {workspace}, and upgraded {upgraded}.")
    else:
        print(f"Wrote {created} in {workspace}, and changed none.")
    if not is_plugin_registered(workspace):
        print("conftest.py has edits, so it was not upgraded. Rename it, and run this again.")
    print(f"Exercises: go into {workspace} and run pytest.")
