"""From a table of sensor readings to a file for a board. The readings are generated, not real.

It writes motion_readings.csv and motion_model.py in the current directory. This command
exports the same model:

    pureknn export motion_readings.csv --edit --condense --output motion_model.py
"""

import csv
import runpy
from random import Random

from pureknn import KNNClassifier
from pureknn.export import export_model
from pureknn.reduce import condense
from pureknn.tables import read_csv

# One row for each second of an accelerometer: its mean and range in milli-g, and its peak count.
NOISE = (60, 140, 0.6)  # the standard deviation of each
CLASS_MEANS = {"resting": (1000, 30, 0), "walking": (1080, 450, 2), "running": (1350, 1300, 3)}
random = Random(0)
with open("motion_readings.csv", "w", newline="") as file:
    writer = csv.writer(file)
    writer.writerow(["mean", "range", "peaks", "activity"])
    for activity, means in list(CLASS_MEANS.items()) * 200:
        values = [abs(round(random.gauss(mean, noise))) for mean, noise in zip(means, NOISE)]
        writer.writerow([*values, activity])

table = read_csv("motion_readings.csv")
reduction = condense(KNNClassifier(), table.rows, table.labels, edit_first=True)
print("600 generated readings.", reduction)
print("motion_model.py:", export_model(reduction.model, "motion_model.py"))

# On a board, this is: from motion_model import predict
predict = runpy.run_path("motion_model.py")["predict"]
print("On the board:", predict([1090, 480, 2]))
