"""Checks against other libraries, runtimes and data skip when those are absent.

With PUREKNN_NO_SKIPS set, as CI sets it, such a skip is a failure.
"""

import os
import shutil
from pathlib import Path

import pytest

from pureknn.cli import main
from pureknn.datasets import load_iris


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.skipped and os.environ.get("PUREKNN_NO_SKIPS") and "data" not in item.fixturenames:
        report.outcome = "failed"
        report.longrepr = f"skipped, but CI must run this: {report.longrepr}"
    return report


@pytest.fixture(scope="session")
def data():
    """The directory of UCI files, which are not part of the project."""
    if not os.environ.get("PUREKNN_DATA"):
        pytest.skip("PUREKNN_DATA is not set")
    return Path(os.environ["PUREKNN_DATA"])


@pytest.fixture(scope="session")
def program():
    """Return a program's path, or skip the test if it is not installed."""

    def find_program(name):
        return shutil.which(name) or pytest.skip(f"{name} is not on the PATH")

    return find_program


@pytest.fixture(scope="session")
def iris():
    return load_iris()


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch):
    """Run a command in an empty directory, check its exit status, and return (stdout, stderr)."""
    monkeypatch.chdir(tmp_path)

    def run_command(*arguments, status=0):
        code = main([str(argument) for argument in arguments])
        output = capsys.readouterr()
        assert code == status, output.err
        return output.out, output.err

    return run_command
