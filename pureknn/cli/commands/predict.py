"""Predict the class or target value of new rows."""

from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

from ...errors import KNNError, Option
from ...explain.decision import Decision
from ...formatting import escape_unprintable, format_count
from ...model.base import Model
from ...rule import Scores
from ...tables import Dialect
from ..data import RowNames, add_data_options
from ..models import fit_or_load_model
from ..output import (
    add_output_options,
    format_json,
    format_number,
    format_table,
    get_output_format,
    print_to_stderr,
    validate_output_path,
    write_output,
)
from ..queries import QueryBatch, add_query_options, estimate_query_count, read_query_batch

EXAMPLES = [
    "predict iris --query 6.2,2.8,4.9,1.6 --explain",
    "predict past.csv --input new.csv --output predictions.csv",
    "predict model.json --query '5,3;1,6'",
]
MAX_PROBABILITY_COLUMNS = 10
TARGET_DIGITS = 12
PROBABILITY_DIGITS = 4

type Record = dict[str, Any]  # one query's output, by column name or JSON key


class RowResult(NamedTuple):
    """What the output needs from a `Decision`. The default is for a row that is invalid."""

    label: Any = None
    share: float | None = None  # the label's fraction of the total score, after class weights
    probabilities: Scores | None = None
    explanation_fields: Record = {}  # under --explain, for JSON
    explanation_text: str = ""  # under --explain, for text


def add_options(parser: ArgumentParser) -> None:
    add_query_options(parser, required=True)
    parser.add_argument("--explain", action="store_true", help="show the arithmetic")
    add_output_options(parser)
    add_data_options(parser, accepts_model=True)


def run(args: Namespace) -> None:
    validate_output_path(args.output, args.data, args.input)
    output_format = get_output_format(args, "text" if args.query or args.explain else "csv")
    if args.explain and output_format == "csv":
        raise KNNError(Option("explain"), " cannot be written as CSV. Use text or --json")
    model = fit_or_load_model(args, estimate_query_count(args))
    batch = read_query_batch(args, model, expects_outliers=model.radius is not None)
    if batch.labels:
        from ..scoring import validate_batch_labels

        validate_batch_labels(batch, model, args.allow_unusual)

    predict = partial(predict_row, model, output_format if args.explain else None, args.row_names)
    results = [result or RowResult() for result in batch.map_rows(predict, args.jobs)]
    predictions = [result.label for result in results]
    abstention_count = predictions.count(None) - len(batch.errors)
    if abstention_count and not args.explain:
        rows = format_count(abstention_count, "row")
        print_to_stderr(f"the model abstained on {rows}; --explain gives the reason")
    scores = {}
    if batch.labels:
        from ..scoring import score_batch

        probabilities = [result.probabilities or {} for result in results]
        scores = score_batch(batch, model, predictions, probabilities)

    records = build_records(batch, results, model.fitted.classes)
    if output_format == "json":
        text = format_json(build_json_document(batch, records, scores))
    elif args.explain:
        text = format_explanations(batch, results)
    elif batch.raw_table or output_format == "csv":
        text = format_table(
            build_table(batch, records, model.regress), output_format, batch.dialect
        )
    else:
        values = [format_field("prediction", x, model.regress, batch.dialect) for x in predictions]
        text = "".join(f"{escape_unprintable(value)}\n" for value in values)
    write_output(args.output, text)


def predict_row(
    model: Model, explanation_format: str | None, row_names: RowNames | None, row: Sequence[Any]
) -> RowResult:
    """Predict one row, with an explanation if `explanation_format` is "text" or "json"."""
    decision = model.explain(row)
    result = RowResult(decision.label, decision.shares.get(decision.label), decision.probabilities)
    if explanation_format == "json":
        return result._replace(explanation_fields=get_explanation_fields(decision, row_names))
    if explanation_format == "text":
        report = decision.report(row_names.format_row if row_names else None)
        return result._replace(explanation_text=str(report))
    return result


def get_explanation_fields(decision: Decision, row_names: RowNames | None) -> Record:
    neighbors = [neighbor._asdict() for neighbor in decision.neighbors]
    if row_names:
        neighbors = [fields | row_names.get_fields(fields["index"]) for fields in neighbors]
    probabilities = decision.probabilities
    return {
        "scores": [
            {"label": label, "score": score, "probability": probabilities[label]}
            for label, score in decision.scores.items()
        ],
        "neighbors": neighbors,
        "notes": decision.notes,
    }


def build_records(
    batch: QueryBatch, results: Sequence[RowResult], classes: Sequence[Any]
) -> list[Record]:
    """Return each query's output fields. `classes` is empty for a regressor."""
    records = []
    for index, result in enumerate(results):
        record = {"prediction": result.label}
        if classes:
            record["share"] = result.share
        if len(classes) <= MAX_PROBABILITY_COLUMNS:
            probabilities = result.probabilities
            for label in classes:
                probability = None if probabilities is None else probabilities.get(label, 0.0)
                record[f"share_{label}"] = probability
        if batch.has_warnings:
            record["warning"] = batch.format_warning(index)
        records.append(record | result.explanation_fields)
    return records


def build_json_document(batch: QueryBatch, records: list[Record], scores: Record) -> Any:
    """Return one typed query's record, a list for several, or an object for a file."""
    if batch.raw_table is None:
        return records if len(records) > 1 else records[0]
    names, input_rows = batch.raw_table.names, zip(*batch.raw_table.columns)
    entries = [
        {"input": dict(zip(names, input_row, strict=True))} | record
        for input_row, record in zip(input_rows, records, strict=True)
    ]
    return scores | {"rows": len(records), "predictions": entries}


def format_explanations(batch: QueryBatch, results: Sequence[RowResult]) -> str:
    sections = []
    for index, result in enumerate(results):
        heading = f"--- {batch.format_location(index)} ---\n" if batch.raw_table else ""
        text = result.explanation_text or escape_unprintable(
            f"Prediction: none. {batch.format_warning(index)}"
        )
        sections.append(f"{heading}{text}\n")
    return "\n".join(sections)


def build_table(batch: QueryBatch, records: Sequence[Record], regress: bool) -> list[list[str]]:
    """Return a header, and a row for each query: the input file's fields, then the record's."""
    rows = [
        [format_field(name, value, regress, batch.dialect) for name, value in record.items()]
        for record in records
    ]
    raw_table = batch.raw_table
    if raw_table is None:
        return [list(records[0]), *rows]
    input_names = raw_table.typed_names if raw_table.has_header else raw_table.names
    header = [*input_names, *[make_unique_name(name, input_names) for name in records[0]]]
    input_rows = zip(*raw_table.columns)
    return [header, *[[*input_row, *row] for input_row, row in zip(input_rows, rows, strict=True)]]


def format_field(name: str, value: Any, regress: bool, dialect: Dialect) -> str:
    """Format one value of a record. A class label is never reformatted as a number."""
    if name.startswith("share"):
        return format_number(value, PROBABILITY_DIGITS, dialect)
    if name == "prediction" and regress:
        return format_number(value, TARGET_DIGITS, dialect)
    return "" if value is None else str(value)


def make_unique_name(name: str, existing_names: Sequence[str]) -> str:
    while name in existing_names:
        name = "new_" + name
    return name
