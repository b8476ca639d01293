"""The records that the checker and the runner's subprocess exchange."""

from collections.abc import Mapping, Sequence
from decimal import Decimal
from numbers import Real
from typing import Any, NamedTuple


class Job(NamedTuple):
    """A source file to load, and then either expressions to evaluate or tests to run."""

    source: str | bytes
    filename: str
    package_name: str  # "pureknn", unless the package was copied under another name
    calls: Sequence[str] = ()  # expressions, such as "euclidean([0], [1])"
    fixture_name: str = ""
    implementations: Sequence[str] = ()  # sources that each define the function `fixture_name`


class StepResult(NamedTuple):
    """What one step of a job did. A step is loading the file, one call, or one pytest session."""

    value: Any = None  # converted by `to_json_value`
    value_repr: str = ""
    error: str = ""  # the exception's type and message
    line_number: int = 0  # of the error, in the student's file; 0 if unknown
    output: str = ""  # captured from stdout and stderr
    mutated_argument: str = ""  # the new repr of an argument that the call modified
    returned_argument: bool = False  # the value is one of the list arguments, and not a copy
    forbidden_module: str = ""  # a library module whose code the step ran
    aborted: bool = False  # the process ended here, so no more results follow
    timed_out: bool = False


class SessionReport(NamedTuple):
    """One pytest session against one implementation. It is the `value` of a StepResult."""

    passed: bool
    test_count: int
    failure_report: str  # pytest's text for the first failure
    last_call: str  # of the implementation, with its result; empty if it was never called
    last_call_raised: bool
    test_returned_value: bool
    invalid_call: str  # the last call for which the implementation raised; empty if none


def to_json_value(value: Any) -> Any:
    """Convert `value` to a type that JSON can hold, which also discards any custom `__eq__`.

    >>> to_json_value((1, {"a": Decimal("0.5")}, {2}))
    [1.0, {"'a'": 0.5}, {'unsupported type': 'set'}]
    """
    if hasattr(value, "tolist"):  # a NumPy array or scalar
        value = value.tolist()
    if isinstance(value, (Real, Decimal)):
        return float(value)
    if isinstance(value, (list, tuple, range)):
        return [to_json_value(item) for item in value]
    if isinstance(value, Mapping):
        return {repr(to_json_value(key)): to_json_value(item) for key, item in value.items()}
    if value is None or isinstance(value, str):
        return value
    return {"unsupported type": type(value).__name__}
