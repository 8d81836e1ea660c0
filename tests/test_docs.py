"""The manual's examples run, its commands parse, and its links lead somewhere."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import click
import pytest

from docs.write_commands import PAGE, contexts, page_text
from whitepoint.cli.main import cli

ROOT = Path(__file__).parent.parent
PAGES = sorted(
    [
        *ROOT.glob("*.md"),
        *(page for folder in ("docs", "hardware", "models") for page in (ROOT / folder).glob("*.md")),
    ]
)


def blocks(page, language):
    found = re.findall(
        rf"(<!-- not run.*\n)?^ *```{language}\n((?s:.*?))^ *```", page.read_text("utf-8"), re.MULTILINE
    )
    return [code for excuse, code in found if not excuse]


def command_lines(page):
    lines = [
        line.strip().removeprefix("uv run ")
        for code in blocks(page, "sh")
        for line in code.replace("\\\n", "").splitlines()
    ]
    return [shlex.split(line, comments=True)[1:] for line in lines if line.startswith("whitepoint ")]


def pages_with(wanted):
    return pytest.mark.parametrize(
        "page", [page for page in PAGES if wanted(page)], ids=lambda page: str(page.relative_to(ROOT))
    )


def check_parses(words):
    """Names and options only: the files that an example mentions are the reader's."""
    context = click.Context(cli, **cli.context_settings)
    while isinstance(context.command, click.Group):
        command, words = context.command.get_command(context, words[0]), words[1:]
        assert command is not None
        context = click.Context(command, context)
    context.command.make_parser(context).parse_args(words)


@pages_with(lambda page: blocks(page, "python"))
def test_python_examples_run(page, tmp_path):
    done = subprocess.run(
        [sys.executable, "-c", "\n".join(blocks(page, "python"))],
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr


@pages_with(command_lines)
def test_shell_examples_name_real_commands_and_options(page):
    for words in command_lines(page):
        check_parses(words)


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", ROOT / "docs/calibration.md"], ids=lambda page: page.name
)
def test_shell_examples_on_the_virtual_board_run(page, run_cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    examples = [words for words in command_lines(page) if any(word.startswith("sim://") for word in words)]
    assert examples
    for words in examples:
        done = run_cli(*words)
        assert done.returncode == 0, (words, done.stderr)


@pages_with(bool)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.MULTILINE)
            assert anchor in [
                re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings
            ], anchor


def test_every_help_has_an_example_that_parses():
    for context in contexts():
        examples = re.findall(r"whitepoint ([^\n|>]+)", context.command.epilog or "")
        assert examples, context.command_path
        for example in examples:
            check_parses(shlex.split(example))


def test_the_commands_page_is_current():
    assert PAGE.read_text("utf-8").split() == page_text().split(), "run: python docs/write_commands.py"
