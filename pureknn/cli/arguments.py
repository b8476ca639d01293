"""Parses the values of options, and formats parameters as flags."""

import csv
import re
from argparse import Namespace
from collections.abc import Callable, Iterable
from io import StringIO

from ..errors import KNNError, Option, RowNumber, quote

# The flags that are not a parameter's own name with dashes.
IRREGULAR_FLAGS = {"k": "-k", "groups": "--group", "trusted_features": "--keep"}


def format_flag(parameter_name: str) -> str:
    return IRREGULAR_FLAGS.get(parameter_name) or "--" + parameter_name.replace("_", "-")


def format_option(option: Option) -> str:
    """Format a parameter and its value as they are typed in a shell.

    >>> format_option(Option("header", False)), format_option(Option("metric", "minkowski(3)"))
    ('--no-header', "--metric 'minkowski(3)'")
    >>> format_option(Option("drop", ["a", "b"])), format_option(Option("class_weights", {"-": 9}))
    ('--drop a,b', '--class-weights=-=9')
    """
    if option.value is ... or option.value is True:
        return format_flag(option.name)
    if option.value is False:
        return format_flag(f"no_{option.name}")
    import shlex

    match option.value:
        case None:
            text = "none"
        case dict():
            text = join_list(f"{name}={value}" for name, value in option.value.items())
        case list():
            text = join_list(map(str, option.value))
        case _:
            text = str(option.value)
    # After a space, argparse would take a leading dash for another flag, unless a number follows.
    separator = "=" if re.match(r"-\D", text) else " "
    return format_flag(option.name) + separator + shlex.quote(text)


def format_part(part: object, name_row: Callable[[int], str] | None = None) -> str:
    """Format a part of a KNNError: a parameter as a flag, and a row by `name_row`."""
    if isinstance(part, Option):
        return format_option(part)
    if isinstance(part, RowNumber):
        return name_row(part.row_index) if name_row else f"data row {part.row_index + 1}"
    return str(part)


def normalize_choice(text: str) -> str:
    """Convert the name of a rule, metric or score to its spelling in Python.

    Parentheses need quotes in a shell, so a colon may introduce an argument.

    >>> normalize_choice("Inverse-Square"), normalize_choice("local_linear:1e-3")
    ('inverse_square', 'local_linear(1e-3)')
    """
    name, *argument = re.split(r"[:(]", text.strip().lower(), maxsplit=1)
    name = name.replace("-", "_")
    return f"{name}({argument[0].removesuffix(')')})" if argument else name


def split_list(values: str | list[str] | None) -> list[str]:
    """Split one or more comma-separated lists. Double quotes protect a comma.

    >>> split_list(["a, b", '"c,d"'])
    ['a', 'b', 'c,d']
    """
    if isinstance(values, str):
        values = [values]
    lines = [" ".join(value.splitlines()) for value in values or ()]
    return [item.strip() for row in csv.reader(lines, skipinitialspace=True) for item in row]


def join_list(items: Iterable[str]) -> str:
    """Return the text that `split_list` splits into these items."""
    buffer = StringIO()
    csv.writer(buffer, lineterminator="").writerow(items)
    return buffer.getvalue()


def parse_pairs(items: Iterable[str], example: Option) -> dict[str, str]:
    """Parse items of the form NAME=VALUE. An error message shows the `example`."""
    pairs = {}
    for item in items:
        name, separator, value = item.partition("=")
        if not separator:
            raise KNNError("expected NAME=VALUE, as in ", example, f", got {quote(item)}")
        pairs[name] = value
    return pairs


def parse_ranges(text: str, parameter_name: str) -> list[range]:
    """Parse a comma-separated list of integers and inclusive ranges.

    >>> parse_ranges("1-3, 7", "ks")
    [range(1, 4), range(7, 8)]
    """
    ranges = []
    for item in text.split(","):
        match = re.fullmatch(r"(\d{1,18})(?:\s*(?:-|\.\.|:)\s*(\d{1,18}))?", item.strip())
        integers = range(int(match[1]), int(match[2] or match[1]) + 1) if match else None
        if not integers:
            raise KNNError(
                Option(parameter_name),
                f" must list integers and ascending ranges, such as 1-10,17; got {quote(item)}",
            )
        ranges.append(integers)
    return ranges


def reject_options(args: Namespace, parameter_names: Iterable[str], reason: str) -> None:
    """Raise KNNError if any of these options was given."""
    for name in parameter_names:
        if getattr(args, name) is not None:
            raise KNNError(Option(name), f" does not apply: {reason}")
