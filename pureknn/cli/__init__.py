"""The command line.

parser.py           the list of commands; commands/ has one module for each
arguments.py        parses option values, and formats parameters as flags
data.py             the DATA argument; summary.py describes what was read
hyperparameters.py  the options of a model; models.py fits or loads one
folds.py            the options of cross-validation
queries.py          the rows of --query and --input; scoring.py scores those with labels
output.py           writes text, CSV and JSON; progress.py shows progress on a terminal
workers.py          the --jobs option; executor.py, worker_process.py and memory.py implement it
"""

import gc
import os
import sys
from argparse import Namespace
from collections.abc import Sequence
from functools import partial
from io import StringIO, TextIOWrapper

from ..errors import KNNError
from ..formatting import escape_unprintable
from .arguments import format_part
from .parser import build_parser

EXIT_INVALID_INPUT = 2
EXIT_INTERRUPTED = 130  # a shell's status for SIGINT
EXIT_BROKEN_PIPE = 141  # a shell's status for SIGPIPE


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command in `argv`, and return its exit status.

    Without `argv` this is the program's entry point: it reads `sys.argv`, and raises SystemExit
    on failure, because some launchers, such as zipapp's, ignore the return value.
    """
    if argv is not None:
        return run_command(argv)
    gc.freeze()  # modules live until exit, so no collection needs to traverse them
    status = run_command(sys.argv[1:])
    if status:
        raise SystemExit(status)
    return status


def run_command(argv: Sequence[str]) -> int:
    """Parse and run a command. Report invalid input in one line, and return the exit status."""
    configure_streams()
    args = Namespace(row_names=None)
    try:
        try:
            build_parser(argv[0] if argv else None).parse_args(argv, args)
            args.run(args)
        finally:
            if sys.stdout:
                sys.stdout.flush()
    except KeyboardInterrupt:
        return EXIT_INTERRUPTED
    except BrokenPipeError:
        discard_stdout()
        return EXIT_BROKEN_PIPE
    except OSError as error:
        discard_stdout()
        message = str(error)
    except MemoryError:
        message = "out of memory. Use a sample of the rows"
    except KNNError as error:
        name_row = args.row_names.format_row if args.row_names else None
        message = error.format_message(partial(format_part, name_row=name_row))
    else:
        return 0
    print(f"pureknn: {escape_unprintable(message)}", file=sys.stderr)
    return EXIT_INVALID_INPUT


def configure_streams() -> None:
    """Write UTF-8 with untranslated newlines to files and pipes, regardless of the locale."""
    if sys.stderr is None:  # print(file=None) would write to standard output
        sys.stderr = StringIO()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, TextIOWrapper):
            if not stream.isatty():
                stream.reconfigure(encoding="utf-8", newline="\n")
            stream.reconfigure(errors="backslashreplace")


def discard_stdout() -> None:
    """Redirect standard output to the null device, so that the flush at exit cannot fail."""
    if sys.stdout:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
