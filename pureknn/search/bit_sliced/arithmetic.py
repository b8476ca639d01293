"""Bit-sliced arithmetic: it operates on one number for each row at once.

A *bit plane* is a big integer whose bit i belongs to row i. The rows' numbers are a list of
planes, least significant first. The numbers 1, 2 and 3 are

>>> numbers = to_planes(bytes([1, 2, 3]), bit_count=2)
>>> [bin(plane) for plane in numbers]
['0b101', '0b110']

One `|` or `^` then processes over a hundred rows a nanosecond, so addition follows a hardware
adder. Doubled, the numbers are 2, 4 and 6, of which the first two are at most 5:

>>> list_rows(select_at_most(add_numbers([numbers, numbers]), 5, rows=0b111))
[0, 1]

A set of rows is a bit mask, like a plane. The inner loops avoid `&`, which is up to four times
slower than `|` and `^` in CPython.
"""

from collections.abc import Sequence
from itertools import zip_longest

type Planes = Sequence[int]

SET_BITS = [[bit for bit in range(8) if byte >> bit & 1] for byte in range(256)]
FLAG_NONZERO = b"\0" + b"\1" * 255  # a table for `bytes.translate`
QUICK_COUNT_MASK = (1 << 4096) - 1
TRANSPOSE_STAGES = [(4, b"\x0f"), (2, b"\x33"), (1, b"\x55")]  # (shift, mask) for 8 x 8 bits


def to_planes(numbers: bytes | bytearray, bit_count: int) -> Planes:
    """Return the `bit_count` low planes of numbers that are given as one byte for each row."""
    # Eight consecutive rows are an 8 x 8 bit matrix, with one byte in each of these words.
    # Transposing all the matrices turns the words into planes.
    words = [int.from_bytes(numbers[offset::8], "little") for offset in range(8)]
    for shift, mask_byte in TRANSPOSE_STAGES:
        mask = int.from_bytes(mask_byte * (len(numbers) // 8 + 1), "little")
        for low in range(8):
            if not low & shift:
                high = low + shift
                difference = ((words[low] >> shift) ^ words[high]) & mask
                words[low] ^= difference << shift
                words[high] ^= difference
    return words[:bit_count]


def add_numbers(terms: Sequence[Planes]) -> Planes:
    """Return each row's sum of the terms, computed by a carry-save adder."""
    total = []
    carries: list[int] = []
    for planes in zip_longest(*terms):
        plane, carries = add_planes([*filter(None, planes), *carries])
        total.append(plane)
    while carries:
        plane, carries = add_planes(carries)
        total.append(plane)
    return total


def add_planes(planes: list[int]) -> tuple[int, list[int]]:
    """Add planes of equal significance. Return the sum's plane, and the carries to the next."""
    remaining = iter(planes)
    total = next(remaining, 0)
    carries = []
    if planes and len(planes) % 2 == 0:  # a half adder
        a = next(remaining)
        either = total | a
        total ^= a
        carries.append(either ^ total)
    for a, b in zip(remaining, remaining):  # a full adder
        # The carry equals the sum bit where all three inputs agree, and is its inverse elsewhere.
        partial_sum = total ^ a
        total = partial_sum ^ b
        carries.append((partial_sum | (a ^ b)) ^ total)
    return total, carries


def select_greater(a: Planes, b: Planes) -> int:
    """Return the mask of the rows whose number in `a` is greater than that in `b`."""
    is_greater = 0
    for a_bit, b_bit in zip_longest(a, b, fillvalue=0):
        # The most significant difference decides: a_bit if a_bit != b_bit else is_greater.
        is_greater = b_bit ^ ((a_bit ^ b_bit) | (is_greater ^ a_bit))
    return is_greater


def compute_maximum(terms: Sequence[Planes]) -> Planes:
    """Return each row's largest term. All terms must have the same number of planes."""
    maximum = terms[0]
    for term in terms[1:]:
        is_greater = select_greater(term, maximum)
        # Each bit becomes new if is_greater else old.
        maximum = [new ^ is_greater ^ ((old ^ new) | is_greater) for old, new in zip(maximum, term)]
    return maximum


def select_at_most(numbers: Planes, limit: int, rows: int) -> int:
    """Return the mask of those `rows` whose number is at most `limit`."""
    if limit >> len(numbers):
        return rows
    exceeds = 0
    for position, plane in enumerate(numbers):
        if limit >> position & 1:
            exceeds &= plane
        else:
            exceeds |= plane
    return (rows | exceeds) ^ exceeds


def select_smallest(numbers: Planes, min_count: int, max_count: int, rows: int) -> tuple[int, int]:
    """Return a threshold, and the mask of those `rows` whose number is at most that.

    The mask has at least `min_count` rows, or all of them. It has more than `max_count` only if
    no lower threshold leaves `min_count`. This is radix selection, stopped early.
    """
    prefix = 0
    smaller_rows = smaller_count = 0
    for position in reversed(range(len(numbers))):
        # `rows` holds those whose higher bits equal `prefix`, and `smaller_rows` those below it.
        plane = numbers[position]
        zero_rows = (rows | plane) ^ plane
        # Counting is the slowest operation, and a part of a dense mask already decides.
        count = smaller_count + (zero_rows & QUICK_COUNT_MASK).bit_count()
        if count <= max_count:
            count = smaller_count + zero_rows.bit_count()
        if count < min_count:
            prefix += 1 << position
            rows ^= zero_rows
            smaller_rows |= zero_rows
            smaller_count = count
        elif count <= max_count:
            return prefix + (1 << position) - 1, smaller_rows | zero_rows
        else:
            rows = zero_rows
    return prefix, smaller_rows | rows


def list_rows(mask: int) -> list[int]:
    """Return the indices of the set bits. `bytes.find` skips the runs of zeros in C."""
    buffer = mask.to_bytes(mask.bit_length() // 8 + 1, "little")
    find_byte = buffer.translate(FLAG_NONZERO).find
    rows = []
    offset = find_byte(1)
    while offset >= 0:
        for bit in SET_BITS[buffer[offset]]:
            rows.append(8 * offset + bit)
        offset = find_byte(1, offset + 1)
    return rows
