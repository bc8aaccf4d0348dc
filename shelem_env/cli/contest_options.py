"""The options that `eval` and `tournament` share."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from typing import Annotated

import typer

Deals = Annotated[
    int | None, typer.Option(metavar="N", help="Duplicate deals to play.  [default: 1000]")
]
Matches = Annotated[
    int | None, typer.Option(metavar="N", help="Play duplicate matches instead of deals.")
]
Seed = Annotated[int, typer.Option(metavar="S", help="Fixes the cards and the bots' choices.")]
RecordsFile = Annotated[
    Path | None, typer.Option(metavar="OUT.jsonl", help="Write every game here, one a line.")
]


@contextmanager
def hosting_users_bots() -> Iterator[None]:
    """Find their modules in the working folder too, and keep their printing out of the results."""
    sys.path.append(str(Path.cwd()))
    with redirect_stdout(sys.stderr):
        yield
