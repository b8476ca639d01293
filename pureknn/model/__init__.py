"""The estimators: they validate parameters and data, build a `Fitted`, and call the core.

estimators.py      `KNNClassifier`, `KNNRegressor` and `Neighbors`
base.py            the methods that they share
parameters.py      the table of hyperparameters, for validation, the command line and saved models
registry.py        rules and metrics by name
validation.py      checks on single values, and on what custom metrics and rules return
planning.py        checks on parameters and data together, which give a `Plan` and a `Dataset`
fitting.py         from those to a `FittedModel`
learned.py         what a fit learns besides the scaling
early_exit.py      an optimized `classify`, for when only the label is needed
incremental.py     adding rows to a fitted model
running_scales.py  queries between additions, without a refit
"""
