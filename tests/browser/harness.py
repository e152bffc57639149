"""Exports games, serves them on this machine, and opens them in Chromium. `GLYPHSTAGE` names the program."""

import functools
import http.server
import json
import os
import shutil
import subprocess
import tempfile
import threading
import time
from pathlib import Path

from selenium import webdriver
from selenium.webdriver.chrome.service import Service

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = Path(os.environ.get("GLYPHSTAGE", ROOT / "target/debug/glyphstage")).resolve()


def glyphstage(*arguments):
    return subprocess.run([PROGRAM, *map(str, arguments)], cwd=tempfile.gettempdir(), check=True, stdout=subprocess.PIPE).stdout


def sim(*arguments):
    return json.loads(glyphstage("sim", *arguments))


class Host:
    """A static host with no special headers. It notes each path that it is asked for."""

    def __init__(self):
        self.scratch = tempfile.TemporaryDirectory()
        self.folder, self.requests = Path(self.scratch.name), []
        requests = self.requests

        class Handler(http.server.SimpleHTTPRequestHandler):
            def log_message(self, *_):
                requests.append(self.path)

        self.server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(Handler, directory=self.folder))
        threading.Thread(target=self.server.serve_forever, daemon=True).start()

    def url(self, path):
        return f"http://127.0.0.1:{self.server.server_port}/{path}"

    def export(self, game, name, *options):
        glyphstage("export", game, "--web", "--out", self.folder / name, *options)
        return self.folder / name

    def close(self):
        self.server.shutdown()
        self.server.server_close()
        self.scratch.cleanup()


def chromium(phone=None):
    options = webdriver.ChromeOptions()
    for flag in ["headless", "no-sandbox", "disable-gpu", "disable-dev-shm-usage", "disable-background-networking", "window-size=1400,1000"]:
        options.add_argument(f"--{flag}")
    if phone:
        options.add_experimental_option("mobileEmulation", {"deviceMetrics": {**phone, "touch": True}})
    return webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options)


def wait_until(look, is_right=bool):
    """Looks again and again until what it sees is right. The limit only ends a test that has failed."""
    deadline = time.monotonic() + 120
    while not is_right(seen := look()):
        assert time.monotonic() < deadline, f"gave up at {seen}"
        time.sleep(0.05)
    return seen


def state(browser):
    message = browser.execute_script("return document.getElementById('message')?.textContent")
    assert not message, message
    return browser.execute_script("return globalThis.glyphstage?.state()")


def wait_for_state(browser, is_right):
    return wait_until(lambda: state(browser), lambda it: it and is_right(it))


def wait_for_text(browser, text):
    return wait_for_state(browser, lambda it: text in "\n".join(it["screen"]))
