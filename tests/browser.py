"""Headless browsers and servers for the playground's tests and benchmark."""

import json
import os
import socket
import time
from contextlib import contextmanager, suppress
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread
from weakref import WeakSet

TIMEOUT_MS = 180_000  # only a failing test waits this long
CHROMIUM_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-breakpad",
    "--metrics-recording-only",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",  # no outside host can be reached
]
SCREENS = {
    "laptop": {"width": 1366, "height": 768},
    "projector": {"width": 1024, "height": 768},
    "portrait": {"width": 390, "height": 844},
    "landscape": {"width": 844, "height": 390},
}
PHONE_SCREENS = ("portrait", "landscape")

IS_IDLE = """document.querySelector("main").ariaBusy === "false"
    && Object.entries(svgSizes).every(([id, size]) => String(size) === String(measureSvgSize(id)))
    && Object.values(tasks).every(isUpToDate)"""
# For each axis, the [value, pixel] of every tick, read from the printed labels and grid lines.
READ_TICKS = """(() => {
    const lines = document.querySelectorAll("#points svg > polyline");
    const ticks = [[], []];
    document.querySelectorAll("#points svg > text").forEach((label, index) => {
        const box = lines[index].getBoundingClientRect();
        const axis = label.getAttribute("text-anchor") === "middle" ? 0 : 1;
        const center = [box.x + box.width / 2, box.y + box.height / 2];
        ticks[axis].push([Number(label.textContent), center[axis]]);
    });
    return ticks;
})()"""


def build_wait_script(condition):
    """Return a JavaScript promise that resolves when the expression `condition` is true."""
    return f"""new Promise((resolve, reject) => {{
        const deadline = performance.now() + {TIMEOUT_MS};
        const poll = () => {{
            if ({condition}) resolve();
            else if (performance.now() > deadline) reject(new Error({json.dumps(condition)}));
            else setTimeout(poll, 10);
        }};
        poll();
    }})"""


def convert_to_pixel(point, ticks):
    """Return the screen position of a data point, from the result of READ_TICKS."""
    pixel = []
    for value, axis_ticks in zip(point, ticks, strict=True):
        (low, start), (high, end) = axis_ticks[0], axis_ticks[-1]
        pixel.append(start + (value - low) / (high - low) * (end - start))
    return pixel


def find_pyodide():
    """Return the directory of the pyodide package on NODE_PATH, or None."""
    paths = os.environ.get("NODE_PATH", "").split(os.pathsep)
    return next(filter(Path.is_dir, (Path(path, "pyodide") for path in paths)), None)


@contextmanager
def launch_chromium(executable_path):
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=executable_path, args=CHROMIUM_FLAGS)


@contextmanager
def run_server(server):
    """Serve in a thread, and yield the server's URL. Afterward no connection remains open."""
    connections = WeakSet()
    process_request = server.process_request

    def track_connection(connection, address):
        connections.add(connection)
        process_request(connection, address)

    server.process_request = track_connection
    Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    with server:
        try:
            yield f"http://127.0.0.1:{server.server_port}/"
        finally:
            server.shutdown()
            for connection in list(connections):  # a browser opens spare ones in advance
                with suppress(OSError):
                    connection.shutdown(socket.SHUT_RDWR)


class StaticFileHandler(SimpleHTTPRequestHandler):
    """Serves files as a typical web host does: browsers may cache them for an hour."""

    def end_headers(self):
        self.send_header("Cache-Control", "max-age=3600")
        super().end_headers()

    def handle(self):
        with suppress(ConnectionError):  # the page canceled a download
            super().handle()

    def log_message(self, *_):
        pass


def create_file_server(directory, handler=StaticFileHandler):
    return ThreadingHTTPServer(("127.0.0.1", 0), partial(handler, directory=directory))


class Tab:
    """The playground in a Chromium tab. On a phone's screen, the plot is operated by touch."""

    def __init__(self, browser, screen="laptop"):
        self.screen, self.is_touch = screen, screen in PHONE_SCREENS
        self.context = browser.new_context(
            viewport=SCREENS[screen],
            has_touch=self.is_touch,
            is_mobile=self.is_touch,
            permissions=["clipboard-read", "clipboard-write"],
        )
        self.context.set_default_timeout(TIMEOUT_MS)
        # Chromium may acknowledge an input before the page handles it, so count what it handles.
        self.context.add_init_script("""
            window.eventCounts = {release: 0, scrollend: 0};
            for (const type of ["pointerup", "pointercancel"]) {
                addEventListener(type, () => eventCounts.release++);
            }
            addEventListener("scrollend", () => eventCounts.scrollend++);
        """)
        self.page = self.context.new_page()
        self.devtools = self.context.new_cdp_session(self.page)
        self.errors = []
        self.page.on("pageerror", lambda error: self.errors.append(error))

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.context.close()
        assert self.errors == []

    def wait_until(self, condition):
        self.page.evaluate(build_wait_script(condition))

    def wait_until_idle(self):
        """Wait until the page shows Python's replies for the current scene and size."""
        self.wait_until(IS_IDLE)

    def load(self, url):
        self.page.goto(url)
        self.wait_until_idle()

    def resize(self, screen):
        self.screen = screen
        self.page.set_viewport_size(SCREENS[screen])
        self.wait_until(
            "innerWidth === {width} && innerHeight === {height}".format(**SCREENS[screen])
        )

    def follow_link(self, fragment):
        """Navigate within the page to `fragment`, such as "tie&k=5", and scroll to the top."""
        self.page.evaluate(
            """fragment => new Promise(resolve => {
                addEventListener("popstate", resolve, {once: true});
                history.replaceState(history.state, "", "#previous");
                location.hash = fragment;
                scrollTo(0, 0);
            })""",
            fragment,
        )
        self.wait_until_idle()

    def get_scene(self):
        self.wait_until_idle()
        return self.page.evaluate("scene")

    def get_text(self, selector):
        """Return an element's text once the page is idle, with its white space collapsed."""
        self.wait_until_idle()
        return " ".join(self.page.text_content(selector).split())

    def click(self, selector):
        self.wait_until_idle()  # a reply can move the element
        self.page.click(selector)
        self.wait_until_idle()

    def select_tool(self, name):
        self.click(f"[name=tool][value={name}]")

    def get_center(self, selector):
        self.wait_until_idle()
        self.page.eval_on_selector(
            selector, "element => element.scrollIntoView({block: 'nearest'})"
        )
        box = self.page.locator(selector).bounding_box()
        return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2

    def locate_point(self, point):
        self.get_center("#plot")
        return convert_to_pixel(point, self.page.evaluate(READ_TICKS))

    def press_point(self, point):
        self.perform_gesture([self.locate_point(point)])

    def drag_point(self, start, end):
        self.drag_pixel(self.locate_point(start), self.locate_point(end))

    def drag_pixel(self, start, end, step_count=4):
        fractions = [step / step_count for step in range(step_count + 1)]
        self.perform_gesture([[a + t * (b - a) for a, b in zip(start, end)] for t in fractions])

    def swipe_up(self, start, distance=100):
        """Swipe from the pixel `start`, and wait until the page has scrolled."""
        count, offset = self.page.evaluate("[eventCounts.scrollend, scrollY]")
        self.drag_pixel(start, (start[0], start[1] - distance))
        self.wait_until(f"eventCounts.scrollend > {count} && scrollY > {offset}")

    def perform_gesture(self, pixels):
        """Press at the first pixel, move through the others, and release."""
        release_count = self.page.evaluate("eventCounts.release")
        if self.is_touch:
            # Explicit timestamps make the gesture independent of the machine's load. After a
            # drag the finger rests before it lifts, so that the page does not keep scrolling.
            timestamp = time.time()
            for index, (x, y) in enumerate(pixels):
                self.send_touch(
                    "touchMove" if index else "touchStart", [{"x": x, "y": y}], timestamp
                )
                timestamp += 0.02
            self.send_touch("touchEnd", [], timestamp + (0.2 if len(pixels) > 1 else 0))
        else:
            self.page.mouse.move(*pixels[0])
            self.page.mouse.down()
            for pixel in pixels[1:]:
                self.page.mouse.move(*pixel)
            self.page.mouse.up()
        self.wait_until(f"eventCounts.release > {release_count}")
        self.wait_until_idle()

    def send_touch(self, event_type, points, timestamp):
        event = {"type": event_type, "touchPoints": points, "timestamp": timestamp}
        self.devtools.send("Input.dispatchTouchEvent", event)

    def is_on_screen(self, selector):
        """Return True if the whole element is in the viewport, and nothing covers its center."""
        return self.page.locator(selector).first.evaluate("""element => {
            const {left, top, right, bottom} = element.getBoundingClientRect();
            const topmost = document.elementFromPoint((left + right) / 2, (top + bottom) / 2);
            return left >= -1 && top >= -1 && right <= innerWidth + 1 && bottom <= innerHeight + 1
                && element.contains(topmost);
        }""")
