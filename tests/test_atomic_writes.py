"""Atomic replacement preserves permissions and links, and a failure loses no file."""

import errno
import os
import stat

import pytest
from support import fit_line_model

from pureknn import KNNError
from pureknn.records.files import write_files_atomically, write_replacement
from pureknn.storage import load, save

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs POSIX modes and links")


@pytest.mark.parametrize("mode", [0o600, 0o664])
def test_replaced_file_keeps_its_permissions(tmp_path, mode):
    path = tmp_path / "model.json"
    path.write_text("old")
    path.chmod(mode)
    save(fit_line_model("1:a"), path)
    assert load(path).classes_ == ["a"]
    assert stat.S_IMODE(path.stat().st_mode) == mode


def test_writing_through_symlink_preserves_the_link(tmp_path):
    target, link = tmp_path / "model.json", tmp_path / "latest.json"
    target.write_text("old")
    link.symlink_to(target)
    save(fit_line_model("1:a"), link)
    assert link.is_symlink() and load(target).classes_ == ["a"]


def test_failure_of_second_file_leaves_both_unchanged(tmp_path, monkeypatch):
    def write_until_full(temporary_path, target, content):
        write_replacement(temporary_path, target, content)
        if target.endswith("rows.bin"):
            raise OSError(errno.ENOSPC, "No space left on device")

    paths = [tmp_path / "model.py", tmp_path / "rows.bin"]
    write_files_atomically(dict.fromkeys(paths, "old"))
    monkeypatch.setattr("pureknn.records.files.write_replacement", write_until_full)
    with pytest.raises(KNNError, match="rows.bin"):
        write_files_atomically(dict.fromkeys(paths, b"new"))
    assert {path: path.read_text() for path in tmp_path.iterdir()} == dict.fromkeys(paths, "old")
