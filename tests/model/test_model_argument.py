"""Functions that take a model reject anything else."""

import pytest

from pureknn import KNNClassifier, KNNError, Neighbors
from pureknn.evaluate import cross_validate, sweep, tune
from pureknn.export import export_model
from pureknn.plot import arrows, regions
from pureknn.storage import save

ROWS, LABELS = [[n, n % 3] for n in range(10)], "aaaaabbbbb"
CALLS = {
    **{f.__name__: lambda x, f=f: f(x, ROWS, LABELS) for f in (cross_validate, sweep, tune)},
    **{f.__name__: lambda x, f=f: f(x, "model.py") for f in (save, export_model)},
    **{f.__name__: f for f in (arrows, regions)},
}


@pytest.mark.parametrize("name", CALLS)
@pytest.mark.parametrize("argument", [ROWS, KNNClassifier, Neighbors().fit(ROWS)], ids=type)
def test_non_model_argument_is_rejected(name, argument, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(KNNError, match=r"expected a model such as KNNClassifier\(\)"):
        CALLS[name](argument)
    assert list(tmp_path.iterdir()) == []
