"""Open an interactive page: drag a query, and see its neighbors and prediction.

With --output, write the page as a static site instead, which runs the library in the browser.
"""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from ...errors import KNNError, Option, quote, quote_list
from ..arguments import reject_options
from ..data import COLUMN_OPTIONS, FILE_OPTIONS, add_data_options
from ..hyperparameters import HYPERPARAMETERS, build_model
from ..output import print_to_stderr

if TYPE_CHECKING:
    from ...playground.presets import Preset

EXAMPLES = [
    "playground",
    "playground --scene tie",
    "playground penguins --use bill_length_mm,flipper_length_mm",
    "playground --output site",
]
DEFAULT_PORT = 8642  # fixed, so that a bookmarked scene opens again


def add_options(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--scene", metavar="NAME", help="open this scene, such as flowers, tie or outlier")
    add("--port", type=int, metavar="N", help=f"(default: {DEFAULT_PORT}, or else any free port)")
    add("--no-browser", action="store_true", default=None, help="only print the URL")
    add("-o", "--output", metavar="DIR", help="write a static site to this directory")
    add("--pyodide", metavar="DIR", help="copy this Pyodide into the site, for offline use")
    add_data_options(parser, optional=True)


def run(args: Namespace) -> None:
    # These imports are slow, and `pureknn --help` loads every command.
    from ...playground.presets import build_presets
    from ...playground.site import build_page_files, write_site

    if args.output is None:
        reject_options(args, ["pyodide"], "only a site written with --output runs on Pyodide")
    else:
        reject_options(args, ["port", "no_browser"], "--output starts no server")
    if args.data is None:
        reject_options(args, [*HYPERPARAMETERS, *COLUMN_OPTIONS, *FILE_OPTIONS], "there is no DATA")
        presets = build_presets()
    else:
        presets = {"data": read_data_preset(args)} | build_presets()
    first_name = args.scene or next(iter(presets))
    if first_name not in presets:
        raise KNNError(f"--scene must be one of {quote_list(presets)}, got {quote(first_name)}")
    if args.output is None:
        serve_page(build_page_files(presets, first_name), first_name, args)
    else:
        pyodide_directory = Path(args.pyodide) if args.pyodide else None
        write_site(Path(args.output), presets, first_name, pyodide_directory)
        print(
            f"Wrote {args.output}. Put it on any web site, or run `python3 -m http.server` in it."
        )


def read_data_preset(args: Namespace) -> Preset:
    from ...playground.presets import MAX_SAMPLE_SIZE, build_data_preset
    from .plot import read_two_features

    if args.regress:
        raise KNNError(
            "--regress does not apply: the playground only classifies. Omit it, and choose a"
            " column of classes with ",
            Option("label"),
        )
    args.regress = False  # so labels such as 2.5 are classes, and the reader need not ask
    table = read_two_features(args)
    model = build_model(args, table).fit(table.rows, table.labels, queries=0)
    file_name = "standard input" if args.data == "-" else Path(args.data).name
    preset = build_data_preset(model, table, file_name)
    if len(table.rows) > MAX_SAMPLE_SIZE:
        print_to_stderr(f"The scene has a random sample of {MAX_SAMPLE_SIZE} rows.")
    return preset


def serve_page(files: dict[str, bytes], scene_name: str, args: Namespace) -> None:
    """Run the local server until it is interrupted."""
    import webbrowser
    from threading import Thread

    from ...playground.server import PlaygroundServer

    try:
        server = PlaygroundServer(files, DEFAULT_PORT if args.port is None else args.port)
    except (OSError, OverflowError) as error:
        if args.port is not None:
            raise KNNError(f"cannot use --port {args.port}: {error}. Choose another") from None
        server = PlaygroundServer(files)
    with server:
        url = f"{server.url}#{scene_name}"
        print(f"The playground is at {url}\nPress Ctrl+C to stop it.", flush=True)
        if not args.no_browser:  # with some browsers, open() blocks until they are closed
            Thread(target=webbrowser.open, args=[url], daemon=True).start()
        server.serve_forever()
