"""The manual's links lead somewhere, and its commands and files exist."""

import re
from pathlib import Path

import pytest
import typer

from neuromast_cli.main import app

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
NEUROMAST = typer.main.get_command(app)

pytestmark = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def anchors(page):
    titles = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def test_its_links_and_scripts_exist(page):
    text = page.read_text("utf-8")
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
        target = page.parent / (file or page.name)
        assert target.exists(), file
        assert not anchor or anchor in anchors(target), f"{file}#{anchor}"
    for script in re.findall(r"\bbench/[\w/]+\.py", text):
        assert (ROOT / script).is_file(), script


def test_its_commands_take_the_options_that_it_gives(page):
    for line in re.findall(r"(?:^|`|&& )neuromast ([^`#\n]*)", page.read_text("utf-8"), re.M):
        command, words = NEUROMAST, line.split()
        while hasattr(command, "commands") and words and re.fullmatch(r"[a-z]+", words[0]):
            assert words[0] in command.commands, line
            command = command.commands[words.pop(0)]
        known = {name for each in command.params for name in (*each.opts, *each.secondary_opts)}
        assert set(re.findall(r"(?<!\S)--[\w-]+", line.partition("--ros-args")[0])) <= known | {
            "--help"
        }, line
