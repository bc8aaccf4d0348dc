"""The `shelem` command.

Each module here that defines `command` is the command of that name. It imports the engine only
when it runs, which keeps `shelem --help` quick.
"""

import pkgutil
import sys
from importlib import import_module

import typer

app = typer.Typer(
    help="Train, evaluate and play bots for the card games Shelem and Hokm.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


@app.callback()
def _group() -> None:
    pass


def main() -> None:
    """Run a command. A user's mistake gives one message and exit status 1."""
    from ..errors import MissingExtraError

    for found in pkgutil.iter_modules(__path__):
        if command := getattr(import_module(f".{found.name}", __name__), "command", None):
            app.command(found.name)(command)
    try:
        app()
    except (ValueError, OSError, MissingExtraError) as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(1)
