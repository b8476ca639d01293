"""Run exported models on the micro:bit v1's MicroPython firmware, under QEMU.

    apt-get install firmware-microbit-micropython qemu-system-arm
    python -m tests.scripts.microbit [FIRMWARE.hex]

The board has 30-bit floats and a heap of about 9.5 KB. Each model is copied to flash and
imported. If PUREKNN_DATA holds Vehicle.csv, as many of its rows are used as the flash can hold.
"""

import ast
import os
import select
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from pureknn import KNNClassifier
from pureknn.export import export_model
from pureknn.tables import read_csv
from tests.benchmarks.tools import data_file
from tests.export.pinned_cases import load_data_set

DEFAULT_FIRMWARE = "/usr/share/firmware-microbit-micropython/firmware.hex"
QEMU = "qemu-system-arm -M microbit -display none -monitor none -nic none -serial stdio"
PROMPT = b">>> "
TIMEOUT_SECONDS = 60
SERIAL_BUFFER_BYTES = 24
WRITE_BYTES = 64
QUERY_COUNT = 30
VEHICLE_CODE_BYTES, VEHICLE_ROW_BYTES = 8000, 20  # of flash, allowing for the file system


class Board:
    """An emulated micro:bit, driven through its REPL."""

    def __init__(self, firmware):
        command = [*QEMU.split(), "-device", f"loader,file={firmware}"]
        self.process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0
        )

    def __enter__(self):
        self.read_until(PROMPT)
        return self

    def __exit__(self, *_):
        self.process.kill()

    def read_until(self, terminator):
        received, deadline = b"", time.monotonic() + TIMEOUT_SECONDS
        while not received.endswith(terminator):
            if time.monotonic() > deadline:
                sys.exit(f"timed out waiting for {terminator!r}, after {received!r}")
            if select.select([self.process.stdout], [], [], 1)[0]:
                received += os.read(self.process.stdout.fileno(), 1)
        return received.removesuffix(terminator).decode()

    def execute(self, line):
        """Send a line and return its output. Waiting for each echo avoids a buffer overrun."""
        for start in range(0, len(line), SERIAL_BUFFER_BYTES):
            piece = line[start : start + SERIAL_BUFFER_BYTES].encode()
            self.process.stdin.write(piece)
            self.read_until(piece)
        self.process.stdin.write(b"\r")
        output = self.read_until(PROMPT).strip()
        if "Error" in output:
            sys.exit(f"{line}\n{output}")
        return output

    def upload_file(self, path):
        data = path.read_bytes()
        self.execute(f"f = open({path.name!r}, 'wb')")
        for start in range(0, len(data), WRITE_BYTES):
            self.execute(f"f.write({data[start : start + WRITE_BYTES]!r})")
        self.execute("f.close()")

    def measure_flash_capacity(self):
        """Fill the flash, and return how many bytes it took."""
        self.execute("f, size = open('filler', 'wb'), 0")
        self.execute("exec('try:\\n while 1: size += f.write(bytes(126))\\nexcept: pass')")
        return int(self.execute("size"))

    def soft_reset(self):
        self.process.stdin.write(b"\x04")
        self.read_until(PROMPT)


def build_queries(rows):
    """Return rows whose values alternate between two training rows."""
    queries = []
    for a, b in zip(rows[::5][:QUERY_COUNT], rows[3::5]):
        queries.append([b[index] if index % 2 else a[index] for index in range(len(a))])
    return queries


def verify_model(firmware, name, rows, labels, **options):
    """Print how a model ran on the board. Return True if it agreed, and could add a class."""
    model = KNNClassifier(missing="fill").fit(rows, labels)
    queries = build_queries(rows)
    with tempfile.TemporaryDirectory() as directory, Board(firmware) as board:
        export_model(model, Path(directory, "model.py"), **options)
        size = sum(path.stat().st_size for path in Path(directory).iterdir())
        for path in Path(directory).iterdir():
            board.upload_file(path)
        board.soft_reset()
        board.execute("import model, gc")
        predictions = [ast.literal_eval(board.execute(f"model.predict({row})")) for row in queries]
        free_bytes = board.execute("gc.collect(); gc.mem_free()")
        board.execute(f"x = [True] * {len(rows[0])}; " + "model.add(x, 'new'); " * 3)
        has_added_class = board.execute("model.predict(x)") == "'new'"
    agreeing_count = sum(a == b for a, b in zip(predictions, model.predict(queries)))
    print(
        f"{name}: {len(rows)} rows in {size:,} bytes of flash; {agreeing_count} of {len(queries)}"
        f" agree; add {'worked' if has_added_class else 'failed'}; {free_bytes} bytes are free"
    )
    return agreeing_count == len(queries) and has_added_class


def main(firmware=DEFAULT_FIRMWARE):
    results = [verify_model(firmware, "iris", *load_data_set("iris"))]
    if path := data_file("Vehicle.csv"):
        with Board(firmware) as board:
            capacity = board.measure_flash_capacity()
        print(f"The flash holds {capacity:,} bytes.")
        table = read_csv(path)
        count = (capacity - VEHICLE_CODE_BYTES) // VEHICLE_ROW_BYTES
        rows, labels = table.rows[:count], table.labels[:count]
        results.append(verify_model(firmware, path.name, rows, labels, rows_file=True))
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
