"""Converts a lesson's Markdown to a Jupyter notebook that shows no result before its cell is run.

A cell's printed output and plot are left out. The paragraph after them discusses them, so it is
collapsed. So is the recap, and all the prose after a cell that the reader is asked to predict.
"""

import json
import re
from collections.abc import Iterator
from itertools import batched

FRONT_MATTER = re.compile(r"\A---\n.*?\n---\n", re.DOTALL)
# Two groups: the code, and its output, which is a text block, an image, both or neither.
CODE_CELL = re.compile(
    r"^```python\n(.*?)^```\n((?:\n```text\n.*?^```\n)?(?:\n!\[[^\]]*\]\([^)]*\)\n)?)",
    re.DOTALL | re.MULTILINE,
)
PREDICT_MARKER = "**Predict before you run.**"
RECAP_MARKER = "**Recap.**"
TOPIC_START = re.compile(r"^(?=#+ |\*\*(?:Predict before you run|In the source)\.\*\*)", re.M)
# A list, table, formula or code block belongs to the paragraph before it.
PARAGRAPH_START = re.compile(r"(?<=\n\n)(?![-*] |\d+\. |[\s|$]|```)|" + TOPIC_START.pattern, re.M)
KERNEL_SPEC = {"display_name": "Python 3", "language": "python", "name": "python3"}

type Cell = dict[str, object]


def convert_to_notebook(markdown: str) -> str:
    """Return the JSON text of the lesson's notebook."""
    notebook = {
        "cells": [cell for cell in generate_cells(markdown) if cell["source"]],
        "metadata": {"kernelspec": KERNEL_SPEC},
        "nbformat": 4,
        "nbformat_minor": 4,
    }
    return json.dumps(notebook, indent=1) + "\n"


def generate_cells(markdown: str) -> Iterator[Cell]:
    """Yield the lesson's cells in order. Some of them may be empty."""
    body, recap_marker, recap = FRONT_MATTER.sub("", markdown).partition("\n" + RECAP_MARKER)
    introduction, *pieces = CODE_CELL.split(body)
    yield create_markdown_cell(introduction)
    is_prediction_pending = PREDICT_MARKER in introduction
    for code, output, prose in batched(pieces, 3, strict=True):
        yield create_code_cell(code)
        prose = prose.lstrip("\n")
        if output:
            boundary = TOPIC_START if is_prediction_pending else PARAGRAPH_START
            match = boundary.search(prose)
            end = match.start() if match else len(prose)
            yield create_collapsed_cell(prose[:end], "Run the cell above, and then open this.")
            prose = prose[end:]
            is_prediction_pending = False
        if PREDICT_MARKER in prose:
            is_prediction_pending = True
        yield create_markdown_cell(prose)
    yield create_collapsed_cell(
        recap_marker + recap, "The recap: open this when you have finished."
    )


def create_code_cell(code: str) -> Cell:
    return {
        "cell_type": "code",
        "metadata": {},
        "source": code.strip("\n"),
        "execution_count": None,
        "outputs": [],
    }


def create_markdown_cell(text: str) -> Cell:
    return {"cell_type": "markdown", "metadata": {}, "source": rewrite_links(text.strip("\n"))}


def create_collapsed_cell(text: str, summary: str) -> Cell:
    """Return a cell that shows `summary` until it is opened, or an empty cell for blank `text`."""
    text = text.strip()
    if not text:
        return create_markdown_cell("")
    return create_markdown_cell(f"<details>\n<summary>{summary}</summary>\n\n{text}\n\n</details>")


def rewrite_links(text: str) -> str:
    """Link to the other lessons' notebooks, and name the files that are not in the workspace.

    >>> rewrite_links("[next](02_distance.md), [the manual](../docs/api.md)")
    '[next](02_distance.ipynb), the manual (`docs/api.md` in the pureknn project)'
    """
    text = re.sub(r"(\]\(\d[^)]*)\.md\b", r"\1.ipynb", text)
    return re.sub(r"\[([^\]]*)\]\(\.\./([^)]*)\)", r"\1 (`\2` in the pureknn project)", text)
