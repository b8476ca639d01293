"""Step 1: feature scaling and imputation."""

from math import inf
from random import Random
from statistics import fmean, pstdev

import pytest
from pytest import approx

from pureknn.normalize import Scale, find_mode, fit_scale, minmax, rescale, scale_row, zscore

# Worked values


def test_minmax_returns_minimum_and_range():
    assert minmax([30.0, 10.0, 50.0]) == (10, 40)


def test_zscore_returns_mean_and_standard_deviation():
    # The mean is 40 / 8. The squares are 9 + 1 + 1 + 1 + 0 + 0 + 4 + 16 = 32, and 32 / 8 = 2^2.
    assert zscore([2.0, 4.0, 4.0, 4.0, 5.0, 5.0, 7.0, 9.0]) == (5, 2)


def test_rescale_subtracts_before_dividing():
    assert rescale(20.0, offset=10.0, divisor=40.0) == 0.25  # (20 - 10) / 40


def test_scale_row_scales_numbers_and_keeps_categories():
    scales = [fit_scale([10.0, 50.0], "minmax"), fit_scale(["red", "blue"], "minmax")]
    assert scale_row([20.0, "red"], scales) == (0.25, "red")


def test_missing_number_is_imputed_with_scaled_mean():
    scale = fit_scale([0.0, None, 2.0, 10.0], "minmax")
    assert scale == Scale(offset=0, divisor=10, fill=0.4)  # the mean is 12 / 3: None is not counted
    assert scale_row([None], [scale]) == (0.4,)


def test_missing_category_is_imputed_with_mode():
    assert fit_scale(["blue", "red", None, "red"], "zscore").fill == "red"


# Ties


def test_mode_tie_goes_to_first_in_sorted_order():
    # With one order alone, code that takes the first or the last that it sees would pass.
    assert find_mode(["red", "blue"]) == "blue"
    assert find_mode(["blue", "red"]) == "blue"


# Edge cases


def test_query_outside_training_range_is_not_clipped():
    assert rescale(90.0, *minmax([10.0, 50.0])) == 2  # (90 - 10) / 40


@pytest.mark.parametrize("method", ["minmax", "zscore"])
def test_constant_feature_scales_to_zero(method):
    scale = fit_scale([0.1, 0.1, 0.1], method)
    assert scale_row([500.0], [scale]) == (0,)


def test_imputation_keeps_constant_feature_constant():
    assert fit_scale([0.1, 0.1, 0.1, None], None).fill == 0.1  # their mean rounds to more than 0.1


def test_variance_that_underflows_does_not_divide_by_zero():
    scale = fit_scale([1e-200, 3e-200], "zscore")  # (1e-200)^2 rounds to 0
    assert (scale.divisor, scale.fill) == (inf, 0)


# Properties


def generate_column(seed):
    random = Random(seed)
    return [random.uniform(-1000, 5000) for _ in range(20)]


def scale_column(values, method):
    offset, divisor = method(values)
    return [rescale(value, offset, divisor) for value in values]


@pytest.mark.parametrize("seed", range(5))
def test_minmax_output_spans_zero_to_one(seed):
    values = scale_column(generate_column(seed), minmax)
    assert (min(values), max(values)) == (0, 1)


@pytest.mark.parametrize("seed", range(5))
def test_zscore_output_has_mean_zero_and_standard_deviation_one(seed):
    values = scale_column(generate_column(seed), zscore)
    assert (fmean(values), pstdev(values)) == approx((0, 1))  # the standard library is the oracle


@pytest.mark.parametrize("method", [minmax, zscore])
def test_scaling_is_independent_of_units(method):
    celsius = generate_column(seed=0)
    fahrenheit = [1.8 * degrees + 32 for degrees in celsius]
    assert scale_column(fahrenheit, method) == approx(scale_column(celsius, method))
