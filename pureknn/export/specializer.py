"""Copies functions from the templates and the library, specialized for one model.

The library's own votes, centroids and tie-breaking are copied, so no formula is written twice.

A *substitution* maps the source text of a name or expression to its replacement:

    a string        is source code
    True or False   sets a switch, so that only one branch of an `if` is kept
    None            removes a parameter, an argument, a tuple element or an assignment

The key "function: expression" applies only in that function.
"""

import ast
from collections import Counter
from collections.abc import Collection, Mapping
from functools import cache
from pkgutil import get_data
from typing import Any, NamedTuple

from .inlining import expand_comprehensions, inline_call
from .source_format import LINE_LENGTH
from .syntax import build_comment, find_global_names, find_local_names

type Substitutions = Mapping[str, str | bool | None]

# An earlier file's function hides a later one's. The exported file keeps this order.
SOURCE_FILES = (
    "export/templates/model.py",
    "export/templates/search.py",
    "export/templates/viper.py",
    "records/values.py",
    "metrics.py",
    "search/heap.py",
    "vote.py",
    "centers.py",
    "ldknn.py",
    "local_linear.py",
    "one_hot.py",
    "cholesky.py",
    "verdict.py",
)
MAX_BARE_TUPLE_LENGTH = LINE_LENGTH - 30  # a longer tuple needs its parentheses to be wrapped


class SpecializedCode(NamedTuple):
    functions: dict[str, str]  # the source code of each, by name
    global_names: set[str]  # those that the functions read, apart from each other
    applied_keys: set[str]  # of the substitutions


@cache
def load_functions() -> dict[str, str]:
    """Return the source code of each top-level function in SOURCE_FILES, by name."""
    package = __name__.rsplit(".", 2)[0]
    functions: dict[str, str] = {}
    for path in SOURCE_FILES:
        lines = (get_data(package, path) or b"").decode().splitlines()
        for node in ast.parse("\n".join(lines)).body:
            if isinstance(node, ast.FunctionDef):
                functions.setdefault(node.name, "\n".join(lines[node.lineno - 1 : node.end_lineno]))
    return functions


def get_source_text(node: ast.AST, lines: list[str]) -> str | None:
    """Return the text of a parameter or a one-line expression, and otherwise None."""
    if isinstance(node, ast.arg):
        return node.arg
    if isinstance(node, ast.expr) and node.lineno == node.end_lineno:
        return lines[node.lineno - 1][node.col_offset : node.end_col_offset]
    return None


@cache
def list_valid_keys() -> frozenset[str]:
    """Return every substitution key that matches some source text."""
    keys = set()
    for name, source in load_functions().items():
        lines = source.splitlines()
        for node in ast.walk(ast.parse(source)):
            if text := get_source_text(node, lines):
                keys |= {text, f"{name}: {text}"}
    return frozenset(keys)


class SourceSpecializer(ast.NodeTransformer):
    """Applies substitutions to one function, removes its annotations, and keeps its comments."""

    def __init__(self, name: str, substitutions: Substitutions) -> None:
        self.lines = load_functions()[name].splitlines()
        self.substitutions = {
            key.removeprefix(f"{name}: "): value for key, value in substitutions.items()
        }
        self.applied_keys: set[str] = set()

    def build_function(self) -> ast.FunctionDef:
        function: ast.FunctionDef = self.visit(ast.parse("\n".join(self.lines)).body[0])
        return function

    def visit(self, node: ast.AST) -> Any:
        key = get_source_text(node, self.lines)
        if key in self.substitutions:
            self.applied_keys.add(key)
            replacement = self.substitutions[key]
            return None if replacement is None else self.parse_replacement(str(replacement))
        result = super().visit(node)
        if result and isinstance(node, ast.stmt) and not isinstance(node, ast.FunctionDef):
            return self.build_comments(node) + (result if isinstance(result, list) else [result])
        return result

    def parse_replacement(self, source: str) -> Any:
        """Parse an expression, and apply the substitutions to its parts."""
        function_lines, self.lines = self.lines, [source]
        expression = self.generic_visit(ast.parse(source, mode="eval").body)
        self.lines = function_lines
        return expression

    def build_comments(self, statement: ast.stmt) -> list[ast.stmt]:
        """Return the comment lines that directly precede a statement."""
        start = end = statement.lineno - 1
        while self.lines[start - 1].lstrip().startswith("#"):
            start -= 1
        return [build_comment(line.strip()) for line in self.lines[start:end]]

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.FunctionDef:
        """Replace the docstring, which would take heap, with a comment of its first sentence."""
        docstring = ast.get_docstring(node)
        if docstring:
            del node.body[0]
        node.returns, node.type_params = None, []
        if node.args.defaults and self.substitutions.get(node.args.args[-1].arg, "") is None:
            del node.args.defaults[-1]
        self.generic_visit(node)
        if docstring:
            summary = docstring.partition("\n")[0].partition(". ")[0].rstrip(".:")
            node.body.insert(0, build_comment(f"# {summary}."))
        return node

    def visit_arg(self, node: ast.arg) -> ast.arg:
        return ast.arg(node.arg)

    def visit_Assign(self, node: ast.Assign) -> ast.Assign | None:
        self.generic_visit(node)
        return node if hasattr(node, "value") else None

    def visit_AnnAssign(self, node: ast.AnnAssign) -> ast.Assign | None:
        if node.value is None:
            return None
        return self.visit_Assign(ast.copy_location(ast.Assign([node.target], node.value), node))

    def visit_Constant(self, node: ast.Constant) -> ast.Constant:
        """Shorten an error message to its first sentence."""
        return ast.Constant(node.value.partition(". ")[0]) if isinstance(node.value, str) else node

    def visit_UnaryOp(self, node: ast.UnaryOp) -> ast.expr:
        self.generic_visit(node)
        if isinstance(node.op, ast.Not) and isinstance(node.operand, ast.Constant):
            return ast.Constant(not node.operand.value)
        return node

    def visit_BoolOp(self, node: ast.BoolOp) -> ast.expr:
        """Remove the operands that are switches, or return the one that short-circuits."""
        self.generic_visit(node)
        short_circuit_value = isinstance(node.op, ast.Or)
        operands = []
        for operand in node.values:
            if not (isinstance(operand, ast.Constant) and isinstance(operand.value, bool)):
                operands.append(operand)
            elif operand.value is short_circuit_value:
                return operand
        if not operands:
            return ast.Constant(not short_circuit_value)
        return ast.BoolOp(node.op, operands) if len(operands) > 1 else operands[0]

    def visit_If(self, node: ast.If) -> ast.If | list[ast.stmt]:
        test = self.visit(node.test)
        if isinstance(test, ast.Constant):
            return self.visit_block(node.body if test.value else node.orelse)
        return ast.If(test, self.visit_block(node.body), self.visit_block(node.orelse))

    def visit_IfExp(self, node: ast.IfExp) -> Any:
        test = self.visit(node.test)
        if isinstance(test, ast.Constant):
            return self.visit(node.body if test.value else node.orelse)
        return ast.IfExp(test, self.visit(node.body), self.visit(node.orelse))

    def visit_block(self, statements: list[ast.stmt]) -> list[ast.stmt]:
        block = ast.Module(statements)
        self.generic_visit(block)
        return block.body


def count_global_references(function: ast.FunctionDef) -> Counter[str]:
    """Count how often a function mentions each global name."""
    local_names = find_local_names(function)
    names = [node.id for node in ast.walk(function) if isinstance(node, ast.Name)]
    return Counter(name for name in names if name not in local_names)


def inline_functions(functions: dict[str, ast.FunctionDef], kept_names: Collection[str]) -> None:
    """Inline and remove the functions that are mentioned once, and those of one statement."""
    references = {name: count_global_references(function) for name, function in functions.items()}
    for name, callee in reversed(list(functions.items())):
        reference_count = sum(counts[name] for counts in references.values())
        if name in kept_names or (reference_count > 1 and len(callee.body) > 1):
            continue
        for caller_name, caller in functions.items():
            while references[caller_name][name] and inline_call(caller, callee):
                references[caller_name] = count_global_references(caller)
                reference_count -= 1
        if reference_count == 0:
            del functions[name], references[name]


def unparse_function(function: ast.FunctionDef) -> str:
    """Return source code. Unlike `ast.unparse`, write `x = 1, 2`, whose parse tree is smaller."""
    for node in ast.walk(function):
        if isinstance(node, (ast.Assign, ast.AugAssign, ast.Return)):
            text = ast.unparse(node.value) if isinstance(node.value, ast.Tuple) else ""
            if len("()") < len(text) < MAX_BARE_TUPLE_LENGTH:
                node.value = ast.Name(text[1:-1])
    return ast.unparse(function)


def specialize_functions(
    names: Collection[str], substitutions: Substitutions, kept_names: Collection[str] = ()
) -> SpecializedCode:
    """Copy the functions in `names` and all that they call.

    Those in `names` and `kept_names` are never inlined. Raise LookupError if a substitution
    matches no source text, as it would after a rename in the library.
    """
    for key in substitutions:
        if key not in list_valid_keys():
            raise LookupError(f"the export substitution {key!r} matches no source text")
    functions: dict[str, ast.FunctionDef] = {}
    applied_keys: set[str] = set()
    pending = list(names)
    while pending:
        name = pending.pop()
        if name in load_functions() and name not in functions:
            specializer = SourceSpecializer(name, substitutions)
            functions[name] = specializer.build_function()
            applied_keys |= specializer.applied_keys
            pending += sorted(find_global_names(functions[name]))

    inline_functions(functions, {*names, *kept_names})
    global_names: set[str] = set()
    for function in functions.values():
        expand_comprehensions(function)
        global_names |= find_global_names(function)
    sources = {
        name: unparse_function(functions[name]) for name in load_functions() if name in functions
    }
    return SpecializedCode(sources, global_names - functions.keys(), applied_keys)
