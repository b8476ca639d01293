"""Writes a fitted model, or a learner, as one .py file that runs on MicroPython and any Python.

model_writer.py, options.py        `export_model`, which tries each form of the file in turn
features.py, quantization.py       convert the features to small integers
integer_metric.py, encoding.py     scale the metric to integers, and pack the rows as bytes
query_mapping.py                   maps a query to a point, under Mahalanobis and cosine
templates/                         the code that runs on a board
switches.py, specializer.py        copy the parts of that code that one model needs
inlining.py, syntax.py             reduce the heap that the code takes
constants.py, header.py            the file's data, and its opening comment
writer.py, source_format.py        assemble the file
verification.py                    compares the file's predictions with the model's,
float_emulation.py                 using a board's floats
learner_writer.py                  `export_learner`
"""

from .learner_writer import export_learner
from .model_writer import Export, export_model, get_rows_path

__all__ = ["Export", "export_learner", "export_model", "get_rows_path"]
