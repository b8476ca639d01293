import pytest

from pureknn.exercises import answer
from pureknn.exercises.runner.execution import JobRunner


@pytest.fixture
def in_process_runner(monkeypatch, tmp_path):
    """Run answers without a subprocess, for speed. test_isolation.py covers the subprocess."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    monkeypatch.setattr(answer, "run_in_subprocess", lambda job, *_: list(JobRunner(job)))
