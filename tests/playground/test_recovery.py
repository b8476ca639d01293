"""The page in Chromium when a download fails, the server stops, or the data is replaced."""

import os
from pathlib import Path

import pytest
from browser import SCREENS, StaticFileHandler, Tab, create_file_server, run_server

from pureknn import KNNClassifier
from pureknn.playground.presets import build_data_preset, build_presets
from pureknn.playground.server import PlaygroundServer
from pureknn.playground.site import build_page_files, write_site
from pureknn.tables import read_csv

PRESETS = build_presets()


@pytest.fixture
def site(tmp_path, pyodide_directory):
    write_site(tmp_path, PRESETS, "tie", pyodide_directory)
    return tmp_path


def wait_for_failure(tab):
    """Wait for the failure message, and return it. It must be readable on every screen."""
    tab.page.wait_for_selector("#failure")
    original_screen = tab.screen
    for screen in (*SCREENS, original_screen):
        tab.resize(screen)
        assert tab.is_on_screen("#failure") and tab.is_on_screen("#retry")
    return tab.page.text_content("#failure span")


def assert_recovered(tab, prediction):
    assert tab.get_text("#prediction") == prediction
    assert tab.page.is_hidden("#failure") and tab.page.is_visible("#regions path >> nth=0")


def test_each_damaged_download_is_named_and_retry_loads_the_repaired_site(browser, site):
    """One test for all the cases, because only the last, successful start is slow."""
    wasm, stdlib = site / "pyodide/pyodide.asm.wasm", site / "pyodide/python_stdlib.zip"
    damaged_files = [
        (site / "setup.json", None),  # None: the file is missing
        (wasm, None),
        (wasm, wasm.read_bytes()[:1_000_000]),
        (wasm, b"<html>Log in to use this network.</html>"),
        (stdlib, stdlib.read_bytes()[:1_000_000]),
    ]
    with run_server(create_file_server(site)) as url, Tab(browser, "portrait") as tab:
        for index, (path, damaged_content) in enumerate(damaged_files):
            content = path.read_bytes()
            path.unlink()
            if damaged_content:
                path.write_bytes(damaged_content)
            if index == 0:
                tab.page.goto(url)
            else:
                tab.page.click("#retry")
            assert path.name in wait_for_failure(tab)
            path.write_bytes(content)
        tab.page.click("#retry")
        assert_recovered(tab, "b")


def test_site_loads_with_a_wrong_wasm_mime_type_and_then_needs_no_server(browser, site):
    class PlainTextWasmHandler(StaticFileHandler):
        extensions_map = {".wasm": "text/plain"}

    with Tab(browser) as tab:
        with run_server(create_file_server(site, PlainTextWasmHandler)) as url:
            tab.load(url)
        tab.page.select_option("#scenes", "outlier")
        assert_recovered(tab, "pear")


def test_progress_is_shown_and_failure_of_a_later_worker_can_be_retried(browser, site):
    with run_server(create_file_server(site)) as url, Tab(browser, "portrait") as tab:
        # Pause the first worker's download of the library, and fail the later workers'.
        routes = []
        tab.context.route(
            "**/pureknn.zip*", lambda route: route.abort() if routes else routes.append(route)
        )
        tab.page.goto(url)
        tab.wait_until("document.querySelector('#loading progress').value > 10")
        assert tab.is_on_screen("#loading progress")
        while not routes:
            tab.page.evaluate("0")  # lets Playwright deliver the route
        routes[0].continue_()
        assert "pureknn.zip" in wait_for_failure(tab)
        tab.page.wait_for_selector("#prediction:has-text('b')")
        tab.wait_until("failedChannels.size === 2")
        tab.context.unroute("**/pureknn.zip*")
        tab.page.click("#retry")
        assert_recovered(tab, "b")


def test_site_opened_as_a_file_explains_how_to_serve_it(browser, tmp_path):
    write_site(tmp_path, PRESETS, "tie")
    with Tab(browser) as tab:
        tab.page.goto((tmp_path / "index.html").as_uri())
        assert "http.server" in wait_for_failure(tab)


@pytest.mark.parametrize("screen", SCREENS)
def test_page_hides_the_old_plot_while_the_server_is_down_and_then_reconnects(browser, screen):
    files = build_page_files(PRESETS, "tie")
    server = PlaygroundServer(files)
    with Tab(browser, screen) as tab:
        with run_server(server) as url:
            tab.load(url)
        tab.page.select_option("#scenes", "outlier")
        assert "pureknn playground" in wait_for_failure(tab)
        assert tab.page.locator("#plot svg").count() == 0 and tab.page.is_hidden("#prediction")
        with run_server(PlaygroundServer(files, server.server_port)):
            assert_recovered(tab, "pear")
            tab.page.fill("#k", "3")
            assert tab.get_text("#prediction") == "apple"


def write_grades(path, labels):
    lines = [f"{index},{index * 7 % 11},{labels[index % 2]}" for index in range(12)]
    Path(path).write_text("\n".join(["hours,score,grade", *lines]))


def edit_data(tab):
    tab.page.focus("#plot")
    for key in ("n", "Delete"):
        tab.page.keyboard.press(key)
    assert len(tab.get_scene()["rows"]) == 11


def assert_reload_shows_new_data(tab):
    tab.page.reload()
    assert tab.get_scene()["labels"] == ["2.5", "3.5"] * 6
    assert "grades.csv" in tab.get_text("#description")
    assert "different data file" in tab.get_text("#notice")


def test_reload_of_a_rebuilt_site_shows_the_new_file(browser, cli, pyodide_directory):
    write_grades("old.csv", ["pass", "fail"])
    write_grades("grades.csv", [2.5, 3.5])
    options = "--use", "hours,score", "--output", "site", "--pyodide", pyodide_directory
    cli("playground", "old.csv", *options)
    with run_server(create_file_server(os.path.abspath("site"))) as url, Tab(browser) as tab:
        tab.load(url)
        edit_data(tab)
        cli("playground", "grades.csv", *options)
        assert_reload_shows_new_data(tab)


@pytest.mark.parametrize("screen", SCREENS)
def test_reload_after_the_server_changes_file_shows_the_new_file(browser, tmp_path, screen):
    def build_files(name, labels):
        write_grades(tmp_path / name, labels)
        table = read_csv(tmp_path / name, use=["hours", "score"], regress=False)
        model = KNNClassifier().fit(table.rows, table.labels)
        return build_page_files({"data": build_data_preset(model, table, name)}, "data")

    server = PlaygroundServer(build_files("old.csv", ["pass", "fail"]))
    with run_server(server) as url, Tab(browser, screen) as tab:
        tab.load(url)
        edit_data(tab)
        server.files = build_files("grades.csv", [2.5, 3.5])
        assert_reload_shows_new_data(tab)


@pytest.mark.parametrize("operation", ["prediction", "coarse_regions", "regions", "accuracy"])
def test_late_reply_does_not_replace_a_newer_one(browser, operation):
    delayed_routes = []

    def delay_first_request(route):
        if delayed_routes or route.request.post_data_json["operation"] != operation:
            route.continue_()
        else:
            delayed_routes.append(route)

    server = PlaygroundServer(build_page_files(PRESETS, "tie"))
    with run_server(server) as url, Tab(browser) as tab:
        tab.load(url + "#tie&k=7")
        layers = "#regions", "#overlay", "#accuracy"
        expected = [tab.page.inner_html(selector) for selector in layers]
        tab.page.route("**/respond", delay_first_request)
        tab.page.fill("#k", "1")
        while not delayed_routes:
            tab.page.evaluate("0")  # lets Playwright deliver the route
        tab.page.fill("#k", "7")
        tab.wait_until("busyChannels.size === 1")  # all that can overtake the late reply has
        delayed_routes[0].continue_()
        tab.wait_until_idle()
        assert [tab.page.inner_html(selector) for selector in layers] == expected
