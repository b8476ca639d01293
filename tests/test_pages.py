"""The README, the manual and the lessons show actual output, valid links and valid commands."""

import re
import shlex
from importlib import import_module

import pytest
from pages import LESSON_DIRECTORY, PAGES, ROOT, TIMED_CELL_COMMENT, render_page

from pureknn import KNNClassifier
from pureknn.cli.parser import COMMANDS, build_parser

LINKING_PAGES = sorted({*PAGES, *LESSON_DIRECTORY.glob("*.md")})


def get_page_id(page):
    return page.relative_to(ROOT).as_posix()


@pytest.mark.parametrize("page", PAGES, ids=get_page_id)
def test_recorded_outputs_and_plots_are_current(page):
    for path, expected in render_page(page).items():
        assert path.read_text(encoding="utf-8") == expected, "run: python -m tests.pages"


@pytest.mark.parametrize("page", LINKING_PAGES, ids=get_page_id)
def test_linked_files_and_quoted_source_paths_exist(page):
    text = page.read_text(encoding="utf-8")
    relative_links = re.findall(r'(?<!")\]\((?!http)([^)#]+)', text)
    source_paths = re.findall(r"`((?:pureknn|tests|examples)/[\w/.]+)`", text)
    paths = [page.parent / link for link in relative_links] + [ROOT / p for p in source_paths]
    assert [path for path in paths if not path.exists()] == []


def test_every_documented_command_line_parses():
    command_lines = []
    for command in COMMANDS:
        command_lines += import_module(f"pureknn.cli.commands.{command}").EXAMPLES
    for page in LINKING_PAGES:
        text = page.read_text(encoding="utf-8").replace("\\\n", "")  # join continued lines
        shell_code = "".join(re.findall(r"(?s)```sh(.*?)```", text))
        command_lines += re.findall(r"(?m)^(?:python3? -m )?pureknn (\w.*)", shell_code)

    parsed_commands = set()
    for command_line in command_lines:
        arguments = shlex.split(command_line, comments=True)
        parsed_commands.add(build_parser().parse_args(arguments).command)
    assert parsed_commands == set(COMMANDS)


def test_demo_suggests_an_unseen_query_with_neighbors_of_two_classes(cli, iris):
    output, _ = cli("demo")
    suggestion = re.search(r"predict iris --query (\S+)", output)[1]
    query = tuple(map(float, suggestion.split(",")))
    neighbors = KNNClassifier().fit(iris.rows, iris.labels).neighbors(query)
    assert query not in iris.rows
    assert len({neighbor.label for neighbor in neighbors}) == 2


@pytest.mark.parametrize("comment, expected", [(TIMED_CELL_COMMENT, "old"), ("# Exact", "new")])
def test_only_a_timed_cell_keeps_its_recorded_output(tmp_path, comment, expected):
    page = tmp_path / "page.md"
    page.write_text(f"```python\n{comment}\nprint('new')\n```\n\n```text\nold\n```\n")
    assert render_page(page)[page].endswith(f"```text\n{expected}\n```\n")


def test_writefile_cell_creates_a_file_for_later_cells(tmp_path):
    page = tmp_path / "page.md"
    page.write_text(
        "```python\n%%writefile answer.py\nvalue = 42\n```\n\n"
        "```python\nimport runpy\nprint(runpy.run_path('answer.py')['value'])\n```\n"
    )
    assert render_page(page)[page].endswith("```text\n42\n```\n")
