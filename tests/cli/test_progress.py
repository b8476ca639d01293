import sys
from threading import Event

import pytest

from pureknn.cli import progress


def test_elapsed_time_is_shown_on_a_terminal_and_then_erased(monkeypatch):
    written = []
    flushed = Event()

    class Terminal:
        def isatty(self):
            return True

        def write(self, text):
            written.append(text)

        def flush(self):
            flushed.set()

    monkeypatch.setattr(sys, "stderr", Terminal())
    monkeypatch.setattr(progress, "UPDATE_INTERVAL", 0.001)
    with progress.show_elapsed_time("fitting"):
        assert flushed.wait(30)
    assert written[0] == "\rfitting: 1 s"
    assert "".join(written).endswith(" " * len("fitting: 1 s") + "\r")


@pytest.mark.parametrize("is_terminal, input_path", [(False, None), (True, "-")])
def test_elapsed_time_is_hidden_in_a_pipe_and_while_reading_stdin(
    is_terminal, input_path, monkeypatch, capsys
):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: is_terminal)
    monkeypatch.setattr(progress, "UPDATE_INTERVAL", 0.001)
    with progress.show_elapsed_time("reading", input_path):
        Event().wait(0.05)
    assert capsys.readouterr().err == ""
