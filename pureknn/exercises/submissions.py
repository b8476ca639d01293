"""Finds a student's answers in a submission, which is a directory or a zip archive."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from zipfile import ZipFile, ZipInfo

from ..errors import KNNError
from .exercise import Exercise, exercise_names, is_stub
from .feedback import CheckFailure, Reason

# Unpacking often adds a directory or two. The search goes no deeper, because a copy of the
# package holds the solutions under the same filenames.
MAX_DEPTH = 2
MAX_EXTRACTED_BYTES = 20 << 20
MAX_EXTRACTED_FILES = 2000
# An editor may append .txt. Such a file is found only to be reported as misnamed.
SOURCE_SUFFIXES = (".py", ".py.txt")


@dataclass(frozen=True, slots=True, kw_only=True)
class SubmittedFile:
    path: Path  # where it can be read, which is temporary for a member of an archive
    relative_path: Path  # within the submitted directory or archive

    @property
    def depth(self) -> int:
        return len(self.relative_path.parts)


def is_zip_archive(path: Path) -> bool:
    return path.suffix.lower() == ".zip" and path.is_file()


def find_files(directory: Path, *suffixes: str) -> list[SubmittedFile]:
    """List the files with any of `suffixes`, down to MAX_DEPTH subdirectories, unless hidden."""
    files = []
    for depth in range(MAX_DEPTH + 1):
        pattern = "[!.]*/" * depth + "[!.]*"
        for path in sorted(directory.glob(pattern)):
            if path.name.lower().endswith(suffixes) and path.is_file():
                files.append(SubmittedFile(path=path, relative_path=path.relative_to(directory)))
    return files


def contains_exercises(directory: Path) -> bool:
    names = exercise_names()
    return any(file.path.stem in names for file in find_files(directory, ".py"))


@contextmanager
def open_submission(submission: Path) -> Iterator[list[SubmittedFile]]:
    """Yield the submission's Python files. Raise KNNError if it cannot be read.

    The zip archives in a directory are extracted only if it has no exercises outside them.
    """
    files = []
    archives = []
    if submission.is_dir():
        files = find_files(submission, *SOURCE_SUFFIXES)
        if not contains_exercises(submission):
            archives = [file.path for file in find_files(submission, ".zip")]
    elif is_zip_archive(submission):
        archives = [submission]
    else:
        raise KNNError(f"{submission.name} is neither a directory nor a zip archive")
    with TemporaryDirectory(prefix="pureknn-", ignore_cleanup_errors=True) as temporary_directory:
        for index, archive in enumerate(archives):
            destination = Path(temporary_directory, str(index))
            extract_files(archive, destination, *SOURCE_SUFFIXES)
            if not contains_exercises(destination):
                extract_nested_archive(archive, destination)
            files += find_files(destination, *SOURCE_SUFFIXES)
        yield files


def extract_nested_archive(archive: Path, destination: Path) -> None:
    """If `archive` contains exactly one zip archive, extract the source files of that one."""
    extract_files(archive, destination, ".zip")
    nested_archives = find_files(destination, ".zip")
    if len(nested_archives) == 1:
        extract_files(nested_archives[0].path, destination, *SOURCE_SUFFIXES)


def extract_files(archive: Path, destination: Path, *suffixes: str) -> None:
    """Extract the members that `find_files` can reach. Raise KNNError for a bad archive."""
    try:
        with ZipFile(archive) as zip_file:
            for member in zip_file.infolist():
                member.filename = member.filename.replace("\\", "/")  # from some Windows tools
            members = [member for member in zip_file.infolist() if is_reachable(member, suffixes)]
            byte_count = sum(member.file_size for member in members)
            if byte_count > MAX_EXTRACTED_BYTES or len(members) > MAX_EXTRACTED_FILES:
                raise ValueError(
                    f"it has {len(members):,} files of {byte_count:,} bytes, and the limits "
                    f"are {MAX_EXTRACTED_FILES:,} and {MAX_EXTRACTED_BYTES:,}"
                )
            zip_file.extractall(destination, members)
    except Exception as error:  # encryption and each compression method raise different types
        raise KNNError(f"cannot extract {archive.name}: {error}") from None


def is_reachable(member: ZipInfo, suffixes: tuple[str, ...]) -> bool:
    """Return True if `find_files` would list `member` after extraction."""
    path = PurePosixPath(member.filename)
    return path.name.lower().endswith(suffixes) and len(path.parts) <= MAX_DEPTH + 1


def find_answer(files: list[SubmittedFile], exercise: Exercise) -> Path:
    """Return the file to grade: the least deeply nested one that is not a stub, or else a stub.

    Raises CheckFailure if it is missing or misnamed, or if two such files differ.
    """
    candidates = [file for file in files if file.path.name == exercise.filename]
    started = [file for file in candidates if not is_stub(file.path.read_bytes())]
    if started:
        first, *others = sorted(started, key=lambda file: file.depth)
        for other in others:
            if other.depth == first.depth and other.path.read_bytes() != first.path.read_bytes():
                raise CheckFailure(
                    f"{first.relative_path} and {other.relative_path} differ, so neither was "
                    "graded. Submit only one of them.",
                    Reason.AMBIGUOUS,
                )
        return first.path

    similar_name = re.compile(rf"ex0?{exercise.number}\D", re.IGNORECASE)  # "ex07_zscore (1).py"
    for file in files:
        if file not in candidates and similar_name.match(file.path.name):
            raise CheckFailure(
                f"{file.relative_path} was not graded: its name must be {exercise.filename}",
                Reason.MISNAMED,
            )
    if not candidates:
        raise CheckFailure(f"{exercise.filename} is missing.", Reason.MISSING)
    return candidates[0].path
