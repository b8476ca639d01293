"""The page in Chromium, from the command's own server and as a static site.

A test that takes `tab` runs in both forms on all four screens, with touch on the phone's two.
A test that takes `phone_tab` or `laptop_tab` runs on just those screens.
"""

import json
import os
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from math import dist
from random import Random
from urllib.parse import quote

import pytest
from browser import PHONE_SCREENS, SCREENS, Tab, create_file_server, run_server
from support import ROOT

from pureknn import KNNClassifier
from pureknn.cli import main
from pureknn.evaluate import cross_validate
from pureknn.playground.presets import build_presets
from pureknn.playground.scene import DEFAULT_FIELDS, HYPERPARAMETERS

PRESETS = build_presets()
FORMS = ("local", "static")

# Returns a description of each element that is cut off, and of each pair of ticks that overlap.
FIND_LAYOUT_FAULTS = """() => {
    const faults = [];
    const width = document.documentElement.clientWidth;
    if (document.documentElement.scrollWidth > width) faults.push("the page scrolls sideways");
    for (const element of document.querySelectorAll("header *, main *:not(svg *, bdi, option)")) {
        if (!element.checkVisibility() || element.matches(".handle, #plot")) continue;
        const {left, right} = element.getBoundingClientRect();
        const overflows = element.clientWidth > 0 && element.scrollWidth > element.clientWidth + 1;
        if (left < 0 || right > width + 1 || overflows) faults.push(element.outerHTML.slice(0, 80));
    }
    for (const svg of document.querySelectorAll("#points svg, #curve svg")) {
        const outer = svg.getBoundingClientRect();
        const labels = [...svg.querySelectorAll(":scope > text")];
        labels.forEach((label, index) => {
            const box = label.getBoundingClientRect();
            const next = labels[index + 1]?.getBoundingClientRect();
            const overlaps = next?.top === box.top && next.left < box.right;
            if (box.left < outer.left || box.right > outer.right || overlaps) {
                faults.push(`tick ${label.textContent}`);
            }
        });
    }
    return faults;
}"""


@contextmanager
def run_playground_command(path):
    """Run `pureknn playground` on a file, and yield its URL."""
    command = [sys.executable, "-m", "pureknn", "playground", path, "--port", "0", "--no-browser"]
    environment = {**os.environ, "PYTHONPATH": str(ROOT)}
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment) as process:
        try:
            yield process.stdout.readline().split()[-1].partition("#")[0]
        finally:
            process.terminate()


@pytest.fixture(scope="module")
def get_tab(request, browser, clients_csv, tmp_path_factory):
    """Yield a function from a form and a screen to a tab. Pyodide starts slowly, so reuse tabs."""
    urls, tabs = {}, {}

    def start_form(form):
        if form == "local":
            return stack.enter_context(run_playground_command(clients_csv))
        root = tmp_path_factory.mktemp("host")
        pyodide = request.getfixturevalue("pyodide_directory")
        arguments = ["playground", clients_csv, "--output", root / "knn", "--pyodide", pyodide]
        assert main(list(map(str, arguments))) == 0
        return stack.enter_context(run_server(create_file_server(root))) + "knn/"

    def get_tab(form, screen):
        if form not in urls:
            urls[form] = start_form(form)
        key = form, screen in PHONE_SCREENS
        if key not in tabs:
            tabs[key] = stack.enter_context(Tab(browser, screen))
            tabs[key].load(urls[form] + "#start")
        tab = tabs[key]
        tab.resize(screen)
        tab.page.evaluate("""() => {
            document.activeElement.blur();
            for (const element of document.querySelectorAll("dialog")) element.close();
            for (const element of document.querySelectorAll("details")) element.open = false;
            selectTool("move");
        }""")
        return tab

    with ExitStack() as stack:
        yield get_tab


def define_tab_fixture(screens):
    @pytest.fixture(params=[(form, screen) for form in FORMS for screen in screens], ids="-".join)
    def provide_tab(request, get_tab):
        tab = get_tab(*request.param)
        yield tab
        errors, tab.errors[:] = list(tab.errors), []
        assert errors == [] and tab.page.is_hidden("#failure")

    return provide_tab


tab = define_tab_fixture(SCREENS)
phone_tab = define_tab_fixture(PHONE_SCREENS)
laptop_tab = define_tab_fixture(["laptop"])


def open_preset(tab, name, **changes):
    """Follow a link to a preset with `changes`, and return the scene that it should show."""
    fields = [f"{key}={quote(json.dumps(value))}" for key, value in changes.items()]
    tab.follow_link("&".join([name, *fields]))
    return DEFAULT_FIELDS | PRESETS[name].scene | changes


def open_more_settings(tab):
    tab.click("#more summary")


def type_coordinate(tab, axis, text):
    tab.page.locator(".coordinate").nth(axis).fill(text)
    tab.page.keyboard.press("Enter")


def build_model(scene):
    return KNNClassifier(**{name: scene[name] for name in HYPERPARAMETERS})


def assert_shows(tab, scene):
    """Assert that the page has this data, and the library's prediction, neighbors and accuracy."""
    actual_scene = tab.get_scene()
    for name in ("rows", "labels", "query", *HYPERPARAMETERS):
        assert actual_scene[name] == scene[name], name
    rows, labels = scene["rows"], scene["labels"]
    decision = build_model(scene).fit(rows, labels).explain(scene["query"])
    assert tab.get_text("#prediction") == (decision.label or "none: the model abstains")
    indices = tab.page.eval_on_selector_all(
        "#neighbors [data-index]", "rows => rows.map(row => Number(row.dataset.index))"
    )
    assert indices == [neighbor.index for neighbor in decision.neighbors]
    accuracy = cross_validate(build_model(scene), rows, labels, folds="loo").accuracy
    assert f"{accuracy:.1%}" in tab.get_text("#accuracy-summary")
    assert tab.page.locator("#regions path").count() > 0


def replace_item(items, index, value):
    return [*items[:index], value, *items[index + 1 :]]


# History


def test_undo_redo_back_and_reset_share_one_history(tab):
    original = open_preset(tab, "tie")
    tab.select_tool("delete")
    tab.press_point((7, 2))
    deleted = original | {
        name: original[name][:2] + original[name][3:] for name in ("rows", "labels")
    }
    assert_shows(tab, deleted)
    tab.click("#reset")
    assert_shows(tab, original)
    tab.page.keyboard.press("Control+z")
    assert_shows(tab, deleted)
    tab.page.go_back()
    tab.wait_until("scene.rows.length === 10")
    assert_shows(tab, original)
    tab.click("#redo")
    assert_shows(tab, deleted)
    tab.click("#undo")
    assert tab.page.evaluate("location.hash") == "#tie"


def test_dragging_a_point_is_one_undo_step(tab):
    original = open_preset(tab, "tie", view=[[-12, 12], [-9, 9]])
    if tab.is_touch:
        tab.select_tool("select")
        tab.press_point((7, 2))
    tab.drag_point((7, 2), (-3, -3))
    moved_row = tab.get_scene()["rows"][2]
    assert moved_row == pytest.approx([-3, -3], abs=0.11)
    assert_shows(tab, original | {"rows": replace_item(original["rows"], 2, moved_row)})
    tab.click("#undo")
    assert_shows(tab, original)


def test_class_can_be_renamed_and_removed_and_both_undone(tab):
    original = open_preset(tab, "tie")
    tab.click("#edit-classes")
    assert tab.is_on_screen("#classes-dialog")
    tab.page.locator("#class-list input").first.fill("apple")
    tab.page.keyboard.press("Enter")
    renamed = original | {"labels": ["apple"] * 5 + ["b"] * 5}
    assert_shows(tab, renamed)
    tab.click("#class-list p:last-child button")
    assert tab.get_scene()["rows"] == original["rows"][:5]
    assert tab.get_text("#class-legend") == "apple"
    tab.page.keyboard.press("Escape")
    tab.click("#undo")
    assert_shows(tab, renamed)


def test_edit_past_a_limit_is_reverted_and_earlier_edits_remain(laptop_tab):
    scene = open_preset(laptop_tab, "tie")
    type_coordinate(laptop_tab, 0, "2.25")
    laptop_tab.wait_until_idle()
    type_coordinate(laptop_tab, 1, "1e200")
    assert_shows(laptop_tab, scene | {"query": [2.25, 0]})
    assert "query" in laptop_tab.get_text("#notice")


# Editing


@pytest.mark.parametrize("tool", ["add", "delete"])
def test_editing_tools_ignore_the_star_and_the_axis_labels(tab, tool):
    scene = open_preset(tab, "tie", query=[1, 1])  # the star is on a point
    tab.select_tool(tool)
    tab.press_point((1, 1))
    for selector in ("#x-title", "#points svg > text >> nth=0"):
        tab.perform_gesture([tab.get_center(selector)])
    tab.drag_point((1, 1), (5, -2))
    query = tab.get_scene()["query"]
    assert query == pytest.approx([5, -2], abs=0.11)
    assert_shows(tab, scene | {"query": query})


def test_add_tool_adds_and_relabels_points(tab):
    scene = open_preset(tab, "tie")
    tab.select_tool("add")
    tab.page.select_option("#added-class", "b")
    tab.press_point((3, 4))
    tab.press_point((4, -3))
    added_row = tab.get_scene()["rows"][-1]
    assert added_row == pytest.approx([4, -3], abs=0.11)
    labels = [*replace_item(scene["labels"], 1, "b"), "b"]
    assert_shows(tab, scene | {"rows": [*scene["rows"], added_row], "labels": labels})


def test_keyboard_moves_adds_relabels_and_deletes(laptop_tab):
    scene = open_preset(laptop_tab, "tie")
    laptop_tab.page.focus("#plot")
    for key in [
        "Shift+ArrowRight",
        "ArrowUp",
        "2",
        "n",
        "n",
        "Delete",
        "n",
        "2",
        "p",
        "p",
        "ArrowLeft",
    ]:
        laptop_tab.page.keyboard.press(key)
    scene["query"] = [1, 0.1]
    scene["rows"] = [*scene["rows"][1:], [0.9, 0.1]]
    scene["labels"] = ["b", *scene["labels"][2:], "b"]
    assert_shows(laptop_tab, scene)


def test_selecting_a_neighbor_links_the_table_and_the_plot(tab):
    open_preset(tab, "tie")
    tab.click("#neighbors [data-index='1'] button")
    assert tab.is_on_screen("#point-handle")
    assert dist(tab.get_center("#point-handle"), tab.locate_point((3, 4))) < 2
    tab.press_point((0, -5))
    assert tab.get_text("#neighbors [aria-pressed=true]") == "row 7"
    assert tab.get_scene()["query"] == [0, 0]


# Touch


def test_swipe_on_a_point_scrolls_the_page_and_changes_nothing(phone_tab):
    scene = open_preset(phone_tab, "tie")
    assert phone_tab.is_on_screen("#plot") and phone_tab.is_on_screen("#prediction")
    phone_tab.swipe_up(phone_tab.locate_point((-6, -4)))
    assert_shows(phone_tab, scene)
    assert phone_tab.is_on_screen("#plot")


def test_tap_among_500_points_moves_the_query(phone_tab):
    random = Random(0)
    rows = [[round(random.uniform(-8, 8), 1), round(random.uniform(-6, 6), 1)] for _ in range(499)]
    rows.append([5, -3])
    open_preset(phone_tab, "tie", rows=rows, labels=["a", "b"] * 250)
    phone_tab.press_point((5, -3))
    scene = phone_tab.get_scene()
    assert scene["query"] == pytest.approx([5, -3], abs=0.11) and scene["rows"] == rows


# The view


def test_view_follows_a_typed_query_and_fit_restores_it(tab):
    scene = open_preset(tab, "tie")
    type_coordinate(tab, 0, "90")
    tab.click("#zoom-out")
    assert tab.is_on_screen("#query-handle")
    assert tab.page.locator("#points circle").count() == 5  # all of class a
    type_coordinate(tab, 0, "0")
    tab.click("#fit")
    assert tab.get_scene()["view"] == scene["view"]


def test_pan_tool_moves_the_view_and_no_point(tab):
    scene = open_preset(tab, "tie")
    tab.select_tool("pan")
    tab.drag_point((7, 2), (4, 0))
    shifts = [new[0] - old[0] for new, old in zip(tab.get_scene()["view"], scene["view"])]
    assert shifts == pytest.approx([3, 2], abs=0.11)
    assert_shows(tab, scene)


def test_euclidean_neighborhood_is_round(tab):
    open_preset(tab, "flowers", k=50)
    box = tab.page.locator("#overlay [stroke-dasharray]").bounding_box()
    assert box["width"] == pytest.approx(box["height"], rel=0.02)


# Examples, controls and the chart


def test_flower_buttons_show_the_figures_of_the_article(tab):
    open_preset(tab, "flowers")
    tab.perform_gesture([tab.get_center("[data-pin='flower 1'] text")])
    assert tab.get_scene()["query"] == [5.3, 1.6]
    tab.click("#examples button >> nth=1")
    assert tab.get_text("#votes p >> nth=0") == "virginica: 1/0.1^2 + 1/0.1^2 = 200"
    assert tab.get_text("#votes p >> nth=1") == "versicolor: 1/0.1414^2 = 50"
    tab.click("#zoom-in")
    tab.click("#examples button >> nth=0")
    assert tab.get_text("#votes") == "setosa: 1 + 1 + 1 = 3"
    distances = tab.page.locator("#neighbors td:nth-child(5)").all_text_contents()
    assert distances == ["0.1", "0.1414", "0.1414"]


def test_bar_of_the_predicted_class_is_first_and_visible(tab):
    open_preset(tab, "tie", labels=list("abcdefgzzz"), k=10)
    assert tab.get_text("#bars div >> nth=0") == "z30.0%"
    assert tab.is_on_screen("#bars .bar") and tab.page.locator("#bars .bar").count() == 8


def test_radius_accepts_any_spelling_of_a_number_or_none(tab):
    open_preset(tab, "unknown")
    for text, radius in (".5", 0.5), ("1.", 1), ("none", None), ("90%", "90%"):
        tab.page.fill("[name=radius]", text)
        assert tab.get_scene()["radius"] == radius and tab.get_text("#error") == ""
        assert tab.page.input_value("[name=radius]") == text


def test_too_many_arrows_give_a_note_and_still_a_prediction(tab):
    scene = open_preset(tab, "start", k=30)
    open_more_settings(tab)
    tab.click("[name=arrows]")
    assert_shows(tab, scene)
    assert "arrows" in tab.get_text("#legend")
    assert tab.page.locator("#overlay polyline").count() == 0


def test_press_on_the_chart_sets_k_and_moves_the_marker(tab):
    scene = open_preset(tab, "start")
    x, y = tab.get_center("#curve text[text-anchor=middle]:text-is('20')")
    tab.perform_gesture([(x, y - 40)])
    tab.wait_until("scene.k !== 5")
    assert_shows(tab, scene | {"k": 20})
    assert tab.get_center("#k-marker")[0] == pytest.approx(x, abs=2)


def test_only_k_and_the_topic_of_the_scene_show_until_more_settings_is_opened(laptop_tab):
    scene = open_preset(laptop_tab, "tie")
    page = laptop_tab.page
    assert page.locator(".control b:visible").all_text_contents() == ["k", "Distance ties"]
    open_more_settings(laptop_tab)
    choices = {"rule": "ldknn", "metric": "manhattan", "normalize": "minmax", "ties": "first"}
    choices["class_weights"] = "balanced"
    for name, value in choices.items():
        page.select_option(f"[name={name}]", value)
    page.fill("#k-slider", "9")
    page.locator("[name=feature_weights]").last.fill("2.5")
    page.fill("[name=min_share]", "0.99")
    assert_shows(
        laptop_tab, scene | choices | {"k": 9, "feature_weights": [1, 2.5], "min_share": 0.99}
    )
    assert all(page.locator(".control small").all_text_contents())
    assert "centroid" in laptop_tab.get_text("#legend")


def test_invalid_k_shows_an_error_until_it_is_corrected(laptop_tab):
    scene = open_preset(laptop_tab, "tie")
    laptop_tab.page.fill("#k", "11")
    assert "1 to 10" in laptop_tab.get_text("#error") and laptop_tab.page.is_hidden("#prediction")
    laptop_tab.page.fill("#k", "4")
    assert_shows(laptop_tab, scene | {"k": 4})
    assert laptop_tab.page.is_hidden("#error")


# Layout


def test_every_preset_shows_its_prediction_with_nothing_cut_off(tab):
    for name in PRESETS:
        tab.page.select_option("#scenes", name)
        assert_shows(tab, DEFAULT_FIELDS | PRESETS[name].scene)
        assert tab.page.evaluate(FIND_LAYOUT_FAULTS) == [], name


def test_long_names_large_values_and_dates_are_not_cut_off(tab, clients_csv):
    header, *lines = clients_csv.read_text(encoding="utf-8").splitlines()
    tab.follow_link("data")
    assert tab.is_on_screen("#plot") and tab.is_on_screen("#bars .bar")
    assert "500 of the 2,000 rows" in tab.get_text("#description")
    assert header.split(",")[-1] in tab.get_text("#prediction-title")
    name, label, x, y, *_ = (
        tab.page.locator("#neighbors tr").nth(1).locator("td").all_text_contents()
    )
    assert lines[int(name.removeprefix("line ")) - 2] == f"{x},{y},{label.strip()}"
    tab.click("#neighbors button >> nth=0")
    assert [field.input_value() for field in tab.page.locator(".coordinate").all()] == [x, y]
    tab.select_tool("add")
    open_more_settings(tab)
    assert tab.page.evaluate(FIND_LAYOUT_FAULTS) == []


# Links and sharing


def copy_text(tab, button):
    tab.page.evaluate("setText('copy-status', '')")
    tab.click(button)
    tab.page.wait_for_selector("#copy-status:has-text('Copied.')")
    return tab.page.evaluate("navigator.clipboard.readText()")


def test_class_name_is_not_parsed_as_markup_in_the_page_link_or_program(laptop_tab, capsys):
    scene = open_preset(laptop_tab, "tie", k=1)
    label = '<img src=x> & "50%" + #猫'
    laptop_tab.click("#edit-classes")
    laptop_tab.page.fill("#new-class input", label)
    laptop_tab.page.keyboard.press("Enter")
    laptop_tab.press_point((-1, 0.5))
    scene |= {"rows": [*scene["rows"], [-1, 0.5]], "labels": [*scene["labels"], label]}
    assert_shows(laptop_tab, scene)
    assert laptop_tab.get_text("#prediction") == label
    assert laptop_tab.page.locator("img").count() == 0
    laptop_tab.click("#share")
    exec(copy_text(laptop_tab, "#copy-program"), {})
    assert label in capsys.readouterr().out
    link = copy_text(laptop_tab, "#copy-link")
    laptop_tab.follow_link("start")
    laptop_tab.follow_link(link.partition("#")[2])
    assert_shows(laptop_tab, scene)


def test_link_to_unedited_data_is_short_unless_it_embeds_the_data(laptop_tab):
    laptop_tab.follow_link("data")
    laptop_tab.page.fill("#k", "7")
    scene = laptop_tab.get_scene()
    laptop_tab.click("#share")
    assert len(laptop_tab.page.input_value("#link")) < 100
    laptop_tab.click("#embed-data")
    fragment = laptop_tab.page.input_value("#link").partition("#")[2]
    laptop_tab.follow_link(fragment)
    assert laptop_tab.get_scene() == scene
    assert laptop_tab.page.input_value("#scenes") == "shared"
    for end in (len(fragment) // 2, fragment.index("&query=")):  # in a field, and between fields
        laptop_tab.follow_link(fragment[:end])
        assert "truncated" in laptop_tab.get_text("#notice")


def test_link_with_data_from_the_previous_release_opens(laptop_tab):
    scene = DEFAULT_FIELDS | PRESETS["units"].scene
    names = scene.keys() - {"types", "target", "lines"}
    laptop_tab.follow_link("data&" + "&".join(f"{n}={quote(json.dumps(scene[n]))}" for n in names))
    assert_shows(laptop_tab, scene)


@pytest.mark.parametrize("field", ["rows=7", "view=null", "columns=3", "query=abc", "kk=3"])
def test_invalid_link_names_the_field_and_reset_recovers(laptop_tab, field):
    laptop_tab.follow_link(f"tie&{field}")
    assert field.partition("=")[0] in laptop_tab.get_text("#error")
    laptop_tab.click("#reset")
    assert_shows(laptop_tab, DEFAULT_FIELDS | PRESETS["tie"].scene)


def test_without_a_clipboard_the_link_is_selected_on_screen(tab):
    open_preset(tab, "tie")
    tab.page.evaluate("Object.defineProperty(navigator, 'clipboard', {configurable: true})")
    try:
        tab.click("#share")
        tab.click("#copy-link")
        assert tab.is_on_screen("#link") and tab.is_on_screen("#copy-status")
        assert tab.page.evaluate("getSelection().toString()") == tab.page.url
    finally:
        tab.page.evaluate("delete navigator.clipboard")


def test_hint_names_no_key_on_a_phone(phone_tab):
    open_preset(phone_tab, "tie")
    assert "tap" in phone_tab.get_text("#hint") and phone_tab.page.is_hidden("#keys")
