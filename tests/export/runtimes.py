"""Runs code on MicroPython. The scripts in .ci/ build the runtimes that stand for boards."""

import ast
import subprocess
from itertools import count

FLOAT32 = "mpy32-A"  # object representation A: 32-bit floats, as on the Pico and ESP32
FLOAT30 = "mpy32-C"  # object representation C: 30-bit floats, as on the ESP8266 and CircuitPython
ARM = "mpy32-arm"  # like FLOAT32, on a Cortex-M under QEMU, with littlefs; it ignores the heap size
FLOAT64 = "micropython"  # 64-bit floats

DEFAULT_HEAP_KB = 4096
CONSECUTIVE_SUCCESSES = 4


def run_process(runtime, directory, code, heap_kb=DEFAULT_HEAP_KB):
    """Run code in a directory with a heap of `heap_kb`, and return the completed process."""
    (directory / "main.py").write_text(code, encoding="utf-8")
    command = [runtime, "-X", f"heapsize={round(heap_kb * 1024)}", "main.py"]
    return subprocess.run(command, cwd=directory, capture_output=True, encoding="utf-8")


def run_script(runtime, directory, code, heap_kb=DEFAULT_HEAP_KB):
    """Run code that must succeed, and return the value of each literal that it prints."""
    result = run_process(runtime, directory, code, heap_kb)
    assert result.returncode == 0, result.stdout + result.stderr
    return list(map(ast.literal_eval, result.stdout.splitlines()))


def build_query_script(row):
    """Return the smallest script that prints model.py's prediction, for measuring the heap."""
    return f"import model\nprint(repr(model.predict({row})))"


def build_batch_script(rows):
    """Return a script that prints model.py's predictions. It parses one row at a time."""
    return (
        f"import model\nfor row in {[repr(list(row)) for row in rows]}:\n"
        "    print(repr(model.predict(eval(row))))"
    )


def find_min_heap(runtime, directory, code):
    """Return the smallest heap in KB in which the code runs.

    Fragmentation can make a larger heap fail, so the next few sizes must succeed too.
    """
    run_script(runtime, directory, code)
    success_count = 0
    for heap_kb in count(4):
        has_failed = run_process(runtime, directory, code, heap_kb).returncode != 0
        success_count = 0 if has_failed else success_count + 1
        if success_count == CONSECUTIVE_SUCCESSES:
            return heap_kb - CONSECUTIVE_SUCCESSES + 1
