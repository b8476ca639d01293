"""Reads CSV files in the forms in which people save them. docs/files.md is the manual.

source.py         reads and decodes a file, within the size limits
options.py        the options that override detection
detection.py      detects the delimiter, title lines and header
totals.py         detects closing rows of totals
regular_text.py   a fast path for splitting files without quotes or irregular lines
raw_table.py      `RawTable`: the columns, as unparsed text
parsing.py        infers a column's format, and parses a column in a format, by way of
numbers.py          numbers,
dates.py            dates and times,
categories.py       and categories and booleans
column_roles.py   excludes ids, free text and copies of the label from the features
target.py         selects and parses the label column
training.py       `read_csv`
queries.py        `read_queries`: a second file, parsed in a fitted model's formats
unusual.py        compares a batch of queries with the training set
"""

from ..records.columns import normalize_name
from ..records.formats import DATE_ORDERS
from ..records.number_syntax import is_number
from .options import Dialect
from .queries import Queries, read_queries, read_query
from .raw_table import RawTable
from .training import Table, read_csv

__all__ = [
    "DATE_ORDERS",
    "Dialect",
    "Queries",
    "RawTable",
    "Table",
    "is_number",
    "normalize_name",
    "read_csv",
    "read_queries",
    "read_query",
]
