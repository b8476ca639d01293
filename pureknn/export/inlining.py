"""Inlines functions and expands list comprehensions, to save a board's heap.

While MicroPython compiles a file, each function and each comprehension has a scope that takes
about 300 bytes. Both transformations move variables into the enclosing function, so they
rename any that would overwrite a *live* variable: one whose value is read later.
"""

import ast
from collections.abc import Iterator, Set
from copy import deepcopy
from itertools import count
from typing import NamedTuple

from .syntax import (
    COMPREHENSIONS,
    build_assignment,
    build_comment,
    find_assigned_names,
    find_global_names,
    find_local_names,
    find_read_names,
    get_comment,
    list_parameters,
    rename_variables,
    replace_node,
)

SIMPLE_STATEMENTS = (ast.Assign, ast.AugAssign, ast.Expr, ast.Return)
CONDITIONAL_EXPRESSIONS = (*COMPREHENSIONS, ast.Lambda, ast.IfExp, ast.BoolOp)


class Site(NamedTuple):
    """A simple statement in a function."""

    statement: ast.stmt
    block: list[ast.stmt]  # the list that holds it
    live_names: Set[str]  # after it has run

    def replace(self, statements: list[ast.stmt]) -> None:
        index = self.block.index(self.statement)
        self.block[index : index + 1] = statements


def analyze_liveness(
    block: list[ast.stmt], live: Set[str], live_at_jump: Set[str], sites: dict[ast.stmt, Site]
) -> Set[str]:
    """Return the names that are live before a block, given those that are `live` after it.

    `live_at_jump` holds those that are live at a `break` or `continue`. Each simple statement
    is recorded in `sites`, except inside `try` and `with`.
    """
    for statement in reversed(block):
        if isinstance(statement, SIMPLE_STATEMENTS):
            sites[statement] = Site(statement, block, live)
        match statement:
            case ast.If(test, body, orelse):
                live_in_body = analyze_liveness(body, live, live_at_jump, sites)
                live_in_else = analyze_liveness(orelse, live, live_at_jump, sites)
                live = live_in_body | live_in_else | find_read_names(test)
            case ast.For() | ast.While():
                live = live | analyze_liveness(statement.orelse, live, live_at_jump, sites)
                live_in_body = analyze_liveness(statement.body, live, live, {})
                if isinstance(statement, ast.For):
                    live = live | (live_in_body - find_assigned_names([statement.target]))
                    live_in_header = find_read_names(statement.iter)
                else:
                    live_in_header = find_read_names(statement.test)
                    live = live | live_in_body | live_in_header
                # Repeat, now that `live` includes what the next iteration reads.
                analyze_liveness(statement.body, live, live, sites)
                live = live | live_in_header
            case ast.Break() | ast.Continue():
                live = live_at_jump
            case ast.Assign(targets):
                live = (live - find_assigned_names(targets)) | find_read_names(statement)
            case _:
                live = live | live_at_jump | find_read_names(statement)
    return live


def list_sites(function: ast.FunctionDef) -> list[Site]:
    sites: dict[ast.stmt, Site] = {}
    analyze_liveness(function.body, set(), set(), sites)
    return list(sites.values())


def choose_unused_name(name: str, used_names: Set[str]) -> str:
    """Return `name`, with a numeric suffix if it is in `used_names`."""
    if name not in used_names:
        return name
    return next(f"{name}{suffix}" for suffix in count(2) if f"{name}{suffix}" not in used_names)


def iterate_unconditional_calls(node: ast.AST) -> Iterator[ast.Call]:
    """Yield the calls that run exactly once whenever `node` runs."""
    if isinstance(node, ast.Call):
        yield node
    if not isinstance(node, CONDITIONAL_EXPRESSIONS):
        for child in ast.iter_child_nodes(node):
            yield from iterate_unconditional_calls(child)


def is_call_to(node: ast.AST, name: str) -> bool:
    return isinstance(node, ast.Call) and isinstance(node.func, ast.Name) and node.func.id == name


def convert_returns(block: list[ast.stmt], name: str) -> list[ast.stmt]:
    """Rewrite `if c: return a` and `return b` as branches that assign to `name`."""
    for index, statement in enumerate(block):
        match statement:
            case ast.Return(ast.expr() as value):
                return [*block[:index], build_assignment(name, value)]
            case ast.If(test, [*_, ast.Return()] as body, []):
                otherwise = convert_returns(block[index + 1 :], name)
                return [*block[:index], ast.If(test, convert_returns(body, name), otherwise)]
    return block


def count_exits(block: list[ast.stmt]) -> int:
    nodes = ast.walk(ast.Module(block))
    return sum(isinstance(node, (ast.Return, ast.Yield, ast.YieldFrom)) for node in nodes)


def get_target_name(statement: ast.stmt, value: ast.expr) -> str | None:
    """Return `name` if the statement is `name = value`."""
    match statement:
        case ast.Assign([ast.Name(name)]) if statement.value is value:
            return name
    return None


def bind_arguments(
    callee: ast.FunctionDef, call: ast.Call, reserved_names: Set[str], target: str | None
) -> list[ast.stmt]:
    """Rename the callee's variables for use in its caller, and return parameter assignments.

    The callee must not overwrite `reserved_names`. The variable that it returns is renamed to
    `target` where possible.
    """
    defaults = callee.args.defaults
    default_count = len(callee.args.args) - len(call.args)
    values = [*call.args, *defaults[len(defaults) - default_count :]]
    arguments = dict(zip(list_parameters(callee), values, strict=True))
    input_names = analyze_liveness(callee.body, set(), set(), {})
    arguments = {name: value for name, value in arguments.items() if name in input_names}
    argument_names = find_read_names(call)
    assigned_names = find_assigned_names(callee.body)
    local_names = find_local_names(callee)
    used_names = {*reserved_names, *argument_names, *local_names}

    new_names, assignments = {}, []
    for name in sorted(local_names):
        argument = arguments.get(name)
        if isinstance(argument, ast.Name):
            is_passed_once = sum(name in find_read_names(value) for value in values) == 1
            can_overwrite = argument.id == name and name not in reserved_names and is_passed_once
            if name not in assigned_names or can_overwrite:
                new_names[name] = argument.id
                continue
        if name in reserved_names or name in argument_names:
            new_names[name] = choose_unused_name(name, used_names)
            used_names.add(new_names[name])
        if argument:
            assignments.append(build_assignment(new_names.get(name, name), argument))
    match callee.body[-1]:
        case ast.Return(ast.Name(name)) if target and name in local_names - arguments.keys():
            if target not in local_names | argument_names:
                new_names[name] = target
    rename_variables(callee, new_names)
    return assignments


def inline_call(caller: ast.FunctionDef, callee: ast.FunctionDef) -> bool:
    """Replace one call to `callee` with its body. Return False if no call can be replaced.

    The body moves ahead of the statement that holds the call, so the rest of that statement
    must not have side effects on the callee's inputs.
    """
    if find_global_names(callee) & find_local_names(caller):
        return False
    for site in list_sites(caller):
        for call in iterate_unconditional_calls(site.statement):
            if is_call_to(call, callee.name) and not call.keywords:
                return inline_at_site(caller, deepcopy(callee), site, call)
    return False


def inline_at_site(
    caller: ast.FunctionDef, callee: ast.FunctionDef, site: Site, call: ast.Call
) -> bool:
    """Replace `call` with the body of `callee`. Return False if its exits do not allow that."""
    statement = site.statement
    target = get_target_name(statement, call)
    has_one_exit = count_exits(callee.body) == 1 and isinstance(callee.body[-1], ast.Return)
    if not has_one_exit and count_exits(convert_returns(callee.body, "result")):
        return False

    result: ast.expr = ast.Constant(None)
    replace_node(statement, call, result)
    reserved_names = find_global_names(caller) | find_read_names(statement)
    reserved_names |= site.live_names - {target}
    assignments = bind_arguments(callee, call, reserved_names, target)
    *body, last_statement = callee.body
    if has_one_exit and isinstance(last_statement, ast.Return) and last_statement.value:
        value = last_statement.value
    else:
        value = ast.Name(target or choose_unused_name("result", reserved_names))
        body = convert_returns(callee.body, value.id)
    replace_node(statement, result, value)

    # The callee's first comment heads a new paragraph, unless the call has a comment already.
    heading = []
    if body and (summary := get_comment(body[0])):
        del body[0]
        index = site.block.index(statement)
        if index == 0 or not get_comment(site.block[index - 1]):
            heading = [build_comment(""), build_comment(summary.replace("# Return ", "# Compute "))]
    is_redundant = isinstance(value, ast.Name) and value.id == target
    site.replace(heading + assignments + body + ([] if is_redundant else [statement]))
    return True


def expand_comprehensions(function: ast.FunctionDef) -> None:
    """Rewrite each `name = [... for ...]` and `return [... for ...]` as a loop, in place."""
    while any(expand_comprehension(function, site) for site in list_sites(function)):
        pass  # each expansion changes the live names, so analyze the function again


def expand_comprehension(function: ast.FunctionDef, site: Site) -> bool:
    """Rewrite the statement at `site` as a loop. Return False if it has another form."""
    match site.statement:
        case ast.Assign([ast.Name(name)], ast.ListComp(element, [generator]) as comprehension):
            ending = []
        case ast.Return(ast.ListComp(element, [generator]) as comprehension):
            name = "result"
            ending = [ast.Return(ast.Name(name))]
        case _:
            return False
    read_names = find_read_names(comprehension)
    if name in read_names:
        return False

    body: ast.stmt = ast.Expr(ast.Call(ast.Attribute(ast.Name(name), "append"), [element]))
    for condition in reversed(generator.ifs):
        body = ast.If(condition, [body])
    variables = find_assigned_names([generator.target])
    reserved_names = {name, *site.live_names, *find_global_names(function)}
    used_names = reserved_names | read_names | find_assigned_names([comprehension])
    new_names = {old: choose_unused_name(old, used_names) for old in variables & reserved_names}
    rename_variables(generator.target, new_names)
    rename_variables(body, new_names)
    loop = ast.For(generator.target, generator.iter, [body], lineno=0)
    site.replace([build_assignment(name, ast.List()), loop, *ending])
    return True
