"""`export_model`: selects the smallest form that agrees with the model, and writes it."""

import os
from collections.abc import Iterable, Mapping, Sequence
from math import floor, inf
from typing import Any, NamedTuple

from ..errors import KNNError, Option, quote, quote_list
from ..model.base import Model, validate_model
from ..model.fitting import FittedModel
from ..records.files import FilePath, write_files_atomically
from ..storage import require_built_in_functions
from .encoding import Encoding
from .features import find_imprecise_features, find_integer_origins
from .options import ExportOptions, Form
from .switches import strip_argument
from .verification import MIN_AGREEMENT, Probe, build_probes, is_too_coarse, measure_agreement
from .writer import ExportedModule, build_module, describe_precision_problem

GOOD_AGREEMENT = 0.9975  # at which no larger form is tried
EXTRAS = ("shares", "neighbors")
VOTE_RULES = ("majority", "inverse", "inverse_square", "dudani", "gaussian")
CLASSIFIER_RULES = (*VOTE_RULES, "local_center", "cap", "lpc", "ldknn")
EXPORTABLE_RULES = (*CLASSIFIER_RULES, "local_linear")
INTEGER_METRICS = ("euclidean", "mahalanobis", "manhattan", "chebyshev")
EXPORTABLE_METRICS = (*INTEGER_METRICS, "minkowski", "cosine")


class Export(NamedTuple):
    """The report of `export_model`."""

    rows: int  # the number of training rows
    size: int  # of the .py file, in bytes
    agreement: float  # the fraction of the test queries on which a board predicts as the model
    queries: int  # the number of test queries
    bits: int  # of the floats that the file is written for
    needs_doubles: bool  # the file raises ValueError on import where floats have under 64 bits
    in_integers: bool  # whether it searches in integers
    rows_file: str | None
    integer_features: tuple[Any, ...] = ()  # the names of those that a board must give as ints
    imprecise_features: tuple[Any, ...] = ()  # the names of those that need 64-bit floats

    def __str__(self) -> str:
        rows = f"{self.rows:,} rows"
        if self.rows_file:
            rows = f"its {rows} in {self.rows_file}"
        text = (
            f"{self.size:,} bytes, with {rows}, searched in"
            f" {'integers' if self.in_integers else 'floats'}."
            f" With {'64-bit' if self.needs_doubles else '32-bit or 30-bit'} floats it agrees with"
            f" the model on {format_agreement(self.agreement)} of {self.queries:,} test queries."
        )
        if self.needs_doubles:
            problem = describe_precision_problem(self.imprecise_features)
            text += f" It needs 64-bit floats, which most boards lack. {problem}."
        if self.integer_features:
            text += f" On a board, give feature {quote_list(self.integer_features)} as an int."
        return text


class Trial(NamedTuple):
    """An encoding, its file, and how well that agrees with the model."""

    encoding: Encoding
    module: ExportedModule
    agreement: float


def format_agreement(fraction: float) -> str:
    """Format a percentage, rounding down so that only complete agreement shows as 100%."""
    return f"{floor(round(fraction * 1000, 6)) / 10}%"


def get_rows_path(path: FilePath) -> str:
    """Return the path of the rows file that belongs to the exported model at `path`."""
    return os.path.splitext(path)[0] + ".rows"


def validate_export(fitted: FittedModel, path: FilePath, options: ExportOptions) -> None:
    """Raise KNNError if the model or the options cannot be exported to `path`."""
    require_built_in_functions(fitted, "export")
    plan = fitted.plan
    for parameter, name, supported in [
        ("rule", plan.rule.name, EXPORTABLE_RULES),
        ("metric", plan.metric.name, EXPORTABLE_METRICS),
    ]:
        if strip_argument(name) not in supported:
            raise KNNError(
                "cannot export ", Option(parameter, name), f". Use one of {quote_list(supported)}"
            )
    for extra in options.extras:
        if extra not in EXTRAS:
            raise KNNError("unknown ", Option("extras", extra), f". Use {quote_list(EXTRAS)}")
    if plan.regress and "shares" in options.extras:
        raise KNNError(Option("extras", "shares"), " needs a classifier. Omit it for a regressor")
    if options.rows_file and os.path.splitext(path)[1] != ".py":
        raise KNNError(
            Option("rows_file", True),
            f" needs a file name that ends in .py, got {quote(os.path.basename(path))}",
        )


def list_forms(fitted: FittedModel, options: ExportOptions, has_origins: bool) -> list[Form]:
    """Return the 32-bit forms that the hyperparameters allow, smallest first."""
    metric_name = fitted.plan.metric.name
    is_numeric = not fitted.dataset.schema.categorical_indices
    forms = []
    if metric_name == "euclidean" and is_numeric and fitted.radius == inf and not options.viper:
        if options.rows_file:
            forms.append(Form.STREAMED)
        elif not has_origins:
            forms.append(Form.COMPACT)
    if metric_name in INTEGER_METRICS:
        forms.append(Form.INTEGER)
    return [*forms, Form.FLOAT]


def run_trial(encoding: Encoding, probes: Sequence[Probe], file_name: str) -> Trial:
    module = build_module(encoding, file_name)
    return Trial(encoding, module, measure_agreement(module.definitions, encoding, probes))


def run_board_trials(
    fitted: FittedModel,
    options: ExportOptions,
    origins: Mapping[int, int],
    probes: Sequence[Probe],
    file_name: str,
) -> list[Trial]:
    """Try the 32-bit forms in order, until one agrees well enough."""
    trials = []
    for form in list_forms(fitted, options, bool(origins)):
        try:
            encoding = Encoding(fitted, form, options, origins)
        except OverflowError:
            continue
        if encoding.is_supported() and not is_too_coarse(encoding, probes):
            trials.append(run_trial(encoding, probes, file_name))
            # The next form after the compact one is still small, so accept no error here.
            if trials[-1].agreement >= (1 if form is Form.COMPACT else GOOD_AGREEMENT):
                break
    return trials


def select_trial(
    fitted: FittedModel, options: ExportOptions, probes: Sequence[Probe], file_name: str
) -> Trial:
    """Return the first trial with the best agreement, using 64-bit floats as a last resort."""
    trials = run_board_trials(fitted, options, {}, probes, file_name)
    origins = find_integer_origins(fitted)
    if origins and all(trial.agreement < 1 for trial in trials):
        trials += run_board_trials(fitted, options, origins, probes, file_name)
    if all(trial.agreement < MIN_AGREEMENT for trial in trials):
        return run_trial(Encoding(fitted, Form.DOUBLE, options, {}), probes, file_name)
    return max(trials, key=lambda trial: trial.agreement)


def export_model(
    model: Model,
    path: FilePath,
    extras: Iterable[str] = (),
    rows_file: bool = False,
    viper: bool = False,
) -> Export:
    """Write a fitted model as a module with `predict(row)` and `add(row, label)`.

    The module is first verified against the model. If that or a write fails, KNNError is
    raised and no existing file is changed.

    extras      more functions for the module: "shares", "neighbors"
    rows_file   keep the training rows out of the heap, in a .rows file beside the module
    viper       search in machine code, on boards that can
    """
    validate_model(model)
    fitted = model.fitted
    extras = (extras,) if isinstance(extras, str) else tuple(extras)
    options = ExportOptions(extras=extras, rows_file=rows_file, viper=viper)
    validate_export(fitted, path, options)
    probes = build_probes(model)
    encoding, module, agreement = select_trial(fitted, options, probes, os.path.basename(path))
    if agreement < MIN_AGREEMENT:
        raise KNNError(
            f"the exported file would agree with the model on only {format_agreement(agreement)}"
            " of test queries, so it was not written. Scale the features, or subtract a large"
            " offset"
        )

    rows_path = get_rows_path(path) if rows_file else None
    files: dict[FilePath, str | bytes] = {rows_path: module.rows_file_content} if rows_path else {}
    write_files_atomically({**files, path: module.source})
    needs_doubles = encoding.form is Form.DOUBLE
    return Export(
        rows=len(fitted.points),
        size=len(module.source),
        agreement=agreement,
        queries=len(probes),
        bits=64 if needs_doubles else 32,
        needs_doubles=needs_doubles,
        in_integers=encoding.form.is_integer,
        rows_file=rows_path,
        integer_features=tuple(fitted.dataset.schema.names[index] for index in encoding.origins),
        imprecise_features=find_imprecise_features(fitted) if needs_doubles else (),
    )
