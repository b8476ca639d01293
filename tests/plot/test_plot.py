import re
from datetime import date
from math import dist
from pathlib import Path
from random import Random
from statistics import linear_regression
from xml.etree import ElementTree

import pytest
from pytest import approx
from support import METRICS, generate_table

from pureknn import KNNClassifier, KNNError, KNNRegressor, plot
from pureknn.evaluate import sweep, tune
from pureknn.plot.axis import Axis, compute_ticks
from pureknn.plot.decision_regions import predict_grid
from pureknn.plot.scatter_plot import ScatterPlot


def find_elements(picture, tag):
    return list(ElementTree.fromstring(str(picture)).iter("{http://www.w3.org/2000/svg}" + tag))


def get_texts(picture):
    return {element.text for element in find_elements(picture, "text")}


def get_vertices(polygon):
    return [tuple(map(float, pair.split(","))) for pair in polygon.get("points").split()]


def find_dashed_polygons(picture, pattern):
    polygons = find_elements(picture, "polygon")
    return [get_vertices(each) for each in polygons if each.get("stroke-dasharray") == pattern]


def convert_to_data(picture, pixels):
    """Convert pixels to data coordinates, using only the plot's printed ticks."""
    ticks = [[], []]
    for label in find_elements(picture, "text"):
        if re.fullmatch(r"[-.\d]+", label.text or ""):
            if label.get("text-anchor") == "middle":
                ticks[0].append((float(label.get("x")), float(label.text)))
            elif label.get("text-anchor") == "end":  # its baseline is 4 pixels below the tick
                ticks[1].append((float(label.get("y")) - 4, float(label.text)))
    lines = [linear_regression(*zip(*axis_ticks)) for axis_ticks in ticks]
    return [
        [line.slope * position + line.intercept for position, line in zip(pixel, lines)]
        for pixel in pixels
    ]


@pytest.mark.parametrize("weights", [None, (1, 9)])
def test_euclidean_neighborhood_is_a_circle_through_the_last_neighbor(weights):
    model = KNNClassifier(2, feature_weights=weights).fit([(0, 0), (300, 1), (900, 9)], "aab")
    picture = plot.scatter(model, (100, 2))
    (outline,) = find_dashed_polygons(picture, "5 3")
    center = [sum(xs) / len(outline) for xs in zip(*outline)]
    neighbors = [c for c in find_elements(picture, "circle") if c.get("stroke-width") == "1.2"][:2]
    radius = max(dist(center, (float(c.get("cx")), float(c.get("cy")))) for c in neighbors)
    assert [dist(center, pixel) for pixel in outline] == approx([radius] * 120, abs=0.3)


def test_mahalanobis_neighborhood_follows_the_within_class_covariance():
    rows = [(0, 0), (2, 2), (4, 4), (3, 0), (5, 2), (7, 4)]
    model = KNNClassifier(1, metric="mahalanobis", normalize=None).fit(rows, "aaabbb")
    picture = plot.scatter(model, (6, 5.5))
    # By hand: S = 8/3 [[1, 0.9], [0.9, 1]], and the nearest row is 1.2952 away.
    for x, y in convert_to_data(picture, find_dashed_polygons(picture, "5 3")[0]):
        a, b = x - 6, y - 5.5
        assert (a * a - 1.8 * a * b + b * b) / (0.19 * 8 / 3) == approx(1.2952**2, rel=0.03)


@pytest.mark.parametrize("k", [None, 1])
def test_radius_is_outlined_and_regions_outside_it_are_blank(k):
    model = KNNClassifier(k, radius=2, normalize=None).fit([(0, 0), (10, 0), (10, 9)], "abb")
    picture = plot.regions(model, (5, 4))
    boundary = convert_to_data(picture, find_dashed_polygons(picture, "1.5 2.5")[0])
    assert [dist(point, (5, 4)) for point in boundary] == approx([2] * len(boundary), abs=0.02)
    assert {"Decision regions: model abstains", "model abstains", "radius 2"} <= get_texts(picture)
    rectangles = re.findall(
        r"M(\d+) (\d+)h", "".join(p.get("d") for p in find_elements(picture, "path"))
    )
    starts = convert_to_data(picture, [(int(x) + 2, int(y) + 2) for x, y in rectangles])
    assert 1.9 < max(min(dist(p, row) for row in [(0, 0), (10, 0), (10, 9)]) for p in starts) < 2.02
    assert "Local centroids: model abstains" in get_texts(plot.centers(model, (5, 4)))
    assert len(find_elements(plot.arrows(model), "polygon")) == 2 + 1 + 1  # the b's, and the legend


@pytest.mark.parametrize(
    "parameters, expected_text",
    [
        ({"min_share": 0.9}, "min_share 0.9"),
        ({"class_weights": "balanced"}, "classes balanced"),
        ({"feature_weights": "learn"}, "weights"),
        ({"feature_weights": (0, 1)}, "weights 0, 1"),
    ],
)
def test_subtitle_lists_the_hyperparameters(parameters, expected_text):
    model = KNNClassifier(**parameters).fit(*generate_table(Random(0), 30, 2))
    assert any(expected_text in line for line in get_texts(plot.scatter(model, (0, 0), zoom=True)))


def test_duplicate_rows_are_counted_and_their_markers_nested():
    rows = [(0.5, 0.5)] * 13 + [(0.9, 0.7)]
    picture = plot.scatter(KNNClassifier(1).fit(rows, "a" * 12 + "ba"), pins={"here": rows[-1]})
    assert {"13", "rows at one point", "here"} <= get_texts(picture)
    assert (
        len(find_elements(picture, "polygon")) == 2
    )  # b on the stack and in the legend, and no star


def test_missing_value_is_plotted_at_its_imputed_value():
    model = KNNClassifier(1, missing="fill", normalize="minmax")
    picture = plot.scatter(model.fit([(2, 1), (6, 3), (None, 9)], "aaa"))
    last = find_elements(picture, "circle")[2]
    assert convert_to_data(picture, [(float(last.get("cx")), float(last.get("cy")))]) == [
        approx([4, 9], abs=0.02)
    ]


@pytest.mark.parametrize("parameters", [{"k": 1}, {"rule": "ldknn"}, {"radius": 0.1}])
def test_strided_grid_matches_the_exact_grid_in_nearly_every_cell(parameters):
    model = KNNClassifier(**parameters).fit(*generate_table(Random(1), 40, 2))
    frame = ScatterPlot(Axis("x", -3, 4, 240), Axis("y", -3, 6, 180), "abc")
    exact, approximate = (sum(predict_grid(frame, model, 3, stride), []) for stride in (1, 5))
    assert sum(a != b for a, b in zip(exact, approximate)) <= 0.003 * len(exact)


def test_log_axis_spaces_equal_ratios_equally():
    curves = {"<test>": {100: 30, 1: 10, 10: 20}}
    picture = plot.lines(curves, "Errors", up="error", rings={"best": (1, 10)}, log=True)
    (curve,) = [line for line in find_elements(picture, "polyline") if line.get("stroke-width")]
    first, middle, last = get_vertices(curve)
    assert middle == approx([(a + b) / 2 for a, b in zip(first, last)], abs=0.1)
    assert {"<test>", "Errors", "error", "best", "2", "50", "100"} <= get_texts(picture)
    for invalid_curves in {}, {"a": {1: float("nan")}}, {"a": {0: 1}}:
        with pytest.raises(KNNError, match="curves|log="):
            plot.lines(invalid_curves, log=True)


def test_images_share_one_gray_scale():
    picture = plot.images([[0, 0, 0, 4], [1, 1, 1, 1]], ["<q>\nd = 0"])
    squares = [(p.get("fill"), p.get("d").count("M")) for p in find_elements(picture, "path")]
    assert squares == [("#ffffff", 3), ("#000000", 1), ("#bfbfbf", 4)]
    assert find_elements(picture, "path")[1].get("d").startswith("M52 52h36")  # right, and below
    assert {"<q>", "d = 0"} <= get_texts(picture)


@pytest.mark.parametrize("rows", [[], [1, 2], [[1, 2, 3]], [[1], [1, 2]], [["a"]], [[None]]])
def test_images_rejects_invalid_rows(rows):
    with pytest.raises(KNNError, match="^rows "):
        plot.images(rows)


def test_decision_boundary_of_two_rows_is_at_their_midpoint():
    picture = plot.regions(KNNClassifier(1, normalize=None).fit([(0, 0), (10, 0)], "ab"))
    left, right = (
        path.get("d").split("h")[1].split("v")[0] for path in find_elements(picture, "path")
    )
    assert int(left) == approx(int(right), abs=4)


@pytest.mark.parametrize("metric", [*METRICS, lambda a, b: abs(a[0] - b[0]) + abs(a[1] - b[1])])
def test_plots_have_axis_titles_and_a_legend_with_escaped_text(metric):
    rows, labels = generate_table(Random(0), 20, 2)
    rows = [dict(zip(["<x>", "y & \x00猫"], row)) for row in rows]
    model = KNNClassifier(2, metric=metric, normalize="zscore").fit(
        rows, [f"<{y}>" for y in labels]
    )
    query = dict.fromkeys(rows[0], 0.5)
    for picture in (
        plot.scatter(model, query, zoom=True),
        plot.centers(model, query),
        plot.arrows(model),
    ):
        assert {"<x>", "y & \\x00猫", "<a>", "<b>", "<c>"} <= get_texts(picture)
        assert find_elements(picture, "rect")[0].get("fill") == "#ffffff"
        assert picture._repr_svg_().isascii()


def test_40_classes_have_distinct_markers():
    picture = plot.scatter(KNNClassifier(1).fit([(n, n % 5) for n in range(40)], range(40)))
    styles = {("circle", c.get("fill")) for c in find_elements(picture, "circle")}
    for polygon in find_elements(picture, "polygon"):
        (x0, y0), (x1, y1), *rest = get_vertices(polygon)
        styles.add(((len(rest), round(x1 - x0), round(y1 - y0)), polygon.get("fill")))
    assert len(styles) >= 40


@pytest.mark.parametrize(
    "rows",
    [[(1, 1), (1, 1)], [(1.7e9, 0), (1.7e9 + 1, 0)], [(1e90, 1e90), (0, 0)], [(1e-90, 0), (0, 0)]],
)
def test_degenerate_and_extreme_ranges_produce_no_nan(rows):
    model = KNNClassifier(1, normalize=None).fit(rows, "ab")
    assert "nan" not in str(plot.scatter(model, rows[0], zoom=True)) + str(plot.scatter(model))


def test_accuracy_has_a_curve_for_each_rule(iris):
    picture = plot.accuracy(
        sweep(KNNClassifier(), iris.rows, iris.labels, range(1, 8), ["dudani", "cap"])
    )
    curves = [line for line in find_elements(picture, "polyline") if line.get("stroke-width")]
    assert [len(get_vertices(curve)) for curve in curves] == [7, 7]
    assert {"dudani", "cap", "accuracy, %", "k (per class for cap)"} <= get_texts(picture)


def test_accuracy_plot_uses_the_score_of_the_sweep(cli):
    lines = [f"{n},{n % 7},{'rare' if n % 10 == 0 else 'usual'}" for n in range(60)]
    Path("imbalanced.csv").write_text("\n".join(["a,b,kind", *lines]))
    command = "plot", "imbalanced.csv", "--kind", "accuracy", "--rule", "majority"
    texts = get_texts(cli(*command)[0])
    assert {"Balanced accuracy against k", "balanced accuracy, %", "majority, weighted"} <= texts
    assert any(line.endswith("baseline 50.0%") for line in texts)
    assert {"AUC against k", "AUC"} <= get_texts(cli(*command, "--score", "auc")[0])


def test_plot_command_ignores_options_for_unplotted_columns(cli):
    assert "Gentoo" in get_texts(cli("plot", "penguins", "--ordered", "sex=female,male")[0])


def test_scatter_plots_reject_four_features_and_regressors(iris):
    with pytest.raises(KNNError, match="two numeric features"):
        plot.scatter(KNNClassifier().fit(iris.rows, iris.labels))
    with pytest.raises(KNNError, match="regressor"):
        plot.regions(KNNRegressor(1).fit([(1, 2)], [3]))


@pytest.mark.parametrize(
    "options",
    ["", "--kind regions", "--kind accuracy", "--kind arrows -k 1", "--kind centers -q 45,17"],
)
def test_plot_command_writes_each_kind(cli, options):
    assert get_texts(cli("plot", "penguins", *options.split())[0]) & {"Gentoo", "dudani"}


def test_accuracy_rejects_a_tuning_result(iris):
    result = tune(KNNClassifier(), iris.rows[::8], iris.labels[::8])
    with pytest.raises(KNNError, match=f"result .* got {type(result).__name__}"):
        plot.accuracy(result)


def test_arrows_rejects_a_k_that_gives_too_many(iris):
    model = KNNClassifier(30).fit([row[:2] for row in iris.rows], iris.labels)
    with pytest.raises(KNNError, match="k=30"):
        plot.arrows(model)


def test_date_feature_has_date_ticks():
    rows = [(date(2024, 1, 1), 0), (date(2024, 12, 31), 1)]
    assert "2024-07" in get_texts(plot.scatter(KNNClassifier(1).fit(rows, "ab")))


@pytest.mark.parametrize(
    "low, high, kind, expected",
    [
        (0, 6e7, "linear", ["0", "20M", "40M", "60M"]),
        (450464015590, 450464015593, "linear", ["450464015590", "450464015592"]),
        (0, 0.00005, "linear", ["0", "0.00002", "0.00004"]),
        (0.5, 2.5, "integer", ["1", "2"]),
        (0.7, 1.1, "percent", ["70%", "80%", "90%", "100%"]),
        (0, 1, "date", ["01-01 00:00", "01-01 12:00", "01-02 00:00"]),
        (0, 20, "date", ["1970-01-01", "1970-01-15"]),
        (0, 3653, "date", ["1970", "1975", "1980"]),
        (0, 6e7, "date", ["0", "20M", "40M", "60M"]),  # past the year 9999
    ],
)
def test_tick_labels_are_round_and_complete(low, high, kind, expected):
    assert [label for _, label in compute_ticks(Axis("x", low, high, 200, kind))] == expected


def test_haversine_plot_may_extend_past_the_poles():
    cities = [(78.2, 15.6), (51.5, -0.1), (-33.9, 151.2), (-77.8, 166.7)]
    picture = plot.regions(KNNClassifier(1, metric="haversine").fit(cities, "nnss"), (60, 0))
    (outline,) = find_dashed_polygons(picture, "5 3")
    latitudes = [latitude for latitude, _ in convert_to_data(picture, outline)]
    assert [min(latitudes), max(latitudes)] == approx([51.5, 68.5], abs=1)
