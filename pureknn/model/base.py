"""The methods that the estimators share. The constructors and `fit` are in estimators.py."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache, partial
from math import inf
from typing import TYPE_CHECKING, Any, ClassVar, Self

from ..errors import KNNError
from ..neighbors import Fitted, Plan
from ..records import Dataset
from ..records.rows import map_queries
from ..rule import Neighbor, Neighborhood
from ..verdict import Prediction
from .fitting import FittedModel
from .parameters import PARAMETERS, Parameter
from .planning import can_cache_predictions, validate_fit_inputs

if TYPE_CHECKING:
    from ..explain.decision import Decision
    from .incremental import GrowingModel

PREDICTION_CACHE_SIZE = 512  # distinct rows in a batch


class Estimator:
    """Holds the constructor's arguments as attributes, and the result of `fit`."""

    parameter_table: ClassVar[Mapping[str, Parameter]]
    _fitted: FittedModel | None = None

    def get_parameters(self) -> dict[str, Any]:
        """Return the constructor's arguments, by name."""
        return {name: getattr(self, name) for name in self.parameter_table}

    @property
    def fitted(self) -> FittedModel:
        """The result of `fit`."""
        if self._fitted is None:
            raise KNNError("the model is not fitted: call fit first")
        return self._fitted

    def __repr__(self) -> str:
        arguments = [
            f"{name}={value!r}"
            for name, value in self.get_parameters().items()
            if name == "k" or repr(value) != repr(self.parameter_table[name].default)
        ]
        return f"{type(self).__name__}({', '.join(arguments)})"


class Model(Estimator):
    """The base class of `KNNClassifier` and `KNNRegressor`."""

    parameter_table = PARAMETERS
    regress: ClassVar[bool]
    _growing: GrowingModel | None = None  # once `add` is called, it supersedes `_fitted`

    # The hyperparameters, which the subclasses' constructors set.
    k: int | None
    rule: Any
    radius: float | str | None
    class_weights: Mapping[Any, float] | str | None
    ordered: Mapping[Any, Sequence[Any]] | None
    missing: str

    def fit(self, rows: Any, labels: Iterable[Any], *, queries: float = inf) -> Self:
        raise NotImplementedError

    def predict(self, rows: Any) -> list[Any]:
        raise NotImplementedError

    def predict_one(self, row: Any) -> Any:
        raise NotImplementedError

    def score(self, rows: Any, labels: Iterable[Any]) -> float:
        raise NotImplementedError

    @staticmethod
    def predict_row(fitted: Fitted, row: Sequence[Any]) -> Prediction:
        """Run all five steps on a validated row."""
        raise NotImplementedError

    @staticmethod
    def predict_from_neighborhood(plan: Plan, neighborhood: Neighborhood) -> Prediction:
        """Run steps 4 and 5. Evaluation applies many plans to the result of one search."""
        raise NotImplementedError

    def validate_inputs(self, rows: Any, labels: Any, **overrides: Any) -> tuple[Plan, Dataset]:
        """Validate the parameters, with any `overrides`, and the training data."""
        return validate_fit_inputs(self.get_parameters() | overrides, rows, labels, self.regress)

    def set_fitted(self, fitted: FittedModel) -> Self:
        """Replace the fit, and discard the state of any earlier `add`."""
        self._fitted = fitted
        self._growing = None
        return self

    @property
    def fitted(self) -> FittedModel:
        """The result of `fit`, updated with any added rows."""
        return self._growing.get_fitted() if self._growing else super().fitted

    def get_predictor(self) -> FittedModel:
        """Return `fitted`, or after `add` a cheaper equivalent that serves only predictions."""
        if self._growing:
            return self._growing.get_predictor()
        return self._fitted or self.fitted  # the property raises if there is no fit

    def add(self, rows: Any, labels: Iterable[Any]) -> Self:
        """Add training rows. Consecutive calls cost at most one refit, at the next query."""
        if self._fitted is None:
            return self.fit(rows, labels)
        if self._growing is None:
            from .incremental import GrowingModel

            self._growing = GrowingModel(self._fitted)
        self._growing.add(rows, labels)
        return self

    def __copy__(self) -> Self:
        """Return a copy that shares the fit. Adding rows to either leaves the other unchanged."""
        if self._growing:
            self.set_fitted(self.fitted)  # the next `add` starts from a copy of the data
        duplicate = object.__new__(type(self))
        vars(duplicate).update(vars(self))
        return duplicate

    def map_queries[T](
        self, rows: Any, query: Callable[[FittedModel, Sequence[Any]], T]
    ) -> list[T]:
        """Validate each row of a batch, and return `query(fitted, row)` for each."""
        fitted = self.get_predictor()
        schema = fitted.dataset.schema
        predict = partial(query, fitted)
        if not can_cache_predictions(fitted.plan):
            return map_queries(lambda row: predict(schema.validate_row(row)), rows, schema)
        # A row that is often repeated has many tied neighbors, so predicting it once saves most.
        predict_once = lru_cache(PREDICTION_CACHE_SIZE)(predict)
        return map_queries(lambda row: predict_once(tuple(schema.validate_row(row))), rows, schema)

    def neighbors(self, row: Any) -> list[Neighbor]:
        """Return a row's neighbors, sorted by distance and then by index."""
        fitted = self.get_predictor()
        query = fitted.scale(fitted.dataset.schema.validate_row(row))
        return fitted.keep_nearest(query, fitted.measure(query)).list_neighbors()

    def explain(self, row: Any) -> Decision:
        """Predict for one row, with the intermediate results. Print it to see the arithmetic."""
        from ..explain.decision import Decision

        fitted = self.fitted
        values = fitted.dataset.schema.validate_row(row)
        return Decision(fitted, values, self.predict_row(fitted, values))


def validate_model(model: object) -> None:
    """Raise KNNError unless `model` is a classifier or a regressor."""
    if isinstance(model, Model):
        return
    actual = "a class" if isinstance(model, type) else f"a {type(model).__name__}"
    remedy = "its .model" if "model" in getattr(model, "__dict__", ()) else "the model first"
    raise KNNError(
        f"expected a model such as KNNClassifier() or KNNRegressor(), got {actual}. Pass {remedy}"
    )
