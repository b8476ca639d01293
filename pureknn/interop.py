"""Adapters of the two estimators, for scikit-learn's `clone`, `Pipeline` and `GridSearchCV`.

This is the only module that imports NumPy or scikit-learn. It does so inside functions, so it
can be imported without them.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, partial
from math import inf
from typing import Any, Self

from .errors import KNNError, Option, quote, quote_list
from .model.base import Model
from .model.estimators import KNNClassifier, KNNRegressor
from .model.fitting import FittedModel


def build_label_array(labels: list[Any], classes: list[Any]) -> Any:
    """Return the labels as an array. Mixed types, None and tuples need the object dtype."""
    import numpy

    if len(set(map(type, [*classes, *labels]))) == 1 and not isinstance(classes[0], tuple):
        return numpy.array(labels, dtype=numpy.array(classes).dtype)
    return numpy.fromiter(labels, dtype=object, count=len(labels))


def is_numeric_array(array: Any) -> bool:
    return type(array).__module__.startswith("numpy") and array.dtype.kind in "biufc"


@contextmanager
def append_sklearn_message(rows: Any, check: Callable[[Any], object]) -> Iterator[None]:
    """If scikit-learn's `check` also rejects an array that raised KNNError, add its message."""
    try:
        yield
    except KNNError as error:
        try:
            if is_numeric_array(rows):
                check(rows)
        except ValueError as sklearn_error:
            raise KNNError(error, f". scikit-learn reports: {sklearn_error}") from None
        raise


@cache
def create_not_fitted_error_class() -> type[Exception]:
    """Return an exception class that is both a KNNError and scikit-learn's NotFittedError."""
    from sklearn.exceptions import NotFittedError

    def reduce_for_pickle(error: Exception) -> Any:
        return NotFittedError, error.args

    return type("NotFittedError", (KNNError, NotFittedError), {"__reduce__": reduce_for_pickle})


class SklearnMixin(Model):
    """The methods of scikit-learn's estimator protocol."""

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return self.get_parameters()

    def set_params(self, **params: Any) -> Self:
        for name, value in params.items():
            if name not in self.get_parameters():
                names = quote_list(self.get_parameters(), 20)
                raise KNNError(f"unknown parameter {quote(name)}. Use {names}")
            setattr(self, name, value)
        return self

    def fit(self, X: Any, y: Any, *, queries: float = inf) -> Any:
        from sklearn.utils import check_array, column_or_1d
        from sklearn.utils.multiclass import check_classification_targets

        if y is None or is_numeric_array(y):
            try:
                y = column_or_1d(y, warn=True)
                if not self.regress:
                    check_classification_targets(y)
            except ValueError as error:
                raise KNNError(f"y must have one label for each row: {error}") from None
        with append_sklearn_message(
            X, partial(check_array, ensure_all_finite=self.missing != "fill")
        ):
            return super().fit(X, y, queries=queries)

    def _check_queries(self, X: Any) -> None:
        from sklearn.utils.validation import validate_data

        validate_data(self, X, reset=False, ensure_all_finite=self.missing != "fill")

    def predict(self, X: Any) -> Any:
        with append_sklearn_message(X, self._check_queries):
            predictions = super().predict(X)
        return build_label_array(
            predictions, [0.0] if self.regress else self.fitted.dataset.classes
        )

    def score(self, X: Any, y: Any, sample_weight: None = None) -> float:
        # `Pipeline.score` passes sample_weight=None.
        if sample_weight is not None:
            raise KNNError(Option("sample_weight"), " is not supported. Use a scikit-learn scorer")
        return float(super().score(X, y))

    @property
    def fitted(self) -> FittedModel:
        try:
            return super().fitted
        except KNNError as error:  # it is an AttributeError too, for `hasattr`
            raise create_not_fitted_error_class()(str(error)) from None

    @property
    def n_features_in_(self) -> int:
        if not self.fitted.dataset.schema.input_names:
            raise AttributeError("the rows of a custom metric have no features")
        return len(self.fitted.dataset.schema.input_names)

    @property
    def feature_names_in_(self) -> Any:
        import numpy

        names = self.fitted.dataset.schema.input_names
        if {type(name) for name in names} != {str}:
            raise AttributeError("the columns have no names")
        return numpy.array(names, dtype=object)

    def __sklearn_is_fitted__(self) -> bool:
        return self._fitted is not None

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import ClassifierTags, InputTags, RegressorTags, Tags, TargetTags

        return Tags(
            estimator_type="regressor" if self.regress else "classifier",
            target_tags=TargetTags(required=True),
            classifier_tags=None if self.regress else ClassifierTags(),
            regressor_tags=RegressorTags() if self.regress else None,
            input_tags=InputTags(allow_nan=self.missing == "fill", string=True, sparse=True),
        )

    def get_metadata_routing(self) -> Any:
        from sklearn.utils.metadata_routing import MetadataRequest

        request = MetadataRequest(owner=type(self).__name__)
        request.score.add_request(param="sample_weight", alias=None)  # declared, but not requested
        return request


class SklearnClassifier(SklearnMixin, KNNClassifier):
    """`KNNClassifier`, with arrays for results."""

    @property
    def classes_(self) -> Any:
        return build_label_array(super().classes_, super().classes_)

    def predict_proba(self, X: Any) -> Any:
        import numpy

        with append_sklearn_message(X, self._check_queries):
            return numpy.array(super().predict_proba(X)).reshape(-1, len(self.classes_))


class SklearnRegressor(SklearnMixin, KNNRegressor):
    """`KNNRegressor`, with arrays for results."""
