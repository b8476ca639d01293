"""`pureknn grade`."""

import json
import sys
from zipfile import ZIP_DEFLATED, ZipFile

import pytest

from pureknn.exercises import submissions
from pureknn.exercises.exercise import load_exercise

FIRST, SECOND = load_exercise(1), load_exercise(2)
WRONG_ANSWER = "def euclidean(a, b): return 5.0"


@pytest.fixture
def submit(tmp_path):
    """Write a file under `class`. A dict of member names and texts becomes a zip archive."""

    def write_file(relative_path, content):
        path = tmp_path / "class" / relative_path
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, str):
            path.write_text(content)
            return
        with ZipFile(path, "w", ZIP_DEFLATED) as archive:
            for name, text in content.items():
                archive.writestr(name, text)

    return write_file


@pytest.fixture
def grade_rows(cli):
    """Grade `class`, and return the CSV rows below the header."""
    return lambda *arguments: cli("grade", "class", "--exercises", *arguments)[0].splitlines()[1:]


def test_csv_has_a_row_for_each_student(cli, submit, tmp_path):
    submit(f"=ann/{FIRST.filename}", FIRST.solution)
    submit(f"bo/{FIRST.filename}", "import os\nos._exit(1)")
    submit(f"bo/{SECOND.filename}", SECOND.solution)
    submit(f"cy/unzipped/course/{FIRST.filename}", WRONG_ANSWER)
    submit(f"cy/unzipped/course/{SECOND.filename}", SECOND.stub)
    submit("cy/unzipped/course/test_exercises.py", "def test_all(): pass")
    submit("cy/unzipped/course/conftest.py", f"open({str(tmp_path / 'marker')!r}, 'w')")
    submit(f"di/pureknn/exercises/bank/{FIRST.filename}", FIRST.solution)
    submit("grades.csv", "from the last run")
    _, stderr = cli("grade", "class", "--exercises", "1-2", "--output", "class/grades.csv")
    assert (tmp_path / "class/grades.csv").read_text().splitlines() == [
        "student,passed,out_of,ex01,ex02,notes",
        "'=ann,1,2,1,0,missing: 2",
        "bo,1,2,0,1,does not load: 1",
        "cy,0,2,0,0,wrong: 1; not started: 2",
        "di,0,2,0,0,missing: 1 2",
    ]
    assert "--seed " in stderr
    assert not (tmp_path / "marker").exists()


def test_zip_archives_are_graded(submit, grade_rows, tmp_path):
    importing_answer = "from helper import dist as euclidean"
    submit("ann.zip", {FIRST.filename: importing_answer, "helper.py": "from math import dist"})
    submit("bo/upload.ZIP", {f"course\\{FIRST.filename}": FIRST.solution})
    submit(f"cy/{FIRST.filename}", FIRST.stub)
    submit("cy.zip", {f"__MACOSX/._{FIRST.filename}": "", f"a/b/{FIRST.filename}": WRONG_ANSWER})
    submit("di.zip", {"upload.zip": (tmp_path / "class/ann.zip").read_bytes()})
    assert grade_rows(1) == [
        "ann,1,1,1,",
        "bo,1,1,1,",
        "cy,0,1,0,not started: 1",
        "cy.zip,0,1,0,wrong: 1",
        "di,1,1,1,",
    ]


def test_unreadable_submissions_get_blank_rows(submit, grade_rows, monkeypatch):
    monkeypatch.setattr(submissions, "MAX_EXTRACTED_BYTES", 100)
    submit("ann.zip", "not an archive")
    submit("bo.zip", {FIRST.filename: "#" * 101})
    submit("cy.rar", "")
    submit(FIRST.filename, FIRST.solution)
    rows = [row.split(",", 4) for row in grade_rows(1)]
    assert [row[0] for row in rows] == ["ann", "bo", "cy.rar", FIRST.filename]
    assert all(row[1:4] == ["", "", ""] and "not graded" in row[4] for row in rows)


def test_misnamed_answer_is_noted(submit, grade_rows):
    submit(f"ann/{FIRST.filename}", FIRST.stub)
    submit(f"ann/{FIRST.name} (1).py", FIRST.solution)
    submit("ann/Downloads/Ex2.py", SECOND.solution)
    submit(f"bo/{FIRST.filename}", FIRST.stub)
    submit(f"bo/{load_exercise(21).filename}", "")
    submit("cy.zip", {f"{FIRST.filename}.txt": FIRST.solution})
    assert grade_rows("1-2") == [
        "ann,0,2,0,0,check the file's name: 1 2",
        "bo,0,2,0,0,not started: 1; missing: 2",
        "cy,0,2,0,0,check the file's name: 1; missing: 2",
    ]


def test_answers_in_several_directories_are_graded_unless_they_conflict(submit, grade_rows):
    submit(f"ann/{FIRST.filename}", FIRST.stub)
    submit(f"ann/week1/{FIRST.filename}", FIRST.solution)
    submit(f"ann/week2/{SECOND.filename}", SECOND.solution)
    submit(f"bo/{FIRST.filename}", FIRST.solution)
    submit(f"bo/backup/{FIRST.filename}", WRONG_ANSWER)
    submit(f"cy/new/{FIRST.filename}", FIRST.solution)
    submit(f"cy/old/{FIRST.filename}", WRONG_ANSWER)
    assert grade_rows("1-2") == [
        "ann,2,2,1,1,",
        "bo,1,2,1,0,missing: 2",
        "cy,0,2,0,0,several different answers: 1; missing: 2",
    ]


def test_timeout_does_not_affect_other_students(submit, grade_rows):
    submit(f"ann/{FIRST.filename}", "while True: pass")
    submit(f"bo/{FIRST.filename}", FIRST.solution)
    assert grade_rows(1, "--seconds", 2) == ["ann,0,1,0,timeout: 1", "bo,1,1,1,"]


def test_gradescope_results_depend_on_seed(cli, submit):
    submit(FIRST.filename, "import math\neuclidean = lambda a, b: math.dist(a[:5], b[:5])")
    submit(SECOND.filename, SECOND.solution)
    command = "grade", "class", "--exercises", "1,2", "--format", "json", "--seed"
    stdout, stderr = cli(*command, 1)
    results, other_results = json.loads(stdout), json.loads(cli(*command, 2)[0])
    assert results["score"] == 1
    assert [
        (test["number"], test["score"], test["max_score"], test["status"])
        for test in results["tests"]
    ] == [("1", 0, 1, "failed"), ("2", 1, 1, "passed")]
    assert results["tests"][0]["output"] != other_results["tests"][0]["output"]
    assert "--seed" not in stderr


@pytest.mark.parametrize(
    "files, expected",
    [
        ({"work.zip": "not an archive"}, "work.zip"),
        ({f"work/a/{FIRST.filename}": "1", f"work/b/{FIRST.filename}": "2"}, "differ"),
        ({FIRST.filename: "\0"}, "does not load"),
    ],
)
def test_malformed_submission_gets_gradescope_results(cli, submit, tmp_path, files, expected):
    for name, text in files.items():
        submit(name, text)
    cli("grade", "class", "--exercises", 1, "--output", "results.json")
    results = json.loads((tmp_path / "results.json").read_text())
    assert results["score"] == 0
    assert expected in results["tests"][0]["output"]


def test_json_format_rejects_class_directory(cli, submit):
    submit(f"ann/{FIRST.filename}", FIRST.solution)
    submit(f"bo/{FIRST.filename}", WRONG_ANSWER)
    stdout, stderr = cli("grade", "class", "--exercises", 1, "--format", "json", status=2)
    assert stdout == ""
    assert "--format csv" in stderr


def test_conflicting_directories_still_get_gradescope_results_file(cli, submit, tmp_path):
    submit(f"work/{FIRST.filename}", FIRST.solution)
    submit(f"backup/{FIRST.filename}", WRONG_ANSWER)
    cli("grade", "class", "--exercises", 1, "--output", "results.json", status=2)
    assert "differ" in json.loads((tmp_path / "results.json").read_text())["tests"][0]["output"]


def test_only_test_exercises_require_pytest(cli, submit, grade_rows, monkeypatch):
    submit(f"ann/{FIRST.filename}", FIRST.solution)
    monkeypatch.setitem(sys.modules, "pytest", None)
    assert "(5, 10) need pytest" in cli("grade", "class", "--exercises", "1-10", status=2)[1]
    assert grade_rows(1) == ["ann,1,1,1,"]
    assert "Wrote" in cli("exercises", "workspace")[0]


@pytest.mark.parametrize(
    "arguments, expected",
    [
        (["nowhere"], "nowhere"),
        (["class/ann"], "for each student"),
        (["class", "--exercises", "3-1"], "'3-1'"),
        (["class", "--exercises", "1-99"], "exercise 99"),
        (["class", "--seconds", "nan"], "--seconds"),
    ],
)
def test_invalid_argument_is_named(cli, submit, arguments, expected):
    submit(f"ann/{FIRST.filename}", FIRST.solution)
    submit("ann/lessons/README.md", "")
    assert expected in cli("grade", *arguments, status=2)[1]
