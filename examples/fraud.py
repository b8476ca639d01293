"""Rank card payments by their probability of fraud. The payments are synthetic."""

from random import Random

from pureknn import KNNClassifier
from pureknn.evaluate import cross_validate

REVIEW_COUNT = 5
random = Random(0)


def generate_payment(is_fraud):
    return {
        "log_amount": random.gauss(5.5 if is_fraud else 3.5, 1),
        "hour": random.gauss(4 if is_fraud else 14, 4) % 24,
        "abroad": "yes" if random.random() < (0.6 if is_fraud else 0.05) else "no",
    }


def generate_payments(count):
    labels = ["fraud" if random.random() < 0.04 else "honest" for _ in range(count)]
    return [generate_payment(label == "fraud") for label in labels], labels


rows, labels = generate_payments(2000)
print(f"2,000 generated payments, of which {labels.count('fraud')} are fraud.\n")

# Fraud is the minority class, so it rarely wins a vote. A lower threshold finds more of it, at
# the cost of false positives. A large k and weighted votes give fine-grained probabilities.
model = KNNClassifier(25, rule="dudani")
for threshold, _, precision, recall in cross_validate(model, rows, labels).thresholds:
    print(f"Above probability {threshold:.2f}: recall {recall:.0%}, precision {precision:.0%}")

model.fit(rows, labels)
new_rows, new_labels = generate_payments(200)
fraud_column = model.classes_.index("fraud")
probabilities = [row[fraud_column] for row in model.predict_proba(new_rows)]
ranking = sorted(range(len(new_rows)), key=probabilities.__getitem__, reverse=True)

# The neighbors show a reviewer which past cases each payment resembles.
print(f"\nThe {REVIEW_COUNT} most suspicious of 200 new payments:")
for index in ranking[:REVIEW_COUNT]:
    neighbors = model.neighbors(new_rows[index])
    similar_frauds = [neighbor.index for neighbor in neighbors if neighbor.label == "fraud"]
    print(
        f"  payment {index:3}: probability {probabilities[index]:.2f}, truly {new_labels[index]};"
        f" nearest past frauds {similar_frauds[:3]}"
    )
