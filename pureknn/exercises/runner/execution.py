"""Executes the steps of a job in the current process."""

import random
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import redirect_stderr, redirect_stdout
from functools import lru_cache, partial
from types import CodeType, ModuleType
from typing import Any

from .monitoring import MAX_TEXT_LENGTH, BoundedOutput, LibraryDetector, create_library_detector
from .protocol import Job, StepResult, to_json_value

SIMPLE_CALL = re.compile(r"(?P<function>\w+)\((?P<arguments>.*)\)")


class JobRunner:
    """Iterate over it to run a job: one result for loading the file, then one for each step."""

    def __init__(self, job: Job) -> None:
        self.job = job
        self.namespace: dict[str, Any] = {}
        # One stream serves every step, because a logging handler may keep a reference to it.
        self.output = BoundedOutput()
        self.mutated_argument = ""
        self.returned_argument = False

    def __iter__(self) -> Iterator[StepResult]:
        job = self.job
        # While it loads, a file may try the library out, but may not read the solutions.
        load_result = self.observe(self.load_file, LibraryDetector(f"{job.package_name}.exercises"))
        yield load_result
        if load_result.error:
            return
        for call in job.calls:
            detector = create_library_detector(job.package_name)
            yield self.observe(partial(self.evaluate_call, call), detector)
        for implementation in job.implementations:
            from .pytest_session import run_pytest_session  # the other exercises need no pytest

            yield run_pytest_session(job, implementation)

    def observe(self, step: Callable[[], Any], detector: LibraryDetector) -> StepResult:
        """Run `step`, and record its value or exception and its side effects."""
        self.output.clear()
        self.mutated_argument = ""
        self.returned_argument = False
        with redirect_stdout(self.output), redirect_stderr(self.output):
            try:
                with detector:
                    value = step()
                result = StepResult(to_json_value(value), repr(value)[:MAX_TEXT_LENGTH])
            except BaseException as error:  # SystemExit and pytest's Failed are not Exceptions
                message = f"{type(error).__name__}: {error}".removesuffix(": ")
                line_number = find_error_line(error, self.job.filename)
                result = StepResult(error=message[:MAX_TEXT_LENGTH], line_number=line_number)
        return result._replace(
            output=self.output.getvalue(),
            mutated_argument=self.mutated_argument,
            returned_argument=self.returned_argument,
            forbidden_module=detector.module_name,
        )

    def load_file(self) -> None:
        module = ModuleType("__exercise__")
        module.__file__ = self.job.filename
        sys.modules[module.__name__] = module  # @dataclass looks its module up there
        self.namespace = vars(module)
        code = compile(self.job.source, self.job.filename, "exec", dont_inherit=True, optimize=0)
        exec(code, self.namespace)

    def evaluate_call(self, call: str) -> Any:
        """Evaluate an expression. If it is a simple call, detect any change to its arguments."""
        match = SIMPLE_CALL.fullmatch(call)
        if not match:
            return eval(call, self.namespace)
        function = eval(compile_expression(match["function"]), self.namespace)
        arguments = eval(compile_expression(f"[{match['arguments']}]"))
        if "'" in call or '"' in call:
            arguments = copy_strings(arguments)
        original_reprs = [repr(argument) for argument in arguments]
        value = function(*arguments)
        if isinstance(value, list):
            self.returned_argument = any(value is argument for argument in arguments)
        for argument, original_repr in zip(arguments, original_reprs, strict=True):
            if repr(argument) != original_repr:
                self.mutated_argument = repr(argument)
                break
        return value


def run_reproducibly(runner: JobRunner) -> Iterator[StepResult]:
    """Yield the runner's results, with the `random` module reseeded before each step."""
    random.seed(0)
    for result in runner:
        yield result
        random.seed(0)


@lru_cache(maxsize=512)  # each known mistake is run on the same calls
def compile_expression(expression: str) -> CodeType:
    return compile(expression, "<call>", "eval")


def copy_strings(value: Any) -> Any:
    """Make equal strings distinct objects, as they are when read from a file, so `is` fails."""
    if isinstance(value, list):
        return [copy_strings(item) for item in value]
    if isinstance(value, str):
        return value.encode().decode()
    return value


def find_error_line(error: BaseException, filename: str) -> int:
    """Return the innermost line of `filename` in the error's traceback, or 0 if there is none."""
    line_number = 0
    traceback = error.__traceback__
    while traceback:
        if traceback.tb_frame.f_code.co_filename == filename:
            line_number = traceback.tb_lineno
        traceback = traceback.tb_next
    return line_number
