"""The playground's latency from an input to the repainted page, in wall-clock time."""

import shutil
import tempfile
from functools import partial
from pathlib import Path
from statistics import median

from pureknn.playground.presets import Preset, build_scene, generate_cluster
from pureknn.playground.server import PlaygroundServer
from pureknn.playground.site import build_page_files, write_site

from ..browser import Tab, create_file_server, find_pyodide, launch_chromium, run_server

CONFIGURATIONS = ["rule=majority", "rule=cap", "rule=ldknn", "metric=mahalanobis", "metric=cosine"]
# Records how long after the last input each layer was repainted, and the page's long tasks.
INSTALL_OBSERVERS = """() => {
  window.times = {overlay: [], regions: [], pauses: [0]};
  for (const type of ["pointermove", "input"]) {
    addEventListener(type, () => (window.inputTime = performance.now()), true);
  }
  for (const id of ["overlay", "regions"]) {
    const recordLatency = () => setTimeout(() => times[id].push(performance.now() - inputTime));
    new MutationObserver(() => requestAnimationFrame(recordLatency))
      .observe(document.getElementById(id), {childList: true});
  }
  new PerformanceObserver((list) => times.pauses.push(...list.getEntries().map((e) => e.duration)))
    .observe({type: "longtask"});
}"""


def time_repaints(tab, layer, action):
    """Run `action`, and return the latency in milliseconds of each repaint of `layer`."""
    tab.page.evaluate("times.overlay = []; times.regions = []")
    action()
    tab.wait_until_idle()
    tab.page.wait_for_timeout(100)  # for the last repaint
    return tab.page.evaluate(f"times.{layer}")


def measure_latencies(tab, configuration):
    page = tab.page
    tab.follow_link(f"clusters&{configuration}")
    page.evaluate("times.pauses = [0]")
    pixels = [tab.locate_point((5.2 + step / 5, 4)) for step in range(11)]
    page.mouse.move(*tab.locate_point((5, 4)))
    page.mouse.down()
    drags = [time_repaints(tab, "overlay", partial(page.mouse.move, *pixel))[0] for pixel in pixels]
    page.mouse.up()
    regions = [time_repaints(tab, "regions", partial(page.fill, "#k", k)) for k in "679"]
    return {
        "drag, ms": float(median(drags)),
        "coarse regions, ms": float(median(times[0] for times in regions)),
        "fine regions, ms": float(median(times[-1] for times in regions)),
        "longest pause, ms": float(max(page.evaluate("times.pauses"))),
    }


def benchmark_playground():
    """From an input to the repainted page, with 200 rows. Needs Playwright and Chromium."""
    points = generate_cluster("a", 67, (3, 3), (1.3, 1.1))
    points += generate_cluster("b", 67, (5.6, 6), (1.4, 1))
    points += generate_cluster("c", 66, (7.6, 3), (1.3, 1.1))
    presets = {"clusters": Preset("Clusters", "", build_scene(points, (5, 4), "auto"))}
    with (
        launch_chromium(shutil.which("chromium")) as browser,
        tempfile.TemporaryDirectory() as site,
    ):
        servers = {"local server": PlaygroundServer(build_page_files(presets, "clusters"))}
        if find_pyodide():
            write_site(Path(site), presets, "clusters", find_pyodide())
            servers["Pyodide"] = create_file_server(site)
        for form, server in servers.items():
            with run_server(server) as url, Tab(browser) as tab:
                tab.load(url)
                tab.page.evaluate(INSTALL_OBSERVERS)
                for configuration in CONFIGURATIONS:
                    latencies = measure_latencies(tab, configuration)
                    yield {"form": form, "hyperparameter": configuration, **latencies}


SECTIONS = {"playground": benchmark_playground}
