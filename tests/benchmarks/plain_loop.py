"""The baseline of every speed figure on MicroPython, as source code for a script."""

# It reads the global POINTS, a list of (scaled row, label) pairs, and takes a scaled query.
PLAIN_LOOP = """def predict_plain(query):
    best = []
    for point, label in POINTS:
        total = 0.0
        for x, y in zip(point, query):
            difference = x - y
            total += difference * difference
        if len(best) < 5 or total < best[-1][0]:
            best.append((total, label))
            best.sort()
            del best[5:]
    votes = [label for _, label in best]
    return max(votes, key=votes.count)
"""
