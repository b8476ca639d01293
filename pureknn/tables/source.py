"""Reads a file as lines of text, within the size limits."""

import codecs
import csv
import os
import re
from _thread import allocate_lock  # `threading.Lock`, without the import time of `threading`
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO, StringIO
from itertools import chain, islice
from typing import Any

from ..errors import KNNError, Option, quote
from ..records.files import MAX_COLUMNS, MAX_TABLE_CELLS, get_source_name, read_limited

# A table at any of these limits is read and fitted in 4 GB.
MAX_FILE_BYTES = 1 << 28
MAX_LINES = 2_000_000
MAX_LINE_LENGTH = 8_000_000
CHUNK_LENGTH = 1 << 18
GZIP_MAGIC = b"\x1f\x8b"
OTHER_FORMAT_EXTENSIONS = {
    "a spreadsheet": ".xlsx .xlsm .xlsb .xls .ods .numbers",
    "Weka's ARFF": ".arff",
    "a Parquet or Arrow table": ".parquet .feather .arrow",
    "another program's data": ".sav .dta .sas7bdat .rds .rdata .mat .npy .npz .pkl .h5 .sqlite",
    "an archive": ".zip .tar .tgz .bz2 .xz .zst .7z .rar",
}


class FieldSizeLimit:
    """Raises the process-wide `csv.field_size_limit` for as long as any thread is reading."""

    def __init__(self) -> None:
        self.lock = allocate_lock()
        self.reader_count = 0
        self.original_limit = 0

    def __enter__(self) -> None:
        with self.lock:
            if self.reader_count == 0:
                self.original_limit = csv.field_size_limit(MAX_LINE_LENGTH)
            self.reader_count += 1

    def __exit__(self, *exception: object) -> None:
        with self.lock:
            self.reader_count -= 1
            if self.reader_count == 0:
                csv.field_size_limit(self.original_limit)


FIELD_SIZE_LIMIT = FieldSizeLimit()


@contextmanager
def enter_source(source: Any) -> Iterator[None]:
    """Allow long CSV fields, and prefix every KNNError with the name of `source`."""
    try:
        with FIELD_SIZE_LIMIT:
            yield
    except KNNError as error:
        raise KNNError(f"{get_source_name(source)}: ", error) from None


def validate_text_size(text: str, delimiter: str) -> None:
    """Raise KNNError if the text has too many lines or cells, before it is parsed."""
    line_count = max(text.count("\n"), text.count("\r"))
    delimiter_count = text.count(delimiter)
    if delimiter == " " and delimiter_count > MAX_TABLE_CELLS:  # consecutive spaces count once
        lines = islice(iterate_lines(text), MAX_LINES)
        delimiter_count = sum(len(line.split()[1:]) for line in lines)
    if line_count > MAX_LINES:
        limit = f"{MAX_LINES:,} lines"
    elif delimiter_count + line_count > MAX_TABLE_CELLS:
        limit = f"{MAX_TABLE_CELLS:,} cells"
    else:
        return
    raise KNNError(f"the file exceeds the limit of {limit}. Use a sample of the rows")


def read_content(source: Any) -> Any:
    """Return a file's bytes or text. Its extension says if it is compressed, or not CSV."""
    name = get_source_name(source).lower()
    extension = os.path.splitext(name.removesuffix(".gz"))[1]
    for description, extensions in OTHER_FORMAT_EXTENSIONS.items():
        if extension in extensions.split():
            remedy = "Extract the table" if description == "an archive" else "Open it"
            raise KNNError(f"the file is {description} ({extension}). {remedy}, and save it as CSV")
    content = read_limited(source, MAX_FILE_BYTES)
    if not name.endswith(".gz") or content[:2] != GZIP_MAGIC:  # `gzip.open` has decompressed it
        return content
    import gzip
    import zlib

    try:
        return read_limited(gzip.GzipFile(fileobj=BytesIO(content)), MAX_FILE_BYTES)
    except (EOFError, zlib.error) as error:
        raise KNNError(f"the file is damaged ({error}). Download or compress it again") from None


def read_text(source: Any, encoding: str) -> tuple[str, bool]:
    """Return a file's text, and whether it began with a byte-order mark."""
    remedy = KNNError(
        "Save it as CSV in UTF-8, or give its encoding with ",
        Option("encoding"),
        " (cp1252, utf-16, ...)",
    )
    content = read_content(source)
    try:
        text = content if isinstance(content, str) else content.decode(encoding)
    except UnicodeDecodeError as error:
        line_number = error.object.count(b"\n", 0, error.start) + 1
        raise KNNError(f"line {line_number} is not {encoding.upper()} text. ", remedy) from None
    except LookupError, ValueError:
        raise KNNError(f"cannot use the encoding {quote(encoding)}. ", remedy) from None
    if "\0" in text:
        raise KNNError(f"the file has NUL bytes, so it is not {encoding.upper()} text. ", remedy)
    if isinstance(content, str):
        has_mark = content.startswith("\ufeff")
    else:
        has_mark = content.startswith((codecs.BOM_UTF8, codecs.BOM_LE, codecs.BOM_BE))
    return text.removeprefix("\ufeff"), has_mark


def iterate_lines(text: str) -> Iterator[str]:
    """Split only at CR and LF, a chunk at a time, so that the text is never held twice."""
    return chain.from_iterable(StringIO(chunk, newline="") for chunk in iterate_chunks(text))


def iterate_chunks(text: str) -> Iterator[str]:
    """Split text at line breaks into chunks of about CHUNK_LENGTH characters."""
    line_break = re.compile(r"\r\n?|\n")
    start = 0
    while start < len(text):
        match = line_break.search(text, start + CHUNK_LENGTH, start + MAX_LINE_LENGTH)
        if match is None and len(text) - start > MAX_LINE_LENGTH:
            raise KNNError(
                f"a line exceeds the limit of {MAX_LINE_LENGTH:,} characters or"
                f" {MAX_COLUMNS:,} columns. Check that this is a CSV file"
            )
        end = match.end() if match else len(text)
        yield text[start:end]
        start = end
