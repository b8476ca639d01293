"""`tune` against scikit-learn's grid search and random forest, and the quality of its estimates."""

import time
from functools import partial
from random import Random
from statistics import fmean, geometric_mean

import pandas
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.impute import SimpleImputer
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from pureknn import KNNClassifier, KNNRegressor, scores
from pureknn.datasets import NAMES, open_bundled
from pureknn.evaluate import cross_validate, make_folds, tune
from pureknn.evaluate.predictions import FoldPredictions
from pureknn.tables import read_csv

from .tools import SEED, data_file

GRID = {"n_neighbors": range(1, 31), "weights": ["uniform", "distance"], "p": [1, 2]}
FOLD_COUNT = 5
MAX_ROW_COUNT = 1000
SIMULATION_COUNT = 200

# Each table is a name and its label column.
CLASSIFICATION_TABLES = [
    *[(name, -1) for name in ("iris", "wine", "breast_cancer", "penguins")],
    *[(f"{name}.csv", -1) for name in ("sonar", "ionosphere", "glass", "wheat-seeds", "Vehicle")],
    *[(f"{name}.csv", -1) for name in ("german", "ecoli", "haberman", "winequality-red")],
    ("Credit.csv", "Student"),
    ("segmentation.data", 0),
    ("letter-recognition.data", 0),
    ("adult-test.csv", -1),
]
REGRESSION_TABLES = [
    ("abalone.csv", -1),
    ("Advertising.csv", "sales"),
    ("concrete.csv", "strength"),
    ("Credit.csv", "Balance"),
    ("Hitters.csv", "Salary"),
    ("insurance.csv", "charges"),
    ("penguins", "body_mass_g"),
    ("pollution-past.csv", "pm2.5"),
    ("winequality-red.csv", -1),
]


def load_table(name, label, regress, max_row_count=MAX_ROW_COUNT):
    """Return a seeded sample of a table's rows, and their labels."""
    source = open_bundled(name) if name in NAMES else data_file(name)
    table = read_csv(source, label, regress=regress, skip_unlabeled=True)
    row_count = len(table.rows)
    indices = sorted(Random(SEED).sample(range(row_count), min(row_count, max_row_count)))
    return [table.rows[i] for i in indices], [table.labels[i] for i in indices]


def predict_with_scikit_learn(estimator, rows, labels, queries):
    """Scale the rows once, outside any search, which is the fastest way to run it."""
    numeric_steps = make_pipeline(SimpleImputer(), StandardScaler())
    preprocessor = make_column_transformer(
        (numeric_steps, make_column_selector(dtype_include="number")),
        remainder=OneHotEncoder(handle_unknown="ignore", sparse_output=False),
    )
    frame = pandas.DataFrame(rows + queries)
    pipeline = make_pipeline(preprocessor, estimator).fit(frame[: len(rows)], labels)
    return pipeline.predict(frame[len(rows) :]).tolist()


def predict_with_grid_search(rows, labels, queries, regress):
    search = GridSearchCV(
        KNeighborsRegressor() if regress else KNeighborsClassifier(),
        GRID,
        cv=make_folds(labels, FOLD_COUNT, SEED, stratify=not regress),
        scoring="neg_mean_squared_error" if regress else None,
    )
    return predict_with_scikit_learn(search, rows, labels, queries)


def predict_with_forest(rows, labels, queries, regress):
    forest = (RandomForestRegressor if regress else RandomForestClassifier)(random_state=SEED)
    return predict_with_scikit_learn(forest, rows, labels, queries)


def predict_with_tune(rows, labels, queries, regress):
    model = (KNNRegressor if regress else KNNClassifier)(missing="fill")
    options = {"score": "accuracy", "estimate": False, "folds": FOLD_COUNT, "seed": SEED}
    return tune(model, rows, labels, **options).model.predict(queries)


def measure_method(predict, rows, labels, regress):
    """Return the held-out RMSE or error percentage, and the mean CPU seconds of one fold."""
    y_true, y_pred, durations = [], [], []
    for train, test in make_folds(labels, FOLD_COUNT, SEED, stratify=not regress):
        training_set = [rows[i] for i in train], [labels[i] for i in train]
        start = time.process_time()
        y_pred += predict(*training_set, [rows[i] for i in test], regress)
        durations.append(time.process_time() - start)
        y_true += [labels[i] for i in test]
    error = scores.rmse(y_true, y_pred) if regress else 100 * (1 - scores.accuracy(y_true, y_pred))
    return error, fmean(durations)


def compare_methods(tables, regress):
    all_ratios = []
    for name, label in tables:
        if name not in NAMES and not data_file(name):
            continue
        rows, labels = load_table(name, label, regress)
        measure = partial(measure_method, rows=rows, labels=labels, regress=regress)
        grid_error, grid_seconds = measure(predict_with_grid_search)
        forest_error, _ = measure(predict_with_forest)
        tune_error, tune_seconds = measure(predict_with_tune)
        errors = {"Grid": grid_error, "Forest": forest_error, "tune": tune_error}
        ratios = {
            "tune / grid": tune_error / grid_error,
            "tune / forest": tune_error / forest_error,
            "Time, tune / grid": tune_seconds / grid_seconds,
        }
        all_ratios.append(ratios)
        title = name.split(".")[0] + (f", {label}" if isinstance(label, str) else "")
        yield {"Data": title} | format_values(errors, ".4g") | format_values(ratios, ".2f")
    means = {key: geometric_mean(row[key] for row in all_ratios) for key in all_ratios[0]}
    yield {"Data": "geometric mean", "Grid": "", "Forest": "", "tune": ""} | format_values(
        means, ".2f"
    )


def format_values(values, format_spec):
    return {key: format(value, format_spec) for key, value in values.items()}


def benchmark_classification():
    """held-out errors in percent"""
    return compare_methods(CLASSIFICATION_TABLES, regress=False)


def benchmark_regression():
    """held-out RMSE"""
    return compare_methods(REGRESSION_TABLES, regress=True)


def benchmark_probabilities():
    """the tuned model's probabilities for a minority class, on a held-out half"""
    for name, label in [("Default.csv", "default"), ("mammography.csv", -1)]:
        if not data_file(name):
            continue
        table = read_csv(data_file(name), label)
        train, test = make_folds(table.labels, 2, SEED)[0]
        training_set = [table.rows[i] for i in train], [table.labels[i] for i in train]
        model = tune(KNNClassifier(), *training_set, estimate=False, seed=SEED).model
        y_true = [table.labels[i] for i in test]
        matrix = model.predict_proba([table.rows[i] for i in test])
        probabilities = [dict(zip(model.classes_, row, strict=True)) for row in matrix]
        [minority_class] = scores.find_positive_classes(y_true)
        summary = FoldPredictions(y_true, y_true, probabilities).summarize("brier")
        yield {
            "Data": name.split(".")[0],
            "Minority rows": str(y_true.count(minority_class)),
            "Sum of probabilities": f"{sum(row[minority_class] for row in probabilities):.0f}",
            "Brier score": f"{summary.score:.4f}",
            "Baseline": f"{summary.baseline:.4f}",
        }


def generate_subjects(random, subject_count, visit_count, separation, regress):
    """Return rows of two Gaussian features, and labels. A subject's visits are nearly equal."""
    rows, labels = [], []
    for _ in range(subject_count):
        is_positive = random.random() < 0.5
        means = [random.gauss(separation if is_positive else 0, 1), random.gauss(0, 1)]
        label = random.gauss(2 * means[0], 1) if regress else is_positive
        for _ in range(visit_count):
            rows.append([random.gauss(mean, 0.1) for mean in means])
            labels.append(label)
    return rows, labels


def benchmark_intervals():
    """how often the 95% interval covers the fitted model's score on 2,000 new rows"""
    scenarios = {  # subjects, visits, class separation, regress
        "random labels, 100 rows": (100, 1, 0, False),
        "overlapping classes, 100 rows": (100, 1, 1.5, False),
        "well-separated classes, 100 rows": (100, 1, 4, False),
        "30 groups of 4 rows": (30, 4, 1.5, False),
        "regression, 100 rows": (100, 1, 0, True),
    }
    random = Random(SEED)
    for title, (subject_count, visit_count, separation, regress) in scenarios.items():
        model = KNNRegressor() if regress else KNNClassifier()
        compute_score = scores.rmse if regress else scores.accuracy
        groups = [index // visit_count for index in range(subject_count * visit_count)]
        covered_count = 0
        for _ in range(SIMULATION_COUNT):
            training_set = generate_subjects(
                random, subject_count, visit_count, separation, regress
            )
            result = cross_validate(
                model, *training_set, groups=groups if visit_count > 1 else None
            )
            new_rows, new_labels = generate_subjects(random, 2000, 1, separation, regress)
            true_score = compute_score(new_labels, model.fit(*training_set).predict(new_rows))
            low, high = result.confidence_interval
            if low <= true_score <= high:
                covered_count += 1
        yield {"Simulation": title, "Coverage": f"{covered_count / SIMULATION_COUNT:.1%}"}


def benchmark_estimates():
    """the nested estimate on random labels, where the true accuracy is 50%"""
    estimates = []
    for seed in range(SEED, SEED + 20):
        random = Random(seed)
        rows = [[random.gauss(0, 1) for _ in range(30)] for _ in range(100)]
        estimates.append(tune(KNNClassifier(), rows, [0, 1] * 50).estimate)
    yield {"Data": "random labels, 100 x 30, mean of 20", "Estimate": f"{fmean(estimates):.1%}"}


SECTIONS = {
    "tune": benchmark_classification,
    "tune-regression": benchmark_regression,
    "tune-probabilities": benchmark_probabilities,
    "tune-intervals": benchmark_intervals,
    "tune-estimates": benchmark_estimates,
}
