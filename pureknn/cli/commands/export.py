"""Export a model, or an untrained learner, as one file for MicroPython."""

from argparse import ArgumentParser, Namespace

from ...errors import KNNError, Option
from ...export import export_learner, export_model, get_rows_path
from ...formatting import escape_unprintable
from ...model.base import Model
from ..arguments import reject_options, split_list
from ..data import COLUMN_OPTIONS, add_data_options
from ..hyperparameters import HYPERPARAMETERS
from ..models import fit_or_load_model
from ..output import validate_output_path
from ..progress import show_elapsed_time, show_progress

EXAMPLES = [
    "export iris --condense --output iris_model.py",
    "export model.json --rows-file --viper --extras shares --output board.py",
    "export --learner --output knn.py",
]
MODEL_FLAGS = {
    "--condense": "keep only the rows that define the decision boundary (Hart's condensing)",
    "--edit": "first remove the rows that their neighbors misclassify (Wilson's editing)",
    "--rows-file": "store the rows in FILE.rows, outside the heap",
    "--viper": "compile the search to machine code, on boards that support Viper",
}


def add_options(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("-o", "--output", required=True, metavar="FILE.py", help="the module to write")
    for flag, help_text in MODEL_FLAGS.items():
        add(flag, action="store_true", default=None, help=help_text)
    add("--extras", action="append", metavar="shares,neighbors", help="more functions to include")
    add("--learner", action="store_true", help="write a class that trains on the board; omit DATA")
    add_data_options(parser, accepts_model=True, optional=True)


def run(args: Namespace) -> None:
    if args.output == "-":
        raise KNNError(Option("output", "-"), " is not supported. Use a path that ends in .py")
    if args.learner:
        write_learner(args)
    else:
        write_model(args)


def write_learner(args: Namespace) -> None:
    if args.data:
        raise KNNError(Option("learner"), f" takes no DATA, got {args.data}. Omit one of them")
    reject_options(
        args,
        ("condense", "edit", "rows_file", "viper", "extras", *HYPERPARAMETERS, *COLUMN_OPTIONS),
        "a learner is configured on the board, with KNN(k=5, radius=None)",
    )
    export_learner(args.output)
    path = escape_unprintable(args.output)
    print(f"Wrote {path}: its class KNN has fit, add, predict, save and load.")


def write_model(args: Namespace) -> None:
    if not args.data:
        raise KNNError("DATA or ", Option("learner"), " is required. See `pureknn export --help`")
    validate_output_path(args.output, args.data)
    if args.rows_file:
        validate_output_path(get_rows_path(args.output), args.data)
    model = fit_or_load_model(args)
    if args.condense or args.edit:
        model = reduce_model(args, model)
    with show_elapsed_time("exporting and verifying"):
        summary = export_model(
            model,
            args.output,
            extras=split_list(args.extras),
            rows_file=bool(args.rows_file),
            viper=bool(args.viper),
        )
    print(escape_unprintable(f"Wrote {args.output}: {summary}"))


def reduce_model(args: Namespace, model: Model) -> Model:
    """Apply --edit and --condense, print their effect, and return the reduced model."""
    from ...reduce import condense, edit  # `pureknn --help` loads every command

    if model.regress:
        raise KNNError("--condense and --edit apply only to a classifier, but this is a regressor")
    if args.condense:
        reduction = condense(model, edit_first=bool(args.edit), progress=show_progress)
    else:
        reduction = edit(model, progress=show_progress)
    print(reduction)
    reduced_model: Model = reduction.model
    return reduced_model
