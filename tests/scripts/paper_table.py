"""Print the table of docs/comparison.md. PUREKNN_DATA is the directory of the UCI files."""

import json
import os
import subprocess
import sys
from pathlib import Path

from pureknn.evaluate import PAPER_RULES

BUNDLED_DATASETS = ("iris", "wine", "breast_cancer")
UCI_FILES = {
    "sonar": "sonar.csv",
    "ionosphere": "ionosphere.csv",
    "glass": "glass.csv",
    "seeds": "wheat-seeds.csv",
    "vehicle": "Vehicle.csv",
}


def run_paper_protocol(source):
    """Return the JSON output of `pureknn compare`, with every repeat nested."""
    command = [sys.executable, "-m", "pureknn", "compare", source, "--paper", "--nested", "10"]
    return json.loads(subprocess.check_output([*command, "--json"]))


def format_percentages(scores):
    """Return each score as a percentage, with the highest in bold."""
    percentages = [round(100 * score, 1) for score in scores]
    return [f"**{value}**" if value == max(percentages) else str(value) for value in percentages]


def print_table():
    sources = {name: name for name in BUNDLED_DATASETS}
    for name, file_name in UCI_FILES.items():
        sources[name] = Path(os.environ["PUREKNN_DATA"], file_name)
    print("| Data | " + " | ".join(PAPER_RULES) + " |")
    print("|---" * (1 + len(PAPER_RULES)) + "|")
    for name, source in sources.items():
        result = run_paper_protocol(source)
        best = format_percentages([each["score"] for each in result["best_by_rule"].values()])
        nested = format_percentages(result["nested_by_rule"].values())
        cells = [" / ".join(pair) for pair in zip(best, nested, strict=True)]
        print(f"| {name} | " + " | ".join(cells) + " |", flush=True)


if __name__ == "__main__":
    print_table()
