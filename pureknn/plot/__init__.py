"""Plots, as SVG. Each is a `Picture`, which displays in a notebook and has `save(path)`.

scatter    the training set, a query, its neighbors and the boundary of the neighborhood
regions    the decision regions
arrows     the k-nearest-neighbor graph
centers    each class's local centroid and standard deviation around a query
accuracy   the score against k, for each rule of a sweep
lines      any named curves
images     rows as small grayscale images

The first four take a classifier that was fitted on two numeric features.
"""

from .curves import accuracy, lines
from .feature_space import arrows, centers, regions, scatter
from .grayscale import images
from .svg import Picture

__all__ = ["Picture", "accuracy", "arrows", "centers", "images", "lines", "regions", "scatter"]
