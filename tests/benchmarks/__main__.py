"""The benchmark. Every ratio compares CPU times that were measured in the same run.

It needs scikit-learn and pandas. PUREKNN_SEED seeds the generated data, and the real data sets
are read from the directory PUREKNN_DATA, if they are there.
"""

import os
import re
from argparse import ArgumentParser
from pathlib import Path

DOCS_DIRECTORY = Path(__file__).parents[2] / "docs"


def parse_arguments():
    parser = ArgumentParser(prog="python -m tests.benchmarks", description=__doc__)
    parser.add_argument(
        "sections", nargs="*", metavar="SECTION", help="default: those of docs/performance.md"
    )
    options = parser.add_mutually_exclusive_group()
    options.add_argument(
        "--write", action="store_true", help="replace the table under <!-- SECTION --> in docs/"
    )
    options.add_argument("--baseline", metavar="COMMIT", help="also compare with this git commit")
    return parser, parser.parse_args()


def load_sections(baseline):
    """Return each section's function, by name. The imports read the environment that this sets."""
    os.environ["PUREKNN_BASELINE"] = baseline or ""
    for name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
        os.environ[name] = "1"
    for name in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"):  # they would slow scikit-learn unfairly
        os.environ.pop(name, None)

    from . import boards, commands, jobs, playground, queries, tuning

    sections = {}
    for module in (queries, jobs, commands, tuning, boards, playground):
        sections |= module.SECTIONS
    return sections


def list_default_sections():
    page = (DOCS_DIRECTORY / "performance.md").read_text(encoding="utf-8")
    return re.findall(r"(?m)^<!-- (\S+) -->$", page)


def format_figure(value):
    if not isinstance(value, float):
        return value
    if value < 1:
        return f"{value:.2f}"
    return f"{value:.1f}" if value < 20 else f"{value:,.0f}"


def format_table(rows):
    """Yield the lines of a Markdown table. Each row is a dict from column titles to values."""
    for index, row in enumerate(rows):
        if index == 0:
            yield "| " + " | ".join(row) + " |"
            yield "|---" * len(row) + "|"
        yield "| " + " | ".join(map(format_figure, row.values())) + " |"


def write_table(section, lines):
    marker = f"<!-- {section} -->\n"
    for page in DOCS_DIRECTORY.glob("*.md"):
        head, has_marker, tail = page.read_text(encoding="utf-8").partition(marker)
        if has_marker and lines:
            tail = re.sub(r"\A(\|.*\n)*", "", tail)
            page.write_text(head + marker + "\n".join(lines) + "\n" + tail, encoding="utf-8")


def main():
    parser, args = parse_arguments()
    sections = load_sections(args.baseline)
    names = args.sections or list_default_sections()
    for name in names:
        if name not in sections:
            parser.error(f"unknown SECTION {name!r}. The sections are: {' '.join(sections)}")
    for name in names:
        print(f"\n## {name}: {sections[name].__doc__}\n")
        lines = []
        for line in format_table(sections[name]()):
            print(line, flush=True)
            lines.append(line)
        if args.write:
            write_table(name, lines)


if __name__ == "__main__":
    main()
