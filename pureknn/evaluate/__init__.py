"""Model evaluation and hyperparameter tuning. The scores' formulas are in ../scores.py.

Task                   Entry point           Search              Result
score one model        cross_validation.py                       results.py
compare k and rules    sweeps.py             grid_search.py      comparison.py
tune everything        tuning.py             early_stopping.py   tuned.py

folds.py         training and test sets
execution.py     one fold's predictions; incremental/ has the optimized implementations
predictions.py   predictions with their true labels, and the scores by name
confidence.py    a score's confidence interval
thresholds.py    precision and recall by probability threshold
leakage/         detection of data leakage; doubts.py scores the model without it
importance.py    permutation importance
candidates.py    the hyperparameters that `tune` tries
standardization.py   z-scored rows, for leakage/ and candidates.py
"""

from .comparison import Comparison
from .cross_validation import cross_validate
from .folds import make_folds
from .results import Evaluation, RegressionEvaluation
from .sweeps import PAPER_RULES, paper_protocol, sweep
from .tuned import Tuned
from .tuning import tune

__all__ = [
    "PAPER_RULES",
    "Comparison",
    "Evaluation",
    "RegressionEvaluation",
    "Tuned",
    "cross_validate",
    "make_folds",
    "paper_protocol",
    "sweep",
    "tune",
]
