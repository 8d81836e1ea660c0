"""Write commands.md from the commands' own help: python docs/write_commands.py"""

from collections.abc import Iterator
from pathlib import Path

import click

from whitepoint.cli.main import cli

PAGE = Path(__file__).with_name("commands.md")
INTRODUCTION = """# Commands

Only results reach standard output, so it is safe to pipe. On a mistake a command prints one line and fails.
No file is replaced without `--force`. [File formats](file-formats.md) has the columns.

This page is each command's `--help`, written out by `python docs/write_commands.py`.
"""


def contexts(
    command: click.Command = cli, name: str = "whitepoint", parent: click.Context | None = None
) -> Iterator[click.Context]:
    context = click.Context(command, parent, name, terminal_width=110, **command.context_settings)
    yield context
    if isinstance(command, click.Group):
        for each in command.list_commands(context):
            yield from contexts(command.get_command(context, each) or command, each, context)


def page_text() -> str:
    return INTRODUCTION + "".join(
        f"\n## {each.command_path}\n\n```text\n{each.get_help()}\n```\n" for each in contexts()
    )


if __name__ == "__main__":
    PAGE.write_text(page_text(), encoding="utf-8")
