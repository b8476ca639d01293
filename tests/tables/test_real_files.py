"""Each real file is read correctly by default, or raises an error whose option works."""

import pytest

from pureknn import KNNError
from pureknn.errors import Option
from pureknn.tables import read_csv

# The options that expected the question, if there is one; then rows, columns used, and the label.
FILES = {
    "sonar.csv": ({}, 208, 60, "#61"),
    "ionosphere.csv": ({}, 351, 34, "#35"),
    "glass.csv": ({}, 214, 9, "#10"),
    "wheat-seeds.csv": ({}, 210, 7, "#8"),
    "Vehicle.csv": ({}, 846, 18, "Class"),
    "ecoli.csv": ({}, 336, 7, "#8"),
    "haberman.csv": ({}, 306, 3, "#4"),
    "optdigits.tra": ({}, 3823, 64, "Class"),
    "optdigits.tes": ({}, 1797, 64, "Class"),
    "german.csv": ({}, 1000, 20, "#21"),
    "adult-test.csv": ({}, 16281, 14, "#15"),
    "mammography.csv": ({}, 11183, 6, "#7"),
    "winequality-red.csv": ({}, 1599, 11, "#12"),
    "Hitters.csv": ({}, 322, 19, "NewLeague"),
    "letter-recognition.data": ({"label": "letter"}, 20000, 16, "letter"),
    "abalone.csv": ({"regress": True}, 4177, 8, "#9"),
    "segmentation.data": ({"label": "1"}, 210, 19, "#1"),
    "Default.csv": ({"label": "default"}, 10000, 3, "default"),
    "Credit.csv": ({"regress": True}, 400, 10, "Balance"),
    "pollution-past.csv": ({"label": "pm2.5", "regress": True}, 3000, 11, "pm2.5"),
    "pollution-next.csv": ({"label": "pm2.5", "regress": True}, 1000, 11, "pm2.5"),
}


@pytest.mark.parametrize("name", FILES)
def test_real_file_has_expected_shape_and_label(data, name):
    options, *expected = FILES[name]
    if options:
        with pytest.raises(KNNError) as question:
            read_csv(data / name)
        assert set(options) <= {
            p.name for p in question.value.iterate_parts() if isinstance(p, Option)
        }
    table = read_csv(data / name, **options)
    assert [len(table.rows), len(table.columns), table.label] == expected
