"""Leave-one-out equals a refit, even where leaving a row out changes the imputed values."""

from pureknn import KNNClassifier
from pureknn.evaluate import cross_validate


def test_leaving_out_an_outlier_moves_an_imputed_row_to_new_neighbors():
    """With row 0, the imputed value is 1000 / 15, far from every row. Without it, about 0.

    The imputed b is then beside the a at 5, whose weight halves. So a's centroid moves from 3.5
    to (2 + 5/2) / 1.5 = 3, and beats b's at -3.25.
    """
    rows = [(1000, 0), (None, 5.1), (0, -3.2), (0, -3.3), (0, 2), *[(0, y) for y in range(5, 15)]]
    rows.append((1e-6, 15))  # a column of only 0 and None would be an indicator
    labels = "a" + "bbb" + "a" * 12
    model = KNNClassifier(2, rule="lpc(2)", normalize=None, missing="fill")
    assert cross_validate(model, rows, labels, "loo").predictions[0] == "a"
    assert model.fit(rows[1:], labels[1:]).predict_one(rows[0]) == "a"
