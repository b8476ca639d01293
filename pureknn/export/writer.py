"""Assembles an exported model: its header, imports, functions and constants."""

import builtins
from collections.abc import Collection
from typing import NamedTuple

from ..errors import quote_list
from .constants import (
    Constants,
    build_constants,
    build_precision_constants,
    compute_checksum,
    join_groups,
)
from .encoding import MAX_COMPACT_BYTES, Encoding
from .features import find_imprecise_features
from .header import FUNCTION_DESCRIPTIONS, format_header
from .options import Form
from .query_mapping import build_input_mappings
from .source_format import format_literal, format_source
from .specializer import SpecializedCode, specialize_functions
from .switches import build_substitutions

IMPORTS = {"array": ["array"], "math": ["exp", "sqrt"], "struct": ["unpack_from"]}
VIPER_BUILTINS = ("ptr8", "ptr32")

# These stay functions, so that the file reads as a series of steps, unless heap is scarce.
STEP_FUNCTIONS = ("find_candidates", "compute_scores", "estimate_target", "fit_plane")

VIPER_TEMPLATE = '''\
# Viper compiles this function to machine code. It returns the (total, start)
# of each candidate in a chunk. Without viper, the search runs in Python.
try:
    exec("""
import micropython
@micropython.viper
{source}
""")
except (SyntaxError, ImportError, NameError, AttributeError):
    rank_chunk = None'''

DOUBLE_CHECK_TEMPLATE = """\
if 1.0 + 1e-12 == 1.0:
    raise ValueError({message})"""

ROWS_CHECK_TEMPLATE = """\
# Check the rows file once: its size plus the sum of its bytes is known.
total = {total}
try:
    for data in read_file({span}):
        total -= sum(data) + len(data)
except OSError:
    pass
if total:
    raise OSError('missing, damaged, or of another model: ' + ROWS_FILE)
"""


class ExportedModule(NamedTuple):
    definitions: str  # the source code, which runs without the rows file
    rows_check: str = ""  # source code that ends the file, and validates the rows file
    rows_file_content: bytes = b""

    @property
    def source(self) -> str:
        return self.definitions + self.rows_check


def describe_precision_problem(names: Collection[object]) -> str:
    """Say which features need 64-bit floats, and what to do about it."""
    cause = f"32-bit floats cannot resolve feature {quote_list(names)}. " if names else ""
    return (
        f"{cause}Refit with integers in a finer unit (such as microdegrees), subtract an offset,"
        " rescale, or remove outliers"
    )


def is_heap_scarce(encoding: Encoding) -> bool:
    """Return True if the code, and not the rows, takes most of the heap."""
    return encoding.options.rows_file or len(encoding.rows) * encoding.row_size <= MAX_COMPACT_BYTES


def select_literal_constants(encoding: Encoding, constants: Constants) -> dict[str, str]:
    """Return the source code of the constants to write as literals, since a name takes heap."""
    names = ["1 - TOLERANCE", "MAX_FLOAT"]  # an expression, and a parameter's default
    if is_heap_scarce(encoding):
        names += [*build_precision_constants(encoding.form), "K", "FEATURE_COUNT"]
        names += ["AXIS_COUNT", "AXIS_BYTES", "ROW_SIZE", "DIVISOR", "SHIFT", "MAX_ERROR"]
    return {name: format_literal(constants[name].value) for name in names if name in constants}


def format_constants(constants: Constants, code: SpecializedCode) -> str:
    """Define the constants that the code uses, and describe those that it holds as literals."""
    descriptions, definitions = [], []
    for name, (value, description) in constants.items():
        if name in code.global_names:
            definitions += [f"# {description}", f"{name} = {format_literal(value)}"]
        elif name in code.applied_keys and isinstance(value, (int, float)):
            descriptions.append(f"#     {value:<11} {description}")
    if descriptions:
        descriptions = ["# To save heap, the code above has these as literals:", *descriptions, ""]
    return "\n".join(descriptions + definitions)


def format_imports(names: Collection[str]) -> str:
    """Import those of `names` that belong to MicroPython's standard library."""
    lines = []
    for module, members in IMPORTS.items():
        if used_members := [member for member in members if member in names]:
            lines.append(f"from {module} import {', '.join(used_members)}")
    return "\n".join(lines)


def validate_global_names(code: SpecializedCode, constants: Constants) -> None:
    """Raise LookupError if a copied function uses a name that the file would not define."""
    imported_names = [member for members in IMPORTS.values() for member in members]
    undefined = code.global_names - {*constants, *imported_names, *vars(builtins), *VIPER_BUILTINS}
    if undefined:
        raise LookupError(f"the exported code uses undefined names: {sorted(undefined)}")


def build_module(encoding: Encoding, file_name: str) -> ExportedModule:
    """Return the source code of a model that will be saved as `file_name`, and its rows file."""
    options = encoding.options
    mappings = build_input_mappings(encoding)
    constants = build_constants(encoding, mappings, file_name)
    substitutions = {
        **build_substitutions(encoding, mappings, constants),
        **select_literal_constants(encoding, constants),
    }
    requested_names = ("predict", "add", *options.extras)
    public_names = [name for name in FUNCTION_DESCRIPTIONS if name in requested_names]
    kept_names = () if is_heap_scarce(encoding) else STEP_FUNCTIONS
    code = specialize_functions(public_names, substitutions, kept_names)
    validate_global_names(code, constants)

    functions = dict(code.functions)
    if "rank_chunk" in functions:
        functions["rank_chunk"] = VIPER_TEMPLATE.format(source=functions["rank_chunk"])
    constants_source = format_constants(constants, code)
    used_names = code.global_names | ({"array"} if "array('" in constants_source else set())
    preamble = [format_header(encoding, public_names), format_imports(used_names)]
    if encoding.form is Form.DOUBLE:
        problem = describe_precision_problem(find_imprecise_features(encoding.fitted))
        message = format_literal(f"this model needs 64-bit floats. {problem}")
        preamble.append(DOUBLE_CHECK_TEMPLATE.format(message=message))
    sections = ["\n\n".join(filter(None, preamble)), *functions.values(), constants_source]
    definitions = format_source("\n\n\n".join(sections)) + "\n"
    if not options.rows_file:
        return ExportedModule(definitions)

    data = join_groups(encoding.shuffle_groups())
    # Read one byte too many, so that trailing data is noticed.
    span = (0, len(data) + 1) if encoding.fitted.plan.rule.per_class else ""
    rows_check = ROWS_CHECK_TEMPLATE.format(total=sum(data) + len(data), span=span)
    return ExportedModule(definitions, rows_check, compute_checksum(data) + data)
