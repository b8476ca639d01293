"""A student's workspace: writing it, upgrading it, and running pytest in it."""

import errno
from pathlib import Path

import pytest
from support import run_python

from pureknn.exercises.exercise import load_exercise
from pureknn.records import files

# Files exactly as commit 8a8c941 wrote them. The added .txt hides them from pytest and ruff.
RELEASED_FILES = sorted(Path(__file__).with_name("released_workspace").glob("*.txt"))
EUCLIDEAN, NEAREST, TIES = map(load_exercise, [1, 2, 10])


@pytest.fixture
def workspace(cli, tmp_path):
    cli("exercises", "course")
    return tmp_path / "course"


@pytest.fixture
def released_workspace(tmp_path):
    directory = tmp_path / "course"
    directory.mkdir()
    for path in RELEASED_FILES:
        (directory / path.stem).write_bytes(path.read_bytes())
    (directory / EUCLIDEAN.filename).write_text(EUCLIDEAN.solution)
    return directory


def run_pytest(directory, *arguments):
    environment = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    return run_python("-m", "pytest", *arguments, cwd=directory, env=environment)


def test_pytest_prints_progress_and_feedback_without_tracebacks(workspace):
    (workspace / NEAREST.filename).write_text("def nearest(d, k): return sorted(d)[:k]")
    result = run_pytest(workspace)
    assert result.returncode == 1
    assert "0 of 25 done.\nNext: edit ex02_nearest.py" in result.stdout
    assert "not their indices" in result.stdout
    assert "FAILURES" not in result.stdout and len(result.stdout.splitlines()) < 50


def test_missing_exercise_files_are_skipped(cli, workspace):
    for path in workspace.glob("ex*.py"):
        path.unlink()
    (workspace / NEAREST.filename).write_text(cli("exercises", "course", "--solution", 2)[0])
    result = run_pytest(workspace)
    assert result.returncode == 0 and "1 of 25 done." in result.stdout
    assert "`pureknn exercises .` writes it" in result.stdout


@pytest.mark.parametrize("arguments", [("-k", "ex1"), ("-k", "ex01"), (EUCLIDEAN.filename,)])
def test_one_exercise_is_selected_by_number_or_filename(workspace, arguments):
    (workspace / EUCLIDEAN.filename).write_text(EUCLIDEAN.solution)
    result = run_pytest(workspace, *arguments)
    assert result.returncode == 0 and "1 of 1 done." in result.stdout


def test_test_exercise_selected_by_filename_runs_as_ordinary_tests_too(workspace):
    source = "def test_nearest(neighbors):\n    assert neighbors([2, 1], 1) == [0]\n"
    (workspace / TIES.filename).write_text(source)
    stdout = run_pytest(workspace, TIES.filename).stdout
    assert f"FAILED {TIES.filename}::test_nearest" in stdout
    assert "0 of 1 done." in stdout


def test_students_test_file_gets_pytests_standard_report(workspace):
    (workspace / "test_scratch.py").write_text("def test_sum():\n    assert 1 + 1 == 3\n")
    stdout = run_pytest(workspace, "test_scratch.py").stdout
    assert ">       assert 1 + 1 == 3" in stdout and "1 failed" in stdout
    assert "done." not in stdout


def test_each_request_reveals_one_more_hint(cli, workspace):
    assert "Hint 2" not in cli("exercises", "course", "--hint", 1)[0]
    assert "Hint 2 of 3" in cli("exercises", "course", "--hint", 1)[0]
    assert "exercise 99" in cli("exercises", "course", "--hint", 99, status=2)[1]


def test_rewriting_restores_missing_files_and_keeps_edited_ones(cli, workspace):
    (workspace / EUCLIDEAN.filename).write_text("edited")
    (workspace / NEAREST.filename).unlink()
    assert "Wrote 1 file " in cli("exercises", "course")[0]
    assert (workspace / EUCLIDEAN.filename).read_text() == "edited"
    assert (workspace / NEAREST.filename).read_text() == NEAREST.stub


def test_nonempty_directory_that_is_not_a_workspace_is_refused(cli, workspace):
    assert "not a workspace" in cli("exercises", ".", status=2)[1]


def test_released_workspace_works_without_upgrade(released_workspace):
    stdout = run_pytest(released_workspace).stdout
    assert "[x]  1" in stdout and "[ ] 10" in stdout and "1 of 25 done." in stdout


def test_upgrade_replaces_only_unedited_files(cli, released_workspace):
    assert "upgraded 3 unedited files" in cli("course", "course")[0]
    cli("course", "fresh")
    for name in ("conftest.py", "pytest.ini", TIES.filename):
        assert (released_workspace / name).read_text() == Path("fresh", name).read_text()
    assert (released_workspace / EUCLIDEAN.filename).read_text() == EUCLIDEAN.solution


def test_upgrade_keeps_edited_conftest_and_test_answer(cli, released_workspace):
    paths = [released_workspace / "conftest.py", released_workspace / TIES.filename]
    for path in paths:
        path.write_text(path.read_text() + "# edited\n")
    assert "conftest.py" in cli("course", "course")[0]
    assert all(path.read_text().endswith("# edited\n") for path in paths)


@pytest.mark.parametrize("directory", ["course", "new"])
def test_failed_write_changes_no_file_and_can_be_retried(
    cli, released_workspace, monkeypatch, directory
):
    def read_files():
        return {path: path.read_bytes() for path in Path(directory).glob("*")}

    def write_until_disk_is_full(temporary_path, target, content):
        Path(temporary_path).write_bytes(content[:10])
        if target.endswith(TIES.filename):
            raise OSError(errno.ENOSPC, "No space left on device")

    original_files = read_files()
    with monkeypatch.context() as patch:
        patch.setattr(files, "write_replacement", write_until_disk_is_full)
        assert TIES.filename in cli("course", directory, status=2)[1]
    assert read_files() == original_files
    cli("course", directory)
    assert Path(directory, TIES.filename).read_text() == TIES.stub


def test_command_modules_import_the_checker_and_lessons_lazily():
    source = (
        "import sys\nfrom pureknn.cli.commands import course, exercises, grade\nprint(*sys.modules)"
    )
    module_names = set(run_python("-c", source).stdout.split())
    assert "pureknn.cli.commands.grade" in module_names
    assert not module_names & {"pureknn.exercises", "pureknn.course"}
