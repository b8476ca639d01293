"""Synthetic data sets on which every valid kNN classifier agrees, but a faulty one does not.

The student chooses the scaling, the metric, k (up to MAX_K) and the vote. So most cases put a row
at one offset from the query in every feature, with random signs, which ranks the rows identically
under any scaling and any Minkowski metric. If one class then leads among the first k rows for every
k, or ties and has the nearest row, it wins a majority vote and any distance-weighted vote.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import cycle, islice
from random import Random

MAX_K = 25
CLUSTER_SIZE = MAX_K + 5
LABELS = ["ash", "elm", "fir", "oak", "yew"]

type Row = list[float]
# A row of a layout: its offset from the query, and its class. Class 0 must be predicted.
type Neighbor = tuple[float, int]


@dataclass(frozen=True, slots=True, kw_only=True)
class Dataset:
    """The arguments of one call of `classify`, and the true labels of its queries."""

    training: list[Row]
    labels: list[str]
    queries: list[Row]
    expected: list[str]


@dataclass(frozen=True, slots=True, kw_only=True)
class Case:
    description: str  # of the data set, which is too long to print
    diagnosis: str  # the likely mistake, if the predictions are wrong
    dataset: Dataset


def generate_cases(random: Random) -> Iterator[Case]:
    """Yield the cases, in the order of the steps that they check."""
    yield from generate_feature_cases(random)
    yield from generate_scaling_cases(random)
    yield create_metric_case(random)
    yield from generate_vote_cases(random)
    yield from generate_search_cases(random)
    yield from generate_nearest_row_cases(random)


def generate_feature_cases(random: Random) -> Iterator[Case]:
    """Two classes that differ in exactly one feature, for each feature in turn."""
    for feature_count in (1, 3, 15):
        for index in range(feature_count):
            first_label, second_label = random.sample(LABELS, 2)
            training = []
            for offset in range(1, CLUSTER_SIZE + 1):
                row = create_row(random, offset, feature_count)
                training += [replace_value(row, index, 1), replace_value(row, index, -1)]
            origin = [0.0] * feature_count
            dataset = Dataset(
                training=training,
                labels=[first_label, second_label] * CLUSTER_SIZE,
                # Not 1 and -1: exact matches have their own case, with its own diagnosis.
                queries=[replace_value(origin, index, 0.9), replace_value(origin, index, -0.9)],
                expected=[first_label, second_label],
            )
            yield Case(
                description=f"rows of length {feature_count}, in two classes that differ only at "
                f"index {index}, and a query from each class",
                diagnosis="a feature is left out of the distance, or the vote is miscounted.",
                dataset=shuffle_rows(random, dataset),
            )


def generate_scaling_cases(random: Random) -> Iterator[Case]:
    """One feature separates the classes. The other misleads, if it is scaled too large."""
    for unit, mean in [(1e-4, 0), (1e4, 0), (1, 1000), (1, -1000)]:
        for step in (1, -1):  # both orders of the two features
            near_label, far_label = random.sample(LABELS, 2)
            training = []
            for offset in range(1, CLUSTER_SIZE + 1):
                sign = (-1) ** offset
                training.append([mean + unit, sign * (offset + CLUSTER_SIZE / 2)][::step])
                training.append([mean - unit, sign * offset][::step])
            dataset = Dataset(
                training=training,
                labels=[near_label, far_label] * CLUSTER_SIZE,
                queries=[[mean + unit, 0.0][::step]],
                expected=[near_label],
            )
            yield Case(
                description=f"two features: one is {mean + unit:g} in the query's class and "
                f"{mean - unit:g} in the other class, and one is noise between -50 and 50",
                diagnosis="the features are not scaled to a common standard deviation or range.",
                dataset=shuffle_rows(random, dataset),
            )


def create_metric_case(random: Random) -> Case:
    """One difference of 2 is nearer than six of 1. All features have the same distribution."""
    feature_count = 6
    near_label, far_label = random.sample(LABELS, 2)
    origin = [0.0] * feature_count
    training = []
    for index in [*range(feature_count)] * 3:
        for sign in (1.0, -1.0):
            training += [replace_value(origin, index, 2 * sign), [sign] * feature_count]
    dataset = Dataset(
        training=training,
        labels=[near_label, far_label] * (len(training) // 2),
        queries=[origin],
        expected=[near_label],
    )
    return Case(
        description="one class differs from the query by 2 in one feature, and the other class "
        f"by 1 in all {feature_count}",
        diagnosis="the differences are not added up over the features.",
        dataset=dataset,
    )


def generate_vote_cases(random: Random) -> Iterator[Case]:
    """Class 0 leads among the first k neighbors for every k, but often by only one vote."""
    layouts = []
    for class_count in (2, 2, 2, 3, 5):
        classes = [0, *islice(cycle(range(class_count)), 2 * CLUSTER_SIZE)]
        layouts.append(list(enumerate(classes, start=1)))
    for lead in (2, 3, 4, 6, 8, 11, 13):
        near = [(offset, 0) for offset in range(1, lead + 1)]
        classes = [1] * (lead - 1) + [0, 1] * MAX_K
        layouts.append(near + list(enumerate(classes, start=10 * lead)))
    for layout in layouts:
        # Distant rows make class 1 the largest, and all the distances small after scaling.
        layout += [(1_000_000 + offset, 1) for offset in range(5)]
        dataset = create_dataset(random, layout)
        for variant in (dataset, reverse_label_order(dataset)):
            yield Case(
                description=describe_neighbors(variant),
                diagnosis="the label with the most votes among the k nearest does not win, "
                "farther neighbors get larger weights, or the distances are rounded.",
                dataset=shuffle_rows(random, variant),
            )


def generate_search_cases(random: Random) -> Iterator[Case]:
    """Layouts that need a local search, and that need equal distances to be kept apart."""
    majority_size = MAX_K // 2 + 1
    cluster = [(1000 + offset, 0) for offset in range(majority_size)]
    other_class = [(1020 + offset, 1) for offset in range(150)]
    distant_rows = [(10_000 + offset, 0) for offset in range(5)]
    yield Case(
        description=f"a query whose {majority_size} nearest rows are of one class, and come last "
        f"in the training set. The next {len(other_class)} are of another class",
        diagnosis=f"k is above {MAX_K}, or some training rows are not searched.",
        dataset=remove_signs(create_dataset(random, distant_rows + other_class + cluster)),
    )

    other_class = [(10 + offset, 1) for offset in range(CLUSTER_SIZE)]
    nearest_pair = [(6, 0), (7, 0)]
    duplicates = [(8, 0)] * CLUSTER_SIZE
    exact_matches = [(0, 0)] * CLUSTER_SIZE
    for relation, layout in [
        ("is near", duplicates),
        ("equals", exact_matches),
        ("is near", [*nearest_pair, (8, 1), *duplicates]),
        ("is near", [*nearest_pair, *duplicates, (8, 1)]),
    ]:
        yield Case(
            description=f"a query that {relation} {CLUSTER_SIZE} duplicate rows of one class",
            diagnosis="equal distances, or distances of 0, are mishandled.",
            dataset=remove_signs(create_dataset(random, layout + other_class)),
        )


def generate_nearest_row_cases(random: Random) -> Iterator[Case]:
    """The classes take turns, so the nearest row either wins the vote or breaks its tie."""
    diagnosis = "the nearest neighbor is skipped, or a tied vote does not go to it."
    for class_count in range(2, len(LABELS) + 1):
        # A first offset of 0 is an exact match. The class sizes must not affect the vote.
        for first_offset, largest_class in [(1, 1), (0, 0), (1, 0)]:
            classes = list(islice(cycle(range(class_count)), CLUSTER_SIZE))
            classes += [largest_class] * CLUSTER_SIZE
            dataset = create_dataset(random, list(enumerate(classes, start=first_offset)))
            renamed = reverse_label_order(dataset)
            nearest_last = reorder_rows(renamed, range(len(classes))[::-1])
            note = " The nearest equals the query." if first_offset == 0 else ""
            for described, variant in [(dataset, dataset), (renamed, nearest_last)]:
                description = describe_neighbors(described) + note
                yield Case(description=description, diagnosis=diagnosis, dataset=variant)


def describe_neighbors(dataset: Dataset) -> str:
    """Describe a data set whose training rows are sorted by distance from the query."""
    return f"a query whose neighbors, nearest first, are {', '.join(dataset.labels[:9])}, ..."


def create_row(random: Random, offset: float, feature_count: int) -> Row:
    return [random.choice([-offset, offset]) for _ in range(feature_count)]


def replace_value(row: Row, index: int, value: float) -> Row:
    return [*row[:index], value, *row[index + 1 :]]


def create_dataset(random: Random, layout: Sequence[Neighbor]) -> Dataset:
    """Return rows with three features around a query at the origin. Class names are random."""
    labels = random.sample(LABELS, len(LABELS))
    feature_count = 3
    return Dataset(
        training=[create_row(random, offset, feature_count) for offset, _ in layout],
        labels=[labels[class_index] for _, class_index in layout],
        queries=[[0.0] * feature_count],
        expected=[labels[0]],
    )


def remove_signs(dataset: Dataset) -> Dataset:
    """Put all the rows on one side of the query, so that equal offsets give duplicate rows."""
    return replace(dataset, training=[list(map(abs, row)) for row in dataset.training])


def shuffle_rows(random: Random, dataset: Dataset) -> Dataset:
    row_count = len(dataset.training)
    return reorder_rows(dataset, random.sample(range(row_count), row_count))


def reorder_rows(dataset: Dataset, indices: Sequence[int]) -> Dataset:
    return replace(
        dataset,
        training=[dataset.training[index] for index in indices],
        labels=[dataset.labels[index] for index in indices],
    )


def reverse_label_order(dataset: Dataset) -> Dataset:
    """Rename the classes so that their alphabetical order is reversed."""
    names = sorted(set(dataset.labels))
    new_names = dict(zip(names, reversed(names), strict=True))
    return replace(
        dataset,
        labels=[new_names[label] for label in dataset.labels],
        expected=[new_names[label] for label in dataset.expected],
    )
