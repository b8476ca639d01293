"""Resolves the `rule` and `metric` parameters. Custom functions are wrapped with validation."""

from functools import partial
from typing import Any

from ..centers import CAP, LPC, LocalCenter
from ..errors import KNNError, quote, quote_list
from ..ldknn import LDKNN
from ..local_linear import LocalLinear
from ..metrics import METRICS, Metric, minkowski
from ..rule import Rule
from ..vote import VOTES, Vote
from .validation import CustomRule, call_custom_metric, call_custom_weights, validate_integer

CENTROID_RULES: dict[str, type[Rule]] = {
    "local_center": LocalCenter,
    "cap": CAP,
    "lpc": LPC,
    "ldknn": LDKNN,
}
RULE_NAMES = (*VOTES, *CENTROID_RULES)  # for classification
REGRESSION_RULE_NAMES = (*VOTES, "local_linear")
ALL_RULE_NAMES = (*RULE_NAMES, "local_linear")
METRIC_NAMES = (*METRICS, "minkowski(p)")
MIN_RIDGE = 1e-6  # a smaller one could leave the plane's equations singular
MAX_RIDGE = 1e6


def parse_argument(text: Any, function_name: str) -> float | None:
    """Return the number in text of the form "function_name(number)", or None.

    >>> parse_argument("minkowski(3)", "minkowski"), parse_argument("cosine", "minkowski")
    (3, None)
    """
    prefix = function_name + "("
    if not (isinstance(text, str) and text.startswith(prefix) and text.endswith(")")):
        return None
    argument = text[len(prefix) : -1].strip()
    try:
        return int(argument) if argument.isdecimal() else float(argument)
    except ValueError:
        return None


def get_function_name(function: Any) -> str:
    return str(getattr(function, "__name__", type(function).__name__))


def is_built_in(rule_or_metric: Rule | Metric) -> bool:
    """Return False if a resolved rule or metric calls a user's code."""
    if isinstance(rule_or_metric, Metric):
        return getattr(rule_or_metric.formula, "func", None) is not call_custom_metric
    if type(rule_or_metric) is Vote:
        return VOTES.get(rule_or_metric.name) is rule_or_metric.compute_weights
    return type(rule_or_metric) in (*CENTROID_RULES.values(), LocalLinear)


def resolve_rule(rule: Any) -> Rule:
    """Return the `Rule` for a name, a weight function, or a subclass or instance of `Rule`."""
    if isinstance(rule, type) and issubclass(rule, Rule):
        rule = rule()
    if isinstance(rule, Rule):
        return validate_rule_instance(rule)
    if callable(rule):
        for name, compute_weights in VOTES.items():
            if compute_weights is rule:
                return Vote(name, compute_weights)
        return validate_rule_instance(Vote(get_function_name(rule), rule))
    if isinstance(rule, str) and rule in VOTES:
        return Vote(rule, VOTES[rule])
    if isinstance(rule, str) and rule in CENTROID_RULES:
        return CENTROID_RULES[rule]()
    neighbor_count: Any = parse_argument(rule, "lpc")
    if neighbor_count is not None:
        return validate_rule_instance(LPC(neighbor_count))
    if isinstance(rule, str) and rule == "local_linear":
        return LocalLinear()
    ridge = parse_argument(rule, "local_linear")
    if ridge is not None:
        return validate_rule_instance(LocalLinear(ridge))
    names = quote_list(ALL_RULE_NAMES)
    raise KNNError(f"unknown rule {quote(rule)}. Use one of {names}, or your own")


def validate_rule_instance(rule: Rule) -> Rule:
    """Check a built-in rule's argument, or wrap a custom rule so that its results are checked."""
    if type(rule) is LPC:
        return LPC(validate_integer(rule.neighbors, "LPC's neighbors"))
    if type(rule) is LocalLinear and not (
        isinstance(rule.ridge, int | float) and MIN_RIDGE <= rule.ridge <= MAX_RIDGE
    ):
        raise KNNError(
            f"local_linear's ridge must be from {MIN_RIDGE:g} to {MAX_RIDGE:g},"
            f" got {quote(rule.ridge)}"
        )
    if is_built_in(rule) or isinstance(rule, CustomRule):
        return rule
    if type(rule) is Vote:
        return Vote(rule.name, partial(call_custom_weights, rule.name, rule.compute_weights))
    return CustomRule(rule)


def resolve_metric(metric: Any) -> Metric:
    """Return the `Metric` for a name, an instance of `minkowski`, or a function of two rows."""
    for name, built_in in METRICS.items():
        if metric is built_in.formula or (isinstance(metric, str) and metric == name):
            return built_in
    if isinstance(metric, minkowski):
        return build_minkowski_metric(metric.p)
    p = parse_argument(metric, "minkowski")
    if p is not None:
        return build_minkowski_metric(p)
    if callable(metric) and metric is not minkowski:
        name = get_function_name(metric)
        return Metric(name, partial(call_custom_metric, name, metric))
    raise KNNError(f"unknown metric {quote(metric)}. Use one of {quote_list(METRIC_NAMES)}")


def build_minkowski_metric(p: Any) -> Metric:
    if isinstance(p, bool) or not hasattr(p, "__float__") or not 1 <= p <= 1e300:
        raise KNNError(
            f"minkowski's p must be a finite number of at least 1, got {quote(p)}."
            ' For an infinite p, use "chebyshev"'
        )
    p = float(p)
    name = f"minkowski({str(p).removesuffix('.0')})"
    return Metric(name, minkowski(p), power=p, supports_weights=True)
