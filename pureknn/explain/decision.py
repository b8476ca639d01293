"""A prediction, with the intermediate results that explain it."""

from collections.abc import Callable, Sequence
from typing import Any

from ..formatting import Report
from ..model.fitting import FittedModel
from ..rule import Neighbor, Scores
from ..verdict import Prediction, normalize_scores
from .notes import list_notes


class Decision:
    """The result of `explain`. Print it to see the arithmetic.

    Attributes:
        label: The predicted class or target value, or None if the model abstains.
        scores: The score of each class among the neighbors, after class weights. It is empty
            under regression, as are `shares` and `probabilities`.
    """

    def __init__(self, fitted: FittedModel, row: Sequence[Any], prediction: Prediction) -> None:
        self.fitted = fitted
        self.row = row
        self.prediction = prediction
        self.label = prediction.label
        self.scores = dict(prediction.scores)
        self.neighborhood = prediction.neighborhood

    @property
    def neighbors(self) -> list[Neighbor]:
        return self.neighborhood.list_neighbors()

    @property
    def shares(self) -> Scores:
        """Each class's fraction of the total score, which `min_share` applies to."""
        labels = list(self.scores)
        return dict(zip(labels, normalize_scores(self.scores, labels), strict=True))

    @property
    def probabilities(self) -> Scores:
        """The class probabilities, as from `predict_proba`: the shares without class weights."""
        return self.prediction.probabilities

    @property
    def notes(self) -> list[str]:
        """A sentence for each imputed value, unseen category and tie."""
        return list_notes(self.fitted, self.row, self.prediction)

    def report(self, name_row: Callable[[int], str] | None = None) -> Report:
        """Return the arithmetic. `name_row(index)` replaces a training row's index with a name."""
        from .arithmetic import ArithmeticReport

        return ArithmeticReport(self.fitted, self.row, self.prediction, name_row)

    def __repr__(self) -> str:
        return f"Decision(label={self.label!r}, scores={self.scores!r})"

    def __str__(self) -> str:
        return str(self.report())

    def _repr_html_(self) -> str:
        return self.report()._repr_html_()
