import json
from pathlib import Path

import pytest

from pureknn.cli.commands import similar

TOWNS = "Our towns\nname,east,north\nAsh,0,0\nBay,3,4\n\nCove,3,5\nDell,30,44\n"


@pytest.fixture
def run_similar(cli):
    Path("towns.csv").write_text(TOWNS)

    def run(*options, status=0):
        return cli("similar", "towns.csv", "--normalize", "none", *options, status=status)

    return run


def test_typed_query_lists_nearest_rows_with_line_and_id(run_similar):
    assert run_similar("-q", "0,4", "-k", 2, "--csv")[0].splitlines() == [
        "query_number,line,id,distance",
        "1,4,Bay,3",
        "1,6,Cove,3.16228",
    ]
    assert len(run_similar("-q", "0,4")[0].splitlines()) == 1 + 4


def test_without_queries_each_row_is_matched_to_the_others(run_similar):
    entries = json.loads(run_similar("-k", 1, "--json")[0])
    assert entries[0] == {
        "query": {"line": 3, "id": "Ash"},
        "matches": [{"line": 4, "id": "Bay", "distance": 5}],
    }
    assert [entry["matches"][0]["id"] for entry in entries] == ["Bay", "Cove", "Bay", "Cove"]
    assert len(run_similar()[0].splitlines()) == 1 + 4 * 3


def test_radius_is_inclusive_and_query_without_matches_has_a_row(run_similar):
    lines = run_similar("--radius", 1, "--csv")[0].splitlines()
    assert lines[1:] == ["3,Ash,,,", "4,Bay,6,Cove,1", "6,Cove,4,Bay,1", "7,Dell,,,"]


def test_output_has_the_dialect_of_the_query_file(run_similar):
    Path("new.csv").write_text("north;Name;east\n0,5;=Elm;0\n44;Fir;30\n")
    assert run_similar("-i", "new.csv", "-k", 1, "--csv")[0].splitlines() == [
        "query_line;query_id;line;id;distance",
        "2;'=Elm;3;Ash;0,5",
        "3;Fir;7;Dell;0",
    ]


@pytest.mark.parametrize("invalid_line", [",,", "Fir,,", "Fir,1", "Fir,91,0"])
def test_invalid_query_gets_an_entry_with_a_warning(run_similar, invalid_line):
    Path("new.csv").write_text(f"name,east,north\nElm,0,1\n{invalid_line}\nGum,29,44\n")
    stdout, _ = run_similar("-i", "new.csv", "-k", 1, "--metric", "haversine", "--json")
    entries = json.loads(stdout)
    assert [entry["query"]["line"] for entry in entries] == [2, 3, 4]
    assert [len(entry["matches"]) for entry in entries] == [1, 0, 1]
    assert [bool(entry["query"]["warning"]) for entry in entries] == [False, True, False]


def test_label_is_displayed_and_is_not_a_feature(cli, run_similar):
    stdout, _ = run_similar("--label", "north", "-q", 29, "-k", 1, "--csv")
    assert stdout.endswith("1,7,Dell,44,1\n")
    assert "setosa" in cli("similar", "iris", "-q", "5,3,1,0.2")[0]


@pytest.mark.parametrize("options", ["-k 0", "--radius -1", "-k 5 --radius 1"])
def test_invalid_k_or_radius_is_rejected(run_similar, options):
    assert options.split()[0] in run_similar(*options.split(), status=2)[1]


def test_too_many_matches_are_rejected(run_similar, monkeypatch):
    monkeypatch.setattr(similar, "MAX_EXTRA_MATCHES", -5)
    assert "--radius" in run_similar("--radius", 99, status=2)[1]
