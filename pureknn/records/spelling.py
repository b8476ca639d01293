"""Removes the differences between spellings of one category."""

from unicodedata import normalize


def strip_single_quotes(cell: str) -> str:
    """Remove the single quotes that Weka and Python write around text."""
    text = cell.strip()
    is_quoted = len(text) > 1 and text[0] == text[-1] == "'" and "'" not in text[1:-1]
    return text[1:-1] if is_quoted else cell


def normalize_whitespace(cell: str) -> str:
    """Remove invisible differences: runs of spaces, and the two encodings of an accent."""
    return normalize("NFC", " ".join(cell.split()))


def fold_spelling(text: str) -> str:
    """Remove case, single quotes, a final period, and the width of East Asian letters."""
    return normalize("NFKC", strip_single_quotes(text)).lower().removesuffix(".")
