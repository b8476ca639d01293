"""The package runs as a copied directory, from a zip, on other Pythons, and in Pyodide."""

import ast
import os
import shutil
import subprocess
import sys
import zipapp

import pytest
from support import ROOT, run_python

SOURCES = sorted((ROOT / "pureknn").rglob("*.py"))
OPTIONAL_MODULES = (
    "explain evaluate reduce tables storage export interop datasets plot cli exercises"
    " course playground"
)

# Uses every module that reads the package's own files. PACKAGE is defined before it.
SMOKE_TEST = """
import importlib, os, runpy, tempfile
load = lambda name: importlib.import_module(PACKAGE + name)
iris = load(".datasets").load_iris()
models = [load("").KNNClassifier(rule="ldknn", search=search).fit(iris.rows, iris.labels)
          for search in ("heap", "kdtree", "packed")]
assert len({str([[n.index for n in m.neighbors(r)] for r in iris.rows]) for m in models}) == 1
with tempfile.TemporaryDirectory() as directory:
    path = os.path.join(directory, "model")
    load(".storage").save(models[0], path)
    load(".export").export_model(load(".storage").load(path), path)
    assert runpy.run_path(path)["predict"]([5, 3.5, 1.4, 0.2]) == "setosa"
assert "def build" in load(".exercises.exercise").load_exercise(16).stub
assert load(".interop").SklearnClassifier(3).get_params()["k"] == 3
assert load(".evaluate").sweep(models[0], iris.rows, iris.labels).best.score > 0.95
assert load(".cli").main(["predict", "iris", "--query", "6.1,2.9,4.7,1.4", "--explain"]) == 0
"""


def build_smoke_test(package="pureknn"):
    return f"PACKAGE = {package!r}\n{SMOKE_TEST}"


def assert_smoke_test_passes(*command, **options):
    result = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stderr
    assert "Prediction: versicolor" in result.stdout


def copy_package(directory):
    shutil.copytree(
        ROOT / "pureknn", directory / "pureknn", ignore=shutil.ignore_patterns("__pycache__")
    )


def test_only_the_standard_library_is_imported():
    third_party = set()
    for path in SOURCES:
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            modules = [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
            modules += [node.module] if isinstance(node, ast.ImportFrom) and not node.level else []
            third_party |= {
                (path.name, m.split(".")[0])
                for m in modules
                if m.split(".")[0] not in sys.stdlib_module_names
            }
    # The exercises' checker runs students' tests, so it is the one user of pytest.
    third_party -= {(path.name, "pytest") for path in SOURCES if "exercises" in path.parts}
    assert third_party == {("interop.py", "numpy"), ("interop.py", "sklearn")}


def test_importing_pureknn_loads_no_optional_module():
    loaded = run_python("-c", "import pureknn, sys; print(*sys.modules)").stdout.split()
    assert "pureknn.classifier" in loaded
    assert not {f"pureknn.{name}" for name in OPTIONAL_MODULES.split()} & set(loaded)


def test_package_runs_when_vendored_in_another_package(tmp_path):
    copy_package(tmp_path / "app" / "vendor")
    assert_smoke_test_passes(
        sys.executable, "-S", "-E", "-c", build_smoke_test("app.vendor.pureknn"), cwd=tmp_path
    )


def test_package_runs_from_a_zipapp(tmp_path):
    copy_package(tmp_path / "app")
    (tmp_path / "app/__main__.py").write_text(build_smoke_test())
    zipapp.create_archive(tmp_path / "app", tmp_path / "app.pyz")
    shutil.rmtree(tmp_path / "app")
    assert_smoke_test_passes(sys.executable, "-I", "-S", "app.pyz", cwd=tmp_path)


def find_python(variable):
    return os.environ.get(variable) or pytest.skip(f"{variable} is not set")


def test_package_runs_on_oldest_supported_python():
    assert_smoke_test_passes(
        find_python("PUREKNN_OLDEST"), "-S", "-c", build_smoke_test(), cwd=ROOT
    )


EXPORTED_FILES = """
import learner, model
knn = learner.KNN(k=1).fit([[0.0], [9.0]], ["low", "high"])
print(model.predict([6.1, 2.9, 4.4, 1.3]), knn.predict([8.0]))
"""


@pytest.mark.parametrize("variable", ["PUREKNN_LEGACY", "PUREKNN_PYPY"])
def test_exported_model_and_learner_run_on_older_python(variable, cli, tmp_path):
    command = [find_python(variable), "-S", "-c", EXPORTED_FILES]
    cli("export", "iris", "--output", "model.py")
    cli("export", "--learner", "--output", "learner.py")
    assert subprocess.check_output(command, cwd=tmp_path, text=True) == "versicolor high\n"


PYODIDE = """
const [root, code] = process.argv.slice(1);
require("pyodide").loadPyodide().then((pyodide) => {
  pyodide.mountNodeFS("/app", root);
  pyodide.runPython("import sys; sys.path.append('/app')\\n" + code);
});
"""


def test_package_runs_in_pyodide(program, tmp_path):
    node = program("node")
    if subprocess.run([node, "-e", "require('pyodide')"], capture_output=True).returncode:
        pytest.skip("the pyodide package is not on NODE_PATH")
    copy_package(tmp_path)
    assert_smoke_test_passes(node, "-e", PYODIDE, tmp_path, build_smoke_test())
