"""Substitutions fail loudly, and inlining preserves what a function computes."""

import ast
from textwrap import dedent

import pytest
from support import fit_line_model

from pureknn.export import export_model, writer
from pureknn.export.inlining import expand_comprehensions, inline_call
from pureknn.export.specializer import specialize_functions


@pytest.mark.parametrize(
    "key", ["select_winner: len(renamed) == 1", "renamed: len(tied) == 1", "RENAMED"]
)
def test_unmatched_substitution_raises_lookup_error(key):
    with pytest.raises(LookupError, match="(?i)renamed"):
        specialize_functions(["select_winner"], {key: False})


def test_undefined_name_in_exported_code_raises_lookup_error(path, monkeypatch):
    monkeypatch.delitem(writer.IMPORTS, "math")
    with pytest.raises(LookupError, match="exp"):
        export_model(fit_line_model("1:a 2:b", rule="gaussian"), path)


def call_function(source, name="caller"):
    namespace = {}
    exec(source, namespace)
    return [namespace[name](values) for values in ([1, 2, 3], [0, 5], [4])]


INLINING_CASES = {
    "local overwrites a live variable": """
        def caller(values):
            total = 100
            result = callee(values)
            return total + result
        def callee(items):
            total = sum(items)
            return total * 2
    """,
    "variable is read by the next iteration": """
        def caller(values):
            results, previous = [], 0
            for value in values:
                results.append(previous)
                previous = value
                results.append(callee(value))
            return results
        def callee(x):
            previous = -x
            return previous
    """,
    "variable is read after a break": """
        def caller(values):
            x = 7
            for value in values:
                y = callee(value)
                if y:
                    break
                x = 8
            return x
        def callee(value):
            x = value * 2
            return x + 1
    """,
    "parameter is reassigned": """
        def caller(values):
            return callee(values, values) + values
        def callee(values, original):
            values = [value + 1 for value in values]
            return values + original
    """,
    "arguments are swapped": """
        def caller(values):
            a, b = values[0], values[-1]
            return callee(b, a + 1)
        def callee(a, b):
            a += 1
            return a * 10 + b
    """,
    "comprehension variable has an argument's name": """
        def caller(values):
            x = len(values)
            return callee(values, x)
        def callee(items, factor):
            return [x * factor for x in items]
    """,
    "early return and default argument": """
        def caller(values):
            return [len(values), callee(values)]
        def callee(values, numerator=6):
            if 0 in values:
                return None
            return numerator / values[0]
    """,
}


@pytest.mark.parametrize("name", INLINING_CASES)
def test_inlining_preserves_result(name):
    source = dedent(INLINING_CASES[name])
    caller, callee = ast.parse(source).body
    assert inline_call(caller, callee)
    expand_comprehensions(caller)
    assert call_function(ast.unparse(caller)) == call_function(source)


@pytest.mark.parametrize(
    "caller_body, callee_body",
    [
        ("return values and callee(values)", "return values[0]"),
        ("return callee(values)", "for x in values:\n        return x"),
        ("return callee(values)", "yield values"),
        ("sum = 1\n    return callee(values) + sum", "return sum(values)"),
    ],
    ids=["conditional call", "return in a loop", "generator", "shadowed builtin"],
)
def test_unsafe_call_is_not_inlined(caller_body, callee_body):
    source = f"def caller(values):\n    {caller_body}\ndef callee(values):\n    {callee_body}"
    caller, callee = ast.parse(source).body
    original = ast.unparse(caller)
    assert not inline_call(caller, callee)
    assert ast.unparse(caller) == original


def test_expanded_comprehension_does_not_overwrite_live_variable():
    source = "def caller(values):\n    x = 9\n    odd = [x for x in values if x % 2]\n"
    source += "    return [value + x for value in odd]"
    (function,) = ast.parse(source).body
    expand_comprehensions(function)
    assert not any(isinstance(node, ast.ListComp) for node in ast.walk(function))
    assert call_function(ast.unparse(function)) == [[10, 12], [14], []]
