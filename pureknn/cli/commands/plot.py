"""Plot the data, the decision regions or the accuracy, as SVG."""

from argparse import ArgumentParser, Namespace

from ... import plot
from ...errors import KNNError, quote
from ...evaluate import sweep
from ...tables import Table
from ...tables.queries import read_query
from ..arguments import reject_options
from ..data import add_data_options, read_table
from ..folds import add_score_option
from ..hyperparameters import build_model
from ..models import read_table_and_model
from ..output import print_to_stderr, validate_output_path, write_output
from ..progress import show_elapsed_time, show_progress
from ..summary import list_categorical_features, print_table_summary
from .compare import list_default_rules

EXAMPLES = [
    "plot iris --use sepal_length,petal_length --query 6.1,4.8 --zoom --output near.svg",
    "plot wine --kind accuracy --output k.svg",
]


def add_options(parser: ArgumentParser) -> None:
    add = parser.add_argument
    kinds = ["scatter", "regions", "accuracy", "arrows", "centers"]
    add("--kind", choices=kinds, default="scatter", help="(default: scatter)")
    add("-q", "--query", metavar="ROW", help="a query to show with its neighbors")
    add("--zoom", action="store_true", help="show only the query's neighborhood")
    add("-o", "--output", metavar="FILE.svg", help="the file to write (default: standard output)")
    add_score_option(parser)
    add_data_options(parser)


def run(args: Namespace) -> None:
    validate_output_path(args.output, args.data)
    if args.output and args.output.lower().endswith((".png", ".jpg", ".jpeg", ".pdf")):
        raise KNNError(f"plots are SVG, so --output must end in .svg, got {quote(args.output)}")
    if args.query is None and (args.zoom or args.kind == "centers"):
        option = "--zoom" if args.zoom else "--kind centers"
        raise KNNError(f"{option} needs a row to center on. Pass one with --query")
    if args.kind in ("accuracy", "arrows"):
        reject_options(args, ["query"], f"--kind {args.kind} shows no query")
    if args.kind != "accuracy":
        reject_options(args, ["score"], "only --kind accuracy shows a score")
    picture = plot_accuracy(args) if args.kind == "accuracy" else plot_feature_space(args)
    write_output(args.output, str(picture))


def plot_accuracy(args: Namespace) -> plot.Picture:
    reject_options(args, ["k"], "--kind accuracy tries every k")
    table, model = read_table_and_model(args)
    rules, score = list_default_rules(args, table, model), args.score or "auto"
    return plot.accuracy(
        sweep(model, table.rows, table.labels, rules=rules, score=score, progress=show_progress)
    )


def read_two_features(args: Namespace) -> Table:
    """Read DATA, and keep its first two numeric features unless --use selects others."""
    table = read_table(args)
    categorical_names = set(list_categorical_features(table))
    numeric_names = [name for name in table.columns if name not in categorical_names]
    has_extra_features = args.use is None and len(table.columns) > 2 and len(numeric_names) >= 2
    if has_extra_features:
        table = table.select(*numeric_names[:2])
    print_table_summary(args, table)
    if has_extra_features:
        print_to_stderr(
            "A plot has two axes, so this model uses two features. Select them with --use."
        )
    return table


def plot_feature_space(args: Namespace) -> plot.Picture:
    table = read_two_features(args)
    with show_elapsed_time("plotting"):
        model = build_model(args, table).fit(table.rows, table.labels)
        if args.kind == "arrows":
            return plot.arrows(model)
        query = None if args.query is None else read_query(args.query, model)
        if args.kind == "centers":
            return plot.centers(model, query)
        plot_function = plot.regions if args.kind == "regions" else plot.scatter
        return plot_function(model, query, zoom=args.zoom)
