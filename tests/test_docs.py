import re
import shlex
from pathlib import Path

import pytest
from typer.main import get_command

from compoundry.api.cli import build_app
from tests.toy_corpus import PAIRS, write_compounds, write_corpus

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def text_of(page):
    return page.read_text(encoding="utf-8")


def test_the_python_page_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    files = sorted(Path(write_corpus(tmp_path / "parts", range(2))).iterdir())
    Path("corpus.conllu").write_text("".join(map(text_of, files)))
    write_compounds(tmp_path / "labelled.txt")
    names = {}
    for example in re.findall(r"```python\n(.*?)```", text_of(ROOT / "docs/python.md"), re.DOTALL):
        exec(example, names)
    assert names["result"].predictions.num_rows == len(PAIRS)
    assert names["answers"]["relation"].to_pylist() == ["INST", "IN"]
    assert names["own"].num_rows and names["scores"].min() > 0
    assert names["gram"].round(4).tolist() == [[2, 1], [1, 2]]
    assert 0 < names["similarity"] < 1
    assert names["objects"] and len(names["coordination"]) and len(names["contexts"])


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text_of(page)):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", text_of(linked).lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings], anchor


def test_commands_in_the_manual_have_the_options_shown():
    commands = get_command(build_app()).commands
    lines = [
        m for page in PAGES for m in re.findall(r"(?m)^\s*(?:\$ )?compoundry (\w.*)", text_of(page))
    ]
    shown = [
        shlex.split(line.split(" -- ")[0].rstrip("\\"), comments=True)
        for line in lines
        if line.split()[0] in commands
    ]
    assert len(shown) > 20
    for name, *words in shown:
        known = {option for parameter in commands[name].params for option in parameter.opts}
        assert set(re.findall(r"--[a-z][\w-]*", " ".join(words))) <= known, (name, words)


def test_the_readme_opens_with_a_real_answer(cli):
    command, *shown = re.search(
        r"\$ compoundry (.*?)\n```", text_of(ROOT / "README.md"), re.DOTALL
    )[1].splitlines()
    assert cli(*shlex.split(command)).out.splitlines() == shown
