"""Writes templates/learner.py as it stands, without its type annotations, which cost heap."""

import ast
import os
import re
from importlib.resources import files

from ..records.files import write_atomically

# Imports and directives that only the type checker and the linter need.
TOOLING = re.compile(r"from typing import .*\n| *# (noqa|fmt): .*")


def remove_annotations(source: str) -> str:
    """Remove the type annotations from ASCII source, and keep its comments and layout.

    >>> print(remove_annotations("def f(a: int, b: str = '') -> None:\\n    c: int = a  # why"))
    def f(a, b=''):
        c = a  # why
    """
    lines = source.split("\n")
    annotations = []
    for node in ast.walk(ast.parse(source)):
        annotation = getattr(node, "annotation", None) or getattr(node, "returns", None)
        if annotation:
            annotations.append((annotation.lineno, annotation.col_offset, annotation, node))
    # Edit from the end, so that the offsets of the remaining annotations stay valid.
    for line_number, start, annotation, node in sorted(annotations, reverse=True):
        line = lines[line_number - 1]
        before, after = line[:start], line[annotation.end_col_offset :]
        if isinstance(node, ast.arg) and after.startswith(" = "):
            after = "=" + after.removeprefix(" = ")
        lines[line_number - 1] = before.removesuffix(": ").removesuffix(" -> ") + after
    return "\n".join(lines)


def export_learner(path: str | os.PathLike[str]) -> None:
    """Write a file with a class `KNN`, which learns one row at a time and can save its rows."""
    source = files(__package__).joinpath("templates", "learner.py").read_text(encoding="ascii")
    write_atomically(path, TOOLING.sub("", remove_annotations(source)))
