"""Writes tests/fixtures/version_2: models that release 0.3.0 saved, with query files and results.

It also records how that release read query files for the models of version 1. Run it only with
that release (commit 8a8c941) on PYTHONPATH, and only to add a model.
"""

import csv
import io
import json
from pathlib import Path

from pureknn import KNNClassifier, KNNRegressor
from pureknn.datasets import load_iris
from pureknn.reduce import condense
from pureknn.storage import VERSION, load, save
from pureknn.tables import read_csv, read_queries

FIXTURES = Path(__file__).parent.parent / "fixtures"

# For each name: the model, the training file, the options of read_csv, and the query file.
CSV_CASES = {
    "thousands": (
        KNNClassifier(1),
        "price;c\n850;cheap\n990;cheap\n45.000;mid\n52.000;mid\n1.250.000;dear\n",
        {},
        "price\n48.000\n900\n",  # this release reads 48.000 as 48
    ),
    "decimal_commas": (
        KNNRegressor(2, rule="inverse", missing="fill"),
        "Id;mass;fat;cost\n1;4,2;5%;1,5\n2;?;12%;2,25\n3;7,75;30%;8\n4;1,5;9%;0,5\n",
        {"regress": True},
        "FAT;Mass;cost\n10%;4,5;2,5\n0,2;NA;\n",
    ),
    "dates_and_times": (
        KNNClassifier(2, rule="dudani"),
        "day,start,sent,kind\n14/02/2024,6:00,2024-01-01T10:00Z,a\n"
        "25/12/55,18:30,2024-03-01T10:00+02:00,b\n01/07/2024,12:00,2024-06-01T00:00Z,a\n",
        {},
        "day,start,sent\n13/12/55,17:00,2024-03-02T10:00Z\n2024-02-01,3:10,2024-01-02T00:00Z\n",
    ),
    "categories": (
        KNNClassifier(3, categorical=["zip"], ordered={"size": ["S", "M", "L"]}, missing="fill"),
        "zip,size,member,paid,code,glucose,y\n02134,S,True,x,1,0,01\n10001,M,False,,,90,02\n"
        "7,L,True,,1,140,01\n10001,S,False,x,,-999,02\n7,M,true,x,1,85,02\n",
        {
            "categorical": ["zip"],
            "ordered": {"size": ["S", "M", "L"]},
            "missing_values": ["glucose=0", "-999"],
        },
        "zip,size,member,paid,code,glucose,y\n7.0,M,TRUE,x,1,0,1\n02134,L,False,,,-999.0,02\n"
        "99,S,NA,x,,100,\n",
    ),
    "currencies_and_padded_codes": (
        KNNClassifier(2, rule="inverse"),
        "fee,zip code,y\n$5,02134,1.1\n¥600,10001,1.10\n$70,94110,2\n8,60601,2\n",
        {"regress": False},
        "fee,zip code,y\n€6,02139,1.10\n$500,90000,2\n",
    ),
    "no_header": (
        KNNClassifier(3, feature_weights="learn", radius="100%", class_weights="balanced"),
        "1.5,20,0\n2.5,10,0\n3.5,35,1\n4.5,15,1\n5.5,30,1\n0.5,25,0\n",
        {},
        "2.9,18\n5,31\n90,900\n",
    ),
}


def build_cases():
    for name, (model, training_text, options, query_text) in CSV_CASES.items():
        table = read_csv(io.StringIO(training_text), **options)
        yield name, model.fit(table.rows, table.labels), query_text
    rows = [{"x": 0.5, "on": True}, {"x": 0.7, "on": False}, {"x": 2.0, "on": False}]
    yield "booleans", KNNClassifier(2, rule="inverse").fit(rows, "abb"), "on,x\n1,0.8\n0,0.4\n"
    iris = load_iris()
    model = condense(KNNClassifier(metric="mahalanobis"), iris.rows, iris.labels).model
    yield "condensed", model, "5.0,3.1,1.9,0.4\n6.1,2.7,4.9,1.6\n"


def record_results(model, query_text):
    queries = read_queries(io.StringIO(query_text), model)
    return {
        "query_file": query_text,
        "rows": queries.rows,
        "labels": queries.labels,
        "predictions": model.predict(queries.rows),
        "neighbors": [
            [[n.index, n.distance] for n in model.neighbors(row)] for row in queries.rows
        ],
    }


def main():
    assert VERSION == 2
    (FIXTURES / "version_2").mkdir(exist_ok=True)
    results = {}
    for name, model, query_text in build_cases():
        path = f"version_2/{name}.json"
        save(model, FIXTURES / path)
        results[path] = record_results(load(FIXTURES / path), query_text)
    for name, cases in json.loads((FIXTURES / "version_1/answers.json").read_text()).items():
        path = f"version_1/{name}.json"
        columns = json.loads((FIXTURES / path).read_text())["columns"]
        header = [columns] if isinstance(columns[0], str) else []
        query_file = io.StringIO()
        csv.writer(query_file).writerows(header + [case["query"] for case in cases])
        results[path] = record_results(load(FIXTURES / path), query_file.getvalue())
    lines = [f"{json.dumps(path)}: {json.dumps(results[path], default=str)}" for path in results]
    (FIXTURES / "version_2/query_results.json").write_text("{" + ",\n".join(lines) + "}\n")


if __name__ == "__main__":
    main()
