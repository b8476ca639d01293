"""Small training sets for the tests."""

from random import Random

from pureknn.neighbors import Plan, fit


def fit_number_line(values, labels, **parameters):
    """Fit a training set of one unscaled feature, so that a distance is just a subtraction."""
    return fit(Plan(normalize=None, **parameters), [[value] for value in values], labels)


def generate_points(seed, count, feature_count=2):
    """Return random points. The same seed gives the same points, so a failure can be repeated."""
    random = Random(seed)
    return [tuple(random.uniform(-9, 9) for _ in range(feature_count)) for _ in range(count)]
