"""The page's files: for the local server, or as a static site that runs under Pyodide."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import asdict
from importlib.resources import files
from importlib.resources.abc import Traversable
from io import BytesIO
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo
from zlib import crc32

from ..errors import KNNError, Option
from ..records.files import write_files_atomically
from .controls import CONTROLS
from .presets import Preset
from .scene import DEFAULT_FIELDS

PYODIDE_VERSION = "314.0.8"
PYODIDE_URL = f"https://cdn.jsdelivr.net/pyodide/v{PYODIDE_VERSION}/full/"
PYODIDE_FILES = (
    "pyodide.mjs",
    "pyodide.asm.mjs",
    "pyodide.asm.wasm",
    "pyodide-lock.json",
    "python_stdlib.zip",
)
PACKAGE_ROOT = files(__name__.rsplit(".", 2)[0])  # a directory, on disk or in a zip


def build_page_files(
    presets: Mapping[str, Preset], first_name: str, pyodide_url: str | None = None
) -> dict[str, bytes]:
    """Return the page's files by name. Without `pyodide_url`, the page calls its own server."""
    page_files = {
        entry.name: entry.read_bytes()
        for entry in (PACKAGE_ROOT / "playground").iterdir()
        if entry.name.endswith((".html", ".css", ".js"))
    }
    if pyodide_url:
        page_files["pureknn.zip"] = zip_package()
    version = f"{crc32(b''.join(page_files[name] for name in sorted(page_files))):08x}"
    page_files["index.html"] = page_files["index.html"].replace(b"{version}", version.encode())
    setup = {
        "presets": {name: asdict(preset) for name, preset in presets.items()},
        "first": first_name,
        "defaults": DEFAULT_FIELDS,
        "controls": list(map(asdict, CONTROLS)),
        "pyodide": pyodide_url,
        "version": version,
    }
    return page_files | {"setup.json": json.dumps(setup).encode()}


def read_sources(directory: Traversable, path: str) -> Iterator[tuple[str, bytes]]:
    """Yield the path and content of each Python file under `directory`, whose path is `path`."""
    for entry in directory.iterdir():
        if entry.is_dir():
            yield from read_sources(entry, f"{path}/{entry.name}")
        elif entry.name.endswith(".py"):
            yield f"{path}/{entry.name}", entry.read_bytes()


def zip_package() -> bytes:
    buffer = BytesIO()
    with ZipFile(buffer, "w") as archive:
        for path, source in sorted(read_sources(PACKAGE_ROOT, "pureknn")):
            archive.writestr(ZipInfo(path), source, ZIP_DEFLATED)
    return buffer.getvalue()


def read_pyodide_files(directory: Path) -> dict[str, bytes]:
    """Return Pyodide's files by their paths in the site."""
    for name in PYODIDE_FILES:
        if not (directory / name).is_file():
            raise KNNError(
                Option("pyodide", str(directory)),
                f" has no {name}. Run `npm install pyodide@{PYODIDE_VERSION}`, and use ",
                Option("pyodide", "node_modules/pyodide"),
            )
    return {f"pyodide/{name}": (directory / name).read_bytes() for name in PYODIDE_FILES}


def write_site(
    output_directory: Path,
    presets: Mapping[str, Preset],
    first_name: str,
    pyodide_directory: Path | None = None,
) -> None:
    """Write the static site. With a `pyodide_directory` to copy, it needs no other host."""
    site_files = build_page_files(
        presets, first_name, "pyodide/" if pyodide_directory else PYODIDE_URL
    )
    if pyodide_directory:
        site_files |= read_pyodide_files(pyodide_directory)
    existing_names = sorted(name for name in site_files if (output_directory / name).exists())
    is_playground_site = {"pureknn.zip", "setup.json"} <= set(existing_names)
    if existing_names and not is_playground_site:
        raise KNNError(
            Option("output", str(output_directory)),
            f" would overwrite {existing_names[0]}. Choose a new directory",
        )
    try:
        for name in site_files:
            (output_directory / name).parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise KNNError(
            f"cannot write in {output_directory}: {error.strerror}. Choose another directory"
        ) from None
    write_files_atomically({output_directory / name: data for name, data in site_files.items()})
