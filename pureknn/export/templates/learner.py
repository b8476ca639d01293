# k-nearest neighbors in one file, from pureknn, for MicroPython or Python.
#
#     model = KNN(k=5, radius=None, max_rows=None)
#     model.add(row, label)      a row is a list of numbers and strings
#     model.predict(row)         None if no row is within the radius
#     model.save(path)           and later: model = KNN.load(path)
#
# Numbers are standardized, two different strings are 1 apart, the distance is
# Euclidean, and the k nearest rows vote, with any that tie with the last.
#
# A board's floats have about 7 digits. To spend those on what varies, each
# number is stored as its offset from an `origin`, which follows the rows.
# There are comments in place of docstrings, which would take a board's memory.

import os
import struct
from array import array
from math import ceil, log, sqrt
from typing import Any

# EPSILON is the relative rounding error of this runtime's floats.
EPSILON = 1.0
while 1 + EPSILON / 2 > 1:
    EPSILON /= 2
TYPECODE = "d" if EPSILON < 1e-9 else "f"
MAX_VALUE = 1e100 if EPSILON < 1e-9 else 1e18  # its square must not overflow
TIE_FACTOR = 1 + max(1e-9, 16 * EPSILON)  # distances within it are equal
BLOCK_ROWS = 12  # small arrays still fit in a fragmented heap
MAX_DRIFT = 64  # of the origin from the mean, in standard deviations
FILE_HEADER = b"pureknn learner 2\n"


class KNN:
    def __init__(self, k: int = 5, radius: Any = None, max_rows: Any = None) -> None:
        # `radius` is in standard deviations. `max_rows` bounds the memory.
        for count in (k, 1 if max_rows is None else max_rows):
            if not isinstance(count, int) or count < 1:
                raise ValueError("k and max_rows must be integers from 1")
        if isinstance(radius, str) or not (radius or 0) >= 0:
            raise ValueError("radius must be None or a number from 0")
        self.k = k
        self.radius = radius
        self.max_rows = max_rows
        self.forget()

    def __len__(self) -> Any:
        return self.state[2][0]

    def forget(self, label: Any = None) -> None:
        # Drop the rows of one class, or all rows.
        # A method builds a new state and then assigns it, so an error, even
        # MemoryError, changes nothing. The state has three parts:
        #   origin      for each feature, a typical number or its strings
        #   classes     {label: [array of up to BLOCK_ROWS rows]}, oldest first
        #   statistics  see `compute_statistics`
        state: Any = [], {}, (0, 0, [], [])
        if label is not None:
            origin, classes, _ = self.state
            classes = dict(classes)
            classes.pop(label, None)
            if classes:
                state = origin, classes, compute_statistics(classes, len(origin))
        self.state: Any = state

    def fit(self, rows: Any, labels: Any) -> Any:
        # Forget everything, and add these rows.
        if len(rows) != len(labels):
            raise ValueError("give one label for each row")
        model = KNN(self.k, self.radius, self.max_rows)
        for row, label in zip(rows, labels):
            model.add(row, label)
        self.state = model.state
        return self

    def add(self, row: Any, label: Any) -> None:
        # Learn a row. At `max_rows`, drop the largest class's oldest row.
        origin, classes, statistics = self.state
        is_text = isinstance(min(classes or [label]), str)
        if not isinstance(label, str if is_text else (int, float, bool)) or label != label:
            raise ValueError("labels must be all strings or all numbers")
        origin, point = encode_row(row, origin)
        width = len(point)
        classes = dict(classes)

        # Where this row is a better origin, shift a copy of the stored offsets to it.
        count, _, means, squares = statistics
        for i, mean in enumerate(means):
            value = row[i]
            offset = point[i]
            if should_move_origin(origin[i], value, offset, mean, sqrt(squares[i] / count)):
                for c in classes:
                    blocks = classes[c] = [block[:] for block in classes[c]]
                    for block in blocks:
                        for start in range(i, len(block), width):
                            block[start] -= offset
                origin[i] = value if isinstance(value, int) else float(value)
                point[i] = 0
                statistics = compute_statistics(classes, width)

        blocks = classes[label] = list(classes.get(label, ()))
        if blocks and len(blocks[-1]) < BLOCK_ROWS * width:
            blocks.append(blocks.pop() + point)
        else:
            blocks.append(point)
        statistics = update_statistics(statistics, point, 1)

        if count == self.max_rows:
            # Of equally large classes, spare the one that this row has joined.
            _, _, largest = max((sum(map(len, classes[c])), c != label, c) for c in classes)
            blocks = classes.pop(largest)
            block = blocks[0]  # it starts with the oldest row
            blocks = blocks[1:]
            if len(block) > width:
                blocks.insert(0, block[width:])
            if blocks:
                classes[largest] = blocks
            statistics = update_statistics(statistics, block[:width], -1)
        self.state = origin, classes, statistics or compute_statistics(classes, width)

    def neighbors(self, row: Any) -> list[Any]:
        # Return (distance, label) of each neighbor, nearest first.
        origin, classes, (count, _, _, squares) = self.state
        _, query = encode_row(row, origin)
        numbers = []  # (index, value, 1 / standard deviation)
        strings = []  # (index, value)
        tolerance = 0.0  # the rounding error of a distance
        for i, value in enumerate(query if origin else ()):
            if isinstance(origin[i], list):
                strings.append((i, value))
            elif squares[i] > 0:  # a constant feature is ignored
                factor = sqrt(count / squares[i])
                numbers.append((i, value, factor))
                tolerance += 2 * EPSILON * abs(value) * factor

        nearest = []
        k = self.k
        limit = MAX_VALUE if self.radius is None else self.radius
        limit = limit * TIE_FACTOR + tolerance
        max_total = limit * limit
        for label in rank_classes(classes, numbers):
            for block in classes[label]:
                for start in range(0, len(block), len(query)):
                    total = 0.0
                    for i, value, factor in numbers:
                        difference = (block[start + i] - value) * factor
                        total += difference * difference
                        if total > max_total:  # most rows stop here, early
                            break
                    else:
                        for i, value in strings:
                            if block[start + i] != value:
                                total += 1
                        if total <= max_total:
                            nearest.append((sqrt(total), label))
                            if len(nearest) >= k:  # keep the k nearest, and their ties
                                nearest.sort()
                                limit = min(limit, nearest[k - 1][0] * TIE_FACTOR + tolerance)
                                max_total = limit * limit
                                while nearest[-1][0] > limit:
                                    nearest.pop()

        # Give tied distances one value, so that they sort by label.
        ranking = []
        previous = -MAX_VALUE
        for distance, label in sorted(nearest):
            if distance > previous * TIE_FACTOR + tolerance:
                previous = distance
            ranking.append((previous, label))
        return sorted(ranking)

    def predict(self, row: Any) -> Any:
        # Return the majority label. A tie goes to the nearest neighbor's.
        labels = [label for _, label in self.neighbors(row)]
        return max(labels, key=labels.count) if labels else None

    def predict_proba(self, row: Any) -> dict[Any, float]:
        # Return {label: fraction of the vote}, for every class.
        labels = [label for _, label in self.neighbors(row)]
        return {c: labels.count(c) / (len(labels) or 1) for c in self.state[1]}

    def save(self, path: Any) -> None:
        # Write a new file and then rename it, so a power cut loses nothing.
        origin, classes, statistics = self.state
        parameters = self.k, self.radius, self.max_rows
        new_path = str(path) + ".new"
        with open(new_path, "wb") as file:
            file.write(FILE_HEADER)
            write_value(file, (parameters, origin, list(classes.items()), statistics))
            if hasattr(os, "fsync"):
                file.flush()
                os.fsync(file)
        getattr(os, "replace", os.rename)(new_path, path)

    @staticmethod
    def load(path: Any) -> Any:
        # Return a saved model. Raise OSError if there is none.
        new_path = str(path) + ".new"
        try:
            return read_model(path)
        except OSError as error:
            # A FAT drive deletes the old file first, and power may fail then.
            try:
                model = read_model(new_path)
            except (OSError, ValueError):
                raise error  # noqa: B904
        os.rename(new_path, path)
        return model


def rank_classes(classes: Any, numbers: Any) -> Any:
    # Sort the labels by one row's distance. Near rows, found early, cut the search short.
    ranking = []
    for label in classes:
        block = classes[label][-1]
        total = 0.0
        for i, value, factor in numbers:
            total += abs(block[i] - value) * factor
        ranking.append((total, label))
    return [label for _, label in sorted(ranking)]


def encode_row(row: Any, origin: Any) -> Any:
    # Return the origin with any new strings, and the row as an array.
    if isinstance(row, (str, dict)) or not 0 < len(row) == len(origin or row):
        raise ValueError("each row must be a list of the same length")
    references = []
    point = array(TYPECODE)
    for value, reference in zip(row, origin or row):
        is_text = isinstance(value, str)
        if not isinstance(value, (str, int)):
            value = MAX_VALUE if value is None else float(value)
        if not origin:
            reference = [] if is_text else value
        # The comparison also rejects NaN.
        if is_text != isinstance(reference, list) or not (is_text or abs(value) < MAX_VALUE):
            raise ValueError("invalid value at index %d of %r" % (len(point), row))  # noqa: UP031
        if is_text and value not in reference:
            reference = reference + [value]
        references.append(reference)
        point.append(reference.index(value) if is_text else compute_offset(value, reference))
    return references, point[:]  # a copy has no spare capacity


def compute_offset(value: Any, origin: Any) -> Any:
    # Return value - origin. Integers subtract exactly, however large.
    offset = value - origin
    if isinstance(offset, float) and offset:
        # 1013.1 - 1013.0 gives 0.09998. If a short decimal is within the
        # rounding error, use that, so that evenly spaced readings still tie.
        error = EPSILON * max(abs(value), abs(origin), 1 / MAX_VALUE)
        step = 10.0 ** ceil(log(8 * error, 10))
        decimal = (offset / step + 0.5) // 1 * step
        if abs(decimal - offset) <= error:
            return decimal
    return offset


def should_move_origin(origin: Any, value: Any, offset: Any, mean: Any, deviation: Any) -> Any:
    # Return True if `value` is a better origin for its feature. `mean` is of the offsets.
    if not offset or isinstance(value, str):
        return False
    if deviation or mean:  # have the rows, this one too, drifted away, as a clock does?
        return abs(mean) > MAX_DRIFT * (deviation + abs(offset - mean))
    # Every row so far holds the origin, which may be a sentinel: a value that
    # dwarfs the readings, such as -9999, or the 0 of a clock that was not set.
    return abs(origin) > MAX_DRIFT * abs(value) if origin else isinstance(value, int)


def update_statistics(statistics: Any, point: Any, sign: int) -> Any:
    # Add a row (sign 1) or remove one (-1), by Welford's method.
    #
    # Return None if rounding error calls for `compute_statistics`.
    count, removal_count, means, squares = statistics
    means = list(means or point)
    squares = list(squares or [0] * len(point))
    count += sign
    for i, value in enumerate(point):
        deviation = sign * (value - means[i])
        means[i] += deviation / count
        change = deviation * (value - means[i])
        squares[i] += change
        if squares[i] < -change:  # most of the sum has canceled
            return None
    if sign < 0:
        removal_count += 1
    if removal_count <= count:
        return count, removal_count, means, squares


def compute_statistics(classes: Any, width: int) -> Any:
    # Return the row count, the number of removals since this call, and each feature's
    # mean and sum of squared deviations.
    statistics: Any = 0, 0, [], []
    for label in sorted(classes):
        for block in classes[label]:
            for start in range(0, len(block), width):
                point = block[start : start + width]
                statistics = update_statistics(statistics, point, 1)
    return statistics


def write_value(file: Any, value: Any) -> None:
    # Write a type letter, a length, a newline and the value's bytes.
    data: Any = value  # an array is not copied, since memory may have run out
    item_size = 1
    if isinstance(value, array):
        tag, item_size = TYPECODE, struct.calcsize(TYPECODE)
    elif isinstance(value, float):
        tag, data = "r", struct.pack("<d", value)
    elif isinstance(value, str):
        tag, data = "s", value.encode()
    elif value is None or isinstance(value, (int, bool)):
        tag, data = "i", str(value).encode()
    else:
        file.write(("l%d\n" % len(value)).encode())  # noqa: UP031
        for item in value:
            write_value(file, item)
        return
    file.write(("%s%d\n" % (tag, len(data) * item_size)).encode())  # noqa: UP031
    file.write(data)


def read_value(file: Any) -> Any:
    # Read what `write_value` wrote. Raise ValueError if it is truncated.
    line = file.readline().decode()
    tag, length = line[:1], int(line[1:])
    if tag == "l":
        return [read_value(file) for _ in range(length)]
    data = file.read(length)
    if len(data) < length:
        raise ValueError("the file is truncated")
    if tag == "r":
        return struct.unpack("<d", data)[0]
    if tag in "fd":  # the file may come from a runtime with the other type code
        return array(TYPECODE, data if tag == TYPECODE else array(tag, data))
    text = data.decode()
    if tag == "s":
        return text
    constants = {"None": None, "True": True, "False": False}
    return constants[text] if text in constants else int(text)


def read_model(path: Any) -> Any:
    with open(path, "rb") as file:
        line = file.readline()
        if line == FILE_HEADER:
            parameters, origin, classes, statistics = read_value(file)
            model = KNN(*parameters)
            model.state = origin, dict(classes), statistics
            return model

        # Version 1 has a line of JSON for the parameters, and one for each row.
        import json

        k, radius, count = json.loads(line)
        model = KNN(k, radius)
        for line in file:
            model.add(*json.loads(line))
    if len(model) != count:
        raise ValueError("the file is truncated")
    return model
