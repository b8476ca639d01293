"""The exercises. Above its separator line, each `ex` file is the task and its solution.

The filenames, function names and fixture names are in students' workspaces, so they cannot change.
Below the separator are HINTS, weakest first, an optional TIMEOUT in seconds, and one of these:

- The student writes functions. CASES maps an expression to its value, worked by hand.
  `generate_arguments(random, size)` returns random arguments for each function, and the solution
  gives their expected value. MISTAKES maps the description of a known mistake to an edit that puts
  it into the solution. SYMPTOMS maps a description to a predicate `(actual, *arguments)`, which
  must hold for every wrong result.
- The student writes tests. The one function there is the code under test, and is named
  FIXTURE_NAME. It raises ValueError for input that the task excludes. MUTANTS are edits of it that
  the tests must detect, and CORRECT_VARIANTS are edits on which they must pass.
- Many results are correct. Then `check_behavior(run_calls, random)` raises CheckFailure itself.
"""

from collections.abc import Mapping
from random import Random as Random

type Arguments = Mapping[str, tuple[object, ...]]  # by function name
type Edit = tuple[str, str]  # old text and new text

SMALL_SENTINEL = "wrong only on large numbers. For a number above all others, use `float('inf')`."
PLAIN_LABELS = ["a", "b", "c", "d", "e", "cat", "dog", "owl"]
# Distinct labels that stripping, case folding, a substring test or a truth test would confuse.
SIMILAR_LABELS = ["mouse", "Mouse", "mouse ", "dormouse", "1000", "1000.0", "999", ""]
# The largest multiple of a unit, and that unit. Floats hold these multiples and their differences
# exactly, so rounding error never decides a tie.
NUMBER_SCALES = [(4, 1), (4, 1), (4, 1), (40, 0.125), (40, 0.125), (9, 750), (9, 2**-40)]


def generate_numbers(random: Random, count: int) -> list[float]:
    """Return numbers of one scale: small integers that often repeat, eighths, large or tiny."""
    max_multiple, unit = random.choice(NUMBER_SCALES)
    return [random.randint(-max_multiple, max_multiple) * unit for _ in range(count)]


def generate_distances(random: Random, count: int) -> list[float]:
    return [abs(number) for number in generate_numbers(random, count)]


def generate_labels(random: Random, count: int) -> list[str]:
    """Return labels drawn from two to six classes."""
    names = random.choice([PLAIN_LABELS, PLAIN_LABELS, SIMILAR_LABELS])
    classes = random.sample(names, random.choice([2, 2, 3, 3, 4, 6]))
    return random.choices(classes, k=count)
