"""Runs a student's file in a subprocess, so that an infinite loop or a crash ends only that.

This protects against accidents. It is not a sandbox: the code has all of its user's permissions.
"""

import json
import os
import pickle
import subprocess
import sys
from contextlib import suppress
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory

from . import runner
from .runner.protocol import Job, StepResult

GRACE_SECONDS = 3  # beyond the timeout, for Python to start and to report the current line
RUNNER_PACKAGE = "_exercise_runner"
ENVIRONMENT = {
    "PYTHONHASHSEED": "0",  # sets iterate in the same order on every run
    "PYTHONSAFEPATH": "",  # `-m` must find the runner in the working directory
    "OPENBLAS_NUM_THREADS": "1",  # NumPy would reserve memory for a thread on every core
    "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
    "PYTEST_PLUGINS": "",
    "PYTEST_ADDOPTS": "",
}


def run_in_subprocess(job: Job, timeout: float, import_directory: Path | None) -> list[StepResult]:
    """Return the job's results. If the process ended early, the last one is `aborted`.

    `timeout` is in seconds, for all the calls together or for each pytest session. The student's
    file may import modules from `import_directory`.
    """
    request = {
        "job": job._asdict(),
        "timeout": timeout,
        "package_root": str(Path(__file__).absolute().parents[__name__.count(".")]),
        "import_directories": [str(import_directory.absolute())] if import_directory else [],
    }
    process_timeout = timeout * (1 + len(job.implementations)) + GRACE_SECONDS
    with TemporaryDirectory(prefix="pureknn-", ignore_cleanup_errors=True) as name:
        directory = Path(name)
        (directory / "job").write_bytes(pickle.dumps(request))
        copy_runner(directory / RUNNER_PACKAGE)
        timed_out = False
        try:
            subprocess.run(
                [sys.executable, "-B", "-m", RUNNER_PACKAGE],
                cwd=directory,
                env=os.environ | ENVIRONMENT,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                timeout=process_timeout,
            )
        except subprocess.TimeoutExpired:  # the runner's timer cannot interrupt a long C call
            timed_out = True
        results = read_results(directory / "results")

    step_count = 1 + len(job.calls) + len(job.implementations)
    if len(results) < step_count and not any(result.aborted for result in results):
        results.append(
            StepResult(error="Python exited without a result", aborted=True, timed_out=timed_out)
        )
    results = results[:step_count]
    if results[-1].timed_out:
        message = f"timeout after {timeout:g} seconds. Is there an infinite loop?"
        results[-1] = results[-1]._replace(error=message)
    return results


def copy_runner(destination: Path) -> None:
    destination.mkdir()
    for resource in files(runner).iterdir():
        if resource.name.endswith(".py"):
            (destination / resource.name).write_bytes(resource.read_bytes())


def read_results(path: Path) -> list[StepResult]:
    """Read results up to the first malformed line, which a killed process can leave."""
    results = []
    with suppress(OSError, ValueError, TypeError), open(path, "rb") as file:
        for line in file:
            results.append(StepResult(*json.loads(line)))
            if results[-1].aborted:
                break
    return results
