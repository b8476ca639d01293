"""Output to files, pipes and terminals, and termination by signals."""

import os
import select
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import pytest
from support import ROOT

PUREKNN = [sys.executable, "-m", "pureknn"]
PREDICT_SETOSA = ["predict", "iris", "-q", "5,3,1,0.2"]
TIMEOUT = 60  # seconds


def run_process(*arguments, **options):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options
    return subprocess.run([*PUREKNN, *map(str, arguments)], cwd=ROOT, **options)


class Terminal(NamedTuple):
    """A pseudoterminal's descriptors, and the bytes read from it so far."""

    controller: int
    device: int
    received: bytearray

    def read_until(self, expected, count=1):
        while self.received.count(expected) < count:
            assert select.select([self.controller], [], [], TIMEOUT)[0], self.received
            self.received.extend(os.read(self.controller, 10_000))


@pytest.fixture
def terminal():
    controller, device = pytest.importorskip("pty").openpty()
    yield Terminal(controller, device, bytearray())
    os.close(controller)
    os.close(device)


def test_redirected_output_is_utf_8_with_the_inputs_byte_order_mark(tmp_path):
    model_path = tmp_path / "model.json"
    training_bytes = "x,y\n1,кот\n9,犬\n".encode()
    model_path.write_bytes(run_process("fit", "-", "-k1", "-o-", input=training_bytes).stdout)
    queries = '\ufeffx,note\r\n2,"да\r\nнет"\r\n'.encode()
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    result = run_process("predict", model_path, "-i", "-", input=queries, env=environment)
    expected = '\ufeffx,note,prediction,share,share_кот,share_犬\n2,"да\r\nнет",кот,1,1,0\n'
    assert result.stdout.decode() == expected


def test_newline_translation_is_disabled(cli, monkeypatch):
    with open("output", "w", encoding="cp1252", newline="\r\n") as stream:
        monkeypatch.setattr(sys, "stdout", stream)
        cli(*PREDICT_SETOSA)
    assert Path("output").read_bytes() == b"setosa\n"


@pytest.mark.parametrize("path", ["/dev/stdout", "/dev/fd/{}"])
def test_output_to_an_open_descriptor_appends(tmp_path, path):
    (tmp_path / "log").write_text("before\n")
    with open(tmp_path / "log", "a") as log:
        output_path = path.format(log.fileno())
        run_process(*PREDICT_SETOSA, "-o", output_path, stdout=log, pass_fds=[log.fileno()])
        log.write("after\n")
    assert (tmp_path / "log").read_text() == "before\nsetosa\nafter\n"


def test_terminal_gets_a_progress_bar_and_escaped_control_characters(tmp_path, terminal):
    path = tmp_path / "table.csv"
    path.write_text("x,y\n" + "".join(f"1.{n},\x1b[2J\n9.{n},b\n" for n in range(6)))
    command = ["predict", path, "-i", path]
    run_process(*command, stdout=terminal.device, stderr=terminal.device)
    terminal.read_until(b",b,b,", count=6)
    assert b"\x1b" not in terminal.received
    assert b"1.0,\\x1b[2J," in terminal.received
    assert b"] 6/12" in terminal.received
    assert b"1.0,\x1b[2J," in run_process(*command).stdout


def test_closed_stdout_requires_an_output_file(cli, monkeypatch):
    monkeypatch.setattr(sys, "stdout", None)
    assert "--output" in cli(*PREDICT_SETOSA, status=2)[1]
    assert "wrote out.txt" in cli(*PREDICT_SETOSA, "-o", "out.txt")[1]


def test_closed_stderr_does_not_affect_stdout(cli, monkeypatch):
    monkeypatch.setattr(sys, "stderr", None)
    assert cli(*PREDICT_SETOSA)[0] == "setosa\n"


def test_broken_pipe_exits_silently_with_status_141():
    read_descriptor, write_descriptor = os.pipe()
    os.close(read_descriptor)
    result = run_process("demo", stdout=write_descriptor)
    os.close(write_descriptor)
    assert (result.returncode, result.stderr) == (141, b"")


# Every worker inherits one end of a pipe, so that the pipe closes when the last process ends.
PROGRAM_WITH_TRACKED_WORKERS = """
import os, sys
from pureknn.cli import executor, main, worker_process, workers

def start_process(*arguments, start=worker_process.Popen, **options):
    process = start(*arguments, pass_fds=[os.dup(1)], **options)
    print("worker started", file=sys.stderr)
    return process

worker_process.Popen = start_process
workers.count_cores = lambda: 2
executor.MIN_PARALLEL_SECONDS = 0
main()
"""


@pytest.mark.parametrize(
    "jobs, signal_name, expected_status",
    [("1", "SIGINT", 130), ("2", "SIGINT", 130), ("2", "SIGTERM", -signal.SIGTERM)],
)
def test_signal_ends_every_process_silently(terminal, jobs, signal_name, expected_status):
    command = [sys.executable, "-c", PROGRAM_WITH_TRACKED_WORKERS]
    command += ["evaluate", "wine", "--repeats", "400", "--jobs", jobs]

    def start_foreground_job():
        os.setsid()
        signal.signal(signal.SIGINT, signal.default_int_handler)

    with subprocess.Popen(
        command,
        cwd=ROOT,
        stdout=subprocess.PIPE,
        stderr=terminal.device,
        preexec_fn=start_foreground_job,
    ) as process:
        terminal.read_until(b"] " if jobs == "1" else b"worker started")
        # Ctrl-C signals the whole process group, and `kill` only the parent.
        send_signal = os.killpg if signal_name == "SIGINT" else os.kill
        send_signal(process.pid, getattr(signal, signal_name))
        with ThreadPoolExecutor() as pool:
            reading = pool.submit(terminal.read_until, b"THE END")  # a full terminal blocks writers
            process.communicate(timeout=TIMEOUT)
            os.write(terminal.device, b"THE END")
            reading.result()
    assert process.returncode == expected_status
    assert b"Traceback" not in terminal.received
