"""Rank customers by their probability of responding to an offer. The customers are synthetic."""

from random import Random

from pureknn import KNNClassifier

TIERS = ["basic", "plus", "gold"]
random = Random(0)


def generate_customers(count):
    rows, labels = [], []
    for _ in range(count):
        tier, orders, days_idle = random.randrange(3), random.randrange(20), random.randrange(365)
        propensity = tier + orders / 6 - days_idle / 90 + random.gauss(0, 1.2)
        rows.append({"tier": TIERS[tier], "orders": orders, "days_idle": days_idle})
        labels.append("yes" if propensity > 3.2 else "no")
    return rows, labels


past_rows, past_labels = generate_customers(1000)
new_rows, new_labels = generate_customers(1000)
model = KNNClassifier(25, rule="dudani", ordered={"tier": TIERS}).fit(past_rows, past_labels)

# Few customers respond, so "yes" is rarely the prediction. Its probability still ranks them,
# and the probabilities add up to the expected number of responses.
yes_column = model.classes_.index("yes")
probabilities = [row[yes_column] for row in model.predict_proba(new_rows)]
ranking = sorted(range(len(new_rows)), key=probabilities.__getitem__, reverse=True)

responder_count = new_labels.count("yes")
print(f"1,000 new generated customers, of whom {responder_count} would respond.\n")
print("contacted  expected responses  actual  recall")
for contact_count in (50, 100, 200, 400, 1000):
    contacted = ranking[:contact_count]
    expected = sum(probabilities[index] for index in contacted)
    actual = [new_labels[index] for index in contacted].count("yes")
    print(f"{contact_count:9}  {expected:18.0f}  {actual:6}  {actual / responder_count:6.0%}")
