import re

from trials import run_scenario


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
