"""The scenes that the page starts from. The lessons refer to them by name."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from random import Random
from statistics import median_low
from typing import Any
from zlib import crc32

from ..datasets import load_iris
from ..errors import KNNError, Option, quote
from ..model.base import Model
from ..plot.frame import DataPoint
from ..plot.geometry import get_feature_names, locate_training_rows, validate_plottable
from ..plot.scatter_plot import MAX_CLASSES
from ..tables import Table
from .scene import HYPERPARAMETERS, parse_scene
from .view import fit_view

type LabeledPoint = tuple[float, float, str]

MAX_SAMPLE_SIZE = 500
FIRST_FLOWER, SECOND_FLOWER = [5.3, 1.6], [6.1, 4.8]


@dataclass(frozen=True, slots=True)
class Example:
    """A worked example: a button that applies `changes` to its preset's scene."""

    title: str
    description: str  # replaces the preset's while the scene matches the example
    changes: dict[str, Any]


@dataclass(frozen=True, slots=True)
class Preset:
    title: str
    description: str  # what the scene shows, and what to try
    scene: dict[str, Any]  # the fields that differ from DEFAULT_FIELDS
    controls: list[str] = field(default_factory=list)  # shown beside k; the others are collapsed
    examples: list[Example] = field(default_factory=list)
    checksum: str | None = None  # of a user's data, so that a link is not applied to other data


def build_scene(
    points: Iterable[LabeledPoint], query: DataPoint, normalize: str | None = None, **fields: Any
) -> dict[str, Any]:
    """Return the JSON fields of a scene. By default it is not scaled, and shows all its points."""
    points = list(points)
    rows = [[x, y] for x, y, _ in points]
    return {
        "rows": rows,
        "labels": [label for _, _, label in points],
        "query": list(query),
        "view": fit_view(rows, query, normalize),
        "normalize": normalize,
        **fields,
    }


def build_data_preset(model: Model, table: Table, file_name: str) -> Preset:
    """Return the preset for a user's table, with the hyperparameters of the model fitted on it."""
    validate_plottable(model)
    fitted = model.fitted
    points = locate_training_rows(fitted)
    indices = sorted(Random(0).sample(range(len(points)), min(len(points), MAX_SAMPLE_SIZE)))
    sample = [(points[index][0], points[index][1], str(fitted.labels[index])) for index in indices]
    class_count = len({label for _, _, label in sample})
    if class_count > MAX_CLASSES:
        raise KNNError(
            f"the playground shows at most {MAX_CLASSES} classes, but {quote(table.label)} has"
            f" {len(fitted.classes)} distinct values. Choose a column of classes with ",
            Option("label"),
        )
    columns = list(zip(*points, strict=True))
    hyperparameters = {name: getattr(model, name) for name in HYPERPARAMETERS}
    hyperparameters["feature_weights"] = list(fitted.feature_weights) or None  # if learned
    scene = build_scene(
        sample,
        query=[median_low(column) for column in columns],
        columns=get_feature_names(fitted),
        types=[
            choose_date_type(column) if index in fitted.dataset.schema.date_indices else "number"
            for index, column in enumerate(columns)
        ],
        target=table.label,
        lines=[table.lines[index] for index in indices],
        **hyperparameters,
    )
    parse_scene(scene)  # fail on the command line, and not later in the page
    extent = f"All {len(points):,} rows"
    if len(sample) < len(points):
        extent = f"A random sample of {len(sample)} of the {len(points):,} rows"
    description = f"{extent} of {file_name}. Drag the star, and try each feature scaling."
    checksum = f"{crc32(json.dumps(scene).encode()):08x}"
    return Preset("Your data", description, scene, ["normalize"], checksum=checksum)


def choose_date_type(days: Sequence[float]) -> str:
    """Return "datetime" if the values have times of day, and otherwise "date"."""
    # One distinct fractional value may be the imputed mean of whole days.
    return "datetime" if len({day for day in days if day % 1}) > 1 else "date"


def generate_cluster(
    label: str, count: int, mean: tuple[float, float], deviation: tuple[float, float]
) -> list[LabeledPoint]:
    """Return normally distributed points, rounded to one decimal. The label is the seed."""
    random = Random(label)
    points = []
    for _ in range(count):
        x, y = random.gauss(mean[0], deviation[0]), random.gauss(mean[1], deviation[1])
        points.append((round(x, 1), round(y, 1), label))
    return points


def label_points(label: str, *points: tuple[float, float]) -> list[LabeledPoint]:
    return [(x, y, label) for x, y in points]


def build_flowers_preset() -> Preset:
    """Return the two irises of lesson 1, with the source article's worked examples."""
    iris = load_iris().select("sepal_length", "petal_length")
    flowers = [(x, y, label) for (x, y), label in zip(iris.rows, iris.labels, strict=True)]
    # The article takes exactly three neighbors, where more are tied.
    first_example = {
        "query": FIRST_FLOWER,
        "k": 3,
        "ties": "first",
        "view": [[4.7, 5.9], [1.15, 2.05]],
    }
    second_example = {
        "query": SECOND_FLOWER,
        "k": 3,
        "ties": "first",
        "rule": "inverse_square",
        "feature_weights": [1, 2],
        "view": [[5.5, 6.7], [4.35, 5.25]],
    }
    return Preset(
        "Two flowers",
        "Which species are two new irises? Each button sets up one worked example.",
        build_scene(
            flowers,
            SECOND_FLOWER,
            columns=list(iris.columns),
            target="species",
            pins={"flower 1": FIRST_FLOWER, "flower 2": SECOND_FLOWER},
        ),
        ["rule", "feature_weights", "ties"],
        [
            Example(
                "Flower 1: majority vote",
                "The three nearest irises, at distances 0.1, 0.14 and 0.14, are all setosa, so"
                " setosa has 100% of the votes.",
                first_example,
            ),
            Example(
                "Flower 2: weighted vote",
                "Petal length counts twice, and each of the first three neighbors has 1/d²"
                " votes: 200 for virginica and 50 for versicolor.",
                second_example,
            ),
        ],
    )


def build_presets() -> dict[str, Preset]:
    """Return the built-in presets by name."""
    birds = generate_cluster("finch", 22, (3, 3.2), (1.3, 1.1))
    birds += generate_cluster("robin", 22, (5.6, 6), (1.4, 1.0))
    birds += generate_cluster("wren", 22, (7.6, 2.8), (1.3, 1.1))

    asymmetric = label_points("named", (0, 0), (-4, 0), (1, 0))
    asymmetric += label_points(
        "crowd", (2, 0.9), (2.2, -1), (3.2, -0.7), (1.5, 2), (1.5, -2), (3, 1.2)
    )

    tied = label_points("a", (1, 1), (3, 4), (7, 2), (6, 5), (8, -2))
    tied += label_points("b", (-2, -1), (-4, 3), (0, -5), (-7, 0), (-6, -4))

    fruit = generate_cluster("apple", 20, (3, 4), (1.1, 1.3))
    fruit += generate_cluster("pear", 20, (8, 4.5), (1.1, 1.3))

    people = generate_cluster("young", 25, (27, 55), (5, 16))
    people += generate_cluster("old", 25, (58, 60), (7, 16))
    people = [(max(round(age), 18), round(pay * 1000), label) for age, pay, label in people]

    unequal_variances = label_points("a", (1, 0), (1, 1), (2, 0), (2, 1), (6, 4))
    unequal_variances += label_points("b", (-2, 2), (-2, -2), (-4, 0))

    claims = generate_cluster("honest", 110, (4, 4), (1.8, 1.4))
    claims += generate_cluster("fraud", 8, (6.6, 5.4), (0.8, 0.7))

    correlated = generate_cluster("upper", 16, (5, 0.7), (2.6, 0.25))
    correlated += generate_cluster("lower", 16, (5, -0.7), (2.6, 0.25))
    correlated = [(x, round(0.7 * x + y, 1), label) for x, y, label in correlated]

    return {
        "start": Preset(
            "Start",
            "Drag the star, the query. Its k nearest neighbors vote on its class. The shading"
            " shows the prediction everywhere else.",
            build_scene(birds, (7.2, 4.2)),
        ),
        "flowers": build_flowers_preset(),
        "asymmetric": Preset(
            "Asymmetric neighbors",
            "B's nearest neighbor is A, but A's is X. How large must k be before A points to B?",
            build_scene(asymmetric, (-3, 0.8), names=["A", "B", "X"], arrows=True, k=1),
            ["arrows"],
        ),
        "tie": Preset(
            "A distance tie",
            "Three points tie for third nearest. Take the first, and the row order decides.",
            build_scene(tied, (0, 0), k=3),
            ["ties"],
        ),
        "outlier": Preset(
            "An outlier",
            "At k = 1, one mislabeled point has its own decision region. Raise k to remove it.",
            build_scene([*fruit, (2.2, 3.1, "pear")], (2.1, 2.8), k=1),
        ),
        "units": Preset(
            "Unscaled features",
            "Without scaling, a few dollars outweigh thirty years of age. Try z-score scaling.",
            build_scene(people, (25, 66000), columns=["age", "pay"], k=3),
            ["normalize"],
        ),
        "ldknn": Preset(
            "LD-kNN",
            "LD-kNN predicts the class with the larger variance, in which the query would be"
            " typical. Try the majority vote.",
            build_scene(
                unequal_variances, (0, 0), view=[[-5.5, 6.5], [-4.5, 4.5]], k=7, rule="ldknn"
            ),
            ["rule"],
        ),
        "rare": Preset(
            "Imbalanced classes",
            "Fraud is outvoted even where it is most common. Balance the class weights, and"
            " compare the accuracy and recall.",
            build_scene(claims, (6.4, 5.2), k=15, classes=["honest"]),
            ["class_weights"],
        ),
        "unknown": Preset(
            "Abstaining",
            "With no point within the radius, the model abstains. Clear the radius, and it"
            " predicts a class at any distance.",
            build_scene(fruit, (10.6, 7.6), view=[[0, 12], [0, 9]], radius=1.2),
            ["radius"],
        ),
        "slanted": Preset(
            "Correlated features",
            "In both classes y rises with x. The Mahalanobis distance learns that; try Euclidean.",
            build_scene(correlated, (6.5, 4), metric="mahalanobis"),
            ["metric"],
        ),
    }
