"""A short session in Firefox, which geckodriver controls through the WebDriver protocol."""

import json
import subprocess
from contextlib import contextmanager
from http.client import HTTPConnection
from threading import Thread

import pytest
from browser import (
    READ_TICKS,
    TIMEOUT_MS,
    build_wait_script,
    convert_to_pixel,
    create_file_server,
    run_server,
)

from pureknn.playground.presets import build_presets
from pureknn.playground.server import PlaygroundServer
from pureknn.playground.site import build_page_files, write_site

OFFLINE_PREFERENCES = {
    "network.dns.disabled": True,  # no outside host can be reached
    "network.proxy.type": 0,
    "network.trr.mode": 5,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "app.update.disabledForTesting": True,
    "app.normandy.enabled": False,
    "extensions.update.enabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "datareporting.healthreport.uploadEnabled": False,
    "toolkit.telemetry.enabled": False,
}
# WebDriver's scripts cannot read the page's variables, so these read the DOM.
IS_IDLE = "document.querySelector('main').ariaBusy === 'false'"
QUERY_X = "document.querySelector('.coordinate').valueAsNumber"
CONTROL_KEY = "\ue009"


class Firefox:
    def __init__(self, driver_port, executable_path):
        self.driver_port, self.session_path = driver_port, "/session"
        options = {"binary": executable_path, "args": ["-headless"], "prefs": OFFLINE_PREFERENCES}
        capabilities = {"moz:firefoxOptions": options, "timeouts": {"script": TIMEOUT_MS}}
        session = self.send_command("", capabilities={"alwaysMatch": capabilities})
        self.session_path += f"/{session['sessionId']}"

    def send_command(self, path, method="POST", **parameters):
        connection = HTTPConnection("127.0.0.1", self.driver_port)
        connection.request(method, self.session_path + path, json.dumps(parameters))
        with connection.getresponse() as response:
            value = json.load(response)["value"]
        connection.close()
        assert response.status == 200, value
        return value

    def evaluate(self, expression):
        """Return the value of a JavaScript expression, once the page is idle."""
        script = f"return {build_wait_script(IS_IDLE)}.then(() => {expression})"
        return self.send_command("/execute/sync", script=script, args=[])

    def wait_until(self, condition):
        self.evaluate(build_wait_script(condition))

    def perform_actions(self, device, *actions):
        self.send_command("/actions", actions=[{"type": device, "id": device, "actions": actions}])

    def drag_point(self, start, end):
        ticks = self.evaluate(READ_TICKS)
        moves = []
        for point in (start, end):
            x, y = convert_to_pixel(point, ticks)
            moves.append({"type": "pointerMove", "x": round(x), "y": round(y)})
        down, up = ({"type": name, "button": 0} for name in ("pointerDown", "pointerUp"))
        self.perform_actions("pointer", moves[0], down, moves[1], up)

    def press_undo(self):
        presses = [{"type": "keyDown", "value": key} for key in (CONTROL_KEY, "z")]
        releases = [{"type": "keyUp", "value": key} for key in ("z", CONTROL_KEY)]
        self.perform_actions("key", *presses, *releases)

    def get_prediction(self):
        return self.evaluate("document.getElementById('prediction').textContent.trim()")


@contextmanager
def launch_firefox(driver_path, executable_path):
    command = [driver_path, "--host", "127.0.0.1", "--port", "0", "--websocket-port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as driver:
        log_reader = Thread(target=driver.stdout.read)  # a full pipe would block the browser
        try:
            address_line = next(line for line in driver.stdout if "Listening on" in line)
            log_reader.start()
            firefox = Firefox(int(address_line.rpartition(":")[2]), executable_path)
            try:
                yield firefox
            finally:
                firefox.send_command("", "DELETE")
        finally:
            driver.terminate()


@pytest.mark.parametrize("form", ["local", "static"])
def test_drag_and_undo_work_in_firefox(form, program, request, tmp_path):
    driver_path, executable_path = program("geckodriver"), program("firefox")
    if form == "local":
        server = PlaygroundServer(build_page_files(build_presets(), "tie"))
    else:
        write_site(tmp_path, build_presets(), "tie", request.getfixturevalue("pyodide_directory"))
        server = create_file_server(tmp_path)
    with run_server(server) as url, launch_firefox(driver_path, executable_path) as firefox:
        firefox.send_command("/window/rect", width=1366, height=768)
        firefox.send_command("/url", url=url)
        assert firefox.get_prediction() == "b"
        assert firefox.evaluate("document.querySelectorAll('#regions path').length") == 2
        assert firefox.evaluate("document.getElementById('k-marker').checkVisibility()")
        firefox.drag_point((0, 0), (4, 2))
        firefox.wait_until(f"{QUERY_X} > 3")
        assert firefox.get_prediction() == "a"
        firefox.press_undo()
        firefox.wait_until(f"{QUERY_X} === 0")
        assert firefox.get_prediction() == "b"
