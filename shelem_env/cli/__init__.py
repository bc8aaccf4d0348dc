"""The `shelem` command. Each command is one module, and imports the engine only when it runs."""

import sys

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

    try:
        app()
    except (ValueError, OSError, MissingExtraError) as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(1)
