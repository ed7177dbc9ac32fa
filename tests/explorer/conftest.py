import contextlib
import os
import subprocess
import sys

import pytest
from playwright.sync_api import expect, sync_playwright
from support import chromium

SECONDS = 45


@pytest.fixture
def serve(workdir, tmp_path_factory):
    """Starts `arfflin explore` in `workdir`. The process has its `address` and its `scratch`."""
    with contextlib.ExitStack() as stack:

        def started(*words):
            scratch = tmp_path_factory.mktemp("scratch")
            command = [sys.executable, "-m", "arfflin", "explore", "--no-browser", *words]
            environment = os.environ | {"TMPDIR": str(scratch)}
            process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment)
            stack.enter_context(process)
            stack.callback(process.terminate)
            process.address, process.scratch = process.stdout.readline().split()[-1], scratch
            return process

        yield started


class User:
    """Works the page by the names that it shows."""

    def __init__(self, page):
        self.page = page

    def find(self, selector):
        return self.page.locator(selector).locator("visible=true")

    def control(self, label):
        return self.page.get_by_label(label, exact=True).locator("visible=true")

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def press(self, name):
        self.button(name).click()

    def tab(self, name):
        self.page.get_by_role("tab", name=name).click()

    def type(self, label, text):
        self.control(label).fill(text)
        self.control(label).press("Enter")

    def sees(self, selector, text):
        expect(self.find(selector).first).to_contain_text(text, timeout=SECONDS * 1000)

    def drawer(self, title):
        self.find("details.drawer > summary").get_by_text(title, exact=True).first.click()

    def upload(self, name, *paths):
        with self.page.expect_file_chooser() as chooser:
            self.button(name).first.click()
        chooser.value.set_files(list(paths))

    def download(self, name, path):
        with self.page.expect_download() as download:
            self.page.get_by_text(name, exact=True).locator("visible=true").click()
        download.value.save_as(path)
        return path

    def apply(self, line):
        self.tab("Preprocess")
        self.type("Filter as a line", line)
        self.press("Apply")
        self.sees("#bar", line.split()[0].rpartition(".")[2])

    def run(self, line):
        """Runs a learner, and returns its report."""
        self.tab("Classify")
        self.type("Classifier as a line", line)
        number = self.find(".entries li").count() + 1
        self.press("Start")
        self.sees(".viewer h2", f"{number}. ")
        return self.find(".report").inner_text()

    @property
    def frame(self):
        return self.find("iframe").content_frame.locator("body")


@pytest.fixture
def explore(serve):
    """Opens the Explorer in Chromium. It may ask no other server, and raise no error."""
    browser, faults = chromium(), []
    with sync_playwright() as playwright:
        window = playwright.chromium.launch(executable_path=browser)

        def opened(*words):
            address = serve(*words).address
            page = window.new_page(viewport={"width": 1280, "height": 720})
            page.set_default_timeout(SECONDS * 1000)
            page.on("pageerror", faults.append)
            page.on("dialog", faults.append)
            page.on("request", lambda r: r.url.startswith(address) or faults.append(r.url))
            page.goto(address)
            (user := User(page)).sees("#bar", "rows" if words[:1] and words[0][0] != "-" else "")
            return user

        yield opened
    assert faults == []
