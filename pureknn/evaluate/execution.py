"""Runs an evaluation: predicts each split's test rows, in this process or on an executor.

The result is that of a separate fit for each split, plan and k. incremental/ shares the work.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple

from ..neighbors import Plan
from ..records import Dataset
from ..rule import Neighborhood
from ..verdict import Prediction
from .folds import Split
from .incremental.fold import FoldModel, SplitModel
from .incremental.grid import Grid, GridPredictor, find_largest_k, find_representatives
from .incremental.leave_one_out import LeaveOneOutModel, can_skip_refit

if TYPE_CHECKING:
    from concurrent.futures import Executor

type Progress = Callable[[int, int], None] | None  # called with the completed and total task counts


class EvaluationJob(NamedTuple):
    """Everything that a worker process needs. All of it can be pickled."""

    predict_from_neighborhood: Callable[[Plan, Neighborhood], Prediction]
    dataset: Dataset
    grid: Grid

    @property
    def plan(self) -> Plan:
        """A plan whose steps 1 to 3 serve the whole grid."""
        last_plan, _ = self.grid[-1]
        return replace(last_plan, k=find_largest_k([ks[-1] for _, ks in self.grid]))


def iterate_models(
    job: EvaluationJob, split: Split, indices: list[int]
) -> Iterator[tuple[SplitModel, list[int]]]:
    """Yield models for the test rows at `indices`, each with those that it is not fitted to."""
    dataset, search_plan = job.dataset, job.plan
    plans = [plan for plan, _ in job.grid]
    if split.train is not None:
        yield FoldModel(search_plan, plans, dataset.take(split.train), len(indices)), indices
    elif can_skip_refit(search_plan, dataset):
        model = LeaveOneOutModel(search_plan, plans, dataset, len(indices))
        for index in indices:
            yield model.leave_out(index), [index]
    else:
        for index in indices:
            train = [other for other in range(len(dataset)) if other != index]
            yield FoldModel(search_plan, plans, dataset.take(train), query_count=1), [index]


def predict_test_rows(
    job: EvaluationJob, split: Split, with_probabilities: bool = False
) -> list[Sequence[Any]]:
    """For each plan and k of the grid, return the test rows' predicted labels.

    With `with_probabilities`, each entry is a (label, probabilities) pair.
    """
    predictor = GridPredictor(job.predict_from_neighborhood, job.grid, with_probabilities)
    representatives = find_representatives(job.grid, job.dataset, split)
    results = {}
    for model, indices in iterate_models(job, split, list(dict.fromkeys(representatives))):
        results.update(predictor.predict_rows(model, job.dataset, indices))
    return list(zip(*[results[index] for index in representatives]))


def run_splits[T](
    task: Callable[[EvaluationJob, Split], T],
    job: EvaluationJob,
    splits: Sequence[Split],
    executor: Executor | None,
    progress: Progress,
) -> list[T]:
    """Return `task(job, split)` for each split, in order. An executor runs them in parallel."""
    futures = [executor.submit(task, job, split) for split in splits] if executor else []
    results: list[T] = []
    try:
        for position, split in enumerate(splits):
            if progress:
                progress(position, len(splits))
            results.append(futures[position].result() if futures else task(job, split))
    finally:
        for future in futures[len(results) :]:
            future.cancel()
    if progress:
        progress(len(splits), len(splits))
    return results
