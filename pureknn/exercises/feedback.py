"""Why an answer failed, and the message that the student reads."""

from enum import StrEnum
from textwrap import shorten

from .runner.protocol import StepResult

MAX_OUTPUT_LINES = 12
MAX_VALUE_LENGTH = 200
LABEL_WIDTH = 10
NOT_IMPLEMENTED = "NotImplementedError"


class Reason(StrEnum):
    """The categories of failure. The values appear in the notes column of `pureknn grade`."""

    WRONG = "wrong"
    NOT_STARTED = "not started"
    MISSING = "missing"
    MISNAMED = "check the file's name"
    AMBIGUOUS = "several different answers"
    LOAD_ERROR = "does not load"
    TIMEOUT = "timeout"
    USES_LIBRARY = "uses a library's answer"
    NO_TESTS = "no test functions"


class CheckFailure(Exception):
    """An answer failed its check. `str()` gives the message for the student."""

    def __init__(self, message: str, reason: Reason = Reason.WRONG) -> None:
        super().__init__(message)
        self.reason = reason


def format_field(label: str, text: str) -> str:
    """Put `label` in the left margin of `text`.

    >>> print(format_field("printed", "one\\ntwo"))
    printed   one
              two
    """
    return label.ljust(LABEL_WIDTH) + text.replace("\n", "\n" + " " * LABEL_WIDTH)


def describe_result(result: StepResult) -> str:
    """Describe a step's return value, or its error and line number."""
    if result.error == NOT_IMPLEMENTED and result.line_number:
        return f"{NOT_IMPLEMENTED}. Line {result.line_number} is still there: delete it"
    if result.error and result.line_number:
        return f"{result.error} (line {result.line_number})"
    if result.error:
        return result.error
    if result.value is None:
        return "None (is a `return` missing?)"
    return result.value_repr


def build_failure(result: StepResult, *lines: str, reason: Reason = Reason.WRONG) -> CheckFailure:
    """Return a failure with the nonempty `lines`, followed by what the step printed."""
    message_lines = [line for line in lines if line]
    output_lines = result.output.splitlines()
    if len(output_lines) > MAX_OUTPUT_LINES:
        output_lines[MAX_OUTPUT_LINES:] = ["..."]
    if output_lines:
        message_lines.append(format_field("printed", "\n".join(output_lines)))
    return CheckFailure("\n".join(message_lines), Reason.TIMEOUT if result.timed_out else reason)


def build_mismatch(
    result: StepResult, input_text: str, expected: str, diagnosis: str = "", actual: str = ""
) -> CheckFailure:
    """Return a failure that shows an input, and the expected and the actual result.

    `diagnosis` names the likely mistake. `actual` defaults to a description of `result`.
    """
    return build_failure(
        result,
        format_field("input", input_text),
        format_field("expected", expected),
        format_field("actual", actual or describe_result(result)),
        f"This looks like: {diagnosis}" if diagnosis else "",
    )


def reject_library_use(result: StepResult) -> None:
    """Raise CheckFailure if the step had a library do the student's work."""
    if result.forbidden_module:
        raise CheckFailure(
            f"Your file has {result.forbidden_module} do the work.\n"
            "Write this one yourself: you may use anything in Python's standard library.",
            Reason.USES_LIBRARY,
        )


def reject_mutated_argument(result: StepResult, input_text: str) -> None:
    """Raise CheckFailure if the call modified one of its arguments."""
    if result.mutated_argument:
        raise build_failure(
            result,
            format_field("input", input_text),
            format_field("expected", "the arguments are not modified"),
            format_field(
                "actual", f"one of them is now {shorten(result.mutated_argument, MAX_VALUE_LENGTH)}"
            ),
            "The caller still needs them. Build a new list, or work on a copy.",
        )


def reject_returned_argument(result: StepResult, input_text: str) -> None:
    """Raise CheckFailure if the call returned one of its list arguments instead of a new list."""
    if result.returned_argument:
        raise build_failure(
            result,
            format_field("input", input_text),
            format_field("expected", "a new list"),
            format_field("actual", "the same list object that was passed in"),
            "A change to the result would also change the argument. `list(values)` makes a copy.",
        )
