"""Every example in the README, the manual and the commands' help runs, and prints what is shown."""

import doctest
import io
import re
import shlex
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path

import pytest

import seqmine
from seqmine.cli.main import main
from seqmine.verbs.catalog import FAMILIES
from seqmine.verbs.documentation import documentation

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
EXAMPLES = [line for family in FAMILIES.values() for verb in family for line in documentation(verb).examples]


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.fixture(autouse=True)
def _scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "120")


def shown(command):
    """What a terminal shows for a command: its messages, and then its table."""
    messages, table = io.StringIO(), Terminal()
    with redirect_stderr(messages), redirect_stdout(table):
        main(shlex.split(command)[1:])
    return re.sub(r"(?m)^Compiling .*\n", "", messages.getvalue()) + table.getvalue()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_page_is_true(page):
    text, names = page.read_text(encoding="utf-8"), {"sm": seqmine}
    for language, block in re.findall(r"(?ms)^```(console|pycon)\n(.*?)^```", text):
        if language == "pycon":
            examples = doctest.DocTestParser().get_doctest(block, names, page.name, None, 0)
            assert not doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(examples, clear_globs=False).failed
            names = examples.globs
            continue
        for command, output in re.findall(r"(?ms)^\$ (.*?)\n(.*?)(?=^\$ |\Z)", block):
            if command.startswith("cat "):
                Path(command.removeprefix("cat ")).write_text(output, encoding="utf-8")
            else:
                assert shown(command) == output
    for target in re.findall(r"\]\((?!http)([^)#]+)", text):
        assert (page.parent / target).exists()


@pytest.mark.parametrize("command", EXAMPLES)
def test_an_example_in_the_help_runs(command):
    assert main(shlex.split(command)[1:]) == 0
