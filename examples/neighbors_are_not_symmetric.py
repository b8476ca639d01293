"""Distance is symmetric, but the nearest-neighbor relation is not."""

from pureknn import Neighbors

names = ["A", "B", "X", "c", "d", "e", "f", "g", "h"]
points = [(0, 0), (-4, 0), (1, 0), (2, 0.9), (2.2, -1), (3.2, -0.7), (1.5, 2), (1.5, -2), (3, 1.2)]
search = Neighbors(normalize=None).fit(points)


def find_neighbor_names(name, k):
    """Return the names of the k other points that are nearest to the named one."""
    neighbors = search.graph(k)[names.index(name)]
    return [names[neighbor.index] for neighbor in neighbors]


print("B's nearest:", *find_neighbor_names("B", 1))
print("A's nearest:", *find_neighbor_names("A", 1))
print("B is among A's 7 nearest:", "B" in find_neighbor_names("A", 7))
