"""The bundled digits equal the published ones."""

from collections import Counter

import pytest

from pureknn.cli import main
from pureknn.datasets import load_digits


def test_digits_keep_all_64_features_including_constant_ones():
    digits = load_digits()
    assert (len(digits.rows), len(digits.columns), digits.label) == (600, 64, "digit")
    assert sorted(Counter(digits.labels)) == list(range(10))
    assert {cell for row in digits.rows for cell in row} == set(range(17))
    assert {row[0] for row in digits.rows} == {0}


def test_digits_are_the_first_rows_of_scikit_learns_copy():
    rows, labels = pytest.importorskip("sklearn.datasets").load_digits(return_X_y=True)
    digits = load_digits()
    assert list(map(list, digits.rows)) == rows[:600].tolist()
    assert digits.labels == labels[:600].tolist()


def test_predict_command_accepts_a_64_pixel_query(capsys):
    pixels = ",".join(str(int(cell)) for cell in load_digits().rows[7])
    main(["predict", "digits", "-k", "1", "--query", pixels])
    printed = capsys.readouterr()
    assert printed.out.split()[0] == "7"
    assert "64 features" in printed.err
