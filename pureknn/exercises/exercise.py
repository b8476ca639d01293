"""One exercise of the bank: its task, stub, solution, hints, and what the checker needs."""

import ast
import warnings
from collections.abc import Callable
from functools import cached_property
from importlib import import_module
from importlib.resources import files
from random import Random
from typing import Any

from ..errors import KNNError
from . import bank
from .bank import Arguments, Edit

PACKAGE_NAME = __name__.rsplit(".", 2)[0]  # "pureknn", unless copied under another package
CHECKER_SEPARATOR = "# ---- for the checker ----"
DEFAULT_TIMEOUT = 5
PYTEST_SESSION_TIMEOUT = 30
STUB_BODY = "    raise NotImplementedError  # replace this line with your code"
TEST_STUB = '''
def test_{fixture_name}({fixture_name}):
    """Rename this test to say what it checks, and add as many more tests as you need."""
'''


class Exercise:
    """An exercise, loaded from bank/`name`.py. bank/__init__.py describes the attributes."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.number = int(name[2:4])
        self.filename = f"{name}.py"
        source = (files(bank) / self.filename).read_text("utf-8")
        source = source.replace("from ... import", f"from {PACKAGE_NAME} import")
        solution, self.checker_source = source.split(CHECKER_SEPARATOR)
        self.solution = solution.rstrip() + "\n"
        self.title = solution.splitlines()[0].strip('"')
        self.is_test_exercise = "\nFIXTURE_NAME = " in self.checker_source

        definitions: dict[str, Any] = {}
        if self.is_test_exercise:
            # The solution imports pytest, which writing a workspace must not require.
            exec(self.checker_source, definitions)
            self.timeout: float = PYTEST_SESSION_TIMEOUT
        else:
            definitions = vars(import_module(f".{name}", bank.__name__))
            self.timeout = definitions.get("TIMEOUT", DEFAULT_TIMEOUT)
        self.hints: list[str] = definitions["HINTS"]
        self.cases: dict[str, Any] = definitions.get("CASES", {})
        self.mistakes: dict[str, Edit] = definitions.get("MISTAKES", {})
        self.symptoms: dict[str, Callable[..., bool]] = definitions.get("SYMPTOMS", {})
        self.generate_arguments: Callable[[Random, int], Arguments] = definitions.get(
            "generate_arguments", lambda random, size: {}
        )
        self.check_behavior: Callable[..., None] | None = definitions.get("check_behavior")
        self.fixture_name: str = definitions.get("FIXTURE_NAME", "")
        self.correct_variants: dict[str, Edit] = definitions.get("CORRECT_VARIANTS", {})
        self.mutants: dict[str, Edit] = definitions.get("MUTANTS", {})

    @property
    def stub(self) -> str:
        """The file that a student starts from: the task, without the solution's code."""
        lines = self.solution.splitlines()
        statements = ast.parse(self.solution).body
        if self.is_test_exercise:
            imports = [node for node in statements if isinstance(node, ast.Import | ast.ImportFrom)]
            header = "\n".join(lines[: imports[-1].end_lineno])
            return f"{header}\n\n{TEST_STUB.format(fixture_name=self.fixture_name)}{STUB_BODY}\n"
        for node in reversed(statements):
            if isinstance(node, ast.FunctionDef):
                docstring = node.body[0]
                lines[docstring.end_lineno : node.end_lineno] = [STUB_BODY]
        return "\n".join(lines) + "\n"

    @cached_property
    def reference_implementation(self) -> str:
        """The source of the function that a test exercise supplies as its fixture."""
        statements = ast.parse(self.checker_source).body
        (function,) = (node for node in statements if isinstance(node, ast.FunctionDef))
        return f"{ast.get_source_segment(self.checker_source, function)}\n"


def apply_edit(source: str, edit: Edit) -> str:
    """Replace the first occurrence of the edit's old text, which must be in `source`."""
    old_text, new_text = edit
    if old_text not in source:
        raise ValueError(f"source does not contain {old_text!r}")
    return source.replace(old_text, new_text, 1)


def find_function_names(source: str | bytes) -> list[str]:
    """Return the names of the top-level functions of `source`, which must be valid Python."""
    statements = parse_quietly(source).body
    return [node.name for node in statements if isinstance(node, ast.FunctionDef)]


def is_stub(source: str | bytes) -> bool:
    """Return True if `source` has functions, and each only raises NotImplementedError."""
    try:
        tree = parse_quietly(source)
    except SyntaxError, ValueError, RecursionError, MemoryError:
        return False
    functions = [node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef)]
    for function in functions:
        body = function.body[1:] if ast.get_docstring(function) else function.body
        match body:
            case [ast.Raise(exc=ast.Name(id="NotImplementedError"))]:
                continue
        return False
    return bool(functions)


def parse_quietly(source: str | bytes) -> ast.Module:
    """Parse a student's source without printing its SyntaxWarnings."""
    with warnings.catch_warnings(action="ignore"):
        return ast.parse(source)


def exercise_names() -> list[str]:
    """Return the exercises' module names, in order. Existing workspaces import this name."""
    filenames = [resource.name for resource in files(bank).iterdir()]
    return sorted(name.removesuffix(".py") for name in filenames if name.startswith("ex"))


def load_exercise(number: int) -> Exercise:
    """Load the exercise with this number, counted from 1."""
    names = exercise_names()
    if not 1 <= number <= len(names):
        raise KNNError(f"there is no exercise {number}. The numbers run from 1 to {len(names)}")
    return Exercise(names[number - 1])
