"""Programming exercises, written out as a workspace that a student runs with pytest.

bank/                 one file for each exercise: task, solution, hints, and cases or mutants
exercise.py           loads such a file, and generates its stub
checker.py            checks one answer
answer.py             a student's answer, and how to run it
function_checks.py    compares a student's functions with expected values
mutation_checks.py    runs a student's tests against correct implementations and mutants
classifier_checks.py  checks the whole classifier of exercise 21
classifier_cases.py   generates its synthetic data sets
feedback.py           the messages that explain a failure
isolation.py          starts runner/ in a subprocess, with a timeout
runner/               executes a student's code, and records what it did
workspace.py          writes and upgrades a workspace, and gives hints
released_files.py     digests of the files that an upgrade may replace
pytest_plugin.py      integrates a workspace with pytest
progress.py           the progress report that pytest prints
submissions.py        finds the answers in a submitted directory or zip archive
grading.py            grades a submission, as a CSV row or as Gradescope's JSON
"""
