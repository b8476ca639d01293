"""Recognizes the files that an earlier release wrote in a workspace, and that nobody has edited.

Before changing a file that a release has written, add its digest here, so that it is upgraded.
"""

from hashlib import sha256
from pathlib import Path

DIGEST_LENGTH = 16  # hexadecimal digits of SHA-256
RELEASED_DIGESTS = {
    "1f6ee1485728f6b6",  # README.md
    "dec2ce5bfb932b54",  # conftest.py
    "4e3beeafae2df37a",  # ex01_euclidean.py
    "f017f73d749b9236",  # ex02_nearest.py
    "ecf195afb7e6f606",  # ex03_majority.py
    "dd8ef94a29704c9c",  # ex04_mixed_distance.py
    "f5cbddf2ebc4c542",  # ex05_write_the_axioms.py
    "def4a381d926a500",  # ex06_nearest_other.py
    "c62b8b7c4eafb419",  # ex07_zscore.py
    "84ae46ab935300df",  # ex08_stretched_axes.py
    "17278f8fe580a379",  # ex09_weighted_vote.py
    "9dd1a677c2878ac9",  # ex10_write_the_ties.py
    "876514f526c63a2f",  # ex11_leave_one_out.py
    "44b8e36ee2c5a30c",  # ex12_write_the_leak.py
    "fec85b225548c330",  # ex13_cap.py
    "e5f450a6042b0bd0",  # ex14_membership.py
    "19b3c15ef29ad8d0",  # ex15_write_the_fast_search.py
    "df2cd729fc9f6f24",  # ex16_your_own_classifier.py
    "a6601b944ce6dbfb",  # ex17_k_fold.py
    "5a11d90fa28bbf82",  # ex18_precision_recall.py
    "78dca711eedb4fa4",  # ex19_regression.py
    "de15e4f3a3530e2e",  # ex20_write_the_refusal.py
    "918a8fb6dc4fb529",  # ex21_whole_classifier.py
    "e7088b9f96a08037",  # lessons/01_two_flowers.ipynb
    "327589058e708af4",  # lessons/02_distance.ipynb
    "c86c5fa1cd663322",  # lessons/03_whose_neighbor.ipynb
    "1de497e0558edac4",  # lessons/04_scaling.ipynb
    "cb0a69908854d9a6",  # lessons/05_votes_and_ties.ipynb
    "dc602154a893a417",  # lessons/06_outliers.ipynb
    "1680c15372a663a3",  # lessons/07_overfitting.ipynb
    "0c34ee535074c918",  # lessons/08_choosing_k.ipynb
    "508e191af79efd36",  # lessons/09_rare_classes.ipynb
    "ca3a94f59c8ebc47",  # lessons/10_regression.ipynb
    "0478331abdc816ac",  # lessons/11_centers.ipynb
    "da2a7e94cc4b0688",  # lessons/12_the_experiment.ipynb
    "9bdaf1a72bdfc6e4",  # lessons/13_many_dimensions.ipynb
    "ed7c91af7b82350a",  # lessons/14_digits.ipynb
    "5ec474e1888f93bb",  # lessons/15_learned_stretching.ipynb
    "362ef7030eeb4efc",  # lessons/16_the_source.ipynb
    "b198e452dcae9ddd",  # lessons/17_fast_search.ipynb
    "615114cf81d18bb0",  # lessons/18_shrinking.ipynb
    "a681a50061c4bd1e",  # lessons/README.md
    "f185af589dbf3ed2",  # lessons/pictures/17_tree.svg
    "6d6ee524d1b45e4e",  # pytest.ini
    "694a01067311a69f",  # test_exercises.py
}


def is_released_file(path: Path) -> bool:
    """Return True if the file is exactly as a release wrote it, with LF or CRLF line endings."""
    if not path.is_file():
        return False
    content = path.read_bytes().replace(b"\r\n", b"\n")
    return sha256(content).hexdigest()[:DIGEST_LENGTH] in RELEASED_DIGESTS
