from random import Random

import pytest

from pureknn.evaluate import make_folds
from pureknn.evaluate.folds import CrossValidator

GROUPS = [index // 5 for index in range(100)]
LABELS = ["minority" if group < 5 else "majority" for group in GROUPS]
GROUPED_FOLDS = make_folds(LABELS, 5, groups=GROUPS)


def make_validator(folds=None, groups=None, labels=LABELS):
    return CrossValidator(labels, regress=False, folds=folds, repeats=1, seed=0, groups=groups)


def find_groups(indices):
    return {GROUPS[index] for index in indices}


def test_folds_are_stratified_shuffled_and_seeded(iris):
    folds = make_folds(iris.labels, 5, seed=1)
    assert sorted(index for _, test in folds for index in test) == list(range(150))
    for train, test in folds:
        assert sorted(train + test) == list(range(150))
        assert [iris.labels[index] for index in test].count("setosa") == 10
    assert folds == make_folds(iris.labels, 5, seed=1) != make_folds(iris.labels, 5, seed=2)


def test_grouped_folds_are_disjoint_by_group_and_stratified():
    assert sorted(index for _, test in GROUPED_FOLDS for index in test) == list(range(100))
    for train, test in GROUPED_FOLDS:
        assert not find_groups(train) & find_groups(test)
        assert len(test) == 20
        assert [LABELS[index] for index in test].count("minority") == 5
    assert make_folds(LABELS, 5, seed=1, groups=GROUPS) != GROUPED_FOLDS


def test_groups_of_unequal_size_leave_no_fold_empty():
    folds = make_folds("ab" * 10, 3, groups=[0] * 18 + [1, 2])
    assert sorted(len(test) for _, test in folds) == [1, 1, 18]


def test_each_ordered_fold_trains_on_the_preceding_rows():
    expected = [(list(range(start)), [start, start + 1]) for start in (3, 5, 7, 9, 11)]
    assert make_folds([0] * 13, "ordered") == expected


@pytest.mark.parametrize(
    "folds, groups",
    [
        (5, GROUPS),
        ("loo", GROUPS),
        ("ordered", GROUPS),
        (GROUPED_FOLDS, None),
        (GROUPED_FOLDS * 3, None),
        (make_folds(LABELS, 20, groups=GROUPS), None),
    ],
)
def test_inner_folds_keep_groups_together_and_exclude_outer_test_rows(folds, groups):
    validator = make_validator(folds, groups)
    for split in validator.splits:
        inner_splits = validator.make_inner_splits(split.train)
        assert 1 < len(inner_splits) <= 5
        for train, test, _ in inner_splits:
            assert train and test and {*train, *test} <= set(split.train)
            assert not find_groups(train) & find_groups(test)


@pytest.mark.parametrize("folds", ["ordered", make_folds(LABELS, "ordered")])
def test_inner_ordered_folds_never_train_on_later_rows(folds):
    validator = make_validator(folds)
    for split in validator.splits:
        inner_splits = validator.make_inner_splits(split.train)
        assert inner_splits
        assert all(max(train) < min(test) for train, test, _ in inner_splits)


def test_sampling_uses_few_splits_and_keeps_every_minority_row():
    labels = Random(0).sample([1] * 20 + [0] * 980, 1000)
    validator = make_validator(labels=labels)
    uniform = validator.sample_test_rows(validator.splits, 300, per_class=False)
    assert [len(split.test) for split in uniform] == [200, 100]
    balanced = validator.sample_test_rows(validator.splits, 300, per_class=True)
    tested = [labels[index] for split in balanced for index in split.test]
    assert (tested.count(0), tested.count(1)) == (150, 20)
