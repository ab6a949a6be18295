"""The manual's commands run, and its links lead somewhere."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

import cli

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def subcommands_on(page):
    """Commands that serve, or that act on a server's folder, have tests of their own."""
    blocks = re.findall(r"```\w*\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)
    lines = [line for block in blocks for line in block.replace("\\\n", " ").splitlines()]
    commands = [shlex.split(line, comments=True)[1:] for line in lines if line.startswith("fittingroom ")]
    return [words for words in commands if words[0] in cli.SUBCOMMANDS.keys() - {"backup"}]


@pytest.mark.parametrize("page", [*filter(subcommands_on, PAGES)], ids=lambda page: page.name)
def test_a_pages_commands_run_as_shown(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(ROOT / "docs" / "flats.csv", tmp_path)
    for words in subcommands_on(page):
        assert cli.main(words) == 0, words


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\((?!http)([\w./-]+\.\w+)[)#]", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_readmes_commands_suit_powershell_and_keep_to_this_machine():
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    assert "&&" not in readme
    assert re.findall(r"docker run -p (\S+)", readme) == ["127.0.0.1:8050:8050"]
