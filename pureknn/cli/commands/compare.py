"""Compare values of k and decision rules by cross-validation."""

from argparse import ArgumentParser, Namespace

from ...evaluate import Comparison, paper_protocol, sweep
from ...evaluate.folds import LEAVE_ONE_OUT
from ...model.base import Model
from ...model.registry import RULE_NAMES, resolve_metric, resolve_rule
from ...tables import Table
from ...vote import VOTES
from ..arguments import normalize_choice, parse_ranges, reject_options, split_list
from ..data import add_data_options
from ..folds import add_fold_options, add_score_option, get_fold_options
from ..models import read_table_and_model
from ..output import (
    add_output_options,
    format_csv,
    format_json,
    get_output_format,
    validate_output_path,
    write_output,
)
from ..progress import show_progress
from ..summary import list_categorical_features
from ..workers import open_executor

EXAMPLES = [
    "compare wine",
    "compare past.csv --ks 1-15 --rules majority,dudani",
    "compare iris --paper",
]
OPTIONS_FIXED_BY_PAPER = (
    "k",
    "ks",
    "rule",
    "rules",
    "folds",
    "repeats",
    "per_class",
    "regress",
    "metric",
    "normalize",
    "feature_weights",
    "ties",
    "search",
    "score",
    "group",
)
DEFAULT_NESTED_REPEATS = 2


def add_options(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "--ks",
        metavar="1-30",
        help="a range, or a list such as 1,3,5 (default: 1-30, and more while the score improves)",
    )
    add("--rules", metavar="A,B", help="(default: all; for regression or categories, the votes)")
    add("--per-class", action="store_true", default=None, help="multiply k by the class count")
    add("--paper", action="store_true", help="the paper's experiment: six rules, 10 x 5 folds")
    add(
        "--nested",
        type=int,
        nargs="?",
        const=True,
        metavar="N",
        help="the repeats that get nested cross-validation; 0 is up to five times faster"
        f" (default: {DEFAULT_NESTED_REPEATS})",
    )
    add_score_option(parser)
    add_fold_options(parser)
    add_output_options(parser)
    add_data_options(parser)


def run(args: Namespace) -> None:
    validate_output_path(args.output, args.data)
    if args.paper:
        reject_options(args, OPTIONS_FIXED_BY_PAPER, "--paper fixes it")
    if args.ks is not None:
        reject_options(args, ["k"], "--ks is given")
    if args.rules is not None:
        reject_options(args, ["rule"], "--rules is given")
    table, model = read_table_and_model(args)
    result = run_paper_protocol(args, table, model) if args.paper else run_sweep(args, table, model)
    match get_output_format(args, "text"):
        case "json":
            text = format_json(result.as_dict())
        case "csv":
            text = format_csv([("rule", "k", result.score), *list_scores(result)])
        case _:
            text = f"{result}\n"
    write_output(args.output, text)


def run_paper_protocol(args: Namespace, table: Table, model: Model) -> Comparison:
    with open_executor(args.jobs) as executor:
        return paper_protocol(
            table.rows,
            table.labels,
            model=model,
            nested=DEFAULT_NESTED_REPEATS if args.nested is None else args.nested,
            seed=args.seed,
            executor=executor,
            progress=show_progress,
        )


def run_sweep(args: Namespace, table: Table, model: Model) -> Comparison:
    nested = args.nested
    if nested is None:
        is_leave_one_out = args.folds in (*LEAVE_ONE_OUT, len(table.rows))
        nested = 0 if is_leave_one_out and not args.group else DEFAULT_NESTED_REPEATS
    rules = list(map(normalize_choice, split_list(args.rules)))
    with open_executor(args.jobs) as executor:
        return sweep(
            model,
            table.rows,
            table.labels,
            list_k_values(args, len(table.rows)),
            rules or list_default_rules(args, table, model),
            per_class=bool(args.per_class),
            nested=nested,
            score=args.score or "auto",
            executor=executor,
            **get_fold_options(args, table),
        )


def list_k_values(args: Namespace, row_count: int) -> list[int] | None:
    """Return the values of -k or --ks up to `row_count`, or None for the default."""
    if args.ks is None:
        return None if args.k is None else [args.k]
    values: list[int] = []
    for k_range in parse_ranges(args.ks, "ks"):
        values += range(k_range.start, min(k_range.stop, row_count + 1))
    return values


def list_default_rules(args: Namespace, table: Table, model: Model) -> list[str]:
    """Return --rule, or else every rule that applies to the table and the hyperparameters."""
    if args.rule is not None:
        return [args.rule]
    metric = resolve_metric(model.get_parameters()["metric"])
    # Centroids of categorical features are slow, unless whitening has one-hot encoded them.
    categorical = set(list_categorical_features(table)) - set(model.ordered or ())
    has_slow_centroids = categorical and not metric.needs_whitening
    if model.regress or has_slow_centroids or metric.takes_coordinates:
        return list(VOTES)
    names = list(RULE_NAMES)
    if model.class_weights is None:
        return names
    return [name for name in names if resolve_rule(name).supports_class_weights]


def list_scores(result: Comparison) -> list[tuple[str, int, float]]:
    """Return a (rule, k, score) row for each combination that was evaluated."""
    rows = []
    for rule, scores_by_k in result.scores.items():
        rows += [(rule, k, score) for k, score in scores_by_k.items()]
    return rows
