"""Wilson's rule takes a vote of k other rows: a row is not one of its own neighbors."""

from support import fit_line_model

from pureknn.reduce import edit


def test_edit_counts_the_kth_other_row():
    # The neighbors of row 0 are a, b, b. At k=2 the vote is tied, and the nearer a wins it.
    model = fit_line_model("0:a 1:a 2:b 3:b 3.5:b 20:a 21:a 22:a 23:a")
    assert 0 not in edit(model, k=3).indices
    assert 0 in edit(model, k=2).indices


def test_edit_with_k_1_uses_the_nearest_other_row():
    assert edit(fit_line_model("0:a 1:a 2.5:b 10:b 11:b"), k=1).indices == [0, 1, 3, 4]


def test_edit_counts_a_duplicate_as_another_row():
    assert edit(fit_line_model("0:a 0:a 1:b 9:b 9.5:b 20:a 21:a"), k=1).indices == [
        0,
        1,
        3,
        4,
        5,
        6,
    ]
