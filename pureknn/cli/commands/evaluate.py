"""Cross-validate one combination of hyperparameters."""

from argparse import ArgumentParser, Namespace
from typing import Any

from ...evaluate import Evaluation, RegressionEvaluation, cross_validate
from ..arguments import format_option
from ..data import add_data_options
from ..folds import add_fold_options, get_fold_options
from ..models import read_table_and_model
from ..output import (
    add_output_options,
    format_csv,
    format_json,
    get_output_format,
    validate_output_path,
    write_output,
)
from ..workers import open_executor

EXAMPLES = ["evaluate penguins", "evaluate houses.csv --label price --regress --folds loo"]


def add_options(parser: ArgumentParser) -> None:
    add_fold_options(parser)
    add_output_options(parser)
    add_data_options(parser)


def run(args: Namespace) -> None:
    validate_output_path(args.output, args.data)
    table, model = read_table_and_model(args)
    with open_executor(args.jobs) as executor:
        result = cross_validate(
            model, table.rows, table.labels, executor=executor, **get_fold_options(args, table)
        )
    match get_output_format(args, "text"):
        case "json":
            text = format_json(result.as_dict() | {"label": table.label, "columns": table.columns})
        case "csv":
            fields = get_scalar_fields(result)
            text = format_csv([list(fields), list(fields.values())])
        case _:
            text = f"{result.report(format_option)}\n"
    write_output(args.output, text)


def get_scalar_fields(result: Evaluation | RegressionEvaluation) -> dict[str, Any]:
    """Return the fields that fit in one CSV row. A leakage check contributes its score."""
    fields = result.as_dict()
    for name, summary in result.doubts._asdict().items():
        fields[name] = summary.score if summary else None
    interval = fields.pop("confidence_interval") or (None, None)
    fields["confidence_low"], fields["confidence_high"] = interval
    fields.pop("confusion", None)  # it is None, and not a list, if there are many classes
    return {name: value for name, value in fields.items() if not isinstance(value, list | dict)}
