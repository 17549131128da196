"""The `compoundry` command line."""

import logging
import sys
from collections.abc import Sequence
from importlib import import_module
from inspect import signature
from typing import Annotated

import typer

from compoundry.formats.errors import CompoundryError, DryRun

COMMANDS = [
    "interpret",
    "demo",
    "run",
    "check",
    "ingest",
    "extract",
    "cluster",
    "evaluate",
    "compare",
    "train",
    "discover",
    "compositionality",
    "profile",
]

# Options that take every file that follows them, as a shell's wildcard gives.
FILE_LISTS = {("extract", "--compounds"), ("compositionality", "--phrases")}

# Beam imports these wherever they are installed, which takes longer than a small job does.
UNUSED_BY_COMMANDS = ("pandas", "pymongo", "bson")


class _HideUnused:
    def find_spec(self, name: str, *_: object) -> None:
        if name in UNUSED_BY_COMMANDS:
            raise ModuleNotFoundError(f"No module named '{name}'", name=name)


def _repeat_list_options(args: list[str]) -> list[str]:
    """Turn `--compounds a b` into `--compounds a --compounds b`, which is what Typer reads."""
    repeated: list[str] = []
    option = None
    has_directory = False
    for previous, arg in zip(["", *args], args, strict=False):
        if arg.startswith("-") and arg != "-":
            option = arg if (args[0], arg) in FILE_LISTS else None
        elif not option:
            has_directory |= bool(previous) and not previous.startswith("-")
        elif previous != option and has_directory:
            repeated.append(option)
        repeated.append(arg)
    return repeated


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(version("compoundry"))
        raise typer.Exit


def _overview(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version and exit.")
    ] = False,
) -> None:
    """Tell what word pairs mean, from a text corpus."""


def build_app(names: Sequence[str] = COMMANDS) -> typer.Typer:
    app = typer.Typer(
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback()(_overview)
    for name in names:
        app.command(name)(import_module(f"compoundry.api.commands.{name}").command)
    return app


def _log_to_stderr() -> None:
    logger = logging.getLogger("compoundry")
    logger.handlers = [logging.StreamHandler(sys.stderr)]
    logger.setLevel(logging.INFO)
    logger.propagate = False


def _runs_jobs(app: typer.Typer) -> bool:
    return any(
        command.callback and "context" in signature(command.callback).parameters
        for command in app.registered_commands
    )


def main(argv: Sequence[str] | None = None) -> None:
    if argv is None:
        argv = sys.argv[1:]
        sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
        if "--" not in argv:  # another runner may need them
            sys.meta_path.insert(0, _HideUnused())
    args = list(argv)
    app = build_app(args[:1] if args and args[0] in COMMANDS else COMMANDS)
    beam_args: list[str] = []
    if "--" in args and _runs_jobs(app):
        args, beam_args = args[: args.index("--")], args[args.index("--") + 1 :]
    _log_to_stderr()
    try:
        app(_repeat_list_options(args), prog_name="compoundry", obj=beam_args)
    except DryRun as outcome:
        print(outcome, file=sys.stderr)
        sys.exit(0)
    except (CompoundryError, OSError) as error:
        sys.exit(f"Error: {error}")
    except RuntimeError as error:
        if "cannot cache function" not in str(error):
            raise
        sys.exit("Error: Compiled code cannot be kept. Set NUMBA_CACHE_DIR to a writable folder.")
