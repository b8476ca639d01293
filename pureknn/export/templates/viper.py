"""The template of the integer search for viper, MicroPython's machine code emitter.

Viper's integers are machine words, which overflow silently. So a query is accepted only if no
difference can exceed 15 bits, and a total is abandoned soon after it exceeds 29 bits.

`rank_chunk` is exported as a string, so its names and comments take heap. Keep them short.
"""

# ruff: noqa: F403, F405

from array import array
from typing import Any

from .placeholders import *
from .search import compute_limit, read_file, read_row


def find_viper_candidates(values: Any, group: int) -> Any:
    """Find the candidates with viper, or return None if the query could overflow."""
    if max(values) < 32767 << SHIFT and min(values) > -16000 << SHIFT:
        # Viper reads an array as unsigned, so make the values positive.
        query = array("i", [value + (1 << 29) for value in values])
        # The K smallest totals so far.
        best = array(
            "i", [min(RADIUS_LIMIT, 1 << 29) if HAS_RADIUS else 1 << 29] * (K if HAS_K else 1)
        )
        items = []
        for data in read_file(ROWS[group]) if HAS_FILE else ROWS[group]:
            VIPER_ARGS[:] = data, query, best
            for total, start in rank_chunk():
                items.append((total, data[start : start + ROW_SIZE]))
        if best[-1] < 1 << 29:
            total = best[-1]
            limit = compute_limit(total)
            rows = [read_row(data, 0) for total, data in items if total <= limit]
            return rows


def rank_chunk() -> Any:
    x = total = i = 0  # the first three locals get registers, so the arguments come in a list
    data = ptr8(VIPER_ARGS[0])
    query = ptr32(VIPER_ARGS[1])
    best = ptr32(VIPER_ARGS[2])
    table = ptr32(VIPER_TABLE)
    totals = ptr32(VIPER_TOTALS)
    size = int(ROW_SIZE)
    axes = int(AXIS_COUNT)
    shift = int(SHIFT)
    margin = int(VIPER_MARGIN)
    last = int(len(VIPER_ARGS[2])) - 1
    count = int(len(VIPER_ARGS[0])) // size
    limit = best[last] + (best[last] >> 5) + margin
    for row in range(count):
        start = row * size
        total = i = 0
        while i < axes:
            if HAS_WORDS and (not HAS_BYTES or table[i + axes] & 1):
                x = data[start + i] << 8 | data[start + i + 1]
                start += 1
            else:
                x = data[start + i]
            x = query[i] - (1 << 29) - x * table[i]
            if HAS_CATEGORIES and table[i + axes] > 1 and x != 0:
                x = table[i + axes]
            x >>= shift
            if IS_EUCLIDEAN:
                total += x * x
            else:
                if x < 0:
                    x = 0 - x
                if IS_MANHATTAN:
                    total += x
                elif x > total:
                    total = x
            if total > limit:
                break
            i += 1
        totals[row] = total
        if HAS_K and total < best[last]:
            i = last
            while i > 0 and best[i - 1] > total:
                best[i] = best[i - 1]
                i -= 1
            best[i] = total
            limit = best[last] + (best[last] >> 5) + margin
    items = []
    for i in range(count):
        if totals[i] <= limit:
            items.append((totals[i], i * size))
    return items
