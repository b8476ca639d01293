"""Run the last release's README, manual, lessons and examples on the current package.

    python -m tests.scripts.released_programs

It needs the repository's history, and the pyodide package in NODE_PATH.
A program that fails needs an upgrade step in the changelog.
"""

import io
import os
import re
import shlex
import signal
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path
from random import Random

from tests.support import ROOT

RELEASED_COMMIT = "8a8c941"
DOCUMENTED_PATHS = ["README.md", "docs", "examples", "notebooks_txt"]
TIMEOUT_SECONDS = 600


def write_sample_files(directory):
    """Write the files that the manual's commands name, with the columns that they mention."""
    random = Random(0)
    lines = ["group,notes,date,zip,size,age,height,step,glucose,outcome"]
    for index in range(120):
        age, size = random.randrange(20, 70), random.choice(["low", "mid", "high"])
        values = [
            random.choice("pq"),
            random.choice(["seen", "new"]),
            f"2024-01-{index % 28 + 1:02}",
        ]
        values += [random.choice([7, 9]), size, age, random.randrange(150, 200)]
        values += [random.randrange(5), random.randrange(70, 140)]
        values.append("yes" if random.gauss(age, 9) > 45 else "no")
        lines.append(",".join(map(str, values)))
    for name in ("past.csv", "new.csv", "readings.csv", "customers.csv"):
        (directory / name).write_text("\n".join(lines))
    areas = [random.randrange(30, 200) for _ in range(60)]
    rows = "".join(f"{area},{area * 1000 + random.randrange(9000)}\n" for area in areas)
    (directory / "houses.csv").write_text("area,price\n" + rows)
    # Every genre is different, so the column is a feature for neither of the manual's commands.
    rows = "".join(
        f"{random.randrange(1960, 2020)},{random.randrange(80, 180)},{random.randrange(90) / 10},"
        f"genre {index}\n"
        for index in range(40)
    )
    for name in ("films.csv", "seen.csv"):
        (directory / name).write_text("year,minutes,rating,genre\n" + rows)
    rows = "".join(
        f"{hours},{random.randrange(4, 10)},{'pass' if hours > 5 else 'fail'}\n"
        for hours in [*range(12)] * 3
    )
    (directory / "marks.csv").write_text("hours,sleep,result\n" + rows)
    for submission in ("submissions/ann", "autograder/submission"):
        run_program(["-m", "pureknn", "course", submission], directory)
    (directory / "autograder/results").mkdir()
    (directory / "node_modules").symlink_to(os.environ["NODE_PATH"])


def iterate_programs(release_directory):
    """Yield each program's description, and its arguments for Python."""
    for page in sorted(release_directory.rglob("*.md")):
        text = page.read_text(encoding="utf-8")
        if cells := re.findall(r"(?s)```python\n(.*?)```", text):
            yield page.name, ["-c", "\n".join(cells)]
        shell = "".join(re.findall(r"(?s)```sh(.*?)```", text))
        shell = shell.replace("~/", "").replace("/autograder", "autograder").replace("\\\n", "")
        for line in re.findall(r"(?m)^(?:python3? -m )?pureknn (\w.*)", shell):
            yield f"{page.name}: {line}", ["-m", "pureknn", *shlex.split(line, comments=True)]
    for example in sorted(release_directory.glob("examples/*.py")):
        yield example.name, [example]


def run_program(arguments, directory):
    """Return the program's error output if it fails, or None. A server is stopped once it is up."""
    is_server = "playground" in arguments and "--output" not in arguments
    with subprocess.Popen(
        [sys.executable, *arguments, *(["--no-browser"] if is_server else [])],
        cwd=directory,
        env=os.environ | {"PYTHONPATH": str(ROOT)},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    ) as process:
        if is_server and "http://" in process.stdout.readline():
            process.send_signal(signal.SIGTERM)
            return None
        _, errors = process.communicate(timeout=TIMEOUT_SECONDS)
    return errors if process.returncode else None


def main():
    archive = subprocess.check_output(
        ["git", "archive", RELEASED_COMMIT, *DOCUMENTED_PATHS], cwd=ROOT
    )
    with tempfile.TemporaryDirectory() as release, tempfile.TemporaryDirectory() as directory:
        with tarfile.open(fileobj=io.BytesIO(archive)) as tar:
            tar.extractall(release)
        write_sample_files(Path(directory))
        results = [
            (name, run_program(arguments, directory))
            for name, arguments in iterate_programs(Path(release))
        ]
    failures = [f"{name}\n{errors}" for name, errors in results if errors is not None]
    print(f"{len(results) - len(failures)} of {len(results)} released programs run")
    print(*failures, sep="\n")
    return bool(failures)


if __name__ == "__main__":
    sys.exit(main())
