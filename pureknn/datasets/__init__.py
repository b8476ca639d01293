"""Five small, real datasets. README.md in this directory has their credits and licenses."""

from io import BytesIO
from pkgutil import get_data

from ..tables import Table, read_csv

NAMES = ("iris", "wine", "breast_cancer", "penguins", "digits")


def open_bundled(name: str) -> BytesIO:
    """Open a dataset's CSV file, even inside a zip."""
    file = BytesIO(get_data(__name__, f"{name}.csv") or b"")
    file.name = name
    return file


def load_iris() -> Table:
    """150 flowers of three species, by four lengths in cm."""
    return read_csv(open_bundled("iris"))


def load_wine() -> Table:
    """178 wines of three cultivars, by 13 measurements in very different units."""
    return read_csv(open_bundled("wine"))


def load_breast_cancer() -> Table:
    """569 tumors, benign or malignant, by 30 measurements of cell nuclei."""
    return read_csv(open_bundled("breast_cancer"))


def load_penguins() -> Table:
    """344 penguins of three species. It has categorical features, and needs `missing="fill"`."""
    return read_csv(open_bundled("penguins"))


def load_digits() -> Table:
    """600 handwritten digits, each 8 x 8 pixels from 0 (white) to 16 (black), row by row.

    The pixels share one unit, so `normalize=None` suits them.
    """
    return read_csv(open_bundled("digits"))
