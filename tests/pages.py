"""Runs the Python cells of a Markdown page, and rewrites the page with their actual output.

A cell's printed output goes in a `text` block after it. A cell whose last expression is a plot
is followed by an image link, which names the plot's file. To regenerate pages:

    python -m tests.pages                     every page
    python -m tests.pages README 05 files     those whose path contains one of these strings

A cell that starts with `%%writefile NAME` is saved as that file, as in Jupyter. A cell that
starts with `TIMED_CELL_COMMENT` is run, but keeps its recorded output, because timings differ
between runs. Delete that output to record it again.
"""

import ast
import io
import os
import re
import sys
from contextlib import chdir, contextmanager, redirect_stdout
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

from pureknn.plot import Picture

ROOT = Path(__file__).resolve().parent.parent
LESSON_DIRECTORY = ROOT / "notebooks_txt"
LESSONS = sorted(LESSON_DIRECTORY.glob("[0-9]*.md"))
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")), *LESSONS]
CELL_PATTERN = re.compile(
    r"""
    ```python\n (?P<code>.*?) ```\n
    (?P<output> \n```text\n .*? ```\n )?
    (?P<image_link> \n!\[ [^\]]* \]\( (?P<image_path>.*?) \)\n )?
    """,
    re.DOTALL | re.VERBOSE,
)
TIMED_CELL_COMMENT = "# Your times will differ"
WRITEFILE_MAGIC = "%%writefile "


@contextmanager
def isolate_page():
    """Enter a temporary directory, with an environment in which pytest's output is reproducible."""
    with TemporaryDirectory() as directory, chdir(directory), patch.dict(os.environ):
        os.environ |= {"COLUMNS": "80", "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
        for name in ("CI", "BUILD_NUMBER", "PYTEST_ADDOPTS"):  # these change pytest's verbosity
            os.environ.pop(name, None)
        yield


def run_cell(code, namespace):
    """Return what the cell printed, and the value of its final expression or None."""
    if code.startswith(WRITEFILE_MAGIC):
        file_name, _, content = code.removeprefix(WRITEFILE_MAGIC).partition("\n")
        Path(file_name).write_text(content, encoding="utf-8")
        return "", None
    module = ast.parse(code)
    final_expression = ast.Constant(None, lineno=1, col_offset=0)
    if isinstance(module.body[-1], ast.Expr):
        final_expression = module.body.pop().value
    with redirect_stdout(io.StringIO()) as output:
        exec(compile(module, "<cell>", "exec"), namespace)
        value = eval(compile(ast.Expression(final_expression), "<cell>", "eval"), namespace)
    return output.getvalue(), value


def render_page(page):
    """Run the page, and return the expected text of it and of its plots, by path."""
    expected_texts = {}
    namespace = {}

    def render_cell(match):
        code = match["code"]
        printed, value = run_cell(code, namespace)
        if isinstance(value, Picture):
            expected_texts[page.parent / match["image_path"]] = str(value)
        output = f"\n```text\n{printed.rstrip()}\n```\n" if printed else ""
        if output and match["output"] and code.startswith(TIMED_CELL_COMMENT):
            output = match["output"]
        return f"```python\n{code}```\n{output}{match['image_link'] or ''}"

    with isolate_page():
        expected_texts[page] = CELL_PATTERN.sub(render_cell, page.read_text(encoding="utf-8"))
    return expected_texts


def regenerate_pages(substrings):
    """Rewrite each page whose path, relative to the project, contains one of `substrings`."""
    selected_pages = set()
    for substring in substrings:
        matches = {page for page in PAGES if substring in page.relative_to(ROOT).as_posix()}
        if not matches:
            sys.exit(f"no page has {substring!r} in its path")
        selected_pages |= matches
    for page in sorted(selected_pages):
        for path, text in render_page(page).items():
            path.write_text(text, encoding="utf-8")


if __name__ == "__main__":
    regenerate_pages(sys.argv[1:] or [""])
