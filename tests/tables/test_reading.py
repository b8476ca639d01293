"""Each variant of a file gives the same table, or an error that names the cause."""

import csv
import gzip
import io
import re
from random import Random

import pytest

from pureknn import KNNClassifier, KNNError
from pureknn.datasets import load_breast_cancer, load_penguins, load_wine
from pureknn.tables import RawTable, read_csv, read_queries, source
from pureknn.tables.options import ReadOptions

HEADER = "length,mass,color,kind\n"
BODY = "5.3,1200,red,cat\n1.6,950,blue,dog\n-0.25,4000,red,cat\n7,30,blue,dog\n"
CLEAN = HEADER + BODY
ROWS = [(5.3, 1200, "red"), (1.6, 950, "blue"), (-0.25, 4000, "red"), (7, 30, "blue")]
LABELS = ["cat", "dog", "cat", "dog"]
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")


def read_table(text, *args, **options):
    return read_csv(io.BytesIO(text.encode() if isinstance(text, str) else text), *args, **options)


def map_lines(change, text=CLEAN):
    return "".join(change(line) + "\n" for line in text.splitlines())


def add_row_numbers(name):
    return "".join(f"{name if n == 0 else n},{line}\n" for n, line in enumerate(CLEAN.splitlines()))


VARIANTS = {
    "clean": CLEAN,
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "aligned with spaces": CLEAN.replace(",", "   "),
    "decimal commas": EUROPEAN,
    "quoted decimal commas": map_lines(lambda s: '"' + s.replace(";", '","') + '"', EUROPEAN),
    "separator line": "sep=;\n" + EUROPEAN,
    "byte-order mark": "\ufeff" + CLEAN,
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "no last newline": CLEAN.strip(),
    "blank rows": "\n" + CLEAN.replace("\n", "\n,,,\n  \n\n"),
    "titles": "Pets, weighed\nExported 2024-01-02\n\n" + CLEAN,
    "padded titles": "Pets,,,\nYear,2024,,\n,,,\n" + CLEAN,
    "title as wide as the table": "Pets,by size,by color,by kind\n" + CLEAN,
    "units row": HEADER + "cm,g,,\n" + BODY,
    "header again": CLEAN.replace("-0.25", HEADER + "-0.25"),
    "comment": CLEAN.replace("-0.25", "# later that day\n-0.25"),
    "footnote": CLEAN + "\nSource: our own scales\n",
    "totals": CLEAN + "Total,6180,,\n",
    "code fence": "```csv\n" + CLEAN + "```\n",
    "quotes": map_lines(lambda s: '"' + s.replace(",", '","') + '"'),
    "spaces round cells": map_lines(lambda s: " " + s.replace(",", " , ") + " "),
    "empty trailing columns": map_lines(lambda s: s + ",,"),
    "trailing comma on rows": HEADER + map_lines(lambda s: s + ",", BODY),
    "empty leading column": map_lines(lambda s: "," + s),
    "case": CLEAN.replace("4000,red,cat", "4000,RED,Cat"),
    "closing period": CLEAN.replace("4000,red,cat", "4000,red,cat."),
    "wide letters": CLEAN.replace("4000,red", "4000,ｒｅｄ"),
    "number forms": CLEAN.replace("1200", "1.2E+3")
    .replace("-0.25", "−.25")
    .replace("4000", "4 000"),
    "currency and parentheses": CLEAN.replace("950", "$950").replace("-0.25", "(0.25)"),
    "proven thousands": CLEAN.replace("1200", '"1,200"').replace("4000", '"4,000.0"'),
    **{
        f"row numbers {name!r}": add_row_numbers(name) for name in ("", "Id", "index", "Unnamed: 0")
    },
    "R's row names": add_row_numbers("")[1:],
}


@pytest.mark.parametrize("variant", VARIANTS)
def test_file_variant_gives_the_same_table(variant):
    table = read_table(VARIANTS[variant])
    assert (table.rows, table.labels) == (ROWS, LABELS)
    assert (table.columns, table.label) == (["length", "mass", "color"], "kind")


@pytest.mark.parametrize(
    "text",
    [BODY, "Some pets\n" + BODY, "# pets, by size, by color\n" + BODY, EUROPEAN.partition("\n")[2]],
)
def test_headerless_file_gets_numbered_columns(text):
    table = read_table(text)
    assert (table.rows, table.labels, table.columns) == (ROWS, LABELS, ["#1", "#2", "#3"])


@pytest.mark.parametrize("variant", [variant for variant in VARIANTS if variant != "blank rows"])
def test_query_file_variant_gives_the_same_rows(variant):
    table = read_table(CLEAN)
    queries = read_queries(
        io.StringIO(VARIANTS[variant], newline=""), KNNClassifier(1).fit(table.rows, table.labels)
    )
    assert (queries.rows, queries.labels) == (ROWS, LABELS)


@pytest.mark.parametrize(
    "text",
    [
        "Color, note ,MASS,Length\nRED,hi,1200,5.3\n",
        "5.3,1200,red\n",
        "5.3,1200,red,cat\n",
        "New pets\n\nlength;mass;color;kind\n5,3;1200;red;\n",
    ],
)
def test_query_columns_match_by_name_or_position(text):
    table = read_table(CLEAN)
    assert (
        read_queries(io.StringIO(text), KNNClassifier(1).fit(table.rows, table.labels)).rows
        == ROWS[:1]
    )


@pytest.mark.parametrize(
    "text, message",
    [
        (CLEAN.replace("1.6", "1.l"), "line 3, column 'length': '1.l' is not a number"),
        (BODY.replace("5.3", "5.l"), "line 1, column '#1': '5.l' is not a number"),
        ("5.l,a\n2,b\n3,a\n4,b\n", "line 1.*'5.l'"),
        (CLEAN.replace("950", "9_50"), "line 3.*not a number"),
        (CLEAN.replace("950", "inf"), "line 3.*not a number"),
        (CLEAN.replace("950", "1e200"), "line 3.*1e100"),
        (CLEAN.replace("950", "9007199254740993"), "line 3.*too long"),
        ("x,y\n5.1 cm,a\n5.2 mm,b\n5.3 cm,a\n", "line 3.*'mm'.*'cm'"),
        (CLEAN.replace("1200", '"1,234"'), "line 2.*'1,234' is ambiguous.*decimal="),
        (EUROPEAN.replace("1200", "1.200"), "'1.200' is ambiguous"),
        (CLEAN.replace("950,", ""), "line 3 has 3 cells"),
        (CLEAN.replace("1.6", "1,6"), "line 3 has 5 cells"),
        (CLEAN.replace("blue,dog\n-", 'blue,"dog\n-'), "quote"),
        (CLEAN.replace("red", "réd").encode("cp1252"), "line 2 is not UTF-8.*encoding="),
        (CLEAN.encode("utf-16-le"), "encoding="),
        (b"PK\x03\x04\x14\x00", "Save it as CSV"),
        ("x,y\n1,a\n2,A\n3,a\n", "differ only in case.*case="),
        ("x,y\n1,1\n2,2\n3,l\n4,2\n", "line 4.*'l'"),
        ("", "empty"),
        (HEADER, "only a header"),
        ("x\n1\n2\n", "no column but the label"),
        ("kind,x,y\ncat,1,2\ndog,3,4\ncat,5,6\n", "looks like classes.*label=.*regress="),
        ("x,y\n1,0.5\n2,1.5\n", "fractions.*label=.*regress="),
        ("x,y\n" + "".join(f"{n % 3},{n}\n" for n in range(21)), "21 different numbers"),
        (
            map_lines(lambda s: s + ",checked", HEADER[:-1] + "\n" + BODY * 3).replace(
                "kind,checked", "kind,note"
            ),
            "one value",
        ),
    ],
)
def test_read_error_names_its_cause(text, message):
    with pytest.raises(KNNError, match=message):
        read_table(text)


def test_options_override_detection():
    text = 'x,y\n"1,234",a\n2,A\n3,a\n'
    assert read_table(text, decimal=",", case="keep").rows[0] == (1.234,)
    assert read_table(text, decimal=".", case="keep").labels == ["a", "A", "a"]
    assert read_table(text, decimal=".", case="fold").labels == ["a", "a", "a"]
    assert read_table(CLEAN.encode("utf-16"), encoding="utf-16").rows == ROWS
    assert read_table("1,2\n3,4\n5,4\n", header=True).columns == ["1"]
    assert read_table("9,9\n3,4\n5,4\n", skip=1).rows == [(3,), (5,)]
    assert read_table("x:y\n-999:a\n1:b\n", delimiter=":", missing_values=["-999"]).rows == [
        (None,),
        (1,),
    ]
    assert read_table("zip,y\n007,a\n7,b\n", categorical=["zip"]).rows == [("007",), ("7",)]
    assert read_table("x,y\n1,0.5\n2,2\n", regress=True).labels == [0.5, 2.0]


def test_columns_are_found_by_name_or_index():
    for label in ("color", "COLOR", 2, -2, "3"):
        assert read_table(CLEAN, label).labels == ["red", "blue", "red", "blue"]
    assert read_table(CLEAN, use=["mass", 0]).columns == ["mass", "length"]
    assert read_table(CLEAN, drop=["kind"]).label == "color"
    assert read_table(add_row_numbers("Id"), use=["Id"]).columns == ["Id"]
    with pytest.raises(KNNError, match="label= names no column: 'age'.*'length'"):
        read_table(CLEAN, "age")


def test_default_missing_value_markers_give_none():
    table = read_table("x,c,y\n1,?,a\nNA,,b\nnull,r,\n N/A ,g,b\nnan,g,b\n?,g,b\n2,g,b\n")
    assert [row[0] for row in table.rows] == [1, None, None, None, None, None, 2]
    assert [row[1] for row in table.rows[:3]] == [None, None, "r"]
    assert table.labels[:3] == ["a", "b", None]


def test_notes_report_changes_and_skipped_lines():
    assert read_table(VARIANTS["row numbers 'Id'"]).notes == ["left out 'Id' (row numbers)"]
    assert read_table(VARIANTS["case"]).notes[1] == "in 'color', read 'RED' as 'red'"
    assert read_table(VARIANTS["titles"]).notes == ["skipped 2 title lines"]


def test_unnamed_last_column_is_the_label():
    assert read_table("x,y\n5,2,a\n3,4,b\n").labels == ["a", "b"]


def test_header_of_years_is_detected():
    body = "".join(f"{n / 7},{n / 3},{'ab'[n % 2]}\n" for n in range(30))
    assert read_table("2019,2020,kind\n" + body).columns == ["2019", "2020"]


@pytest.mark.parametrize(
    "names", [range(1, 38), range(37), range(1, 5), range(4), range(400, 450, 5)]
)
def test_header_of_column_numbers_is_detected(names):
    random = Random(0)
    body = [[random.randrange(50, 99) for _ in names[1:]] + [n % 2] for n in range(30)]
    table = read_table("".join(" ".join(map(str, row)) + "\n" for row in [names, *body]))
    assert (table.label, table.labels) == (str(names[-1]), [0, 1] * 15)


def test_consecutive_integers_in_first_data_row_are_not_a_header():
    windows = "".join(",".join(map(str, range(n, n + 10))) + "\n" for n in range(1, 13))
    assert len(read_table(windows, regress=True).rows) == 12
    assert len(read_table("1,2,3\n" + "4,1,3\n2,2,1\n" * 6).rows) == 13


@pytest.mark.parametrize("padding", ["", "," * 29])
def test_partial_header_requires_header_option(padding):
    text = f"a,b,c{padding}\n" + "".join(f"{n}.5," * 31 + f"{'xy'[n % 2]}\n" for n in range(9))
    with pytest.raises(KNNError, match="names only 3 of the 32.*header=True.*header=False"):
        read_table(text)
    with_header, without_header = read_table(text, header=True), read_table(text, header=False)
    assert (with_header.columns[:4], without_header.columns[0]) == (["a", "b", "c", "#4"], "#1")
    assert with_header.rows == without_header.rows == [(n + 0.5,) * 31 for n in range(9)]


@pytest.mark.parametrize("piece", ["x", "word, ", "a; b\n"])
def test_cell_may_exceed_default_csv_field_limit(piece):
    cell = piece * (140_000 // len(piece)) + "end"
    original_limit = csv.field_size_limit()
    table = read_table(CLEAN.replace("1200,red", f'1200,"{cell}"'))
    assert (table.rows[0][2].split(), table.rows[1:]) == (cell.split(), ROWS[1:])
    assert csv.field_size_limit() == original_limit


@pytest.mark.parametrize("column", range(4))
@pytest.mark.parametrize("closed_on", [None, 80])
def test_misplaced_quote_error_names_its_line(column, closed_on):
    """Also in a column that is not used, where it would lose rows in silence."""
    rows = [["name", "x", "y", "note"]] + [[f"a {n}", n / 8, n % 2, "fine"] for n in range(100)]
    rows[60][column] = f'"{rows[60][column]}'
    if closed_on:
        rows[closed_on][column] = f'{rows[closed_on][column]}"'
    with pytest.raises(KNNError, match="line 61: a quote is opened"):
        read_table("".join(",".join(map(str, row)) + "\n" for row in rows), "y", use="x")


@pytest.mark.parametrize("line", [2, 3, 5])
def test_unclosed_quote_error_names_its_line(line):
    lines = EUROPEAN.splitlines()
    lines[line - 1] = lines[line - 1].replace(";", ';"', 1)
    with pytest.raises(KNNError, match=f"line {line}: a quote is opened"):
        read_table("\n".join(lines))


def test_quoted_cell_may_contain_newlines_and_delimiters():
    assert (
        read_table('x,c,y\n1,"so\nred, big, old",a\n2,b,b\n3,b,b\n').rows[0][1]
        == "so red, big, old"
    )


@pytest.mark.parametrize(
    "name, what",
    [
        ("a.XLSX", "spreadsheet"),
        ("a.arff.gz", "ARFF"),
        ("a.parquet", "Parquet"),
        ("a.zip", "archive"),
    ],
)
def test_non_csv_extension_error_names_the_format(tmp_path, name, what):
    (tmp_path / name).write_text(CLEAN)
    with pytest.raises(KNNError, match=f"{what}.*save it as CSV"):
        read_csv(tmp_path / name)


def test_gzip_file_is_decompressed_within_the_size_limit(tmp_path, monkeypatch):
    path, compressed = tmp_path / "pets.csv.gz", gzip.compress(CLEAN.encode() + b"\n" * 1000)
    for damaged in (compressed[:-20], compressed[:20] + b"\xff" * 40):
        path.write_bytes(damaged)
        with pytest.raises(KNNError, match="damaged"):
            read_csv(path)
    path.write_bytes(compressed)
    with gzip.open(path) as opened:
        assert read_csv(path).rows == read_csv(opened).rows == ROWS
    monkeypatch.setattr(source, "MAX_FILE_BYTES", 1000)
    with pytest.raises(KNNError, match="limit"):
        read_csv(path)


def test_header_is_detected_without_numeric_columns():
    table = read_table("color,size,kind\nred,big,cat\nred,small,dog\nblue,big,cat\n")
    assert (table.columns, len(table.rows)) == (["color", "size"], 3)


def test_large_file_keeps_rows_and_line_numbers_across_batches():
    table = read_table(HEADER + BODY * 8000 + "1,2,,cat\n", use=[0, 1, 2])
    assert (table.rows, table.labels) == (ROWS * 8000 + [(1, 2, None)], LABELS * 8000 + ["cat"])
    with pytest.raises(KNNError, match="line 32002"):
        read_table(HEADER + BODY * 8000 + "1,x,red,cat\n")


def test_bundled_datasets_have_published_shapes(iris):
    tables = [iris, load_wine(), load_breast_cancer(), load_penguins()]
    shapes = [(len(t.rows), len(t.columns), len(set(t.labels))) for t in tables]
    assert shapes == [(150, 4, 3), (178, 13, 3), (569, 30, 2), (344, 6, 3)]
    assert tables[3].rows[3] == ("Torgersen", None, None, None, None, None)


def test_size_limits_are_enforced(tmp_path, monkeypatch):
    with open(tmp_path / "huge.csv", "wb") as file:
        file.truncate(2**28 + 1)
    with pytest.raises(KNNError, match="256 MiB"):
        read_csv(tmp_path / "huge.csv")
    for columns in (20_001, 5_000_000):
        with pytest.raises(KNNError, match="20,000"):
            read_table("1," * columns + "a\n")
    with pytest.raises(KNNError, match="2,000,000 lines"):
        read_table("1,a\n" * 2_000_001)
    monkeypatch.setattr(source, "MAX_TABLE_CELLS", 20)
    assert read_table(VARIANTS["aligned with spaces"]).rows == ROWS
    with pytest.raises(KNNError, match="20 cells"):
        read_table(CLEAN + BODY)
    monkeypatch.setattr(source, "MAX_FILE_BYTES", 19)
    with pytest.raises(KNNError, match="limit"):
        read_table(CLEAN)


def test_mutated_file_gives_a_table_or_knn_error():
    random, outcomes = Random(0), set()
    fragments = [
        *',;\t\n\r" .-#?%0',
        "",
        "",
        "e",
        "NA",
        "\0",
        "\x85",
        "²",
        "٣",
        "1e999",
        "\n\n",
        "Total",
        "sep=,\n",
    ]
    table = read_table(CLEAN)
    model = KNNClassifier(1, missing="fill").fit(table.rows, table.labels)
    for _ in range(1200):
        parts = re.split(r"(\W)", random.choice(list(VARIANTS.values())))
        for _ in range(random.randint(1, 6)):
            start = random.randrange(len(parts))
            parts[start : start + random.choice([0, 1, 1, 4, 40])] = [random.choice(fragments)]
        for reader in (read_table, lambda text: read_queries(io.StringIO(text), model)):
            try:
                outcomes.add(len(reader("".join(parts)).rows) > 0)
            except KNNError:
                outcomes.add("refused")
    assert outcomes == {True, "refused"}


@pytest.mark.parametrize("line_break", ["\n", "\r\n"])
def test_regular_text_fast_path_equals_csv_reader(line_break, monkeypatch):
    def read_raw_table(text):
        try:
            table = RawTable(io.StringIO(text, newline=""), ReadOptions())
        except KNNError as error:
            return str(error)
        return table.names, table.columns, list(table.lines), table.notes

    random = Random(0)
    texts = [text.replace("\n", line_break) for text in [*VARIANTS.values(), BODY]]
    for _ in range(200):
        index, character = random.randrange(len(CLEAN)), random.choice(",\n\r #\t;x")
        texts.append((CLEAN[:index] + character + CLEAN[index + 1 :]).replace("\n", line_break))
    monkeypatch.setattr(source, "CHUNK_LENGTH", 10)
    fast_results = list(map(read_raw_table, texts))
    monkeypatch.setattr("pureknn.tables.raw_table.is_regular", lambda *_: False)
    assert fast_results == list(map(read_raw_table, texts))
