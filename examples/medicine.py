"""Classify tumors by their similarity to past ones. Real data, for teaching and not diagnosis."""

from pureknn import KNNClassifier
from pureknn.datasets import load_breast_cancer
from pureknn.evaluate import cross_validate

tumors = load_breast_cancer()

# A false negative costs more than a false positive, so compare the malignant class's recall.
for rule, k in (("majority", 9), ("cap", 5), ("ldknn", 9)):
    result = cross_validate(KNNClassifier(k, rule=rule), tumors.rows, tumors.labels)
    recall = result.recall["malignant"]
    print(f"{rule:9} accuracy {result.accuracy:.1%}, recall of malignant tumors {recall:.1%}")

# A prediction is explained by its neighbors, which are past cases.
model = KNNClassifier().fit(tumors.rows[1:], tumors.labels[1:])
print("\nThe nearest neighbors of a tumor that is not in the training set:")
for neighbor in model.neighbors(tumors.rows[0]):
    print(f"  case {neighbor.index}, {neighbor.label}, at distance {neighbor.distance:.1f}")
