"""Select the hyperparameters by cross-validation, and save the model.

It selects the metric, feature weights, rule, k and class weights. Any that you give stay fixed.
"""

from argparse import ArgumentParser, Namespace
from collections.abc import Collection

from ...errors import Option
from ...evaluate import Tuned, tune
from ...evaluate.candidates import TUNED_PARAMETERS
from ..arguments import format_option
from ..data import add_data_options
from ..folds import add_fold_options, add_score_option, get_fold_options
from ..hyperparameters import resolve_feature_names
from ..models import read_table_and_model
from ..output import format_json, validate_output_path, write_output
from ..progress import show_elapsed_time
from ..workers import open_executor

EXAMPLES = [
    "tune past.csv --output model.json",
    "tune visits.csv --label outcome --group patient --score f1",
    "tune hourly.csv --label demand --regress --folds ordered",
]


def add_options(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("-o", "--output", metavar="FILE.json", help="save the fitted model in this file")
    add("--json", action="store_true", help="print the results as JSON")
    add(
        "--no-estimate",
        action="store_true",
        help="skip nested cross-validation, which takes about four fifths of the time",
    )
    add_score_option(parser)
    add_fold_options(parser, accepts_repeats=False)
    add_data_options(parser)


def run(args: Namespace) -> None:
    validate_output_path(args.output, args.data)
    table, model = read_table_and_model(args)
    fixed_names = [name for name in TUNED_PARAMETERS if getattr(args, name) is not None]
    with open_executor(args.jobs) as executor:
        result = tune(
            model,
            table.rows,
            table.labels,
            score=args.score or "auto",
            estimate=not args.no_estimate,
            keep=fixed_names,
            trusted_features=resolve_feature_names(table, args.keep, "keep"),
            executor=executor,
            **get_fold_options(args, table),
        )
    # A failure to write either the report or the model must not lose the other.
    try:
        if args.output != "-":
            with show_elapsed_time("computing permutation importance"):
                text = format_result(result, fixed_names, args.json)
            write_output(None, text)
    finally:
        if args.output:
            from ...storage import serialize_model

            write_output(args.output, serialize_model(result.model))


def format_result(result: Tuned, fixed_names: Collection[str], as_json: bool) -> str:
    if as_json:
        return format_json(result.as_dict())
    flags = " ".join(
        format_option(Option(name, value))
        for name, value in result.settings.items()
        if value is not None and name not in fixed_names
    )
    instruction = f"To reproduce it, add these options: {flags or 'none'}"
    return f"{result.report(instruction, format_option)}\n"
