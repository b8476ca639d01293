"""The predictions at every k, from cumulative sums.

One more neighbor adds one term to its class's vote, centroid and variance. So `accumulate` gives
a class's score at every k in one pass, where the rule itself would start again for each.

The sums round differently from the rules. So this module predicts only where the winner is
clear. Elsewhere it returns None, and the rule decides.
"""

from bisect import bisect_left
from collections.abc import Hashable, Sequence
from functools import cached_property, partial
from math import hypot
from operator import mul
from typing import Any

from ...ldknn import LDKNN
from ...local_linear import LocalLinear
from ...metrics import Point
from ...model.registry import is_built_in
from ...neighbors import Fitted, Plan
from ...search.heap import Candidates
from ...vote import Vote
from .centroids import Query
from .fold import SplitModel
from .local_centroids import LocalCentroids
from .per_class import Contender, find_contenders, predict_nearest_centroids
from .planes import LocalPlanes
from .ranking import ChainedTiesError, Ranking
from .votes import SUPPORTED_VOTES, CumulativeVotes, predict_means

MIN_K_COUNT = 3  # with fewer values of k, the sums save time only in place of a slow rule
# A reliable centroid distance is large beside the query's norm and the tolerance of a tie, and
# has a square that is far from underflow.
MIN_DISTANCE_TO_NORM = 1e-8
MIN_DISTANCE_TO_TOLERANCE = 1e6
MIN_CENTROID_DISTANCE = 1e-100


def supports_running_sums(plan: Plan, ks: Sequence[int | None], with_probabilities: bool) -> bool:
    """Return True if `RunningSums` supports the plan, and would save time."""
    if None in ks or plan.min_share or plan.search == "heap" or not is_built_in(plan.rule):
        return False
    if len(ks) < MIN_K_COUNT and (with_probabilities or isinstance(plan.rule, Vote)):
        return False
    rule_name = plan.rule.name.partition("(")[0]
    if rule_name == "ldknn":
        return plan.metric.power == 2
    if rule_name in ("local_center", "cap", "lpc"):
        return plan.metric.power is not None
    return rule_name in (*SUPPORTED_VOTES, "local_linear")


class RunningSums:
    """One query's candidates: either a single list, or one for each class.

    The plans of a grid share the properties, each of which is computed on demand.
    """

    def __init__(
        self, model: SplitModel, point: Point, candidate_lists: list[Candidates], tolerance: float
    ) -> None:
        self.model = model
        self.fitted = model.views[0]
        self.point = point
        self.candidate_lists = [candidates for candidates in candidate_lists if candidates]
        self.tolerance = tolerance
        self.rank = partial(Ranking, ties=self.fitted.plan.ties, tolerance=tolerance)
        self.votes: dict[int, CumulativeVotes] = {}  # by the id of a plan's class weights

    @cached_property
    def rankings(self) -> list[Ranking]:
        return list(map(self.rank, self.candidate_lists))

    @cached_property
    def labels(self) -> list[Any]:
        """The labels of the single list's rows, nearest first."""
        labels = self.fitted.labels
        return [labels[index] for index in self.rankings[0].indices]

    @cached_property
    def is_unanimous(self) -> bool:
        return self.labels.count(self.labels[0]) == len(self.labels)

    @cached_property
    def local_centroids(self) -> LocalCentroids:
        return LocalCentroids(self.build_query(), self.rankings[0], self.labels)

    @cached_property
    def local_planes(self) -> LocalPlanes:
        ranking = self.rankings[0]
        points = [self.fitted.points[index] for index in ranking.indices]
        return LocalPlanes(self.point, ranking.distances, points, self.labels)

    @cached_property
    def contenders(self) -> list[Contender]:
        query = self.build_query()
        return find_contenders(query, self.candidate_lists, self.fitted.labels, self.model.anchors)

    def build_query(self) -> Query:
        kernel = self.fitted.backend.kernel
        assert kernel
        norm = hypot(*map(mul, kernel.get_numbers(self.point), kernel.numeric_factors))
        min_distance = MIN_DISTANCE_TO_NORM * norm + MIN_DISTANCE_TO_TOLERANCE * self.tolerance
        return Query(
            point=self.point,
            training_points=self.fitted.points,
            kernel=kernel,
            pairwise_squares=self.model.pairwise_squares,
            rank=self.rank,
            min_distance=min_distance + MIN_CENTROID_DISTANCE,
        )

    def list_neighborhood_keys(self, ks: list[int]) -> Sequence[Hashable]:
        """Return a key for each k. Two keys are equal if ties give them the same neighbors."""
        try:
            return list(zip(*[ranking.count_neighbors(ks) for ranking in self.rankings])) or ks
        except ChainedTiesError:
            return ks

    def predict(self, fitted: Fitted, ks: list[int]) -> list[Any]:
        """Return the prediction of `fitted.plan` at each k, or None where the rule must decide."""
        if not self.candidate_lists:
            return [None] * len(ks)
        try:
            if fitted.plan.rule.per_class:
                return self.predict_per_class(fitted, ks)
            return self.predict_overall(fitted, ks)
        except ChainedTiesError:
            return [None] * len(ks)

    def predict_per_class(self, fitted: Fitted, ks: list[int]) -> list[Any]:
        # Beyond the size of the largest class, k makes no difference.
        largest_size = max([len(contender.candidates) for contender in self.contenders])
        distinct_ks = ks[: bisect_left(ks, largest_size) + 1]
        winners = predict_nearest_centroids(self.contenders, fitted.row_weights, distinct_ks)
        return winners + winners[-1:] * (len(ks) - len(distinct_ks))

    def predict_overall(self, fitted: Fitted, ks: list[int]) -> list[Any]:
        if self.is_unanimous:
            return self.labels[:1] * len(ks)
        plan, ranking = fitted.plan, self.rankings[0]
        counts = ranking.count_neighbors(ks)
        if isinstance(plan.rule, LocalLinear):
            return self.local_planes.predict(plan.rule.ridge, counts)
        if isinstance(plan.rule, LDKNN):
            return self.local_centroids.predict_ldknn(fitted.class_weights, counts)
        if not isinstance(plan.rule, Vote):
            return self.local_centroids.predict_local_center(counts)
        if plan.regress:
            return predict_means(plan.rule, ranking.distances, self.labels, counts)
        key = id(plan.class_weights)
        if key not in self.votes:
            self.votes[key] = CumulativeVotes(ranking, self.labels, fitted)
        return self.votes[key].predict(plan.rule, counts)
