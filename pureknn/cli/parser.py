"""Builds the argument parser from the command modules."""

from argparse import ArgumentParser, RawDescriptionHelpFormatter
from collections.abc import Iterable
from functools import partial
from importlib import import_module
from typing import Any, NoReturn

from .. import __version__
from ..errors import KNNError

# Each is a module in commands/, with a docstring, `EXAMPLES`, `add_options` and `run`.
COMMANDS = (
    "demo",
    "tune",
    "predict",
    "similar",
    "evaluate",
    "compare",
    "fit",
    "plot",
    "export",
    "playground",
    "course",
    "exercises",
    "grade",
)
DEFAULT_HELP_WIDTH = 80


class Parser(ArgumentParser):
    """A parser that ends its help with examples, and raises KNNError for invalid arguments."""

    def __init__(self, *, examples: Iterable[str], **options: Any) -> None:
        super().__init__(
            epilog="examples:\n" + "\n".join(f"  pureknn {example}" for example in examples),
            formatter_class=partial(RawDescriptionHelpFormatter, width=DEFAULT_HELP_WIDTH),
            allow_abbrev=False,
            suggest_on_error=True,
            **options,
        )

    def format_help(self) -> str:
        # Measure the terminal only now. That imports shutil, which would slow every command.
        self.formatter_class = RawDescriptionHelpFormatter
        return super().format_help()

    def error(self, message: str) -> NoReturn:
        raise KNNError(f"{message}. See `{self.prog} --help`")


def build_parser(command_name: str | None = None) -> Parser:
    """Return a parser for one command, which starts faster, or for all if the name is unknown."""
    names = [command_name] if command_name in COMMANDS else COMMANDS
    modules = {name: import_module(f"..commands.{name}", __name__) for name in names}
    parser = Parser(
        prog="pureknn",
        description="k-nearest neighbors",
        examples=[module.EXAMPLES[0] for module in modules.values()],
    )
    parser.add_argument("--version", action="version", version=f"pureknn {__version__}")
    subparsers = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    for name, module in modules.items():
        description = module.__doc__ or ""
        subparser = subparsers.add_parser(
            name,
            help=description.partition("\n")[0],
            description=description,
            examples=module.EXAMPLES,
        )
        subparser.set_defaults(run=module.run)
        module.add_options(subparser)
    return parser
