"""Splits rows into training and test sets: stratified, grouped, ordered or leave-one-out."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain
from random import Random
from typing import Any, NamedTuple

from ..errors import KNNError, Option, quote
from ..model.validation import validate_integer
from ..records import Dataset
from ..records.labels import validate_labels
from ..search.heap import group_by_label
from ..verdict import sort_labels

type Fold = tuple[list[int], list[int]]  # training indices, test indices

DEFAULT_FOLD_COUNT = 5
LEAVE_ONE_OUT = ("loo", "leave-one-out")
# Leave-one-out is divided into batches, as tasks for an executor and steps for a progress bar.
MAX_BATCH_COUNT = 8
ROWS_PER_BATCH = 200
REPEAT_SEED_STEP = 2**64  # so large that the repeats of different seeds never coincide


class Split(NamedTuple):
    """The row indices of one fold."""

    train: list[int] | None  # None is leave-one-out: each test row trains on all the other rows
    test: list[int]
    repeat: int = 0


def make_folds(
    labels: Sequence[Any],
    folds: int | str = DEFAULT_FOLD_COUNT,
    seed: int = 0,
    stratify: bool = True,
    *,
    groups: Iterable[Any] | None = None,
) -> list[Fold]:
    """Return the (training indices, test indices) that `cross_validate` would use.

    The folds are stratified: each has about the same class proportions as the whole.

    >>> [sorted("aaaabb"[i] for i in test) for _, test in make_folds("aaaabb", folds=2)]
    [['a', 'a', 'b'], ['a', 'a', 'b']]

    A group's rows stay in one fold. Under "ordered", each block trains on the rows before it.
    `folds` is a count or "ordered". For leave-one-out, pass the number of rows or groups.

    >>> make_folds("ababab", "ordered", groups="xxyyzz")
    [([0, 1], [2, 3]), ([0, 1, 2, 3], [4, 5])]
    """
    indices = range(len(labels))
    # A unit is what a fold takes whole: a group, or a single row.
    units = list(group_by_label(validate_groups(groups, len(labels)) or indices, indices).values())
    unit_name = "rows" if groups is None else "groups"
    if len(units) < 2:
        raise KNNError(f"cross-validation needs at least two {unit_name}, got {len(units)}")
    if folds == "ordered":
        return make_ordered_folds(units)
    fold_count = validate_integer(folds, "folds", minimum=2)
    if fold_count > len(units):
        raise KNNError(
            f"{quote(fold_count)} folds need more than {len(units)} {unit_name}. Lower ",
            Option("folds"),
        )

    random = Random(validate_integer(seed, "seed", minimum=0))
    strata = list(labels) if stratify else [0] * len(labels)
    if groups is None:
        test_sets = assign_rows(strata, fold_count, random)
    else:
        test_sets = assign_groups(random.sample(units, len(units)), strata, fold_count)
    return [(sorted(set(indices).difference(test)), sorted(test)) for test in test_sets]


def assign_rows(strata: Sequence[Any], fold_count: int, random: Random) -> list[list[int]]:
    """Return the test sets: each stratum is shuffled, and its rows are assigned round-robin."""
    indices_by_stratum = group_by_label(strata, range(len(strata)))
    shuffled = []
    for stratum in sort_labels(indices_by_stratum):
        random.shuffle(indices_by_stratum[stratum])
        shuffled += indices_by_stratum[stratum]
    return [shuffled[fold::fold_count] for fold in range(fold_count)]


def assign_groups(
    groups: list[list[int]], strata: Sequence[Any], fold_count: int
) -> list[list[int]]:
    """Return the test sets: each group goes to the fold that has the fewest rows of its strata."""
    test_sets: list[list[int]] = [[] for _ in range(fold_count)]
    fold_counts: list[Counter[Any]] = [Counter() for _ in range(fold_count)]
    # Larger groups go first. Sizes within a power of two count as equal, so the shuffle matters.
    for group in sorted(groups, key=lambda group: -len(group).bit_length()):
        group_counts = Counter(strata[index] for index in group)
        costs = []
        for test, counts in zip(test_sets, fold_counts, strict=True):
            overlap = sum(counts[stratum] * count for stratum, count in group_counts.items())
            costs.append((overlap, len(test)))
        fold = costs.index(min(costs))
        test_sets[fold] += group
        fold_counts[fold].update(group_counts)
    return test_sets


def make_ordered_folds(units: list[list[int]]) -> list[Fold]:
    """Return time-series folds: each of the last blocks trains on all the units before it."""
    block_size = max(1, len(units) // (DEFAULT_FOLD_COUNT + 1))
    starts = range(len(units) - block_size, 0, -block_size)[:DEFAULT_FOLD_COUNT]
    return [
        (sorted(chain(*units[:start])), sorted(chain(*units[start : start + block_size])))
        for start in reversed(starts)
    ]


def validate_groups(groups: Any, row_count: int, rows: Any = None) -> list[Any] | None:
    """Return each row's group as a list. `rows` serves to check a data frame's index."""
    if groups is None:
        return None
    try:
        return validate_labels(groups, row_count, rows)
    except KNNError as error:
        raise KNNError(Option("groups"), " must label each row with its group: ", error) from None


def resolve_groups(groups: Any, dataset: Dataset, rows: Any, folds: Any) -> list[Any] | None:
    """Return each row's group: from the argument, the feature that it names, or the table.

    A table's own groups do not override ordered folds or a list of folds.
    """
    if groups is None:
        return None if is_fold_list(folds) or folds == "ordered" else dataset.groups
    if isinstance(groups, str | int) and groups in dataset.schema.names:
        return list_groups(dataset, dataset.schema.names.index(groups))
    return validate_groups(groups, len(dataset), rows)


def list_groups(dataset: Dataset, feature: int) -> list[Any]:
    """Return a feature's values as groups. A row with a missing value is a group of its own."""
    column = dataset.columns[feature]
    return [f"row {index}" if value is None else value for index, value in enumerate(column)]


def validate_fold(fold_index: int, fold: Any, row_count: int) -> Split:
    """Convert one of the user's (training indices, test indices) to a `Split`."""
    try:
        train, test = fold
        train = [validate_integer(index, "an index", minimum=0) for index in train]
        test = [validate_integer(index, "an index", minimum=0) for index in test]
    except TypeError, ValueError:
        raise KNNError(f"fold {fold_index} must be (training indices, test indices)") from None
    if not train or not test or max(train + test) >= row_count:
        raise KNNError(
            f"fold {fold_index} needs training and test indices, from 0 to {row_count - 1}"
        )
    overlap = set(train) & set(test)
    if overlap:
        raise KNNError(
            f"fold {fold_index} trains and tests on row {min(overlap)}. The sets must be disjoint"
        )
    return Split(train, test)


def is_fold_list(folds: Any) -> bool:
    """Return True if the `folds` argument lists the folds, and is not a count or a name."""
    return isinstance(folds, Iterable) and not isinstance(folds, str)


class CrossValidator:
    """The validated `folds` argument. It has the outer splits, and makes matching inner ones.

    Attributes:
        splits: The outer splits of all the repeats, in order.
        description: The kind of folds, for reports, such as "5 stratified folds".
        min_training_size: The size of the smallest training set.
        is_default: Whether neither folds nor groups were given.
    """

    def __init__(
        self,
        labels: Sequence[Any],
        regress: bool,
        folds: Any,
        repeats: int,
        seed: int,
        groups: list[Any] | None,
    ) -> None:
        self.labels = labels
        self.regress = regress
        self.repeats = validate_integer(repeats, "repeats")
        self.seed = validate_integer(seed, "seed", minimum=0)
        self.groups = groups
        self.is_default = folds is None and groups is None
        self.has_given_folds = is_fold_list(folds)
        if folds is None:
            folds = DEFAULT_FOLD_COUNT
        if isinstance(folds, Iterable) and self.repeats > 1:
            raise KNNError(
                Option("repeats", self.repeats),
                " needs shuffled folds, and these are the same each time. Omit it",
            )
        if isinstance(folds, str) and folds not in ("ordered", *LEAVE_ONE_OUT):
            raise KNNError(
                Option("folds"),
                f" must be a count, 'loo', 'ordered' or a list of folds, got {quote(folds)}",
            )

        row_count = len(labels)
        is_leave_one_out = not self.has_given_folds and folds in LEAVE_ONE_OUT
        self.inner_folds = DEFAULT_FOLD_COUNT if self.has_given_folds or is_leave_one_out else folds
        if self.has_given_folds:
            self.splits = self._validate_given_folds(folds)
            self.description = f"{len(self.splits)} given folds"
        elif groups and is_leave_one_out:
            self.splits, self.description = self._make_outer_splits(len(set(groups)))
        elif (is_leave_one_out or folds == row_count) and self._can_batch_rows():
            batch_count = min(MAX_BATCH_COUNT, row_count // ROWS_PER_BATCH + 1)
            batches = [range(start, row_count, batch_count) for start in range(batch_count)]
            self.splits = [Split(None, list(batch)) for batch in batches]
            self.description = "leave-one-out"
        else:
            self.splits, self.description = self._make_outer_splits(folds)
        self.min_training_size = min(
            len(split.train) if split.train else row_count - 1 for split in self.splits
        )

    def _can_batch_rows(self) -> bool:
        return not self.groups and self.repeats == 1 and len(self.labels) > 1

    def _validate_given_folds(self, folds: Iterable[Any]) -> list[Split]:
        if self.groups:
            raise KNNError(Option("groups"), " does not apply to a list of folds. Omit it")
        splits = [validate_fold(index, fold, len(self.labels)) for index, fold in enumerate(folds)]
        if not splits:
            raise KNNError(Option("folds"), " is an empty list. Give at least one fold")
        return splits

    def _make_outer_splits(self, folds: int | str) -> tuple[list[Split], str]:
        """Return the splits of every repeat, and their description."""
        splits = []
        for repeat in range(self.repeats):
            seed = self.seed + repeat * REPEAT_SEED_STEP
            pairs = make_folds(self.labels, folds, seed, not self.regress, groups=self.groups)
            splits += [Split(train, test, repeat) for train, test in pairs]
        if folds == "ordered":
            kind = "ordered"
        elif self.groups:
            kind = "grouped"
        else:
            kind = "shuffled" if self.regress else "stratified"
        description = f"{len(splits) // self.repeats} {kind} folds"
        if self.repeats > 1:
            description += f" x {self.repeats} repeats"
        return splits, description

    def with_ordered_folds(self) -> CrossValidator:
        return CrossValidator(self.labels, self.regress, "ordered", 1, self.seed, None)

    def with_groups(self, groups: list[Any]) -> CrossValidator:
        """Return a validator for the same rows, whose folds keep each of these groups together."""
        fold_count = min(DEFAULT_FOLD_COUNT, len(set(groups)))
        return CrossValidator(self.labels, self.regress, fold_count, 1, self.seed, groups)

    def list_sampling_units(self, splits: Sequence[Split]) -> list[Any]:
        """Return each test row's group in turn, or its index if there are no groups."""
        indices = [index for split in splits for index in split.test]
        return [self.groups[index] for index in indices] if self.groups else indices

    def make_inner_splits(self, train: list[int]) -> list[Split]:
        """Split an outer training set for nested cross-validation, as the whole was split."""
        if len(train) < 2:
            raise KNNError("nested cross-validation needs two training rows in a fold, got 1")
        if self.has_given_folds:
            return self._restrict_splits(set(train)) or self._split_subset(train, "ordered", None)
        groups = self.groups and [self.groups[index] for index in train]
        unit_count = len(set(groups or train))
        if unit_count < 2:  # a single group must be split; blocks keep adjacent rows together
            return self._split_subset(train, "ordered", None)
        if self.inner_folds == "ordered":
            return self._split_subset(train, "ordered", groups)
        return self._split_subset(train, min(self.inner_folds, unit_count), groups)

    def _split_subset(self, indices: list[int], folds: int | str, groups: Any) -> list[Split]:
        labels = [self.labels[index] for index in indices]
        return [
            Split([indices[i] for i in train], [indices[i] for i in test])
            for train, test in make_folds(labels, folds, self.seed, not self.regress, groups=groups)
        ]

    def _restrict_splits(self, indices: set[int]) -> list[Split]:
        """Restrict the given folds to `indices`, and merge adjacent folds down to five."""
        restricted = []
        untested = set(indices)
        for split in self.splits:
            train = indices.intersection(split.train or ())
            test = indices.intersection(split.test)
            if train and test and test <= untested:
                restricted.append((train, test))
                untested -= test
        batch_numbers = [i * DEFAULT_FOLD_COUNT // len(restricted) for i in range(len(restricted))]
        merged = []
        for batch in group_by_label(batch_numbers, restricted).values():
            training_sets, test_sets = zip(*batch, strict=True)
            common_training_set = set.intersection(*training_sets)
            if common_training_set:
                merged.append(Split(sorted(common_training_set), sorted(chain(*test_sets))))
        return merged

    def sample_test_rows(self, splits: list[Split], max_rows: int, per_class: bool) -> list[Split]:
        """Keep at most `max_rows` test rows, from as few splits as possible: each costs a fit.

        With `per_class`, each class has an equal quota, so a minority class keeps all its rows.
        That suits the scores that weight the classes equally.
        """
        if sum(len(split.test) for split in splits) <= max_rows:
            return splits
        random = Random(self.seed)
        strata = self.labels if per_class else [0] * len(self.labels)
        tested_strata = {strata[index] for split in splits for index in split.test}
        quotas = dict.fromkeys(tested_strata, max(1, max_rows // len(tested_strata)))
        sampled_splits = []
        for split in reversed(splits):  # the last ordered fold has the largest training set
            test = []
            for index in random.sample(split.test, len(split.test)):
                if quotas[strata[index]]:
                    quotas[strata[index]] -= 1
                    test.append(index)
            if test:
                sampled_splits.append(Split(split.train, sorted(test)))
        return sampled_splits
