"""Detects the rows of totals or means, and any notes below them, that end a spreadsheet."""

from collections.abc import Collection, Sequence
from math import fsum, isclose

from ..records.columns import normalize_name
from ..records.number_syntax import is_quantity, is_word, parse_number

TOTAL_WORDS = {
    *("total", "totals", "grand total", "subtotal", "sum", "average", "avg", "mean"),
    *("summe", "gesamt", "gesamtsumme", "gesamtergebnis", "mittelwert", "durchschnitt"),
    *("somme", "total général", "moyenne", "suma", "total general", "promedio", "soma"),
    *("totale", "totaal", "totalt", "summa", "razem", "celkem", "итого", "合計", "合计", "总计"),
}
MAX_FOOTER_ROWS = 8
MIN_DATA_ROWS = 2
RELATIVE_TOLERANCE = 1e-3  # the values that were summed may have had more digits


def find_footer(columns: Sequence[Sequence[str]], known_values: Collection[str]) -> int | None:
    """Return the index of the first closing row of totals, or None.

    Such a row has one word, such as "Total", which is not a category, and the columns' aggregates.
    """
    row_count = len(columns[0]) if columns else 0
    candidates: list[int] = []
    for row_index in reversed(range(max(MIN_DATA_ROWS, row_count - MAX_FOOTER_ROWS), row_count)):
        filled_columns = [column for column in columns if column[row_index].strip()]
        word_columns = [column for column in filled_columns if is_text(column[row_index].strip())]
        if len(word_columns) != 1:
            break
        [column] = word_columns
        word = column[row_index].strip()
        if column.count(column[row_index]) > 1:
            break
        if normalize_name(word).rstrip(":") in TOTAL_WORDS and word.casefold() not in known_values:
            candidates.insert(0, row_index)
        elif len(filled_columns) > 1:
            break
    return next((index for index in candidates if is_aggregate_row(columns, index)), None)


def is_text(cell: str) -> bool:
    return is_word(cell) and not is_quantity(cell)


def is_aggregate_row(columns: Sequence[Sequence[str]], row_index: int) -> bool:
    """Return True if a row's numbers are the sums or means of those above.

    Half of them suffice if the row has blanks, which a row of data seldom does.
    """
    matches = [
        is_aggregate(column[row_index].strip(), column[:row_index])
        for column in columns
        if is_quantity(column[row_index].strip())
    ]
    has_blanks = not all(column[row_index].strip() for column in columns)
    return matches.count(True) * 2 >= len(matches) if has_blanks else bool(matches) and all(matches)


def is_aggregate(text: str, cells: Sequence[str]) -> bool:
    """Return True if `text` is the rounded sum or mean of `cells`, under either decimal mark."""
    for decimal in ".,":
        aggregate = parse_number(text, decimal)
        numbers = [parse_number(cell.strip(), decimal) for cell in cells]
        values = [number.value for number in numbers if number and abs(number.value) < 1e100]
        if aggregate is None or not values:
            continue
        digit_count = sum(map(str.isdecimal, text.partition(decimal)[2]))
        if aggregate.suffix == "%":
            digit_count += 2
        tolerance = 0.5 * 10.0**-digit_count
        for expected in (fsum(values), fsum(values) / len(values)):
            if isclose(aggregate.value, expected, rel_tol=RELATIVE_TOLERANCE, abs_tol=tolerance):
                return True
    return False
