"""The lessons' structure, glossary and source map. tests/test_pages.py checks their outputs."""

import os
import re
from textwrap import dedent

import pytest
from pages import LESSON_DIRECTORY, LESSONS, ROOT

from pureknn import KNNClassifier
from pureknn.datasets import load_wine

# What a student needs to read a textbook's chapter on kNN, or one on testing.
REQUIRED_TERMS = [
    *("machine learning", "supervised learning", "classification", "non-parametric"),
    *("observation", "feature", "predictor", "target", "probability", "centroid"),
    *("training set", "validation set", "test set", "hyperparameter", "grid search"),
    *("brute force", "standardization", "L1 distance", "L2 distance", "one-hot encoding"),
    *("false positive", "false negative", "imbalanced", "scikit-learn"),
    *("unit test", "pytest", "assert", "approx", "parametrized test", "fixture"),
    *("property-based testing", "differential testing", "mutation testing"),
]

each_lesson = pytest.mark.parametrize("lesson", LESSONS, ids=lambda lesson: lesson.name)


def read_page(file_name):
    return (LESSON_DIRECTORY / file_name).read_text(encoding="utf-8")


def read_glossary():
    """Return the file name of the lesson that introduces each term, by term."""
    return dict(re.findall(r"(?m)^\| (.+?) \|.*\]\((.+)\) \|$", read_page("glossary.md")))


def find_italic_terms(file_name):
    """Return the terms that a lesson defines, which are in italics, in lowercase."""
    prose = re.sub(r"(?s)```.*?```", "", read_page(file_name))
    return {term.lower() for term in re.findall(r"(?<![*\w])\*(\w[^*\n]*)\*(?!\*)", prose)}


def list_inflections(term):
    return {term.lower() + suffix for suffix in ("", "s", "es")}


def find_display_code(file_name):
    """Return the lesson's first `py` block, which is shown but is not a notebook cell."""
    return re.search(r"(?s)```py\n(.*?)```", read_page(file_name))[1]


@each_lesson
def test_lesson_has_the_standard_sections(lesson):
    text = lesson.read_text(encoding="utf-8")
    for section in ("Question", "Predict before you run", "In the source", "Practice", "Recap"):
        assert f"**{section}.**" in text


@pytest.fixture(scope="module")
def execute_notebook():
    """Return a function that runs a notebook. All share one kernel, which is slow to start."""
    nbclient = pytest.importorskip("nbclient")
    nbformat = pytest.importorskip("nbformat")
    pytest.importorskip("ipykernel")
    client = nbclient.NotebookClient(nbformat.v4.new_notebook())

    def execute_in_directory(notebook, directory):
        reset_source = f"%reset -f\n%cd -q {directory}"
        notebook.cells.insert(0, nbformat.v4.new_code_cell(reset_source))
        client.nb = notebook
        for index, cell in enumerate(notebook.cells):
            client.execute_cell(cell, index)
        del notebook.cells[0]

    environment = {"PYTHONPATH": str(ROOT), "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    with client.setup_kernel(env=os.environ | environment):
        yield execute_in_directory


@each_lesson
def test_lesson_runs_in_jupyter_and_displays_its_plots(lesson, execute_notebook, tmp_path):
    notebook = pytest.importorskip("jupytext").read(lesson)
    execute_notebook(notebook, tmp_path)  # a lesson may write a file

    code_cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    outputs = [output for cell in code_cells for output in cell.outputs]
    plots = [output for output in outputs if "image/svg+xml" in output.get("data", ())]
    text = lesson.read_text(encoding="utf-8")
    assert len(code_cells) == text.count("```python")
    assert len(plots) == text.count("```\n\n![")


def test_every_picture_is_linked_from_a_lesson():
    text = "".join(lesson.read_text(encoding="utf-8") for lesson in LESSONS)
    file_names = [path.name for path in LESSON_DIRECTORY.glob("pictures/*")]
    assert [name for name in file_names if f"(pictures/{name})" not in text] == []


def test_table_of_contents_lists_every_lesson_in_order():
    contents = read_page("README.md")
    assert re.findall(r"\]\((\d.*?)\)", contents) == [lesson.name for lesson in LESSONS]


@each_lesson
def test_lesson_has_two_or_three_questions_with_collapsed_answers(lesson):
    pattern = r"(?s)\*\*Exam-style questions\.\*\*(.*)<details>(.*)</details>"
    questions, answers = re.search(pattern, read_page(lesson.name)).groups()
    question_numbers = re.findall(r"(?m)^(\d)\. ", questions)
    assert question_numbers in (["1", "2"], ["1", "2", "3"])
    assert re.findall(r"(?m)^(\d)\. ", answers) == question_numbers


def test_glossary_has_every_required_term():
    assert set(REQUIRED_TERMS) - set(read_glossary()) == set()


def test_every_glossary_term_is_defined_in_its_linked_lesson():
    defined_terms = {lesson.name: find_italic_terms(lesson.name) for lesson in LESSONS}
    for term, file_name in read_glossary().items():
        assert list_inflections(term) & defined_terms[file_name], term


@each_lesson
def test_every_term_that_a_lesson_defines_is_in_the_glossary(lesson):
    glossary_terms = set().union(*map(list_inflections, read_glossary()))
    assert find_italic_terms(lesson.name) - glossary_terms == set()


def test_source_map_names_an_existing_function_and_test_for_every_step():
    steps = re.findall(r"(?m)^\| (?!Step ).*", read_page("source_map.md"))
    assert steps
    for step in steps:
        references = re.findall(r"\[`(\w+)`\]\(\.\./(.+?)\)", step)
        assert [path.split("/")[0] for _, path in references] == ["pureknn", "tests"], step
        assert re.search(r"\[\d+\]\(\d+_\w+\.md\)", step), step
        for name, path in references:
            source = (ROOT / path).read_text(encoding="utf-8")
            assert re.search(rf"(?m)^(def|class) {name}\b", source), f"{path} has no {name}"


def test_source_lesson_quotes_the_minimal_example_exactly():
    source = (ROOT / "examples/minimal_knn.py").read_text(encoding="utf-8")
    method = re.search(r"(?m)^    def predict_one.*\n(.+\n)+", source)[0]
    assert find_display_code("16_the_source.md") == dedent(method)


def test_scikit_learn_pipeline_in_scaling_lesson_equals_the_library():
    pytest.importorskip("sklearn")
    wine = load_wine()
    namespace = {"wine": wine}
    exec(find_display_code("04_scaling.md"), namespace)
    model = KNNClassifier(k=5).fit(wine.rows[0::2], wine.labels[0::2])
    test_set = wine.rows[1::2], wine.labels[1::2]
    assert namespace["pipeline"].score(*test_set) == pytest.approx(model.score(*test_set))


def test_scikit_learn_grid_search_in_validation_lesson_equals_the_library_at_its_best_k():
    pytest.importorskip("sklearn")
    wine = load_wine().select("alcohol", "flavanoids", "proline")
    rows, labels = wine.rows[:130:2], wine.labels[:130:2]  # two classes, so odd k cannot tie
    test_rows, test_labels = wine.rows[1:130:2], wine.labels[1:130:2]
    namespace = {"rows": rows, "labels": labels, "test_rows": test_rows, "test_labels": test_labels}
    exec(find_display_code("08_choosing_k.md"), namespace)
    search = namespace["search"]
    model = KNNClassifier(k=search.best_params_["knn__n_neighbors"]).fit(rows, labels)
    assert list(search.predict(test_rows)) == model.predict(test_rows)


@pytest.mark.parametrize("k, expected", [(1, "outlier"), (2, "outlier"), (3, "true")])
def test_single_outlier_is_outvoted_only_above_k_2(k, expected):
    model = KNNClassifier(k).fit([[1], [2], [3]], ["outlier", "true", "true"])
    assert model.predict_one([0]) == expected
