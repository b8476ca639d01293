"""The page's controls, described for a student who has never seen the library's parameters."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal

from ..errors import KNNError, Option
from ..model.estimators import KNNClassifier
from ..model.registry import METRIC_NAMES, RULE_NAMES

PARAMETERS = KNNClassifier.parameter_table

type Descriptions = dict[str | None, tuple[str, str]]  # {value: (label, explanation)}

RULE_DESCRIPTIONS: Descriptions = {
    "majority": ("Majority vote", "Each neighbor has one vote."),
    "inverse": ("Inverse distance", "A neighbor at distance d has 1/d votes."),
    "inverse_square": ("Inverse square", "A neighbor at distance d has 1/d² votes."),
    "dudani": ("Dudani weights", "Votes fall linearly, from 1 for the nearest to 0 for the k-th."),
    "gaussian": ("Gaussian kernel", "Votes fall with distance along a bell curve."),
    "local_center": ("Local centroid", "The class whose neighbors' mean is nearest wins."),
    "cap": ("Local mean (CAP)", "Averages the k nearest of each class; the nearest mean wins."),
    "lpc": ("LPC", "Local probability centers: like CAP, but likely outliers count less."),
    "ldknn": ("LD-kNN", "Local distribution: scores by count, variance and centroid."),
}
METRIC_DESCRIPTIONS: Descriptions = {
    "euclidean": ("Euclidean", "The length of the straight line between two points."),
    "manhattan": ("Manhattan", "The sum of the differences in x and in y."),
    "chebyshev": ("Chebyshev", "The larger of the differences in x and in y."),
    "cosine": ("Cosine", "Compares directions from the origin, and ignores length."),
    "haversine": ("Haversine", "Kilometers on the globe, with x the latitude and y the longitude."),
    "mahalanobis": ("Mahalanobis", "Euclidean, corrected for the correlation within the classes."),
    "minkowski(3)": ("Minkowski, p = 3", "Between Euclidean (p = 2) and Chebyshev (p = ∞)."),
}
SCALING_DESCRIPTIONS: Descriptions = {
    "auto": ("Automatic", "Z-score scaling, except with cosine and haversine."),
    "zscore": ("Z-score", "Gives each feature mean 0 and standard deviation 1."),
    "minmax": ("Min-max", "Maps each feature to the range from 0 to 1."),
    None: ("None", "Distances use the original units, so large numbers dominate."),
}
TIE_DESCRIPTIONS: Descriptions = {
    "keep": ("Keep all", "Every point as near as the k-th is a neighbor."),
    "first": ("Take the first", "Exactly k neighbors; of tied points, the earliest rows."),
}
CLASS_WEIGHT_DESCRIPTIONS: Descriptions = {
    None: ("Equal", "A vote counts the same for every class."),
    "balanced": ("Balanced", "A vote counts more for a class that has fewer points."),
}


@dataclass(frozen=True, slots=True)
class Choice:
    value: str | None
    label: str
    help: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Control:
    name: str  # the field of the scene
    kind: Literal["slider", "select", "pair", "text", "checkbox"]
    label: str
    help: str  # shown unless the selected choice has its own
    requirement: str = ""  # the error message for a value that the library rejects
    placeholder: str = ""
    choices: list[Choice] = field(default_factory=list)


def list_choices(values: Iterable[str | None], descriptions: Descriptions) -> list[Choice]:
    """Describe each value. One that was added to the library appears under its own name."""
    return [Choice(value, *descriptions.get(value, (str(value), ""))) for value in values]


CONTROLS = [
    Control(name="k", kind="slider", label="k", help="The number of nearest neighbors that vote."),
    Control(
        name="rule",
        kind="select",
        label="Decision rule",
        help="How the neighbors give each class a score.",
        choices=list_choices(RULE_NAMES, RULE_DESCRIPTIONS),
    ),
    Control(
        name="metric",
        kind="select",
        label="Distance metric",
        help="How the distance between two points is measured.",
        choices=list_choices(
            [name.replace("(p)", "(3)") for name in METRIC_NAMES], METRIC_DESCRIPTIONS
        ),
    ),
    Control(
        name="normalize",
        kind="select",
        label="Feature scaling",
        help="How the features are put on a common scale.",
        requirement="Feature scaling must be one of its choices, and None under haversine.",
        choices=list_choices(PARAMETERS["normalize"].choices, SCALING_DESCRIPTIONS),
    ),
    Control(
        name="feature_weights",
        kind="pair",
        label="Feature weights",
        help="How much each feature counts in the distance.",
        requirement="Feature weights must be 0 or more, and not both 0. Leave them at 1 unless"
        " the distance metric is Euclidean, Manhattan or Minkowski.",
    ),
    Control(
        name="ties",
        kind="select",
        label="Distance ties",
        help="What happens when several points tie for the k-th nearest.",
        choices=list_choices(PARAMETERS["ties"].choices, TIE_DESCRIPTIONS),
    ),
    Control(
        name="class_weights",
        kind="select",
        label="Class weights",
        help="Each class's score is multiplied by its weight.",
        requirement="Class weights need a decision rule that counts neighbors: a vote or LD-kNN."
        " Each weight must be positive, and for a class that has points.",
        choices=list_choices(CLASS_WEIGHT_DESCRIPTIONS, CLASS_WEIGHT_DESCRIPTIONS),
    ),
    Control(
        name="radius",
        kind="text",
        label="Radius",
        help="Farther points are not neighbors. With no neighbor, the model abstains.",
        requirement="Radius must be a distance such as 1.5, a percentile such as 95%, or none.",
        placeholder="none",
    ),
    Control(
        name="min_share",
        kind="text",
        label="Minimum vote fraction",
        help="The model abstains if the winner has less than this, such as 0.8.",
        requirement="Minimum vote fraction must be a number from 0 to 1, or none.",
        placeholder="none",
    ),
    Control(
        name="arrows",
        kind="checkbox",
        label="Neighbor arrows",
        help="Draws an arrow from each point to its k nearest neighbors.",
    ),
]
CONTROLS_BY_NAME = {control.name: control for control in CONTROLS}


def describe_error(error: KNNError) -> str:
    """Return the message for the page, which names its controls and not Python parameters."""
    for part in error.iterate_parts():
        control = CONTROLS_BY_NAME.get(part.name) if isinstance(part, Option) else None
        if control and control.requirement:
            return control.requirement
    return error.format_message(format_message_part)


def format_message_part(part: object) -> str:
    if isinstance(part, Option) and part.name in CONTROLS_BY_NAME:
        return CONTROLS_BY_NAME[part.name].label
    return str(part)
