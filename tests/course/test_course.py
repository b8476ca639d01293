"""`pureknn course`."""

import json
import re

import pytest
from pages import LESSONS

from pureknn import course
from pureknn.course.notebook import convert_to_notebook

PAGE = """\
---
jupyter: front matter
---

# A lesson

A diagram, and [the next lesson](02_next.md).

![drawn by no cell](pictures/diagram.svg)

```python
print(1)
```

```text
SHOWN BY THE CELL
```

SECRET: the first paragraph.

- SECRET: its list

**Predict before you run.** What comes next?

```python
x = 2
```

Setting up shows nothing.

```python
draw(x)
```

![SHOWN BY THE CELL](pictures/drawn.svg)

SECRET: the answer.

SECRET: more of the answer.

## Another topic

```python
print(3)
```

```text
SHOWN BY THE CELL
```

SECRET: the first paragraph.

The second paragraph.

**Recap.** SECRET: the opening question's answer.
"""


def test_results_are_hidden_until_their_cell_is_run():
    cells = json.loads(convert_to_notebook(PAGE))["cells"]
    text = "\n".join(cell["source"] for cell in cells)
    assert "SHOWN" not in text and text.count("SECRET") == PAGE.count("SECRET")
    assert re.sub(r"(?s)<details>.*?</details>\n?", "", text).split("\n") == [
        "# A lesson",
        "",
        "A diagram, and [the next lesson](02_next.ipynb).",
        "",
        "![drawn by no cell](pictures/diagram.svg)",
        "print(1)",
        "**Predict before you run.** What comes next?",
        "x = 2",
        "Setting up shows nothing.",
        "draw(x)",
        "## Another topic",
        "print(3)",
        "The second paragraph.",
        "",
    ]
    assert [cell["outputs"] for cell in cells if cell["cell_type"] == "code"] == [[]] * 4


def test_every_lesson_is_written_with_its_code_and_valid_links(cli, tmp_path):
    cli("course", "course")
    directory = tmp_path / "course/lessons"
    prose = (directory / "README.md").read_text("utf-8")
    for lesson in LESSONS:
        cells = json.loads((directory / f"{lesson.stem}.ipynb").read_text("utf-8"))["cells"]
        code = [cell["source"] + "\n" for cell in cells if cell["cell_type"] == "code"]
        assert code == re.findall(r"(?s)```python\n(.*?)```", lesson.read_text("utf-8"))
        prose += "".join(cell["source"] for cell in cells if cell["cell_type"] == "markdown")
    links = re.findall(r"\]\((?!http)([^)#]+)", prose)
    assert len(links) >= len(LESSONS)
    assert [link for link in links if not (directory / link).exists()] == []


def test_notebook_conforms_to_nbformat():
    nbformat = pytest.importorskip("nbformat")
    nbformat.validate(json.loads(convert_to_notebook(PAGE)))


def test_course_adds_lessons_to_workspace_and_keeps_edited_files(cli, tmp_path):
    cli("exercises", "course")
    edited_paths = [
        tmp_path / "course/ex01_euclidean.py",
        tmp_path / f"course/lessons/{LESSONS[0].stem}.ipynb",
    ]
    edited_paths[1].parent.mkdir()
    for path in edited_paths:
        path.write_text("edited")
    cli("course", "course")
    assert [path.read_text() for path in edited_paths] == ["edited", "edited"]
    assert len(list(edited_paths[1].parent.glob("*.ipynb"))) == len(LESSONS)
    assert "Wrote 0 files" in cli("course", "course")[0]
    assert "not a workspace" in cli("course", ".", status=2)[1]


def test_unnumbered_page_is_copied_as_markdown_with_notebook_links(tmp_path, monkeypatch):
    (tmp_path / "glossary.md").write_text("[mutant](22_mutants.md#terms)")
    (tmp_path / "22_mutants.md").write_text("[glossary](glossary.md)")
    monkeypatch.setattr(course, "find_lesson_directory", lambda: tmp_path)
    files = course.build_lesson_files()
    assert files["lessons/glossary.md"] == "[mutant](22_mutants.ipynb#terms)"
    assert "[glossary](glossary.md)" in files["lessons/22_mutants.ipynb"]
