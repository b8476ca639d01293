from datetime import date, timedelta
from random import Random

import pytest
from browser import find_pyodide, launch_chromium

LONG_LABELS = [
    "Очень длинное название первого класса",
    "Σημαντικοί πελάτες με μεγάλο κύκλο εργασιών",
    "عملاء التجزئة في المنطقة الشمالية",
    "Предприятие",
    "Малый бизнес и самозанятые",
]
LONG_HEADER = (
    "Совокупная выручка предприятия за отчётный год в рублях,"
    "Ημερομηνία έναρξης της συνεργασίας με τον πελάτη,"
    "Категория клиента по внутренней классификации"
)


@pytest.fixture(scope="module")
def browser(program):
    pytest.importorskip("playwright")
    with launch_chromium(program("chromium")) as browser:
        yield browser


@pytest.fixture(scope="session")
def pyodide_directory():
    return find_pyodide() or pytest.skip("the pyodide package is not on NODE_PATH")


@pytest.fixture(scope="session")
def clients_csv(tmp_path_factory):
    """A file of 2,000 rows with long non-Latin names, 12-digit values, dates and five classes."""
    random = Random(1)
    lines = [LONG_HEADER]
    for index in range(2000):
        class_index = index % len(LONG_LABELS)
        revenue = round(random.gauss(4.5e11 + class_index * 4e10, 6e10))
        day = date(2024, 1, 1) + timedelta(round(random.gauss(class_index % 2 * 200, 150)))
        lines.append(f"{revenue},{day},{LONG_LABELS[class_index]}")
    path = tmp_path_factory.mktemp("data") / "годовой_отчёт_по_всем_клиентам_компании.csv"
    path.write_text("\n".join(lines), encoding="utf-8")
    return path
