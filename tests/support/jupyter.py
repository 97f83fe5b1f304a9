"""JupyterLab on a local server with no display, and a user of the widget in Chromium."""

import json
import os
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import nbformat
from playwright.sync_api import expect, sync_playwright

BROWSER = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
PATIENCE = 240  # seconds for any one condition; a busy machine may also have kernels to compile
SETTINGS = {
    "ServerApp": {
        "ip": "127.0.0.1",
        "port": 0,
        "allow_root": True,
        "open_browser": False,
        "jpserver_extensions": {"jupyter_lsp": False, "jupyter_server_terminals": False},  # slow to start
    },
    # Each of these would otherwise use the network.
    "LabApp": {
        "news_url": None,
        "check_for_updates_class": "jupyterlab.NeverCheckForUpdate",
        "extension_manager": "readonly",
    },
}


def environment(folder):
    """For a server or a kernel that has no display, and none of the user's Jupyter settings."""
    names = "JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR"
    kept = {name: value for name, value in os.environ.items() if name not in ("DISPLAY", "WAYLAND_DISPLAY")}
    own = {name: str(folder / name.lower()) for name in names}
    path = str(Path(__file__).parents[2]), kept.get("PYTHONPATH")
    return kept | own | {"PYTHONPATH": os.pathsep.join(filter(None, path))}


@contextmanager
def _server(folder):
    """Its address and its token."""
    (folder / "settings.json").write_text(json.dumps(SETTINGS))
    command = [sys.executable, "-m", "jupyterlab", "--config", "settings.json"]
    with subprocess.Popen(command, cwd=folder, env=environment(folder)) as process:
        try:
            deadline = time.monotonic() + PATIENCE
            # This page is written after the file that holds the address.
            while not list(folder.glob("*/jpserver-*-open.html")):
                assert process.poll() is None and time.monotonic() < deadline
                time.sleep(0.05)
            info = json.loads(next(folder.glob("*/jpserver-*.json")).read_text())
            yield info["url"], info["token"]
        finally:
            process.terminate()


@contextmanager
def _page():
    with sync_playwright() as playwright:
        only_local = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        flags = ["--disable-gpu", "--disable-quic", only_local]
        browser = playwright.chromium.launch(executable_path=BROWSER, args=flags, timeout=1000 * PATIENCE)
        page = browser.new_page(viewport={"width": 1000, "height": 900})
        page.set_default_timeout(1000 * PATIENCE)
        expect.set_options(timeout=1000 * PATIENCE)
        yield page
        browser.close()


class User:
    def __init__(self, page):
        self.page, self.widget = page, page.locator(".shadow-volumes")
        self.stage, self.status = self.widget.locator(".stage"), self.widget.get_by_role("status")

    def settle(self):
        """An action makes the widget busy at once, until its last picture has come."""
        expect(self.widget).to_have_attribute("aria-busy", "false")
        self.stage.locator("img").evaluate("image => image.decode()")

    def press(self, name):
        self.widget.get_by_role("button", name=name, exact=True).click()
        self.settle()

    def click(self, pixel):
        self.stage.click(position=dict(zip("xy", pixel, strict=True)))
        self.settle()

    def run_cell(self):
        self.page.locator("#jp-main-statusbar").get_by_text("| Idle").wait_for()
        earlier = self.widget.element_handles()
        self.page.locator(".jp-Cell .cm-content").press("ControlOrMeta+Enter")
        for each in earlier:
            each.wait_for_element_state("hidden")
        self.page.locator(".shadow-volumes, .jp-OutputArea .ansi-red-fg").first.wait_for()  # or a traceback
        assert self.widget.count(), self.page.locator(".jp-OutputArea").inner_text()
        self.settle()

    def restart_kernel(self):
        self.page.get_by_title("Restart the kernel", exact=True).click()
        self.page.locator(".jp-Dialog .jp-mod-accept").click()

    def save_and_reopen(self):
        with self.page.expect_response(lambda r: r.request.method == "PUT" and "/contents/" in r.url):
            self.page.keyboard.press("ControlOrMeta+s")
        self.page.reload()

    def drag(self, start, end):
        self.stage.hover(position=dict(zip("xy", start, strict=True)))
        box = self.stage.bounding_box()
        self.page.mouse.down()
        self.page.mouse.move(box["x"] + end[0], box["y"] + end[1], steps=4)
        self.page.mouse.up()
        self.settle()


@contextmanager
def using_widget(source, folder):
    """Runs a notebook of one cell, whose value is a widget."""
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(source)])
    notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
    nbformat.write(notebook, folder / "widget.ipynb")
    with _server(folder) as (address, token), _page() as page:
        page.goto(f"{address}doc/tree/widget.ipynb?token={token}")
        user = User(page)
        user.run_cell()
        yield user
