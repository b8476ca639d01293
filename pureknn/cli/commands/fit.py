"""Fit a model with the given hyperparameters, and save it as JSON."""

from argparse import ArgumentParser, Namespace

from ...storage import serialize_model
from ..data import add_data_options
from ..models import read_table_and_model
from ..output import validate_output_path, write_output
from ..progress import show_elapsed_time

EXAMPLES = ["fit past.csv -k 7 --rule dudani --output model.json"]


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("-o", "--output", required=True, metavar="FILE.json", help="the model file")
    add_data_options(parser)


def run(args: Namespace) -> None:
    validate_output_path(args.output, args.data)
    table, model = read_table_and_model(args)
    with show_elapsed_time("fitting"):
        text = serialize_model(model.fit(table.rows, table.labels, queries=0))
    write_output(args.output, text)
