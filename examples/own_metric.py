"""A custom metric is any function of two rows. Here rows are words, and kNN corrects spelling."""

from pureknn import KNNClassifier
from pureknn.axioms import check_axioms


def edit_distance(a, b):
    """Return the Levenshtein distance: the fewest one-letter edits that turn `a` into `b`."""
    costs = list(range(len(b) + 1))  # costs[j] turns the letters of `a` read so far into b[:j]
    for a_letter in a:
        previous_costs = costs
        costs = [previous_costs[0] + 1]
        for j, b_letter in enumerate(b):
            substitution = previous_costs[j] + (0 if a_letter == b_letter else 1)
            deletion = previous_costs[j + 1] + 1
            insertion = costs[j] + 1
            costs.append(min(substitution, deletion, insertion))
    return costs[-1]


words = ["receive", "neighbor", "nearest", "distance", "instance", "metric"]
print("Counterexamples to the metric axioms:", check_axioms(edit_distance, words))

model = KNNClassifier(1, metric=edit_distance).fit(words, words)
for typo in ("recieve", "nieghbour", "distence"):
    print(typo, "->", model.predict_one(typo))
