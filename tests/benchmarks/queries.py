"""The time of queries, at k = 5."""

import heapq
import math
from collections import Counter
from functools import partial
from itertools import repeat
from operator import sub
from random import Random

from pureknn import KNNClassifier

from .tools import (
    SEED,
    blobs,
    generated,
    list_modules,
    list_packages,
    make_baseline_column,
    real_files,
    time_interleaved,
)

K = 5
SMALL_SHAPES = [(30, 3), (150, 4), (400, 2), (500, 300), (1000, 8), (2000, 64), (3000, 5)]
LARGE_SHAPES = [(10_000, 16), (30_000, 7), (50_000, 40), (100_000, 3), (100_000, 16)]
AUTO_SHAPES = [(200, 4), (1000, 8), (3000, 2), (10_000, 5), (20_000, 5), (10_000, 16), (40_000, 8)]
FILES = ["sonar.csv", "ionosphere.csv", "optdigits.tra", "letter-recognition.data"]
RULES = ["majority", "inverse_square", "dudani", "local_center", "cap", "lpc", "ldknn"]
BATCH_SIZE = 1000
STREAM_STEPS = 3000

# The fastest one-line form of each metric. Cosine is on unit vectors that were made beforehand.
IDIOM_DISTANCES = {
    "manhattan": lambda a, b: sum(map(abs, map(sub, a, b))),
    "minkowski(3)": lambda a, b: sum([abs(difference) ** 3 for difference in map(sub, a, b)]),
    "chebyshev": lambda a, b: max(map(abs, map(sub, a, b))),
    "cosine": math.dist,
}


def time_queries(*cases, budget=0.6, min_rounds=3):
    """Return the time per query of each (function, queries). The first round fills the caches."""
    actions = [lambda case=case: list(map(*case)) for case in cases]
    times = time_interleaved(*actions, budget=budget, min_rounds=min_rounds)
    return [time / len(queries) for time, (_, queries) in zip(times, cases)]


def predict_by_idiom(points, labels, distance, query):
    """The fastest plain kNN in the standard library."""
    distances = list(map(distance, points, repeat(query)))
    nearest = heapq.nsmallest(K, range(len(points)), key=distances.__getitem__)
    return Counter(labels[index] for index in nearest).most_common(1)[0][0]


def make_idiom_case(model, queries, distance=math.dist):
    """Return a case for `time_queries`, with the points and queries scaled beforehand."""
    fitted = model.fitted
    queries = queries[: 3 + 30_000 // len(fitted.points)]  # the idiom is slow on many rows
    predict = partial(predict_by_idiom, fitted.points, fitted.labels, distance)
    return predict, list(map(fitted.scale, queries))


def fit_cases(rows, labels, queries, **parameters):
    """Return this checkout's model, and a case for `time_queries` from each checkout."""
    models = [each.KNNClassifier(**parameters).fit(rows, labels) for each in list_packages()]
    return models[0], [(model.predict_one, queries) for model in models]


def benchmark_one_query():
    """`predict_one` with the defaults"""
    import numpy
    from sklearn.neighbors import KNeighborsClassifier

    for data_sets in generated(*SMALL_SHAPES, *LARGE_SHAPES), real_files(*FILES):
        for title, (rows, labels, queries) in data_sets:
            model, cases = fit_cases(rows, labels, queries)
            peer = KNeighborsClassifier().fit(numpy.array(model.fitted.points), labels)
            points = list(map(model.fitted.scale, queries))
            batch = numpy.array(points * (BATCH_SIZE // len(points)))
            *times, idiom_time, peer_time, batch_time = time_queries(
                *cases,
                make_idiom_case(model, queries),
                (peer.predict, batch[:20, None]),
                (peer.predict, [batch]),
                budget=1,
            )
            yield {
                "Data": title,
                "µs": times[0] * 1e6,
                "Speedup over the idiom": idiom_time / times[0],
                "Over scikit-learn, one row": peer_time / times[0],
                "Over scikit-learn, batch": batch_time / len(batch) / times[0],
            } | make_baseline_column(times)


def compare_variants(title, data_set, variants):
    """Yield a row of speedups over the idiom, and one over any baseline.

    `variants` maps each column's title to the model's parameters and the idiom's distance.
    """
    idiom_row, baseline_rows = {"Data": title}, {}
    _, _, queries = data_set
    for column, (parameters, distance) in variants.items():
        model, cases = fit_cases(*data_set, **parameters)
        idiom_case = make_idiom_case(model, queries, distance)
        *times, idiom_time = time_queries(*cases, idiom_case, budget=0.4)
        idiom_row[column] = idiom_time / times[0]
        for name, speedup in make_baseline_column(times).items():
            baseline_rows.setdefault(name, {"Data": name})[column] = speedup
    yield idiom_row
    yield from baseline_rows.values()


def benchmark_rules():
    """speedup over the idiom's majority vote"""
    variants = {rule: ({"rule": rule}, math.dist) for rule in RULES}
    for title, data_set in generated((1000, 8), (10_000, 16)):
        yield from compare_variants(title, data_set, variants)


def benchmark_metrics():
    """speedup over the idiom, with a one-line form of the metric"""
    variants = {name: ({"metric": name}, distance) for name, distance in IDIOM_DISTANCES.items()}
    variants["weighted"] = {"feature_weights": {0: 3}}, math.dist
    for title, data_set in generated((1000, 8), (10_000, 16), (10_000, 3), (500, 100)):
        yield from compare_variants(title, data_set, variants)


def add_dense_cluster(rows):
    return [[x / 100 for x in row] if index % 3 == 0 else row for index, row in enumerate(rows)]


def make_lognormal(rows):
    return [list(map(math.exp, row)) for row in rows]


def discretize_last_four(rows):
    return [[*row[:-4], *[f"level {round(x)}" for x in row[-4:]]] for row in rows]


def replace_last_with_names(rows):
    random = Random(SEED)
    return [[*row[:-1], f"name{random.randrange(len(rows) // 2)}"] for row in rows]


def generate_irregular_data():
    for description, row_count, feature_count, transform in [
        ("a third of the rows in a dense cluster", 20_000, 12, add_dense_cluster),
        ("lognormal", 20_000, 12, make_lognormal),
        ("one feature with 10,000 categories", 20_000, 12, replace_last_with_names),
        ("one feature with 10,000 categories", 20_000, 4, replace_last_with_names),
        ("four categorical features", 5000, 10, discretize_last_four),
    ]:
        rows, labels, queries = blobs(row_count, feature_count)
        rows = transform(rows + queries)
        title = f"{row_count:,} x {feature_count}, {description}"
        yield title, (rows[:row_count], labels, rows[row_count:])


def benchmark_distributions():
    """clustered, skewed and categorical data; the idiom gets Gaussian data of the same shape"""
    for data_sets in generate_irregular_data(), real_files("adult-test.csv", "german.csv"):
        for title, (rows, labels, queries) in data_sets:
            _, cases = fit_cases(rows, labels, queries, missing="fill")
            gaussian_rows, gaussian_labels, gaussian_queries = blobs(len(rows), len(rows[0]))
            gaussian_model = KNNClassifier().fit(gaussian_rows, gaussian_labels, queries=1)
            idiom_case = make_idiom_case(gaussian_model, gaussian_queries)
            *times, idiom_time = time_queries(*cases, idiom_case)
            yield {
                "Data": title,
                "µs": times[0] * 1e6,
                "Speedup over the idiom": idiom_time / times[0],
            } | make_baseline_column(times)


def benchmark_auto():
    """the query time of `search="auto"`, over that of the fastest search"""
    for title, (rows, labels, queries) in generated(*AUTO_SHAPES):
        variants = {
            "Gaussian": (rows, queries),
            "20 distinct rows": (rows[:20] * (len(rows) // 20), queries[:10]),
            "One outlier": ([[x * 1e9 for x in rows[0]], *rows[1:]], queries),
            "Distant queries": (rows, [[x * 100 for x in query] for query in queries[:10]]),
        }
        result = {"Data": title}
        for column, (variant_rows, variant_queries) in variants.items():
            cases = []
            for search in ("auto", "kdtree", "packed"):
                model = KNNClassifier(search=search).fit(variant_rows, labels)
                cases.append((model.predict_one, variant_queries))
            times = time_queries(*cases, budget=0.2, min_rounds=6)
            result[column] = times[0] / min(times)
        yield result


def predict_and_add(package, rows, labels):
    model = package.KNNClassifier().fit(rows[:K], labels[:K])
    for row, label in zip(rows[K:], labels[K:]):
        model.predict_one(row)
        model.add([row], [label])


def refit_and_predict(rows, labels):
    """Do what `predict_and_add` does with scikit-learn, which has no incremental fit."""
    import numpy
    from sklearn.neighbors import KNeighborsClassifier
    from sklearn.preprocessing import StandardScaler

    rows, labels = numpy.array(rows), numpy.array(labels)
    for count in range(K, len(rows)):
        scaler = StandardScaler()
        model = KNeighborsClassifier(algorithm="brute")
        model.fit(scaler.fit_transform(rows[:count]), labels[:count])
        model.predict(scaler.transform(rows[count : count + 1]))


def benchmark_stream():
    """`predict_one` and `add` alternately, with the default scaling"""
    import sklearn.neighbors  # noqa: F401  # so that the import is not timed

    rows, labels, _ = blobs(K + STREAM_STEPS, 4)
    actions = [partial(predict_and_add, package, rows, labels) for package in list_packages()]
    peer_action = partial(refit_and_predict, rows, labels)
    *times, peer_time = time_interleaved(*actions, peer_action, min_rounds=1)
    yield {
        "Data": f"{STREAM_STEPS:,} steps, 4 features",
        "Seconds": times[0],
        "Speedup over scikit-learn": peer_time / times[0],
    } | make_baseline_column(times)


def build_graph(package, rows, **parameters):
    package.Neighbors(**parameters).fit(rows).graph(K)


def condense_rows(package, reduce_module, rows, labels):
    reduce_module.condense(package.KNNClassifier(), rows, labels)


def benchmark_all_rows():
    """jobs that query every training row, including the fit"""
    rows, labels, _ = blobs(100_000, 8)
    random = Random(SEED)
    categorical_rows = [[f"v{random.randrange(2500)}" for _ in range(2)] for _ in range(10_000)]
    packages, reduce_modules = list_packages(), list_modules("reduce")
    jobs = {
        "`graph`, 100,000 x 8": [partial(build_graph, package, rows) for package in packages],
        "`condense`, 100,000 x 8": [
            partial(condense_rows, *pair, rows, labels) for pair in zip(packages, reduce_modules)
        ],
        '`graph`, `ties="first"`, 10,000 x 2 with 2,500 categories each': [
            partial(build_graph, package, categorical_rows, ties="first") for package in packages
        ],
    }
    for title, actions in jobs.items():
        times = time_interleaved(*actions, min_rounds=1)
        yield {"Job": title, "Seconds": times[0]} | make_baseline_column(times)


SECTIONS = {
    "one_query": benchmark_one_query,
    "rules": benchmark_rules,
    "metrics": benchmark_metrics,
    "distributions": benchmark_distributions,
    "auto": benchmark_auto,
    "stream": benchmark_stream,
    "all_rows": benchmark_all_rows,
}
