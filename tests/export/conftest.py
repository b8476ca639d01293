import ast
import shutil
import sys

import pytest

from tests.export.runtimes import ARM, FLOAT30, FLOAT32, FLOAT64, run_script

INSTALLED_RUNTIMES = [
    runtime for runtime in (FLOAT32, FLOAT30, ARM, FLOAT64) if shutil.which(runtime)
]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "model.py"


@pytest.fixture(autouse=True)
def set_probe_count(monkeypatch):
    """Shorten the exporter's verification, since most tests check the file themselves."""

    def set_count(count):
        monkeypatch.setattr("pureknn.export.verification.MAX_PROBES", count)

    set_count(8)
    return set_count


@pytest.fixture
def more_probes(set_probe_count):
    set_probe_count(60)


@pytest.fixture
def run_everywhere(tmp_path, monkeypatch, capsys):
    """Run code on CPython and each installed MicroPython, and list each one's printed values."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)

    def run_on_all_runtimes(code, needs_doubles=False):
        capsys.readouterr()
        sys.path_importer_cache.pop(str(tmp_path), None)
        try:
            exec(code, {})
        finally:
            sys.modules.pop("model", None)
        cpython_values = list(map(ast.literal_eval, capsys.readouterr().out.splitlines()))
        runtimes = [
            runtime for runtime in INSTALLED_RUNTIMES if runtime == FLOAT64 or not needs_doubles
        ]
        return [cpython_values, *[run_script(runtime, tmp_path, code) for runtime in runtimes]]

    return run_on_all_runtimes
