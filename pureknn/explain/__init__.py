"""Explains a prediction.

decision.py     `Decision`, which `explain` returns
arithmetic.py   its report, with a section for each step of the algorithm
formulas.py     the report's formulas, with the numbers substituted
notes.py        notes on imputed values, unseen categories and ties
"""
