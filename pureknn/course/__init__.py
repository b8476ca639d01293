"""The lessons as Jupyter notebooks, to go beside the exercises in a student's workspace."""

import re
from importlib.resources import files
from importlib.resources.abc import Traversable
from pathlib import Path

from ..errors import KNNError
from .notebook import convert_to_notebook, rewrite_links

IMAGE_LINK = re.compile(r"\]\(pictures/([^)]+)\)")


def build_lesson_files() -> dict[str, str]:
    """Return the text of each file of the lessons, by its path in the workspace.

    A numbered page becomes a notebook. Any other page, such as the glossary, stays Markdown.
    """
    source_directory = find_lesson_directory()
    texts = {}
    for page in sorted(source_directory.iterdir(), key=lambda page: page.name):
        if not page.name.endswith(".md"):
            continue
        markdown = page.read_text("utf-8")
        if page.name[0].isdigit():
            texts[page.name.removesuffix(".md") + ".ipynb"] = convert_to_notebook(markdown)
        else:
            texts[page.name] = rewrite_links(markdown)
    # Copy only the images that are still linked. The others are drawn when their cells run.
    for name in IMAGE_LINK.findall("".join(texts.values())):
        texts[f"pictures/{name}"] = (source_directory / "pictures" / name).read_text("utf-8")
    return {f"lessons/{name}": text for name, text in texts.items()}


def find_lesson_directory() -> Traversable:
    """Return the directory of the lessons' Markdown, in an installed package or in a clone."""
    installed_directory = files(__name__) / "lessons"
    if (installed_directory / "README.md").is_file():
        return installed_directory
    clone_directory = Path(__file__).parents[2] / "notebooks_txt"
    if not clone_directory.is_dir():
        raise KNNError("this copy of pureknn has no lessons. Install it with pip, or use a clone")
    return clone_directory
