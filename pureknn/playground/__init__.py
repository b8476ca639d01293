"""An interactive page that shows a classifier's prediction for a query that you drag.

scene        what the page edits: a training set, a query, a view and the hyperparameters
presets      the scenes that the page starts from
controls     the name, explanation and choices of each hyperparameter's control
view         which part of the feature space is shown, and at what size
api          `handle_request`, the one function that the page calls
prediction   the reply that shows a prediction
site         the page's files, and the static site that runs the API under Pyodide
server       the local HTTP server for the same files and API

Of the scripts, state.js holds the scene and its history, and page.js decides what to request.
"""
