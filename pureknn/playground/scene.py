"""A scene, as the page sends it. It may come from anybody's link, so every field is validated."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from ..errors import KNNError, quote_list
from ..model.estimators import KNNClassifier
from ..plot.frame import DataPoint
from ..records.dates import days_to_date
from .controls import CONTROLS, PARAMETERS

MAX_ROWS = 1000
MAX_COORDINATE = 1e100
MIN_SPAN, MIN_RELATIVE_SPAN = 1e-100, 1e-11  # of a view, so that floats can distinguish its pixels
FEATURE_TYPES = ("number", "date", "datetime")
HYPERPARAMETERS = [control.name for control in CONTROLS if control.name in PARAMETERS]
DEFAULT_FIELDS: dict[str, Any] = {name: PARAMETERS[name].default for name in HYPERPARAMETERS} | {
    "columns": ["x", "y"],
    "types": ["number", "number"],
    "target": "class",
    "classes": [],
    "names": [],
    "lines": [],
    "pins": {},
    "arrows": False,
}


@dataclass(slots=True, kw_only=True)
class Scene:
    rows: list[DataPoint]
    labels: list[str]
    query: DataPoint
    view: list[list[float]]  # [low, high] for x and for y
    columns: list[str]  # the names of the two features
    types: list[str]  # one of FEATURE_TYPES for each; a date is a number of days since 1970
    target: str  # the name of the label column
    classes: list[str]  # in the order of their markers; a class may have no rows
    names: list[str]  # of the first rows
    lines: list[int]  # the line numbers of the first rows, in the user's file
    pins: dict[str, DataPoint]  # points to annotate, by name
    arrows: bool
    model: KNNClassifier  # not fitted

    def convert_point(self, point: DataPoint) -> dict[str, Any]:
        """Return a point as a row for the model: by feature name, with dates as dates."""
        return {
            name: value if feature_type == "number" else days_to_date(value)
            for name, feature_type, value in zip(self.columns, self.types, point, strict=True)
        }

    def get_training_set(self) -> tuple[list[dict[str, Any]], list[str]]:
        """Return the rows and labels, or raise KNNError if there are too few for k."""
        k, row_count = self.model.k, len(self.rows)
        if row_count == 0:
            raise KNNError("There are no training points. Choose Add and press the plot, or Undo.")
        uses_radius_only = k is None and self.model.radius is not None
        if not uses_radius_only and not (type(k) is int and 1 <= k <= row_count):
            raise KNNError(f"k must be a whole number from 1 to {row_count}, the number of points.")
        return list(map(self.convert_point, self.rows)), self.labels

    def get_row_name(self, index: int) -> str:
        if index < len(self.names) and self.names[index]:
            return self.names[index]
        if index < len(self.lines):
            return f"line {self.lines[index]}"
        if self.lines:
            return f"added {index - len(self.lines) + 1}"
        return f"row {index}"

    def generate_program(self) -> str:
        """Return a program that prints the explanation. User text enters only through `repr`."""
        lines = ["from pureknn import KNNClassifier", "", "data = ["]
        if set(self.types) != {"number"}:
            lines[:0] = ["import datetime", ""]
        for index, (point, label) in enumerate(zip(self.rows, self.labels, strict=True)):
            comment = f"  # line {self.lines[index]}" if index < len(self.lines) else ""
            lines.append(f"    {(*self.convert_point(point).values(), label)!r},{comment}")
        x_name, y_name = self.columns
        lines += [
            "]",
            f"rows = [{{{x_name!r}: x, {y_name!r}: y}} for x, y, _ in data]",
            "labels = [label for _, _, label in data]",
            f"model = {self.model!r}.fit(rows, labels)",
            f"print(model.explain({self.convert_point(self.query)!r}))",
        ]
        return "\n".join(lines) + "\n"


def is_list_of(value: object, is_valid: Callable[[Any], bool], length: int | None = None) -> bool:
    return isinstance(value, list) and length in (None, len(value)) and all(map(is_valid, value))


def is_string(value: object) -> bool:
    return isinstance(value, str)


def is_coordinate(value: Any) -> bool:
    return type(value) in (int, float) and abs(value) <= MAX_COORDINATE


def is_point(value: object) -> bool:
    return is_list_of(value, is_coordinate, 2)


def is_range(value: Any) -> bool:
    if not is_point(value):
        return False
    low, high = value
    return bool(high - low > max(MIN_SPAN, MIN_RELATIVE_SPAN * abs(low)))


def is_date_in_range(days: float) -> bool:
    return -719_162 <= days <= 2_932_896  # the years 1 to 9999


def parse_scene(json_value: object) -> Scene:
    """Validate a decoded JSON object. The hyperparameters are validated later, by `fit`."""
    fields = DEFAULT_FIELDS | (json_value if isinstance(json_value, dict) else {})
    unknown_names = fields.keys() - {*DEFAULT_FIELDS, "rows", "labels", "query", "view"}
    if unknown_names:
        raise KNNError(
            f"A scene has no field {quote_list(sorted(unknown_names))}."
            f" Its hyperparameters are {quote_list(HYPERPARAMETERS)}."
        )

    def read_field(name: str, expected: str, is_valid: Callable[[Any], bool]) -> Any:
        if not is_valid(fields.get(name)):
            raise KNNError(f"The scene's {name} must be {expected}.")
        return fields[name]

    def read_list(
        name: str, expected: str, is_valid: Callable[[Any], bool], length: int | None = None
    ) -> Any:
        return read_field(name, expected, lambda value: is_list_of(value, is_valid, length))

    rows = read_list("rows", "pairs of numbers up to 1e100", is_point)
    if len(rows) > MAX_ROWS:
        raise KNNError(f"A scene holds at most {MAX_ROWS:,} points.")
    labels = read_list("labels", "one string for each row", is_string, len(rows))
    scene = Scene(
        rows=rows,
        labels=labels,
        query=read_field("query", "two numbers up to 1e100", is_point),
        view=read_list("view", "two ranges, neither too narrow nor too wide", is_range, 2),
        columns=read_field(
            "columns",
            "two different names",
            lambda names: is_list_of(names, is_string, 2) and names[0] != names[1],
        ),
        types=read_list("types", f"two of {FEATURE_TYPES}", FEATURE_TYPES.__contains__, 2),
        target=read_field("target", "a string", is_string),
        classes=list(dict.fromkeys(read_list("classes", "strings", is_string) + sorted(labels))),
        names=read_list("names", "strings", is_string),
        lines=read_list("lines", "integers", lambda line: type(line) is int),
        pins=read_field(
            "pins",
            "points by name",
            lambda pins: isinstance(pins, dict) and all(map(is_point, pins.values())),
        ),
        arrows=bool(fields["arrows"]),
        model=KNNClassifier(**{name: fields[name] for name in HYPERPARAMETERS}),
    )
    for axis, feature_type in enumerate(scene.types):
        values = (point[axis] for point in [*rows, scene.query])
        if feature_type != "number" and not all(map(is_date_in_range, values)):
            raise KNNError("The scene's dates must be in the years 1 to 9999.")
    return scene
