"""The program: its start, its errors and its end."""

import gc
import os
import signal
import sys
from typing import Annotated, Any

import typer

from .. import __version__
from ..errors import InputError, first_line
from .commands import COMMANDS

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None)
for _command in COMMANDS:
    app.command()(_command)


def _version(asked: bool) -> None:
    if asked:
        print(f"yanwai {__version__}")
        raise typer.Exit


@app.callback()
def _about(
    version: Annotated[
        bool, typer.Option("--version", callback=_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Chinese sentiment analysis that shows its evidence."""


def run(arguments: list[str] | None = None) -> int:
    """Run one command and give its exit status. A user's mistake gets one line and status 2."""
    try:
        app(arguments, prog_name="yanwai")
    except SystemExit as stop:
        return int(stop.code or 0)
    except (InputError, OSError) as error:
        from .terminal import printable

        print(f"yanwai: {printable(first_line(error))}", file=sys.stderr)
        return 2
    return 0


def main() -> None:
    # Importing torch makes a million objects that never die, and the collector would walk them again and again.
    gc.set_threshold(200_000, 20, 20)
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))  # so that drafts are cleared away
    streams: list[Any] = [stream for stream in (sys.stdout, sys.stderr) if stream is not None]
    for stream in streams:
        stream.reconfigure(errors="backslashreplace")
    if os.environ.get("RANK", "0") != "0":
        sys.stdout = open(os.devnull, "w")  # noqa: PTH123, SIM115  # of several processes, the first reports
    status = run()
    gc.freeze()  # nor at the exit
    sys.exit(status)
