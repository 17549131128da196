"""Loads a page in headless Chromium."""

import html
import json
import os
import re
import shutil
import subprocess

import pytest

FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--allow-file-access-from-files",
]
# Reports allow no scripts, so the questions are asked from a page around them.
FRAME = """<!doctype html><meta charset="utf-8"><pre id="answer"></pre>
<iframe src="{url}" width="{width}" height="900"></iframe>
<script>onload = () => {{
  const view = frames[0], page = view.document;
  answer.textContent = JSON.stringify({expression});
}}</script>"""


def ask_browser(report, expression, scratch, *, width=1200):
    """The value of a JavaScript expression over the report's `page` and its window, `view`."""
    browser = next(
        filter(None, map(shutil.which, ["chromium", "chromium-browser", "chrome"])), None
    )
    if browser is None:
        pytest.skip("Chromium is not on PATH")
    frame = scratch / "frame.html"
    frame.write_text(FRAME.format(url=report.as_uri(), expression=expression, width=width))
    as_root = hasattr(os, "geteuid") and os.geteuid() == 0
    flags = [*FLAGS, f"--user-data-dir={scratch / 'profile'}", *(["--no-sandbox"] * as_root)]
    shown = subprocess.run(
        [browser, *flags, "--dump-dom", frame.as_uri()], capture_output=True, text=True, timeout=120
    )
    answer = re.search(r'<pre id="answer">(.+?)</pre>', shown.stdout, re.DOTALL)
    assert answer, shown.stderr
    return json.loads(html.unescape(answer[1]))
