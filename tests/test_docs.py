"""Runs each page's examples in order, in a folder of their own.

A block marked `file=NAME` is saved. A `sh` or `python` block is run. Each line of a `text` block
must be in what the block before it printed. The README's `sh setup` blocks are run by CI.
"""

import os
import re
import runpy
import subprocess
import sys
from pathlib import Path

import pytest
from support import ROOT

PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(\w*) ?(\S*)\n(.*?)^```$", re.M | re.S)


def environment(workdir):
    """pip installs into the page's own folder, and fetches nothing."""
    site = str(workdir / "site")
    return os.environ | {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "PYTHONPATH": site,
        "PIP_TARGET": site,
        "PIP_NO_DEPS": "1",
        "PIP_NO_INDEX": "1",
        "PIP_NO_BUILD_ISOLATION": "0",  # pip reads this one inverted.
    }


def squeezed(text):
    return " ".join(text.split())


@pytest.mark.slow
@pytest.mark.posix
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples(page, workdir, write):
    printed = ""
    for language, mark, code in BLOCK.findall(page.read_text("utf-8")):
        if mark.startswith("file="):
            write(mark.removeprefix("file="), code)
        elif language == "text" and not mark:
            assert [x for x in code.splitlines() if squeezed(x) not in squeezed(printed)] == []
        elif language in ("sh", "python") and not mark:
            command = ["bash", "-eo", "pipefail"] if language == "sh" else [sys.executable]
            done = subprocess.run(
                [*command, "-c", code], env=environment(workdir), capture_output=True, text=True
            )
            assert done.returncode == 0, code + done.stdout + done.stderr
            printed = done.stdout + done.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    for target, anchor in re.findall(r"\]\(([^)#:]*)#?([^):]*)\)", page.read_text("utf-8")):
        linked = page.parent / target if target else page
        assert linked.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text("utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]


def test_the_reference_is_current():
    pages = runpy.run_path(str(ROOT / "scripts" / "reference.py"))["pages"]()
    stale = [path.name for path, text in pages.items() if path.read_text("utf-8") != text]
    assert (len(pages), stale) == (2, []), "run `python scripts/reference.py`"
