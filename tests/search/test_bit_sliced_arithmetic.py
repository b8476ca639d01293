"""Bit-sliced arithmetic equals ordinary arithmetic on each row."""

from random import Random

import pytest

from pureknn.search.bit_sliced.arithmetic import (
    add_numbers,
    compute_maximum,
    list_rows,
    select_at_most,
    select_smallest,
    to_planes,
)

ROWS = range(70)
EVEN_ROWS_MASK = sum(1 << row for row in ROWS[::2])


def decode_planes(planes, rows=ROWS):
    return [sum((plane >> row & 1) << bit for bit, plane in enumerate(planes)) for row in rows]


@pytest.mark.parametrize("row_count", [1, 7, 8, 9, 64, 70])
def test_to_planes_stores_bit_i_of_each_row_in_plane_i(row_count):
    numbers = Random(row_count).randbytes(row_count)
    planes = to_planes(numbers, bit_count=8)
    assert decode_planes(planes, range(row_count)) == list(numbers)
    assert max(planes).bit_length() <= row_count


@pytest.mark.parametrize("term_count", [1, 2, 3, 8, 21])
@pytest.mark.parametrize("values", [range(64), (0, 16), (0,), (63,)])
def test_sum_and_maximum_equal_the_builtins(term_count, values):
    random = Random(term_count)
    terms = [random.choices(values, k=len(ROWS)) for _ in range(term_count)]
    sliced_terms = [to_planes(bytes(term), bit_count=6) for term in terms]
    assert decode_planes(add_numbers(sliced_terms)) == list(map(sum, zip(*terms)))
    assert decode_planes(compute_maximum(sliced_terms)) == list(map(max, zip(*terms)))


def test_select_at_most_filters_the_masked_rows():
    numbers = Random(0).choices(range(64), k=len(ROWS))
    planes = to_planes(bytes(numbers), bit_count=6)
    for limit in [*range(66), 1000]:
        expected = [row for row in ROWS[::2] if numbers[row] <= limit]
        assert list_rows(select_at_most(planes, limit, EVEN_ROWS_MASK)) == expected


def test_select_smallest_returns_each_order_statistic_of_the_masked_rows():
    numbers = Random(0).choices(range(64), k=len(ROWS))
    planes = to_planes(bytes(numbers), bit_count=6)
    for count, number in enumerate(sorted(numbers[::2]), 1):
        expected = number, select_at_most(planes, number, EVEN_ROWS_MASK)
        assert select_smallest(planes, count, count - 1, EVEN_ROWS_MASK) == expected


def test_select_smallest_selects_all_rows_when_count_exceeds_them():
    _, mask = select_smallest(to_planes(bytes([3, 9, 0]), bit_count=6), 5, 10, rows=0b111)
    assert mask == 0b111


@pytest.mark.parametrize("min_count, max_count", [(1, 1), (3, 12), (40, 160), (700, 2800)])
def test_select_smallest_stops_at_a_threshold_within_the_counts(min_count, max_count):
    numbers = [round(abs(Random(row).gauss(150, 35))) % 256 for row in range(6000)]
    planes = to_planes(bytes(numbers), bit_count=8)
    threshold, mask = select_smallest(planes, min_count, max_count, rows=(1 << 6000) - 1)
    rows = list_rows(mask)
    assert rows == [row for row, number in enumerate(numbers) if number <= threshold]
    assert len(rows) >= min_count
    assert len(rows) <= max_count or threshold == sorted(numbers)[min_count - 1]
