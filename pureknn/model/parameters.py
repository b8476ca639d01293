"""The hyperparameters: one table for validation, the command line and saved models.

A saved model that lacks a parameter gets its default, so a new parameter's default must change
no prediction.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from ..errors import KNNError, Option, quote, quote_list
from .registry import ALL_RULE_NAMES, METRIC_NAMES, resolve_metric, resolve_rule
from .validation import validate_min_share, validate_optional_k, validate_radius


@dataclass(frozen=True)
class Parameter:
    default: Any
    help: str
    choices: tuple[str | None, ...] = ()
    convert: Callable[[Any], Any] | None = None  # validates a value, and returns it for a `Plan`

    def validate(self, name: str, value: Any) -> Any:
        """Return the value in the form that a `Plan` holds, or raise KNNError."""
        if self.choices and not (isinstance(value, str | None) and value in self.choices):
            raise KNNError(
                Option(name), f" must be one of {quote_list(self.choices)}, got {quote(value)}"
            )
        return self.convert(value) if self.convert else value


# These define distances and the search: steps 1 to 3.
NEIGHBOR_PARAMETERS = {
    "metric": Parameter("euclidean", ", ".join(METRIC_NAMES), convert=resolve_metric),
    "normalize": Parameter(
        "auto",
        "feature scaling; auto is zscore, except under cosine, haversine or a custom metric",
        choices=("auto", "zscore", "minmax", None),
    ),
    "feature_weights": Parameter(None, "a weight for each feature, or for some by name; or learn"),
    "categorical": Parameter(None, "numeric columns to treat as categories"),
    "ordered": Parameter(None, "ordinal features, each with its categories in order"),
    "ties": Parameter(
        "keep",
        "keep every row that ties with the k-th neighbor, or only the first",
        choices=("keep", "first"),
    ),
    "missing": Parameter(
        "error",
        "impute a missing value with its feature's mean or mode, or reject it",
        choices=("error", "fill"),
    ),
    "search": Parameter(
        "auto",
        "the search algorithm, which affects only speed; heap is the reference implementation",
        choices=("auto", "heap", "kdtree", "packed"),
    ),
}

# The classifier and the regressor add those that turn neighbors into a prediction.
PARAMETERS = {
    "k": Parameter(
        5, "the number of neighbors, or none for all within the radius", convert=validate_optional_k
    ),
    "rule": Parameter("majority", ", ".join(ALL_RULE_NAMES), convert=resolve_rule),
    "radius": Parameter(
        None,
        "the maximum distance of a neighbor; with no neighbor, the model abstains. 95% is that"
        " percentile of the training rows' nearest-neighbor distances",
        convert=validate_radius,
    ),
    "min_share": Parameter(
        None,
        "abstain if the winning class has a smaller fraction of the total score",
        convert=validate_min_share,
    ),
    "class_weights": Parameter(None, "balanced, or a weight for some classes by name"),
    **NEIGHBOR_PARAMETERS,
}
