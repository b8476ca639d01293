"""Teach gestures on a board, abstain on an unknown one, and survive a restart.

Write the learner beside this file, and run it on MicroPython or Python:

    pureknn export --learner --output knn.py

The accelerometer is simulated. On a board, replace `read_samples` with calls to its driver.
"""

import math
import random

from knn import KNN

MODEL_PATH = "gestures.knn"
SAMPLE_COUNT = 25  # half a second at 50 Hz
EXAMPLES_PER_GESTURE = 12

# Each simulated gesture is an amplitude on the x, y and z axes, in milli-g.
AMPLITUDES = {"wave": (700, 100, 100), "nod": (100, 600, 200), "tap": (50, 50, 900)}
UNKNOWN_AMPLITUDES = (800, 800, 800)  # a circle, which is never taught


def read_samples(amplitudes):
    """Return one gesture's (x, y, z) samples."""
    strength = random.uniform(0.9, 1.1)
    return [
        [strength * amplitude * math.sin(i) + random.uniform(-60, 60) for amplitude in amplitudes]
        for i in range(SAMPLE_COUNT)
    ]


def extract_features(samples):
    """Summarize a gesture by the range of each axis, which does not depend on its timing."""
    return [max(axis) - min(axis) for axis in zip(*samples)]


def teach_gestures():
    model = KNN(k=3, max_rows=100)
    distances = []
    for gesture, amplitudes in AMPLITUDES.items():
        for _ in range(EXAMPLES_PER_GESTURE):
            model.add(extract_features(read_samples(amplitudes)), gesture)

    # Choose the radius by measurement: twice the largest distance of a fresh, known gesture.
    for amplitudes in list(AMPLITUDES.values()) * 5:
        distance, _ = model.neighbors(extract_features(read_samples(amplitudes)))[0]
        distances.append(distance)
    model.radius = 2 * max(distances)
    return model


def load_or_teach():
    try:
        model = KNN.load(MODEL_PATH)
        print("Loaded", len(model), "examples")
    except OSError:  # the first start
        model = teach_gestures()
        model.save(MODEL_PATH)
        print("Learned", len(model), "examples")
    return model


def main():
    random.seed(1)
    model = load_or_teach()
    for gesture, amplitudes in sorted(AMPLITUDES.items()) + [("circle", UNKNOWN_AMPLITUDES)]:
        prediction = model.predict(extract_features(read_samples(amplitudes)))
        print(gesture, "->", prediction or "unknown")


main()
