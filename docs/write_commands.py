"""Write commands.md from the commands themselves: `python docs/write_commands.py`."""

import inspect
from collections.abc import Iterable, Iterator
from pathlib import Path

import click

from grouping.cli import main

HEAD = """\
# Commands

<!-- Written by `python docs/write_commands.py`. Change the commands or that script, not this. -->

`-h` or `--help` after any command shows its options, and `vgroup --version` the version. The exit
status is 0 on success, 1 if an input failed, 2 for a mistake in the command line and 130 for a
batch that was interrupted.

## Shell completion

Tab then completes commands, demos, options, their choices and file names.

| Shell | Add to | The line |
|---|---|---|
| bash 4.4 or later | `~/.bashrc` | `eval "$(_VGROUP_COMPLETE=bash_source vgroup)"` |
| zsh | `~/.zshrc`, after `compinit` | `eval "$(_VGROUP_COMPLETE=zsh_source vgroup)"` |
| fish | `~/.config/fish/config.fish` | `_VGROUP_COMPLETE=fish_source vgroup \\| source` |
"""


def page() -> str:
    sections = (_section(name, command) for name, command in subcommands(main).items())
    return "\n\n".join([HEAD.rstrip(), *(part for parts in sections for part in parts)]) + "\n"


def subcommands(command: click.Command) -> dict[str, click.Command]:
    if not isinstance(command, click.Group):
        return {}
    context = click.Context(command)
    return {name: command.get_command(context, name) for name in command.list_commands(context)}


def prose_and_examples(command: click.Command) -> tuple[list[str], list[str]]:
    prose, _, examples = inspect.cleandoc(command.help).partition("\b\n")
    paragraphs = [" ".join(text.split()) for text in prose.strip().split("\n\n")]
    return paragraphs, [line.strip() for line in examples.splitlines()[1:]]


def options_of(command: click.Command) -> list[click.Option]:
    return [param for param in command.params if isinstance(param, click.Option)]


def _section(name: str, command: click.Command) -> Iterator[str]:
    paragraphs, examples = prose_and_examples(command)
    yield f"## `vgroup {name}`"
    yield from (text.replace("<", "&lt;") for text in paragraphs)
    yield "\n".join(["```text", *examples, "```"])
    members = subcommands(command)
    if not members:
        rows = [(_usage(o), _effect(o), _default(o)) for o in options_of(command)]
        yield _table(("Option", "Effect", "Default"), rows)
        return
    yield _table(
        (f"`vgroup {name}`", "About", "Options and their defaults"),
        [
            (f"`{key}`", prose_and_examples(member)[0][0], _defaults(member))
            for key, member in members.items()
        ],
    )
    # The members share most options, whose effect is then given once.
    effects = {_usage(o): _effect(o) for member in members.values() for o in options_of(member)}
    yield _table(("Option", "Effect"), sorted(effects.items(), key=lambda row: row[0].lstrip("`-")))


def _usage(option: click.Option) -> str:
    value = "" if option.is_flag else f" {option.metavar or 'NAME'}"
    return ", ".join(f"`{flag}{value}`" for flag in [*option.opts, *option.secondary_opts])


def _effect(option: click.Option) -> str:
    if isinstance(option.type, click.Choice):
        return f"{option.help} One of {', '.join(f'`{name}`' for name in option.type.choices)}."
    return f"{option.help} May be repeated." if option.multiple else option.help


def _default(option: click.Option) -> str:
    if option.required:
        return "required"
    if isinstance(option.show_default, str):
        return option.show_default
    if option.is_flag:
        return "on" if option.default is True else ""
    return f"`{option.default}`" if isinstance(option.default, str | int | float) else ""


def _defaults(command: click.Command) -> str:
    pairs = ((o.opts[-1], _default(o).strip("`")) for o in options_of(command))
    return ", ".join(f"`{flag}` {default}".strip() for flag, default in pairs)


def _table(head: tuple[str, ...], rows: Iterable[tuple[str, ...]]) -> str:
    lines = [f"| {' | '.join(cells)} |" for cells in (head, *rows)]
    return "\n".join([lines[0], "|---" * len(head) + "|", *lines[1:]])


if __name__ == "__main__":
    Path(__file__).with_name("commands.md").write_text(page(), encoding="utf-8")
