"""Size-limited reading, and atomic writing of one or several files."""

import os
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from typing import Any

from ..errors import KNNError

MAX_BYTES = 1 << 30
MAX_MODEL_CELLS = 100_000_000
MAX_TABLE_CELLS = 16_000_000  # in a CSV file or a sparse matrix
MAX_COLUMNS = 20_000
READ_CHUNK_BYTES = 1 << 22
STDOUT_AND_STDERR = (1, 2)

type FilePath = str | os.PathLike[str]


def validate_size(column_count: int, cell_count: int, max_cells: int = MAX_MODEL_CELLS) -> None:
    """Raise KNNError if a table exceeds MAX_COLUMNS or `max_cells`."""
    if column_count > MAX_COLUMNS:
        raise KNNError(
            f"{column_count:,} columns exceed the limit of {MAX_COLUMNS:,}. Use fewer columns"
        )
    if cell_count > max_cells:
        raise KNNError(
            f"{cell_count:,} cells exceed the limit of {max_cells:,}. Use a sample of the rows"
        )


def get_source_name(source: Any) -> str:
    """Return the name of a path or an open file, for messages."""
    if isinstance(source, (str, os.PathLike)):
        return str(source)
    return str(getattr(source, "name", "input"))


def read_limited(source: Any, max_bytes: int = MAX_BYTES) -> Any:
    """Return the content of a path or an open file. Raise KNNError if it exceeds `max_bytes`."""
    size_error = KNNError(
        f"the file exceeds the limit of {max_bytes >> 20:,} MiB. Use a sample of the rows"
    )
    try:
        with ExitStack() as stack:
            if not hasattr(source, "read"):
                if os.path.getsize(os.fspath(source)) > max_bytes:
                    raise size_error
                source = stack.enter_context(open(source, "rb"))
            chunks, size = [], 0
            while chunk := source.read(READ_CHUNK_BYTES):
                size += len(chunk)
                if size > max_bytes:
                    raise size_error
                chunks.append(chunk)
    except OSError as error:
        raise KNNError(f"cannot read the file: {error.strerror or error}. Check the path") from None
    return chunk.join(chunks)  # the last chunk is "" or b"", according to the file's mode


def find_descriptor(path: FilePath) -> int | None:
    """Return the open file descriptor that a path such as /dev/stdout refers to, if any."""
    directory, name = os.path.split(path)
    is_numbered = directory.endswith("/fd") and name.isdecimal()
    for descriptor in [int(name)] if is_numbered else STDOUT_AND_STDERR:
        with suppress(OSError, OverflowError):
            status = os.stat(path)  # on Windows, every pipe and device has the inode number 0
            if status.st_ino and os.path.samestat(os.fstat(descriptor), status):
                return descriptor
    return None


def write_atomically(path: FilePath, content: str | bytes) -> None:
    """Write one file. If that fails, a file already at `path` is unchanged."""
    write_files_atomically({path: content})


def write_files_atomically(contents: Mapping[Any, str | bytes]) -> None:
    """Write each path's content, text as UTF-8. If any write fails, no file is replaced.

    All contents go to temporary files first, which are then renamed over their targets. A rename
    needs no disk space. A pipe or device cannot be replaced, so it is written directly.
    """
    temporary_paths: dict[FilePath, str] = {}
    streams: dict[FilePath, bytes] = {}
    try:
        for path, content in contents.items():
            if isinstance(content, str):
                content = content.encode("utf-8", "backslashreplace")
            if find_descriptor(path) or (os.path.exists(path) and not os.path.isfile(path)):
                streams[path] = content
                continue
            target = os.path.realpath(path)
            temporary_name = f".pureknn-{os.urandom(6).hex()}.tmp"
            temporary_paths[path] = os.path.join(os.path.dirname(target), temporary_name)
            write_replacement(temporary_paths[path], target, content)
        for path, content in streams.items():
            descriptor = find_descriptor(path)
            with open(descriptor or path, "wb", closefd=not descriptor) as stream:
                stream.write(content)
        for path, temporary_path in temporary_paths.items():
            os.replace(temporary_path, os.path.realpath(path))
    except OSError as error:
        raise KNNError(f"cannot write {path}: {error.strerror}. Choose another path") from None
    finally:
        for temporary_path in temporary_paths.values():
            with suppress(OSError):
                os.remove(temporary_path)


def write_replacement(temporary_path: str, target: str, content: bytes) -> None:
    """Write a new file with the permissions of `target`, if that exists."""
    with open(temporary_path, "xb") as file:
        if os.path.exists(target):
            open(target, "ab").close()  # raises if the target is read-only
            os.chmod(temporary_path, os.stat(target).st_mode)
        file.write(content)
