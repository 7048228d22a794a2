import re
import shutil

import pytest
from playwright.sync_api import sync_playwright

from trials import run_scenario

OFFLINE = [
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--disable-background-networking",
    "--no-proxy-server",
]


def test_the_page_needs_nothing_from_outside(plume_run):
    page = plume_run.report_file.read_text()
    sources = re.findall(r'(?:src|href)="([^"]{0,5})', page)
    assert len(sources) >= 4
    assert set(sources) == {"data:"}


def test_a_users_text_stays_text(tmp_path):
    run = run_scenario(
        tmp_path / "run", "name=<script>alert(1)</script>", duration=1, page=True
    ).run
    page = run.report_file.read_text()
    assert "<script>" not in page
    assert "&lt;script&gt;" in page


def test_the_page_fits_a_phone(plume_run):
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not installed")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=OFFLINE)
        page = browser.new_page(viewport={"width": 390, "height": 844})
        page.goto(plume_run.report_file.as_uri())
        page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
        page.evaluate("document.querySelector('p').append('/a/long/path'.repeat(9))")
        assert page.evaluate("document.documentElement.scrollWidth") == 390
