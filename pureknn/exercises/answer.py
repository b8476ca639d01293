"""A student's answer to one exercise, and how to run it."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from .exercise import PACKAGE_NAME, Exercise
from .feedback import Reason, build_failure, describe_result, reject_library_use
from .isolation import run_in_subprocess
from .runner.protocol import Job, StepResult


@dataclass(frozen=True, slots=True, kw_only=True)
class Answer:
    exercise: Exercise
    source: str | bytes
    timeout: float  # seconds
    import_directory: Path | None  # holds the student's other files, which this one may import

    def run(
        self, calls: Sequence[str] = (), implementations: Sequence[str] = ()
    ) -> list[StepResult]:
        """Load the file in a subprocess, and return a result for each call or implementation.

        The list ends early, with an `aborted` result, after a timeout or a crash. Raises
        CheckFailure if the file does not load.
        """
        job = Job(
            source=self.source,
            filename=self.exercise.filename,
            package_name=PACKAGE_NAME,
            calls=calls,
            fixture_name=self.exercise.fixture_name,
            implementations=implementations,
        )
        load_result, *results = run_in_subprocess(job, self.timeout, self.import_directory)
        reject_library_use(load_result)
        if load_result.error:
            message = f"The file does not load: {describe_result(load_result)}"
            raise build_failure(load_result, message, reason=Reason.LOAD_ERROR)
        return [result._replace(output=load_result.output + result.output) for result in results]
