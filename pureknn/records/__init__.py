"""Input validation. Data is validated and copied here, once, and trusted afterward.

training.py         the entry point for a training set
formats.py          `ColumnType` and `ColumnFormat`, which files, data frames and lists share
inference.py        infers the type of a column of text
number_syntax.py    numbers and missing values as text
date_syntax.py      dates and times as text
spelling.py         the spellings of one category
schema.py           `Schema`: the columns, and the validation of a row against them
columns.py          column lookup by name or index
values.py           the validation of one value
file_values.py      parses a query's value in the training file's format
dates.py            dates and durations as numbers of days
rows.py             batches of rows
labels.py           labels and regression targets
dataframes.py       pandas, polars, Arrow, NumPy and SciPy input
dataset.py          `Dataset`: validated rows and labels
rounding_error.py   a bound on the rounding error of distances
files.py            size-limited reading and atomic writing
"""

from .dataset import Dataset
from .formats import ColumnFormat, ColumnType
from .rows import Origin, Rows

__all__ = ["ColumnFormat", "ColumnType", "Dataset", "Origin", "Rows"]
