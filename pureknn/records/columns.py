"""Column lookup by name or index, for every parameter and flag that names a column."""

from collections.abc import Sequence
from typing import Any

from ..errors import KNNError, Option, quote, quote_list

MAX_INDEX_DIGITS = 9


def normalize_name(name: object) -> str:
    """Remove differences of case and spacing from a column name.

    >>> normalize_name("Petal  Length"), normalize_name("petal_length")
    ('petal length', 'petal length')
    """
    from unicodedata import normalize

    words = str(name).replace("_", " ").strip("'").casefold().split()
    return normalize("NFC", " ".join(words))


def find_column(names: Sequence[Any], key: Any, option: str) -> int:
    """Return the index of the column that `key` names. An error names the parameter `option`.

    `key` is a name, in any case; an integer, counting from 0; or digits, counting from 1.

    >>> [find_column(["Mass", "Fur color"], key, "use") for key in ("fur_color", 1, "2", -1)]
    [1, 1, 1, 1]
    """
    if key in names:
        return names.index(key)
    if hasattr(key, "__index__") and -len(names) <= key < len(names):
        return int(key) % len(names)
    if isinstance(key, str):
        normalized_key = normalize_name(key)
        matches = [i for i, name in enumerate(names) if normalize_name(name) == normalized_key]
        if len(matches) == 1:
            return matches[0]
        if not matches and key.removeprefix("-").isdecimal() and len(key) <= MAX_INDEX_DIGITS:
            number = int(key)
            if 0 < abs(number) <= len(names):
                return number - 1 if number > 0 else number % len(names)
    raise KNNError(
        Option(option), f" names no column: {quote(key)}. Use one of {quote_list(names)}"
    )


def find_columns(names: Sequence[Any], keys: Sequence[Any], option: str) -> list[int]:
    """Apply `find_column` to a list that may have been split at the commas within a name.

    >>> find_columns(["age", "mass, kg"], ["mass", "kg", "age"], "drop")
    [1, 0]
    """
    split_names = {
        tuple(map(normalize_name, name.split(","))): index
        for index, name in enumerate(names)
        if isinstance(name, str) and "," in name
    }
    indices = []
    start = 0
    while start < len(keys):
        for parts in sorted(split_names, key=len, reverse=True):
            if tuple(map(normalize_name, keys[start : start + len(parts)])) == parts:
                indices.append(split_names[parts])
                start += len(parts)
                break
        else:
            indices.append(find_column(names, keys[start], option))
            start += 1
    return indices
