"""The cross-validation options that `evaluate`, `compare` and `tune` share."""

from argparse import ArgumentParser, Namespace
from contextlib import suppress
from typing import Any

from ..errors import quote
from ..evaluate.predictions import SCORE_TITLES
from ..tables import Table
from .arguments import normalize_choice
from .output import print_to_stderr
from .progress import show_progress
from .workers import add_jobs_option


def add_fold_options(parser: ArgumentParser, accepts_repeats: bool = True) -> None:
    add = parser.add_argument
    add(
        "--folds",
        type=parse_folds,
        metavar="N",
        help="a number; loo, for leave-one-out; or ordered, for a time series (default: 5)",
    )
    add("--group", metavar="COLUMN", help="keep rows with the same value of it in one fold")
    if accepts_repeats:
        add("--repeats", type=int, metavar="N", help="the number of shuffled runs (default: 1)")
    add("--seed", type=int, default=0, metavar="N", help="the random seed (default: 0)")
    add_jobs_option(parser)


def add_score_option(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--score",
        type=normalize_choice,
        choices=["auto", *SCORE_TITLES],
        help="the score to optimize; auto is accuracy, or balanced_accuracy if one class has over"
        " 80%% of the rows",
    )


def parse_folds(text: str) -> int | str:
    with suppress(ValueError):
        return int(text)
    return text.lower()


def get_fold_options(args: Namespace, table: Table) -> dict[str, Any]:
    """Return the keyword arguments that `cross_validate`, `sweep` and `tune` share."""
    options = {"folds": args.folds, "seed": args.seed, "progress": show_progress}
    if args.group:
        options["groups"] = table.groups
    elif table.groups and args.folds != "ordered":  # the rows carry the groups that were detected
        print_to_stderr(
            f"rows with the same {quote(table.group_column)} stay in one fold; to mix them, name"
            " it in --drop"
        )
    if getattr(args, "repeats", None) is not None:
        options["repeats"] = args.repeats
    return options
