"""Detects a feature that identifies subjects with several rows."""

from itertools import repeat
from math import dist, inf
from random import Random
from typing import Any

from ...search.heap import group_by_label
from ..standardization import encode_rows
from .evidence import (
    MIN_GROUP_COUNT,
    STRONG_AGREEMENT,
    LabelRelation,
    Pairs,
    are_integers,
    exceeds_true_fraction,
)

MIN_REPEATED_FRACTION = 1 / 3  # of the rows; two rows for each subject give 1/2
PREVIEW_PAIR_COUNT = 100
WEAK_AGREEMENT = 0.35
MODERATE_AGREEMENT = 0.5
MIN_SAME_GROUP_FRACTION = 0.8
SAMPLED_GROUP_COUNT = 40
SAMPLED_GROUP_SIZE = 4


def find_group_feature(relation: LabelRelation, features: list[int]) -> int | None:
    """Return the feature that most likely identifies subjects with several rows, if any does.

    It has many repeated categories or integers, and rows with equal values agree on the label.
    Either they agree almost always, while adjacent numbers do not; or they are also each
    other's nearest neighbors in the other features.
    """
    dataset = relation.dataset
    ranks = {}
    for feature in features:
        column = dataset.columns[feature]
        is_categorical = feature in dataset.schema.categorical_indices
        if not is_categorical and not are_integers(filter(None, column)):
            continue
        if len(set(column)) < MIN_GROUP_COUNT or is_unrelated_to_label(relation, feature):
            continue
        equal_pairs, unequal_pairs = relation.list_adjacent_pairs(feature)
        if len(equal_pairs) < MIN_REPEATED_FRACTION * len(relation.indices):
            continue
        agreement = relation.compute_agreement(equal_pairs)
        if agreement < MODERATE_AGREEMENT:
            continue
        determines_label = agreement >= STRONG_AGREEMENT and (
            is_categorical or is_label_discontinuous(relation, unequal_pairs)
        )
        if determines_label or are_groups_clustered(relation, feature):
            # A subject's age repeats as its id does, but the id has at least as many values.
            ranks[feature] = (len(unequal_pairs), is_categorical)
    return max(ranks, key=ranks.__getitem__, default=None)


def is_unrelated_to_label(relation: LabelRelation, feature: int) -> bool:
    """Return True if the first pairs of equal value hardly agree. That spares sorting the rest."""
    column = relation.dataset.columns[feature]
    previous_indices: dict[Any, int] = {}
    pairs: Pairs = []
    for index in relation.indices:
        value = column[index]
        if value is not None and value in previous_indices:
            pairs.append((previous_indices[value], index))
            if len(pairs) == PREVIEW_PAIR_COUNT:
                break
        previous_indices[value] = index
    return relation.has_enough_pairs(pairs) and relation.compute_agreement(pairs) < WEAK_AGREEMENT


def is_label_discontinuous(relation: LabelRelation, unequal_pairs: Pairs) -> bool:
    """Return True if there is evidence that a number's adjacent values have unrelated labels."""
    is_conclusive = relation.has_enough_pairs(unequal_pairs)
    return is_conclusive and relation.compute_agreement(unequal_pairs) < MODERATE_AGREEMENT


def are_groups_clustered(relation: LabelRelation, feature: int) -> bool:
    """Return True if most rows share this feature's value with their nearest neighbor.

    Distance is measured in the other features, among a few rows of each of a sample of groups.
    """
    columns = relation.dataset.columns
    groups = group_by_label([columns[feature][i] for i in relation.indices], relation.indices)
    repeated = [group for value, group in groups.items() if value is not None and len(group) > 1]
    indices = []
    for group in repeated[:SAMPLED_GROUP_COUNT]:
        indices += group[:SAMPLED_GROUP_SIZE]
    Random(0).shuffle(indices)
    sampled_columns = [[column[index] for index in indices] for column in columns]
    values = sampled_columns.pop(feature)
    points = encode_rows(sampled_columns)

    def has_neighbor_in_group(position: int) -> bool:
        distances = list(map(dist, repeat(points[position]), points))
        distances[position] = inf
        return bool(values[distances.index(min(distances))] == values[position])

    outcomes = map(has_neighbor_in_group, range(len(points)))
    return exceeds_true_fraction(outcomes, len(points), MIN_SAME_GROUP_FRACTION)
