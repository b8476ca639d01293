"""Worker processes start only for long jobs, and change no result."""

import os
import sys
from pathlib import Path
from threading import Event

import pytest

from pureknn.cli import memory, worker_process, workers
from pureknn.cli.executor import AdaptiveExecutor

TIMEOUT = 60  # seconds


@pytest.fixture
def started_workers(monkeypatch):
    """Simulate two cores, and list the workers that start."""
    started = []

    class RecordedWorker(worker_process.WorkerProcess):
        def __init__(self):
            super().__init__()
            started.append(self)

    monkeypatch.setattr(worker_process, "WorkerProcess", RecordedWorker)
    monkeypatch.setattr(workers, "count_cores", lambda: 2)
    return started


@pytest.fixture
def worker_results(monkeypatch, started_workers):
    """Treat every job as long, and list the results of workers.

    This process runs no task until a worker has returned or failed one.
    """
    results = []
    has_finished_task = Event()
    run = worker_process.WorkerProcess.run
    run_until_done = AdaptiveExecutor.run_until_done

    def run_and_record(worker, call):
        try:
            results.append(run(worker, call))
            return results[-1]
        finally:
            has_finished_task.set()

    def wait_for_worker(executor, task):
        assert has_finished_task.wait(TIMEOUT)
        run_until_done(executor, task)

    monkeypatch.setattr("pureknn.cli.executor.MIN_PARALLEL_SECONDS", 0)
    monkeypatch.setattr(worker_process.WorkerProcess, "run", run_and_record)
    monkeypatch.setattr(AdaptiveExecutor, "run_until_done", wait_for_worker)
    return results


@pytest.mark.parametrize(
    "command",
    [
        "evaluate penguins --json",
        "compare iris --ks 1-3 --rules dudani,cap --json",
        "tune iris --folds 2 --rule dudani --metric euclidean --json",
        "predict iris --input new.csv --metric cosine",
        "predict iris --input new.csv --search packed --explain",
        "predict iris --input new.csv --search kdtree --rule lpc --metric mahalanobis",
        "similar iris --input new.csv",
        "similar penguins --radius 0.5",
    ],
)
def test_workers_give_the_same_output_as_one_process(cli, worker_results, command):
    Path("new.csv").write_text("0,0,0,0\n" + "".join(f"6,3,{n / 10},1.6\n" for n in range(30, 70)))
    expected = cli(*command.split(), "--jobs", 1)
    assert worker_results == []
    assert cli(*command.split()) == expected
    assert worker_results


def test_short_command_starts_no_worker(cli, started_workers):
    cli("evaluate", "iris")
    cli("similar", "iris")
    assert started_workers == []


def test_workers_have_exited_when_the_executor_closes(worker_results, started_workers):
    with workers.open_executor(jobs=2) as executor:
        tasks = [executor.submit(os.getpid) for _ in range(4)]
        process_ids = {task.result() for task in tasks}
    [worker] = started_workers
    assert worker.process.pid in process_ids
    assert worker.process.returncode is not None


def exit_unless_process_id_is(process_id):
    if os.getpid() != process_id:
        os._exit(1)
    return "finished"


def test_task_of_a_killed_worker_runs_in_the_parent(worker_results):
    with workers.open_executor(jobs=2) as executor:
        tasks = [executor.submit(exit_unless_process_id_is, os.getpid()) for _ in range(3)]
        assert [task.result() for task in tasks] == ["finished"] * 3


def test_error_in_a_worker_is_raised_by_its_own_task(worker_results):
    with workers.open_executor(jobs=2) as executor:
        invalid, valid = executor.submit(int, "x"), executor.submit(int, "7")
        assert valid.result() == 7
        with pytest.raises(ValueError, match="'x'"):
            invalid.result()


@pytest.mark.skipif(sys.platform == "win32", reason="Windows does not limit the worker count")
@pytest.mark.parametrize("available_bytes, expected_count", [(199, 0), (650, 3), (10**6, 7)])
def test_worker_count_fits_available_memory(monkeypatch, available_bytes, expected_count):
    monkeypatch.setattr(memory, "measure_peak_memory", lambda: 100)
    monkeypatch.setattr(memory, "measure_available_memory", lambda: available_bytes)
    assert memory.count_affordable_workers(7) == expected_count


def test_available_memory_respects_cgroup_limit(monkeypatch, tmp_path):
    (tmp_path / "limit").write_text("5000\n")
    (tmp_path / "stat").write_text("file 3000\nanon 1200\n")
    monkeypatch.setattr(memory, "CGROUP_FILES", [(tmp_path / "limit", tmp_path / "stat", "anon")])
    assert memory.measure_available_memory() == 3800
    (tmp_path / "limit").write_text("max\n")
    assert memory.measure_available_memory() > 5000
