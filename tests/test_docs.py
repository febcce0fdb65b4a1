import re
import shlex
import shutil
from pathlib import Path

import pytest

from regapp.__main__ import main
from regapp.cli.options import Parser

ROOT = Path(__file__).parents[1]
PAGES = {page: page.read_text("utf-8") for page in (ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md")))}


@pytest.mark.parametrize(
    "page", [page for page, text in PAGES.items() if "```python" in text], ids=lambda page: page.name
)
def test_the_examples_run(page, tmp_path, monkeypatch, capsys, qapp):
    shutil.copytree(ROOT / "resources", tmp_path / "resources")
    monkeypatch.chdir(tmp_path)
    for line in re.findall(r"^regapp (fit .*)$", PAGES[page], re.MULTILINE):
        assert main(shlex.split(line)) == 0, line
    for code in re.findall(r"```python\n(.*?)```", PAGES[page], re.DOTALL):
        capsys.readouterr()
        exec(code, {})
        assert re.search(r"\d\.\d", capsys.readouterr().out)


def test_links_lead_somewhere():
    for page, text in PAGES.items():
        for target in re.findall(r"\]\(([^)#]+)", text):
            assert (page.parent / target).exists(), f"{page.name}: {target}"


def test_the_docs_name_the_options_that_exist():
    named = set(re.findall(r"`(--[a-z][a-z-]*)", "".join(PAGES.values())))
    assert named == set(re.findall(r"--[a-z][a-z-]*", Parser().format_usage()))
