"""Detects data leakage, which makes a test row easier to predict than a new row would be.

    duplicates       a test row is also in the training set
    time order       shuffled folds train on the rows just before and after a test row
    target leakage   a feature encodes the label, or is an id that was assigned in label order
    groups           a test row's subject, such as a patient, has other rows in the training set

time_order.py, target_leakage.py and groups.py hold the last three, and evidence.py what they share.
Every check reads only the values, so it treats files, data frames and lists alike. A finding is
a suspicion, since only the user knows how new rows arise. ../doubts.py measures its cost.
"""

from collections import Counter
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

from ...normalize import mean
from ...records import Dataset
from ..folds import CrossValidator, Split, list_groups
from .evidence import (
    MIN_ROW_COUNT,
    LabelRelation,
)
from .groups import find_group_feature
from .target_leakage import find_label_copies, is_revealing_id
from .time_order import is_time_ordered

MAX_DUPLICATE_FRACTION = 0.01


class Suspects(NamedTuple):
    """The possible leaks in a dataset, under one choice of folds."""

    duplicate_ids: list[int] | None  # for each row, a number that its duplicates share
    is_time_ordered: bool
    leaky_features: list[int]
    groups: list[Any] | None  # for each row, a group that the folds do not keep together
    group_feature: int | None  # the feature that `groups` came from, if any


def find_suspects(
    dataset: Dataset, validator: CrossValidator, trusted_features: Collection[int] = ()
) -> Suspects:
    """Run every check.

    The check of time order is skipped if the user gave folds or groups, and that of groups if
    the validator has groups. `trusted_features` are the indices of features not to suspect.
    """
    # Each row's id is the index of its first occurrence.
    first_indices: dict[Any, int] = {}
    rows = zip(*dataset.columns, strict=True)
    duplicate_ids = [first_indices.setdefault(row, index) for index, row in enumerate(rows)]
    has_duplicates = len(first_indices) < (1 - MAX_DUPLICATE_FRACTION) * len(duplicate_ids)

    features = [index for index in range(len(dataset.columns)) if index not in trusted_features]
    if len(dataset) < MIN_ROW_COUNT or len(dataset.columns) < 2:  # a lone feature is the data
        features = []
    relation = LabelRelation(dataset, validator.regress, list(first_indices.values()))
    label_copies = find_label_copies(relation, features)
    features = [feature for feature in features if feature not in label_copies]

    groups, group_feature = None, None
    if validator.groups is None:
        if dataset.groups is None:
            group_feature = find_group_feature(relation, features)
        groups = dataset.groups if group_feature is None else list_groups(dataset, group_feature)
        if groups and mean(flag_unseen_rows(groups, validator.splits)) > 0.5:
            groups, group_feature = None, None  # these folds already separate most groups

    # Excluding a subject's id would leave the subjects leaking, so grouping takes precedence.
    features = [feature for feature in features if feature != group_feature]
    revealing_ids = [feature for feature in features if is_revealing_id(relation, feature)]
    return Suspects(
        duplicate_ids=duplicate_ids if has_duplicates else None,
        is_time_ordered=validator.is_default and is_time_ordered(dataset),
        leaky_features=sorted([*label_copies, *revealing_ids]),
        groups=groups,
        group_feature=group_feature,
    )


def flag_unseen_rows(keys: Sequence[Any], splits: Sequence[Split]) -> list[bool]:
    """Return, for each test row in turn, whether its key is absent from its training set."""
    counts = Counter(keys)
    flags = []
    for split in splits:
        if split.train is None:
            flags += [counts[keys[index]] == 1 for index in split.test]
        else:
            training_keys = set(map(keys.__getitem__, split.train))
            flags += [keys[index] not in training_keys for index in split.test]
    return flags
