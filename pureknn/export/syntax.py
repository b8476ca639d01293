"""Builds and inspects the syntax trees of the functions that are exported."""

import ast
from collections.abc import Iterable, Mapping

COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)


def build_comment(text: str) -> ast.stmt:
    """Return a statement that unparses as `text`. Syntax trees have no comment node."""
    return ast.Expr(ast.Name(text))


def get_comment(statement: ast.stmt) -> str | None:
    """Return the text of a statement from `build_comment`, or None for any other."""
    match statement:
        case ast.Expr(ast.Name(text)):
            return text
    return None


def build_assignment(name: str, value: ast.expr) -> ast.stmt:
    return ast.Assign([ast.Name(name, ast.Store())], value, lineno=0)


def list_parameters(function: ast.FunctionDef) -> list[str]:
    return [parameter.arg for parameter in function.args.args]


def find_assigned_names(nodes: Iterable[ast.AST]) -> set[str]:
    """Return the names that the nodes assign, including comprehension variables."""
    names = set()
    for node in nodes:
        for child in ast.walk(node):
            if isinstance(child, ast.Name) and isinstance(child.ctx, ast.Store):
                names.add(child.id)
    return names


def find_read_names(node: ast.AST) -> set[str]:
    """Return the names that a node reads from its enclosing scope.

    >>> sorted(find_read_names(ast.parse("total += sum([x * w for x in values])")))
    ['sum', 'total', 'values', 'w']
    """
    if isinstance(node, ast.Name):
        return {node.id} if isinstance(node.ctx, ast.Load) and node.id.isidentifier() else set()
    names = set[str]().union(*map(find_read_names, ast.iter_child_nodes(node)))
    if isinstance(node, ast.AugAssign):
        return names | find_assigned_names([node.target])
    if isinstance(node, COMPREHENSIONS):
        names -= find_assigned_names(generator.target for generator in node.generators)
        return names | find_read_names(node.generators[0].iter)
    if isinstance(node, ast.Lambda):
        return names - {parameter.arg for parameter in node.args.args}
    return names


def find_local_names(function: ast.FunctionDef) -> set[str]:
    return find_assigned_names(function.body) | set(list_parameters(function))


def find_global_names(function: ast.FunctionDef) -> set[str]:
    return find_read_names(function) - find_local_names(function)


def replace_node(root: ast.AST, old: ast.AST, new: ast.AST) -> None:
    """Replace a descendant of `root`, in place."""
    for parent in ast.walk(root):
        for field, value in ast.iter_fields(parent):
            if value is old:
                setattr(parent, field, new)
                return
            if isinstance(value, list) and old in value:
                value[value.index(old)] = new
                return


def rename_variables(root: ast.AST, new_names: Mapping[str, str]) -> None:
    """Rename variables in place. `new_names` maps each old name to its new one."""
    for node in ast.walk(root):
        if isinstance(node, ast.Name):
            node.id = new_names.get(node.id, node.id)
        elif isinstance(node, ast.arg):
            node.arg = new_names.get(node.arg, node.arg)
