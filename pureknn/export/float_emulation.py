"""Runs an exported model under CPython with a board's floats, so that it can be verified.

Most boards keep 32 bits of each result. Those that store a float in one tagged word, as the
micro:bit, the ESP8266 and CircuitPython do, then clear the last two bits.
"""

import ast
import math
import struct
from array import array
from collections.abc import Callable, Iterable
from types import CodeType
from typing import Any

OPERATORS = ("add", "sub", "mul", "truediv", "floordiv", "mod", "pow")


def build_float_type(bits: int) -> Any:
    """Return a subclass of float whose arithmetic keeps 32 or 30 bits.

    >>> build_float_type(32)(2**24) + 3 - 2**24, build_float_type(30)(2**24) + 3 - 2**24
    (4.0, 0.0)
    """
    single = array("f", [0])
    word = memoryview(single).cast("B").cast("I")
    mask = (1 << 32) - (1 << (32 - bits))
    create: Any = float.__new__

    def truncate(number: Any) -> float:
        single[0] = number
        word[0] &= mask
        return single[0]

    def wrap_operator(operator: Callable[..., float]) -> Callable[[Any, Any], Any]:
        """Return `operator` with its right operand and result truncated to board precision."""

        def apply_operator(left: Any, right: Any) -> Any:
            if type(right) is not float_type:
                right = truncate(right)
            return create(float_type, truncate(operator(left, right)))

        return apply_operator

    methods: dict[str, Any] = {
        "__slots__": (),
        "__new__": lambda cls, number: create(cls, truncate(float(number))),
        "__abs__": lambda self: create(float_type, float.__abs__(self)),
        "__neg__": lambda self: create(float_type, float.__neg__(self)),
    }
    for name in OPERATORS:
        for method_name in f"__{name}__", f"__r{name}__":
            methods[method_name] = wrap_operator(getattr(float, method_name))
    float_type: Any = type("float", (float,), methods)
    return float_type


def wrap_in_float(node: ast.expr) -> ast.expr:
    return ast.Call(ast.Name("float"), [node])


class FloatWrapper(ast.NodeTransformer):
    """Calls `float` on float literals and on divisors, which would yield 64-bit floats."""

    def visit_Constant(self, node: ast.Constant) -> ast.expr:
        return wrap_in_float(node) if isinstance(node.value, float) else node

    def visit_BinOp(self, node: ast.BinOp) -> ast.BinOp:
        self.generic_visit(node)
        if isinstance(node.op, ast.Div):
            node.right = wrap_in_float(node.right)
        return node

    def visit_AugAssign(self, node: ast.AugAssign) -> ast.AugAssign:
        self.generic_visit(node)
        if isinstance(node.op, ast.Div):
            node.value = wrap_in_float(node.value)
        return node


def compile_for_emulation(source: str) -> CodeType:
    tree = ast.fix_missing_locations(FloatWrapper().visit(ast.parse(source)))
    return compile(tree, "<exported model>", "exec")


class EmulatedModule:
    """Code from `compile_for_emulation`, executed with floats of 30, 32 or 64 bits."""

    def __init__(self, code: CodeType, bits: int) -> None:
        float_type = self.float_type = float if bits == 64 else build_float_type(bits)
        self.namespace: dict[str, Any] = {"float": float_type}
        exec(code, self.namespace)
        for name, value in self.namespace.items():
            if isinstance(value, array):
                self.namespace[name] = self.convert_floats(value)
        self.namespace |= {
            "sqrt": lambda number: float_type(math.sqrt(number)),
            "exp": lambda number: float_type(math.exp(number)),
            "unpack_from": lambda *args: tuple(self.convert_floats(struct.unpack_from(*args))),
        }

    def convert_floats(self, values: Iterable[Any]) -> list[Any]:
        """Return the values as the board would hold them."""
        return [self.float_type(value) if type(value) is float else value for value in values]
