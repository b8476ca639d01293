"""Chooses the substitutions that specialize the templates for one model."""

from collections.abc import Sequence
from math import inf, log2

from ..local_linear import LocalLinear
from ..vote import VOTES, gaussian_weights
from .constants import Constants, find_constant_features, list_feature_names
from .encoding import Encoding
from .options import Form
from .query_mapping import InputMapping
from .source_format import format_literal
from .specializer import Substitutions


def strip_argument(name: str) -> str:
    """Return the name of a rule or metric without its argument, as "lpc" for "lpc(5)"."""
    return name.partition("(")[0]


def is_read_only(encoding: Encoding) -> bool:
    """Return True if `add` cannot work, because a new row would change what was fitted."""
    rule = encoding.fitted.plan.rule
    uses_scaled_points = encoding.stores_points or isinstance(rule, LocalLinear)
    return rule.weighs_rows or (uses_scaled_points and bool(find_constant_features(encoding)))


def build_switches(encoding: Encoding, mappings: Sequence[InputMapping]) -> dict[str, bool]:
    """Return the value of each switch in templates/placeholders.py."""
    fitted, form = encoding.fitted, encoding.form
    plan, schema, rule = fitted.plan, fitted.dataset.schema, fitted.plan.rule
    metric_name = strip_argument(plan.metric.name)
    type_codes = {axis.type_code for axis in encoding.axes}
    uses_viper = encoding.options.viper and form is Form.INTEGER
    counts_plain_votes = rule.name == "majority" and not (
        plan.regress or plan.min_share or fitted.class_weights or encoding.has_duplicates
    )
    # Dividing by a power of two is exact, so such a grid needs no rounding.
    has_grid = any(each.is_exact and log2(each.step) % 1 for each in mappings or encoding.axes)
    switches = {
        "IS_COMPACT": form is Form.COMPACT,
        "IS_STREAMED": form is Form.STREAMED,
        "IS_INTEGER_ONLY": form.is_integer_only,
        "IS_INTEGER": form.is_integer,
        "USE_VIPER": uses_viper,
        "USE_EARLY_EXIT": uses_viper and counts_plain_votes and fitted.radius == inf,
        "IS_EUCLIDEAN": plan.metric.power == 2,
        "IS_NUMERIC_EUCLIDEAN": plan.metric.power == 2 and not encoding.categories,
        "IS_MANHATTAN": metric_name == "manhattan",
        "IS_MINKOWSKI": metric_name == "minkowski",
        "IS_COSINE": metric_name == "cosine",
        "IS_MAHALANOBIS": fitted.whitening,
        "IS_VOTE": rule.name in VOTES,
        "IS_MAJORITY": rule.name == "majority",
        "IS_LDKNN": rule.name == "ldknn",
        "IS_LPC": rule.weighs_rows,
        "IS_LOCAL_LINEAR": isinstance(rule, LocalLinear),
        "IS_PER_CLASS": rule.per_class,
        "IS_REGRESSION": plan.regress,
        "IS_READ_ONLY": is_read_only(encoding),
        "USE_FIRST_TIES": encoding.uses_first_ties,
        "HAS_K": plan.k,
        "HAS_RADIUS": fitted.radius < inf,
        "HAS_MIN_SHARE": plan.min_share,
        "HAS_CLASS_WEIGHTS": fitted.class_weights,
        "HAS_NAMES": list_feature_names(encoding),
        "HAS_FILLS": schema.fills_missing,
        "HAS_CATEGORICAL": schema.categorical_indices,  # in a query
        "HAS_CATEGORIES": encoding.categories,  # in a stored row
        "HAS_CODES": schema.code_indices or schema.ranks,
        "HAS_RANKS": schema.ranks,
        "HAS_ORIGINS": encoding.origins,
        "HAS_GRID": has_grid,
        "HAS_GAINS": any(mapping.is_exact for mapping in mappings),
        "HAS_CONSTANT_FEATURES": find_constant_features(encoding),
        "HAS_WORDS": "H" in type_codes,
        "HAS_BYTES": "B" in type_codes,
        "HAS_DUPLICATES": encoding.has_duplicates,
        "HAS_INDEX": encoding.has_index,
        "HAS_FILE": encoding.options.rows_file,
    }
    return {name: bool(value) for name, value in switches.items()}


def list_unused_names(switches: dict[str, bool]) -> list[str]:
    """Return the parameters, arguments and tuple elements that this model does not need."""
    names = []
    if not switches["IS_PER_CLASS"]:
        names += ["group", "span"]
    if switches["IS_INTEGER"]:
        names.append("cutoff")
    if not switches["HAS_NAMES"]:
        names.append("encode_compact_row: key")
    if not switches["HAS_FILLS"]:
        names.append("encode_compact_row: fill")
    has_mixed_widths = switches["HAS_WORDS"] and switches["HAS_BYTES"]
    if not has_mixed_widths and not switches["HAS_CATEGORIES"]:
        names += ["flags", "FLAGS", "FLAGS[i]"]
    return names


def build_library_substitutions(encoding: Encoding) -> dict[str, str | bool | None]:
    """Return the substitutions that select the library's formulas, and trim their code."""
    plan = encoding.fitted.plan
    substitutions: dict[str, str | bool | None] = {
        "KNNError": "ValueError",
        "VOTE_FUNCTION": VOTES.get(plan.rule.name, gaussian_weights).__name__,
        "METRIC_FUNCTION": strip_argument(plan.metric.name),
        # Test each neighbor's score directly. A list of the tied classes is not worth its heap.
        "select_winner: find_top_classes(scores)": None,
        "select_winner: len(tied) == 1": False,
        "select_winner: label in tied": "scores[label] >= max(scores.values()) * (1 - TOLERANCE)",
    }
    if not encoding.categories:
        substitutions["compute_differences: isinstance(x, str)"] = False
    if not encoding.categories or isinstance(plan.rule, LocalLinear):
        substitutions["compute_centroid: isinstance(values[0], str)"] = False
    return substitutions


def build_substitutions(
    encoding: Encoding, mappings: Sequence[InputMapping], constants: Constants
) -> Substitutions:
    switches = build_switches(encoding, mappings)
    substitutions: dict[str, str | bool | None] = {
        **switches,
        **dict.fromkeys(list_unused_names(switches)),
        **build_library_substitutions(encoding),
    }
    if not switches["IS_PER_CLASS"]:
        substitutions["ROWS[group]"] = None if switches["HAS_FILE"] else "ROWS"
    if switches["IS_COMPACT"]:
        substitutions["encode_row"] = "encode_compact_row"
    if switches["HAS_FILE"] and not encoding.stores_points:
        # A list of equal values takes less heap as one literal.
        steps = {axis.step for axis in encoding.axes}
        offsets = {axis.offset for axis in encoding.axes}
        for key, values in ("STEPS[i]", steps), ("OFFSETS[i]", offsets):
            if len(values) == 1:
                substitutions[key] = format_literal(values.pop())
    if isinstance(constants["NAMES"].value, str):
        substitutions["NAMES[i]"] = "NAMES.split('|')[i]"
    return substitutions
