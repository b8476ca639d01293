"""The core stands alone, `search="heap"` runs it, and a new formula needs only its own file."""

import ast
import re
import shutil
from graphlib import TopologicalSorter

import pytest
from support import ROOT, run_python

from pureknn.model.registry import REGRESSION_RULE_NAMES, RULE_NAMES

PACKAGE = ROOT / "pureknn"


def iterate_imports(path):
    """Yield each module of the package that a file imports, inside functions too."""
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom) and node.level:
            base = path.parents[node.level - 1].joinpath(*(node.module or "").split("."))
            for alias in node.names:
                stems = [base / alias.name, base]
                files = [f for p in stems for f in (p.with_suffix(".py"), p / "__init__.py")]
                yield next(file for file in files if file.is_file())


def test_imports_have_no_cycle():
    graph = {path: set(iterate_imports(path)) for path in PACKAGE.rglob("*.py")}
    order = list(TopologicalSorter(graph).static_order())  # raises on a cycle
    assert order.index(PACKAGE / "metrics.py") < order.index(PACKAGE / "classifier.py")


CORE_FILES = [
    *(
        "classifier.py",
        "regressor.py",
        "neighbors.py",
        "normalize.py",
        "metrics.py",
        "search/heap.py",
    ),
    *("rule.py", "vote.py", "centers.py", "ldknn.py", "verdict.py", "errors.py"),
    *("local_linear.py", "cholesky.py", "one_hot.py"),
]
USE_CORE_ALONE = """
import sys
from core.centers import CAP, LPC, LocalCenter
from core.classifier import classify
from core.ldknn import LDKNN
from core.local_linear import LocalLinear
from core.neighbors import Plan, fit
from core.regressor import predict_target
from core.vote import VOTES, Vote

rows = [(1, "x"), (2, "x"), (3, "y"), (7, "y"), (8, "x"), (9, "y")]
votes = [Vote(name, function) for name, function in VOTES.items()]
for rule in [*votes, LocalCenter(), CAP(), LPC(3), LDKNN()]:
    files = set()
    sys.setprofile(lambda frame, *_: files.add(frame.f_globals["__name__"]))
    label = classify(fit(Plan(k=3, rule=rule), rows, "aaabbb"), (8, "y")).label
    sys.setprofile(None)
    print(rule, label, sum(name.startswith("core.") for name in files))
for rule in [*votes, LocalLinear()]:
    value = predict_target(fit(Plan(k=3, rule=rule), rows, [5, 5, 5, 9, 9, 9]), (8, "y")).label
    print(rule, value, 0)
"""


def test_core_files_alone_fit_and_predict_under_every_rule(tmp_path):
    (tmp_path / "core/search").mkdir(parents=True)
    for name in CORE_FILES:
        shutil.copy(PACKAGE / name, tmp_path / "core" / name)
    result = run_python("-E", "-S", "-c", USE_CORE_ALONE, cwd=tmp_path)
    assert result.stderr == ""
    names, predictions, file_counts = zip(*map(str.split, result.stdout.splitlines()))
    assert [name.removesuffix("(3)") for name in names] == [*RULE_NAMES, *REGRESSION_RULE_NAMES]
    assert predictions == ("b",) * len(RULE_NAMES) + ("9.0",) * len(REGRESSION_RULE_NAMES)
    assert 5 < max(map(int, file_counts)) <= 10


def test_core_tests_import_only_the_core():
    core_modules = {"pureknn." + name.removesuffix(".py").replace("/", ".") for name in CORE_FILES}
    source = "".join(path.read_text(encoding="utf-8") for path in ROOT.glob("tests/core/*.py"))
    imported = set(re.findall(r"(?m)^(?:from|import) (pureknn\S*|support|oracle)", source))
    assert {"pureknn.vote"} < imported <= core_modules


@pytest.fixture
def run_edited(tmp_path):
    """Run a program on a copy of the package in which one file has been changed."""
    shutil.copytree(PACKAGE, tmp_path / "pureknn", ignore=shutil.ignore_patterns("__pycache__"))

    def run(program, *changes):
        for name, old, new in changes:
            path = tmp_path / "pureknn" / name
            source = path.read_text(encoding="utf-8")
            assert source.count(old) == 1, old
            path.write_text(source.replace(old, new), encoding="utf-8")
        result = run_python("-c", program, cwd=tmp_path)
        assert result.returncode == 0, result.stderr
        return result.stdout

    return run


def test_edit_to_a_metric_changes_heap_search_results(run_edited):
    program = """
from pureknn import KNNClassifier
model = KNNClassifier(1, normalize=None, search="heap").fit([(3, 3), (0, 5)], "ab")
print(model.neighbors((0, 0)))
"""
    old = "sqrt(sum([w * d * d for w, d in zip(weights, differences)]))"
    printed = run_edited(program, ("metrics.py", old, "sum(differences)"))
    assert (
        printed == "[Neighbor(index=1, distance=5.0, label='b')]\n"
    )  # the Euclidean neighbor is a, at 4.2


TRACE = """
import sys
from pureknn import KNNClassifier
from pureknn.evaluate import sweep
seen = set()
sys.setprofile(lambda frame, *_: seen.add((frame.f_globals["__name__"], frame.f_code.co_name)))
model = KNNClassifier(2, rule="ldknn", search="heap")
rows, labels = [[n, n * n % 7] for n in range(8)], "abababab"
model.fit(rows, labels).predict_one([1, 2])
sweep(model, rows, labels, [1, 2, 3], folds="loo")
sys.setprofile(None)
print(*[f"{module}.{name}" for module, name in seen])
"""


def test_heap_search_runs_reference_steps_and_no_optimization():
    called = {name.removeprefix("pureknn.") for name in run_python("-c", TRACE).stdout.split()}
    assert called >= {
        "classifier.classify",
        "normalize.rescale",
        "metrics.euclidean",
        "search.heap.select_k_nearest",
        "centers.compute_centroid",
        "ldknn.compute_variance",
        "verdict.select_winner",
    }
    indexes = "kernels|index|kdtree|packed_euclidean|bit_sliced|wrappers"
    optimized = rf"search\.({indexes})\.|.*\.classify_with_early_exit"
    assert [name for name in called if re.match(optimized, name)] == []


USE_NEW_FORMULA = """
import contextlib, io, runpy
from pureknn import KNNClassifier, KNNError, {module}
from pureknn.cli import main
from pureknn.datasets import load_wine
from pureknn.evaluate import cross_validate, make_folds, sweep
from pureknn.export import export_model
from pureknn.storage import load, save

wine = load_wine()
rows, labels, queries = wine.rows[::3], wine.labels[::3], wine.rows[1::9]
new = KNNClassifier(7, normalize="zscore", {parameter}="{name}").fit(rows, labels)
# The same function, passed as a custom one, is never optimized.
custom = KNNClassifier(7, normalize="zscore", {parameter}=lambda *x: {module}.{function}(*x))
assert new.predict_proba(queries) == custom.fit(rows, labels).predict_proba(queries)
assert new.predict_proba(queries) != KNNClassifier(7).fit(rows, labels).predict_proba(queries)
assert "by {name}" in str(new.explain(queries[0]))
for folds in (make_folds(labels), "loo"):
    (scores,) = sweep(new, rows, labels, range(1, 9), folds=folds).accuracies.values()
    for custom.k in (2, 5, 8):
        assert scores[custom.k] == cross_validate(custom, rows, labels, folds).accuracy
save(new, "model.json")
assert load("model.json").predict_proba(queries) == new.predict_proba(queries)
with contextlib.redirect_stdout(io.StringIO()) as printed:
    main(["predict", "iris", "--{parameter}", "{name}", "--query", "5,3,1,0", "--explain"])
assert "by {name}" in printed.getvalue()
try:
    export_model(new, "board.py")
    assert list(map(runpy.run_path("board.py")["predict"], queries)) == new.predict(queries)
except KNNError as error:
    assert "{name}" in str(error)
"""


@pytest.mark.parametrize(
    "module, table, parameter, name",
    [("vote", "VOTES", "rule", "triangular"), ("metrics", "METRICS", "metric", "canberra")],
)
def test_formula_added_as_documented_works_in_every_interface(
    run_edited, module, table, parameter, name
):
    page = (ROOT / "docs/contributing.md").read_text(encoding="utf-8")
    code, line = re.search(rf"(?s)# in {module}.py\n(.*?)# and in {table}\n(.*?)```", page).groups()
    program = USE_NEW_FORMULA.format(**locals(), function=re.search(r"def (\w+)", code)[1])
    change = f"{module}.py", f"\n{table} = {{\n", f"\n{code}{table} = {{\n{line}"
    assert run_edited(program, change) == ""
