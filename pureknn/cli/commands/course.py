"""Write the lessons as notebooks, and the exercises."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from .exercises import write_and_report

EXAMPLES = ["course my_course"]


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument(
        "directory", metavar="DIR", help="a new directory, or a workspace to complete and upgrade"
    )


def run(args: Namespace) -> None:
    from ...course import build_lesson_files  # lazy, because `pureknn --help` loads this module

    workspace = Path(args.directory)
    write_and_report(workspace, build_lesson_files())
    print(f"Lessons: open the notebooks in {workspace / 'lessons'} with Jupyter or VS Code.")
